import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import type { Schemas } from "../api/types";
import { TaskLink } from "../task/Standing";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Fold } from "../ui/Fold";
import { Markdown } from "../ui/Markdown";
import { Explained, Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import { announce, report } from "../ui/Toast";

/** What could be improved, by the forge's own history. The product's logs are for `maestro forge analyze`. */
export function Analysis({ project }: { project: number }) {
  const analyse = useAction(() =>
    answer(api.POST("/projects/{id}/forge/analysis", { ...at(project), body: {} })),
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
        {analyse.data?.proposals.map(({ task }) => (
          <Proposal key={task.title} project={project} task={task} />
        ))}
      </ul>
      <Failure error={analyse.error} />
    </Section>
  );
}

function Proposal({ project, task }: { project: number; task: Schemas["NewTask"] }) {
  const add = useAction(() => answer(api.POST("/tasks", { body: { project, task } })), {
    onSuccess: ({ id }) => announce(t.form.added(id)),
    onError: report,
  });
  if (add.data)
    return (
      <li>
        <TaskLink id={add.data.id} />
      </li>
    );
  return (
    <li>
      <Fold summary={inert(task.title)}>
        <Markdown>{task.body ?? ""}</Markdown>
      </Fold>
      <button disabled={add.isPending} onClick={() => add.mutate()}>
        {t.form.add}
      </button>
    </li>
  );
}
