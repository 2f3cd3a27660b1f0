import { useDiff, useTask } from "../api/queries";

export const TASK_PATH = "/tasks/:id/:tab?";

/** Draws nothing. It asks for what a task's page will need, while the project is still on its way. */
export function TaskAhead({ params }: { params: { id: string; tab?: string } }) {
  const task = Number(params.id);
  const latest = useTask(task).data?.attempts.at(-1)?.commit;
  useDiff({ task, to: params.tab === "changes" ? latest : undefined });
  return null;
}
