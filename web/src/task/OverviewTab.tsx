import { Pencil } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import type { Task } from "../api/types";
import { useBoard } from "../api/watch";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { Graph } from "../ui/Graph";
import { Markdown } from "../ui/Markdown";
import { Explained, Notice, Words } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Decision } from "./Decision";
import { Facts } from "./Facts";
import { PlanEditor, PlanView } from "./Plan";
import { SpecEditor, SpecView } from "./Spec";
import { Doing, StatusBadge, toneOf } from "./Standing";
import { Timeline } from "./Timeline";

export function OverviewTab({ task }: { task: Task }) {
  const [wantsEditor, setWantsEditor] = useState(false);
  const isAtGate = task.status === "plan_review" || task.status === "spec_review";
  const isEditing = wantsEditor && isAtGate;
  const editor = { task: task.id, onDone: () => setWantsEditor(false) };
  const edit = isAtGate && !isEditing && (
    <button onClick={() => setWantsEditor(true)}>
      <Pencil />
      {t.actions.edit}
    </button>
  );
  return (
    <>
      <div className="scroller">
        <div className="page with-aside">
          <div className="stack">
            {!isAtGate && <Now task={task} />}
            {task.body.trim() && (
              <Section title={t.form.body}>
                <Markdown>{task.body}</Markdown>
              </Section>
            )}
            {task.children.length > 0 && <Subtasks ids={task.children} />}
            {task.spec && (
              <Section title={t.subject.spec} action={edit}>
                {isEditing ? <SpecEditor spec={task.spec} {...editor} /> : <SpecView spec={task.spec} />}
              </Section>
            )}
            {task.plan && (
              <Section title={t.subject.plan} action={edit}>
                {isEditing ? (
                  <PlanEditor plan={task.plan} {...editor} />
                ) : (
                  <PlanView plan={task.plan} isAdopted={task.children.length > 0} />
                )}
              </Section>
            )}
            <Timeline task={task} />
          </div>
          <Facts task={task} />
        </div>
      </div>
      {isAtGate && (
        <Decision task={task.id} canApprove={!isEditing}>
          {task.waiting_message && <Words>{sentence(task.waiting_message)}</Words>}
        </Decision>
      )}
    </>
  );
}

function Now({ task }: { task: Task }) {
  const link = (tab: string, label: string, kind = "") => (
    <Link className={`button ${kind}`} href={`/tasks/${task.id}/${tab}`}>
      {label}
    </Link>
  );
  if (task.status === "exec_review") {
    return (
      <Notice tone="attention" action={link("changes", t.task.review, "primary")}>
        {task.waiting_message && <Words>{sentence(task.waiting_message)}</Words>}
      </Notice>
    );
  }
  if (task.waiting_message) {
    return (
      <Notice tone={toneOf(task)}>
        <Explained message={task.waiting_message} />
      </Notice>
    );
  }
  if (!task.stage) return null;
  return (
    <div className="panel row">
      <Doing task={task} />
      <span className="grow" />
      {link("transcript", t.task.watch)}
    </div>
  );
}

function Subtasks({ ids }: { ids: number[] }) {
  const { tasks } = useBoard();
  const children = ids.flatMap((id) => tasks.get(id) ?? []);
  if (children.length === 0) return null;
  const nodes = children.map((child) => ({
    id: child.id,
    deps: child.deps,
    content: (
      <Link className="card" href={`/tasks/${child.id}`}>
        <span className="title">{inert(child.title)}</span>
        <span className="meta">
          <StatusBadge task={child} />#{child.id}
        </span>
      </Link>
    ),
  }));
  const done = children.filter(({ status }) => status === "done").length;
  return (
    <Section
      title={t.plan.subtasks}
      action={<span className="muted">{t.plan.progress(done, ids.length)}</span>}
    >
      <Graph label={t.plan.graph} nodes={nodes} />
    </Section>
  );
}
