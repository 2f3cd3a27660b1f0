import { Check } from "lucide-react";
import { useState } from "react";

import { answer, api, at } from "../api/client";
import type { Schemas } from "../api/types";
import { useBoard } from "../api/watch";
import { Doing, TaskLink } from "../task/Standing";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { dollars } from "../text/units";
import { FormDialog } from "../ui/Dialog";
import { Explained, Notice, Pending } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Analysis } from "./Analysis";
import { Documents } from "./Documents";
import { Modules, Reviews } from "./Modules";
import { NewForge } from "./NewForge";
import { Pause } from "./Pause";
import { TimelineChart } from "./TimelineChart";
import { useForge, type Forge } from "./useForge";

const PHASES: Schemas["Phase"][] = [
  "clarify",
  "design",
  "review",
  "build",
  "module_review",
  "system_review",
  "done",
];

export function ForgePage() {
  const { data: forge, error } = useForge();
  if (forge === undefined) return <Pending error={error} />;
  const isAbandoned = forge?.ended_at != null && forge.phase !== "done";
  return (
    <div className="scroller">
      {forge && !isAbandoned ? (
        <Progress forge={forge} />
      ) : (
        <div className="page slim stack">
          <NewForge />
        </div>
      )}
    </div>
  );
}

function Progress({ forge }: { forge: Forge }) {
  const [isAbandoning, setIsAbandoning] = useState(false);
  const [isEditing, setIsEditing] = useState(false);
  const { pause } = forge;
  const isDone = forge.phase === "done";
  const facts = [
    t.forge.depths[forge.depth][0],
    forge.scale,
    forge.cost_usd != null && dollars(forge.cost_usd),
  ];
  return (
    <div className="page stack">
      <div className="row">
        <div className="grow">
          <h1 className="idea">{inert(forge.idea)}</h1>
          <p className="muted">{inert(facts.filter(Boolean).join(" · "))}</p>
        </div>
        {!isDone && <button onClick={() => setIsAbandoning(true)}>{t.forge.abandon}</button>}
      </div>
      <Phases forge={forge} />
      {!pause && forge.waiting_message && (
        <Notice tone="attention">
          <Explained message={forge.waiting_message} />
        </Notice>
      )}
      <AtWork ids={forge.live_tasks} />
      <div className={pause ? "with-pause" : ""}>
        {pause && <Pause key={pause.revision} forge={forge} pause={pause} isHeld={isEditing} />}
        <div className="stack">
          {!pause?.document && <Modules forge={forge} />}
          <Documents key={pause?.revision} forge={forge} isEditing={isEditing} onEditing={setIsEditing} />
          {pause?.document && <Modules forge={forge} />}
          <Reviews forge={forge} />
          <TimelineChart forge={forge} />
          {isDone && <Analysis project={forge.project} />}
          {isDone && <NewForge isAnother />}
        </div>
      </div>
      {isAbandoning && (
        <FormDialog
          title={t.forge.abandon}
          submit={t.forge.abandon}
          isDangerous
          send={() => answer(api.POST("/projects/{id}/forge/abandon", at(forge.project)))}
          onClose={() => setIsAbandoning(false)}
        >
          <p>{t.forge.abandonWhat}</p>
        </FormDialog>
      )}
    </div>
  );
}

function Phases({ forge: { phase, pause } }: { forge: Forge }) {
  // At a pause on a document the state already names the next phase, but a person is still at the document's own.
  const isConfirming = pause?.kind === "features" || pause?.kind === "architecture";
  const current = PHASES.indexOf(phase) - Number(isConfirming);
  return (
    <ol className="phases" aria-label={t.forge.phasesLabel}>
      {PHASES.map((name, index) => {
        const isPast = index < current || phase === "done";
        const tone = isPast ? "good" : index > current ? "quiet" : pause ? "attention" : "busy";
        return (
          <li key={name} className={tone} aria-current={index === current ? "step" : undefined}>
            <span className="mark">{isPast ? <Check /> : index + 1}</span>
            <span>{t.forge.phases[name]}</span>
          </li>
        );
      })}
    </ol>
  );
}

function AtWork({ ids }: { ids: number[] }) {
  const { tasks } = useBoard();
  const live = ids.flatMap((id) => tasks.get(id) ?? []);
  if (live.length === 0) return null;
  return (
    <Section title={t.lanes.working}>
      <ul className="list">
        {live.map((task) => (
          <li key={task.id}>
            <div className="grow">
              <TaskLink id={task.id} />
              <Doing task={task} />
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
