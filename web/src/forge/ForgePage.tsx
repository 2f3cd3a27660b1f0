import { useState } from "react";

import { answer, api, at } from "../api/client";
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
import { Phases } from "./Phases";
import { TimelineChart } from "./TimelineChart";
import { useForge, type Forge } from "./useForge";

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
          <h1>{t.pages.forge}</h1>
          <Phases />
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
    t.labelled(t.forge.depth, t.forge.depths[forge.depth][0]),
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
      <AtWork ids={forge.live_tasks.filter((id) => id !== pause?.task)} />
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
