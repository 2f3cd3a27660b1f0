import { Link } from "wouter";

import type { Status, Summary } from "../api/types";
import { useActivity, useBoard } from "../api/watch";
import { laneOf } from "../lanes/grouping";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { Words, type Tone } from "../ui/Notice";

const BY_LANE = {
  upNext: "quiet",
  working: "busy",
  needsYou: "attention",
  landing: "good",
  done: "good",
} as const;
const BY_STATUS: Partial<Record<Status, Tone>> = {
  failed: "bad",
  needs_attention: "bad",
  cancelled: "quiet",
};

export const toneOf = (task: Summary): Tone => BY_STATUS[task.status] ?? BY_LANE[laneOf(task)];

export function StatusBadge({ task }: { task: Summary }) {
  const isAtStage = task.stage && task.stage !== "agent";
  return (
    <span className={`badge ${toneOf(task)}`}>
      {isAtStage ? t.stage[task.stage!] : t.status[task.status]}
    </span>
  );
}

/** Why it waits, or else the agent's latest action. */
export function Doing({ task }: { task: Summary }) {
  const activity = useActivity(task.id);
  if (task.waiting_message) {
    return (
      <span className="doing">
        <Words>{sentence(task.waiting_message)}</Words>
      </span>
    );
  }
  if (!task.stage) return null;
  return (
    <span className="doing live">
      <span className="pulse" />
      <span>{activity ? inert(activity) : t.stage[task.stage]}</span>
    </span>
  );
}

export function TaskLink({ id }: { id: number }) {
  const task = useBoard().tasks.get(id);
  return (
    <Link className="task-link" href={`/tasks/${id}`}>
      <span className="muted">#{id}</span> {task && inert(task.title)}
    </Link>
  );
}
