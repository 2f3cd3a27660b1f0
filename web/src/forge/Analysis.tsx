import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import type { Schemas } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Markdown } from "../ui/Markdown";
import { Explained, Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import { announce, report } from "../ui/Toast";

/** What could be improved, by the forge's own history. The product's logs are for `maestro forge analyze`. */
export function Analysis({ project }: { project: number }) {
  const analyse = useAction(() =>
    answer(api.POST("/projects/{id}/forge/analysis", { ...at(project), body: {} })),
  );
  const add = useAction(
    (task: Schemas["NewTask"]) => answer(api.POST("/tasks", { body: { project, task } })),
    {
      onSuccess: ({ id }) => announce(t.form.added(id)),
      onError: report,
    },
  );
  return (
    <Section
      title={t.forge.improvements}
      action={<button onClick={() => analyse.mutate()}>{t.forge.analyse}</button>}
    >
      {analyse.data?.proposals.length === 0 && <p className="muted">{t.forge.noProposal}</p>}
      {analyse.data?.remarks.map((remark, index) => (
        <Explained key={index} message={remark} />
      ))}
      <ul className="list">
        {analyse.data?.proposals.map(({ task }, index) => (
          <li key={index}>
            <details className="grow">
              <summary>{inert(task.title)}</summary>
              <Markdown>{task.body ?? ""}</Markdown>
            </details>
            <button onClick={() => add.mutate(task)}>{t.form.add}</button>
          </li>
        ))}
      </ul>
      <Failure error={analyse.error} />
    </Section>
  );
}
