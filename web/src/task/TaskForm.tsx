import { useState } from "react";

import { answer, api, at } from "../api/client";
import type { Schemas, Task } from "../api/types";
import { useBoard } from "../api/watch";
import { t } from "../text/language";
import { FormDialog } from "../ui/Dialog";
import { Field, NUMBERS, Options, type Fields } from "../ui/Form";
import { announce } from "../ui/Toast";

function read({ text, lines, numbers }: Fields) {
  return {
    title: text("title"),
    body: text("body"),
    complexity: (text("complexity") || null) as Schemas["Complexity"] | null,
    priority: Number(text("priority")),
    deps: numbers("deps"),
    scope: lines("scope"),
  };
}

type Values = ReturnType<typeof read>;

const BLANK: Values = { title: "", body: "", complexity: "easy", priority: 1, deps: [], scope: [] };

function TaskFields({ values, offersTriage }: { values: Values; offersTriage: boolean }) {
  return (
    <>
      <Field label={t.form.title}>
        <input
          name="title"
          required
          autoComplete="off"
          placeholder={t.form.titleExample}
          defaultValue={values.title}
        />
      </Field>
      <Field label={t.form.body}>
        <textarea name="body" rows={5} placeholder={t.form.bodyExample} defaultValue={values.body} />
      </Field>
      <div className="columns">
        <Field label={t.facts.complexity}>
          <select name="complexity" defaultValue={values.complexity ?? ""}>
            <Options of={t.form.complexity} />
            {offersTriage && <option value="">{t.form.triage}</option>}
          </select>
        </Field>
        <Field label={t.facts.priority}>
          <select name="priority" defaultValue={values.priority}>
            <Options of={t.priority} />
          </select>
        </Field>
      </div>
      <div className="columns">
        <Field label={t.facts.deps} help={t.form.depsHelp}>
          <input name="deps" pattern={NUMBERS} autoComplete="off" defaultValue={values.deps.join(", ")} />
        </Field>
        <Field label={t.facts.scope} help={t.form.scopeHelp}>
          <textarea name="scope" className="mono" rows={1} defaultValue={values.scope.join("\n")} />
        </Field>
      </div>
    </>
  );
}

export function NewTask({ onClose }: { onClose: () => void }) {
  const { project } = useBoard();
  const send = async (fields: Fields) => {
    const task = { ...read(fields), release: fields.text("hold") ? "held" : "by_autonomy" } as const;
    const { id } = await answer(api.POST("/tasks", { body: { project: project.id, task } }));
    announce(t.form.added(id));
  };
  return (
    <FormDialog title={t.form.newTask} submit={t.form.add} send={send} onClose={onClose}>
      <TaskFields values={BLANK} offersTriage />
      <label className="row">
        <input type="checkbox" name="hold" />
        {t.form.hold}
      </label>
    </FormDialog>
  );
}

export function EditTask({ task, onClose }: { task: Task; onClose: () => void }) {
  const [before] = useState<Values>({ ...task, complexity: task.complexity ?? null });
  const send = (fields: Fields) => {
    // Sending a field that has not changed would still end the agent's conversation.
    const isChanged = ([name, value]: [string, unknown]) =>
      JSON.stringify(value) !== JSON.stringify(before[name as keyof Values]);
    const body = Object.fromEntries(Object.entries(read(fields)).filter(isChanged));
    return answer(api.PATCH("/tasks/{id}", { ...at(task.id), body }));
  };
  return (
    <FormDialog title={t.actions.edit} submit={t.save} send={send} onClose={onClose}>
      <TaskFields values={before} offersTriage={!before.complexity} />
    </FormDialog>
  );
}
