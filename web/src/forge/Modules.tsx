import { Check, Circle, CircleDot, Lock } from "lucide-react";

import type { Schemas } from "../api/types";
import { findingRemark, Remarks, Verdict } from "../task/Evidence";
import { TaskLink } from "../task/Standing";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Fold } from "../ui/Fold";
import { Graph } from "../ui/Graph";
import { Explained, Words } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Forge } from "./useForge";

const STAGE_TONES = { waiting: "quiet", building: "busy", reviewing: "attention", passed: "good" } as const;
const ITEM_ICONS = { pending: Circle, in_progress: CircleDot, done: Check };

function Stage({ stage }: { stage: Schemas["ModuleStage"] }) {
  return (
    <span className={`badge ${STAGE_TONES[stage]}`}>
      {stage === "reviewing" && <Lock />}
      {t.forge.stages[stage]}
    </span>
  );
}

function Findings({ findings }: { findings: Schemas["ItemFinding"][] }) {
  return <Remarks remarks={findings.map((finding) => findingRemark(finding, inert(finding.task ?? "")))} />;
}

function Review({ review: { step, rounds, last, open, recorded } }: { review: Schemas["ForgeReview"] }) {
  if (!last) return null;
  const traces = [
    ...Object.entries(last.axes ?? {}),
    ...(last.features ?? []).map(({ feature, evidence }) => [feature, evidence] as const),
  ];
  return (
    <div className="evidence">
      <Verdict step={step} review={last} />
      <Findings findings={[...open, ...recorded]} />
      {traces.length > 0 && (
        <Fold summary={t.forge.evidence(rounds)}>
          <dl className="facts">
            {traces.map(([name, evidence], index) => (
              <div key={index}>
                <dt>{inert(name)}</dt>
                <dd>
                  <p>
                    <Words>{evidence}</Words>
                  </p>
                </dd>
              </div>
            ))}
          </dl>
        </Fold>
      )}
    </div>
  );
}

export function Modules({ forge: { modules } }: { forge: Forge }) {
  if (modules.length === 0) return null;
  const nodes = modules.map(({ name, deps, stage }) => ({
    id: name,
    deps,
    content: (
      <div className="card">
        <span className="title">{inert(name)}</span>
        <span className="meta">
          <Stage stage={stage} />
        </span>
      </div>
    ),
  }));
  return (
    <Section title={t.forge.modules}>
      {modules.some(({ deps }) => deps.length > 0) && <Graph label={t.plan.graph} nodes={nodes} />}
      {modules.map(({ name, stage, items, task, review }) => (
        <div key={name} className="module evidence">
          <div className="row wrap">
            <h3>{inert(name)}</h3>
            <Stage stage={stage} />
            {task != null && <TaskLink id={task} />}
          </div>
          {items.map(({ id, description, status = "pending" }) => {
            const Icon = ITEM_ICONS[status];
            return (
              <p key={id} className={`verdict ${status === "done" ? "good" : "quiet"}`}>
                <Icon role="img" aria-hidden={false} aria-label={t.forge.items[status]} />
                <span>
                  <code>{inert(id)}</code> <Words>{description}</Words>
                </span>
              </p>
            );
          })}
          <Review review={review} />
        </div>
      ))}
    </Section>
  );
}

export function Reviews({ forge: { reviews, debts } }: { forge: Forge }) {
  return (
    <>
      {reviews.some(({ last }) => last) && (
        <Section title={t.forge.reviews}>
          {reviews.map((review) => (
            <Review key={review.step} review={review} />
          ))}
        </Section>
      )}
      {debts.length > 0 && (
        <Section title={t.forge.documents.debt}>
          {debts.map(({ step, module, findings, problems }, index) => (
            <div key={index} className="evidence">
              <h3>{inert(module ?? t.step[step])}</h3>
              <Findings findings={findings} />
              {problems.map((problem, index) => (
                <Explained key={index} message={problem} />
              ))}
            </div>
          ))}
        </Section>
      )}
    </>
  );
}
