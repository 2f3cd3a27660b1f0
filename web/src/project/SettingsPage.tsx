import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import { useBoard } from "../api/watch";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Dialog } from "../ui/Dialog";
import { Field, Form, Options, type Fields } from "../ui/Form";
import { Failure, Pending, Words } from "../ui/Notice";
import { Section } from "../ui/Section";
import { announce } from "../ui/Toast";
import { Disk, Health } from "./Housekeeping";

/** The settings that people change most. The rest are in the TOML. */
const GROUPS = {
  work: ["autonomy", "concurrency", "agent", "model", "max_retries", "timeout"],
  gates: ["verify", "setup", "max_diff_lines", "auto_approve_exec", "auto_approve_plan"],
  budgets: ["task_budget_usd", "daily_budget_usd"],
} as const;
type Key = (typeof GROUPS)[keyof typeof GROUPS][number];

export function SettingsPage() {
  const { project } = useBoard();
  const [isEditingAll, setIsEditingAll] = useState(false);
  return (
    <div className="scroller">
      <div className="page slim stack">
        <div className="row">
          <div className="grow">
            <h1>{t.pages.settings}</h1>
            <p className="muted mono">{inert(project.root)}</p>
          </div>
          <button onClick={() => setIsEditingAll(true)}>{t.settings.editAll}</button>
        </div>
        {(Object.keys(GROUPS) as (keyof typeof GROUPS)[]).map((group) => (
          <Section key={group} title={t.settings[group]}>
            <div className="list">
              {GROUPS[group].map((name) => (
                <Setting key={name} name={name} />
              ))}
            </div>
          </Section>
        ))}
        <Health project={project.id} />
        <Disk project={project.id} />
        {isEditingAll && <AllSettings project={project.id} onClose={() => setIsEditingAll(false)} />}
      </div>
    </div>
  );
}

/** Saved as soon as it is changed or left. A refused value stays, with the reason. */
function Setting({ name }: { name: Key }) {
  const { project } = useBoard();
  const stored = project.settings[name];
  const current = String(stored ?? "");
  const save = useAction(
    (value: string) =>
      answer(api.PATCH("/projects/{id}/settings", { ...at(project.id), body: { key: name, value } })),
    { onSuccess: () => announce(t.settings.saved) },
  );
  const [label, about] = t.setting[name];
  const common = { id: name, "aria-describedby": `${name}-about` };
  return (
    <div className="setting">
      <div className="grow">
        <label htmlFor={name}>{label}</label>
        <small id={`${name}-about`}>
          <Words>{about}</Words>
        </small>
      </div>
      {typeof stored === "boolean" ? (
        <input
          {...common}
          type="checkbox"
          role="switch"
          checked={stored}
          onChange={() => save.mutate(String(!stored))}
        />
      ) : name === "autonomy" ? (
        <select {...common} value={current} onChange={(event) => save.mutate(event.target.value)}>
          <Options of={t.autonomy} />
        </select>
      ) : (
        <input
          {...common}
          key={current}
          className="mono"
          autoComplete="off"
          placeholder={t.settings.unset}
          defaultValue={current}
          // The field drops line breaks, so only what was typed in counts as a change.
          onInput={({ currentTarget }) => (currentTarget.dataset.typed = "true")}
          onBlur={({ target }) =>
            target.dataset.typed && target.value !== current ? save.mutate(target.value) : save.reset()
          }
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        />
      )}
      <Failure error={save.error} />
    </div>
  );
}

function AllSettings({ project, onClose }: { project: number; onClose: () => void }) {
  const { data, error } = useQuery({
    queryKey: ["settings", project],
    queryFn: () => answer(api.GET("/projects/{id}/settings", at(project))),
    gcTime: 0,
  });
  const send = async ({ text }: Fields) => {
    await answer(api.PUT("/projects/{id}/settings", { ...at(project), body: { toml: text("toml") } }));
    announce(t.settings.saved);
  };
  return (
    <Dialog title={t.settings.editAll} onClose={onClose}>
      {data ? (
        <Form submit={t.save} send={send} onDone={onClose}>
          <Field label="TOML">
            <textarea
              name="toml"
              className="mono tall"
              spellCheck={false}
              autoFocus
              defaultValue={data.toml}
            />
          </Field>
        </Form>
      ) : (
        <Pending error={error} />
      )}
    </Dialog>
  );
}
