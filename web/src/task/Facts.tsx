import type { ReactNode } from "react";

import type { Task } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { dollars, moment, roughly, shortCommit } from "../text/units";
import { TaskLink } from "./Standing";

export function Facts({ task }: { task: Task }) {
  const code = (text?: string | null) => text && <code key={text}>{inert(text)}</code>;
  const link = (id?: number | null) => id != null && <TaskLink key={id} id={id} />;
  const total = (kind: "input_tokens" | "output_tokens") =>
    task.runs.reduce((sum, run) => sum + run[kind], 0);
  const [input, output] = [total("input_tokens"), total("output_tokens")];
  const isPartial = task.cost_usd != null && task.runs.some((run) => run.ended_at && run.cost_usd == null);
  const facts: [keyof typeof t.facts, ReactNode][] = [
    ["complexity", task.complexity ? t.complexity[task.complexity] : t.form.triage],
    ["priority", t.priority[task.priority as 0 | 1 | 2]],
    [
      "cost",
      task.runs.length > 0 && (isPartial ? t.task.atLeast(dollars(task.cost_usd)) : dollars(task.cost_usd)),
    ],
    ["tokens", input + output > 0 && t.task.tokens(roughly(input), roughly(output))],
    ["parent", link(task.parent)],
    ["deps", task.deps.length > 0 && task.deps.map(link)],
    ["reverts", task.kind.type === "revert" && link(task.kind.original)],
    ["resolves", task.kind.type === "remediation" && link(task.kind.original)],
    ["remediation", link(task.remediation)],
    ["scope", task.scope.length > 0 && task.scope.map(code)],
    ["target", code(task.target)],
    ["branch", code(task.branch)],
    ["head", code(task.head && shortCommit(task.head))],
    ["landed", code(task.landed && shortCommit(task.landed))],
    ["worktree", code(task.worktree)],
    ["created", moment(task.created_at)],
  ];
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => Boolean(value))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{t.facts[name]}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
