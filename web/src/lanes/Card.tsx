import { CornerDownRight } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";

import type { Summary } from "../api/types";
import { Doing, StatusBadge } from "../task/Standing";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { dollars } from "../text/units";
import { Age } from "../ui/Age";

export const Card = memo(function Card({ task }: { task: Summary }) {
  return (
    <Link className="card" href={`/tasks/${task.id}${task.status === "exec_review" ? "/changes" : ""}`}>
      <span className="title">{inert(task.title)}</span>
      <Doing task={task} />
      <span className="meta">
        <StatusBadge task={task} />
        <span>#{task.id}</span>
        {task.parent != null && (
          <span className="parent" title={t.facts.parent}>
            <CornerDownRight />
            {task.parent}
          </span>
        )}
        {task.priority !== 1 && <span className={task.priority === 0 ? "urgent" : ""}>P{task.priority}</span>}
        <span className="grow" />
        {task.cost_usd != null && <span>{dollars(task.cost_usd)}</span>}
        <Age since={task.created_at} />
      </span>
    </Link>
  );
});
