import { answer, api } from "../api/client";
import type { Schemas } from "../api/types";
import { useBoard } from "../api/watch";
import { t } from "../text/language";
import { Field, Form, type Fields } from "../ui/Form";
import { Section } from "../ui/Section";

export function NewForge({ isAnother }: { isAnother?: boolean }) {
  const { root } = useBoard().project;
  const send = ({ text }: Fields) => {
    const depth = text("depth") as Schemas["Depth"];
    const wish = {
      idea: text("idea"),
      depth,
      scale: text("scale") || null,
      research: Boolean(text("research")),
    };
    return answer(api.POST("/forges", { body: { caller: { path: root }, wish } }));
  };
  return (
    <Section title={isAnother ? t.forge.another : t.forge.title}>
      <p className="muted">{t.forge.about}</p>
      <Form submit={t.forge.start} send={send}>
        <Field label={t.forge.idea}>
          <textarea name="idea" rows={3} required placeholder={t.forge.ideaExample} />
        </Field>
        <div className="columns roomy">
          <Field label={t.forge.depth}>
            <select name="depth" defaultValue="normal">
              {Object.entries(t.forge.depths).map(([depth, [name, about]]) => (
                <option key={depth} value={depth}>
                  {t.labelled(name, about)}
                </option>
              ))}
            </select>
          </Field>
          <Field label={t.forge.scale}>
            <input name="scale" autoComplete="off" placeholder={t.forge.scaleExample} />
          </Field>
        </div>
        <label className="row">
          <input type="checkbox" name="research" defaultChecked />
          {t.forge.research}
        </label>
      </Form>
    </Section>
  );
}
