import type { Status, Summary } from "../api/types";

export const LANES = ["upNext", "working", "needsYou", "landing", "done"] as const;
export type LaneName = (typeof LANES)[number];

const BY_STATUS: Record<Status, LaneName> = {
  init: "upNext",
  analyzing: "upNext",
  speccing: "upNext",
  ready: "upNext",
  queued: "upNext",
  paused: "upNext",
  executing: "working",
  decomposed: "working",
  failed: "working",
  plan_review: "needsYou",
  spec_review: "needsYou",
  exec_review: "needsYou",
  needs_attention: "needsYou",
  landing: "landing",
  done: "done",
  cancelled: "done",
};

export function laneOf(task: Summary): LaneName {
  const lane = task.stage ? "working" : BY_STATUS[task.status];
  // What a person held back themselves, or a banner already shows, is no news to them.
  const reason = task.waiting_message?.key;
  const isStuck =
    lane === "upNext" ? reason === "waiting.cancelled_dependency" : reason !== "waiting.project_paused";
  return task.needs_person && isStuck ? "needsYou" : lane;
}

const urgentFirst = (a: Summary, b: Summary) => a.priority - b.priority || a.id - b.id;
const latestFirst = (a: Summary, b: Summary) => b.updated_at - a.updated_at || b.id - a.id;

export function intoLanes(tasks: Summary[]): Record<LaneName, Summary[]> {
  const lanes: Record<LaneName, Summary[]> = { upNext: [], working: [], needsYou: [], landing: [], done: [] };
  for (const task of tasks) lanes[laneOf(task)].push(task);
  for (const name of LANES) lanes[name].sort(name === "done" ? latestFirst : urgentFirst);
  return lanes;
}
