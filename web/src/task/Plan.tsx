import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";

import { answer, api, at } from "../api/client";
import type { Plan, Schemas } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Field, Form, NUMBERS, Options, type Fields } from "../ui/Form";
import { Graph } from "../ui/Graph";
import { Markdown } from "../ui/Markdown";
import { Globs } from "./Spec";

/** Once it is adopted, the subtasks are tasks and are shown as those. */
export function PlanView({ plan, isAdopted }: { plan: Plan; isAdopted: boolean }) {
  if (isAdopted) return <Markdown>{plan.plan}</Markdown>;
  const nodes = plan.subtasks.map(({ title, complexity, deps = [] }, index) => ({
    id: index + 1,
    deps,
    content: (
      <div className="card">
        <span className="title">{inert(title)}</span>
        <span className="meta">
          {index + 1} · {t.complexity[complexity]}
        </span>
      </div>
    ),
  }));
  return (
    <>
      <Markdown>{plan.plan}</Markdown>
      {nodes.some(({ deps }) => deps.length > 0) && <Graph label={t.plan.graph} nodes={nodes} />}
      <table className="table">
        <thead>
          <tr>
            <th>#</th>
            <th>{t.form.title}</th>
            <th>{t.facts.complexity}</th>
            <th className="wide-only">{t.facts.priority}</th>
            <th>{t.facts.deps}</th>
          </tr>
        </thead>
        <tbody>
          {plan.subtasks.map(({ title, body, files, complexity, priority, deps }, index) => (
            <tr key={index}>
              <td className="muted">{index + 1}</td>
              <td className="main">
                <b>{inert(title)}</b>
                {body && <Markdown>{body}</Markdown>}
                <Globs globs={files} />
              </td>
              <td>{t.complexity[complexity]}</td>
              <td className="wide-only">{priority != null && `P${priority}`}</td>
              <td className="short">{deps?.join(", ")}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

type Row = Schemas["PlannedTask"] & { number: number; isRemoved?: boolean };

/** A subtask keeps its number while it is edited, so that removing one does not repoint the others' dependencies. */
function readPlan(rows: Row[], { text, lines, numbers }: Fields): Plan {
  const kept = rows.filter((row) => !row.isRemoved).map((row) => row.number);
  // A number that never was a subtask stays out of range, for the daemon to refuse.
  const position = (dep: number) =>
    kept.includes(dep) ? [kept.indexOf(dep) + 1] : rows[dep - 1] ? [] : [dep];
  const subtasks = kept.map((number) => ({
    title: text(`title${number}`),
    body: text(`body${number}`),
    complexity: text(`complexity${number}`) as Schemas["Complexity"],
    priority: text(`priority${number}`) ? Number(text(`priority${number}`)) : null,
    deps: numbers(`deps${number}`).flatMap(position),
    files: lines(`files${number}`),
  }));
  return { plan: text("plan"), subtasks };
}

export function PlanEditor({ task, plan, onDone }: { task: number; plan: Plan; onDone: () => void }) {
  const [rows, setRows] = useState<Row[]>(
    plan.subtasks.map((subtask, index) => ({ ...subtask, number: index + 1 })),
  );
  const send = (fields: Fields) =>
    answer(api.PATCH("/tasks/{id}", { ...at(task), body: { plan: readPlan(rows, fields) } }));
  const remove = (gone: Row) =>
    setRows(rows.map((row) => (row === gone ? { ...row, isRemoved: true } : row)));
  const add = () => setRows([...rows, { number: rows.length + 1, title: "", complexity: "easy" }]);
  return (
    <Form submit={t.save} send={send} onDone={onDone}>
      <Field label={t.plan.approach}>
        <textarea name="plan" rows={5} autoFocus defaultValue={plan.plan} />
      </Field>
      {rows.map(
        (row) => !row.isRemoved && <SubtaskFields key={row.number} row={row} onRemove={() => remove(row)} />,
      )}
      <div className="row">
        <button type="button" onClick={add}>
          <Plus />
          {t.plan.add}
        </button>
      </div>
    </Form>
  );
}

function SubtaskFields({ row, onRemove }: { row: Row; onRemove: () => void }) {
  const { number } = row;
  return (
    <fieldset className="stack">
      <legend>{t.plan.subtask(number)}</legend>
      <button type="button" className="icon corner" aria-label={t.plan.remove(number)} onClick={onRemove}>
        <Trash2 />
      </button>
      <Field label={t.form.title}>
        <input name={`title${number}`} required defaultValue={row.title} />
      </Field>
      <Field label={t.form.body}>
        <textarea name={`body${number}`} rows={2} defaultValue={row.body} />
      </Field>
      <div className="columns">
        <Field label={t.facts.complexity}>
          <select name={`complexity${number}`} defaultValue={row.complexity}>
            <Options of={t.complexity} />
          </select>
        </Field>
        <Field label={t.facts.priority}>
          <select name={`priority${number}`} defaultValue={row.priority ?? ""}>
            <Options of={t.priority} />
            <option value="">{t.plan.asParent}</option>
          </select>
        </Field>
        <Field label={t.facts.deps}>
          <input name={`deps${number}`} pattern={NUMBERS} defaultValue={row.deps?.join(", ")} />
        </Field>
        <Field label={t.facts.scope}>
          <textarea name={`files${number}`} className="mono" rows={1} defaultValue={row.files?.join("\n")} />
        </Field>
      </div>
    </fieldset>
  );
}
