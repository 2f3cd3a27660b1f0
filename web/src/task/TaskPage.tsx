import { ArrowLeft } from "lucide-react";
import { Link, Redirect, useLocation } from "wouter";

import { useTask } from "../api/queries";
import { useBoard } from "../api/watch";
import { ChangesTab } from "../review/ChangesTab";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { useKeys } from "../ui/keys";
import { Pending } from "../ui/Notice";
import { Tab } from "../ui/Tab";
import { Actions } from "./Actions";
import { OverviewTab } from "./OverviewTab";
import { StatusBadge } from "./Standing";
import { TranscriptTab } from "./TranscriptTab";

const TABS = { overview: OverviewTab, changes: ChangesTab, transcript: TranscriptTab };

export function TaskPage({ id, tab }: { id: number; tab?: string }) {
  const { project } = useBoard();
  const { data: task, error } = useTask(id);
  const [path, go] = useLocation();
  useKeys({ Escape: () => go("/") });
  if (!task) return <Pending error={error} />;
  if (task.project !== project.id)
    return <Redirect to={`~/projects/${task.project}${path}${location.search}`} replace />;

  const names = Object.keys(TABS) as (keyof typeof TABS)[];
  const current = names.find((name) => name === tab) ?? "overview";
  const Content = TABS[current];
  return (
    <div className="task">
      <div className="task-head">
        <div className="row wrap">
          <Link href="/" className="button icon" aria-label={t.task.back}>
            <ArrowLeft />
          </Link>
          <h1>
            {inert(task.title)} <span className="muted">#{id}</span>
          </h1>
          <StatusBadge task={task} />
          <span className="grow" />
          <Actions task={task} />
        </div>
        <nav aria-label={t.task.views}>
          {names.map((name) => (
            <Tab key={name} href={`/tasks/${id}/${name}`} isCurrent={name === current}>
              {t.task[name]}
            </Tab>
          ))}
        </nav>
      </div>
      <Content task={task} />
    </div>
  );
}
