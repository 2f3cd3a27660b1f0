import { answer, api, at } from "../api/client";
import type { Spec } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Field, Form, type Fields } from "../ui/Form";
import { Markdown } from "../ui/Markdown";
import { Words } from "../ui/Notice";

export function Globs({ globs = [] }: { globs?: string[] }) {
  return (
    <span className="globs">
      {globs.map((glob, index) => (
        <code key={index}>{inert(glob)}</code>
      ))}
    </span>
  );
}

export function SpecView({ spec }: { spec: Spec }) {
  return (
    <>
      <Markdown>{spec.spec}</Markdown>
      <h3>{t.plan.acceptance}</h3>
      <ol className="numbered">
        {spec.acceptance.map((criterion, index) => (
          <li key={index}>
            <Words>{criterion}</Words>
          </li>
        ))}
      </ol>
      {Boolean(spec.files?.length) && (
        <>
          <h3>{t.facts.scope}</h3>
          <Globs globs={spec.files} />
        </>
      )}
    </>
  );
}

export function SpecEditor({ task, spec, onDone }: { task: number; spec: Spec; onDone: () => void }) {
  const send = ({ text, lines }: Fields) => {
    const edited = { spec: text("spec"), acceptance: lines("acceptance"), files: lines("files") };
    return answer(api.PATCH("/tasks/{id}", { ...at(task), body: { spec: edited } }));
  };
  return (
    <Form submit={t.save} send={send} onDone={onDone}>
      <Field label={t.plan.approach}>
        <textarea name="spec" rows={10} autoFocus defaultValue={spec.spec} />
      </Field>
      <Field label={t.plan.acceptance} help={t.plan.onePerLine}>
        <textarea name="acceptance" rows={4} defaultValue={spec.acceptance.join("\n")} />
      </Field>
      <Field label={t.facts.scope} help={t.form.scopeHelp}>
        <textarea name="files" className="mono" rows={2} defaultValue={spec.files?.join("\n")} />
      </Field>
    </Form>
  );
}
