import { Check } from "lucide-react";

import type { Schemas } from "../api/types";
import { t } from "../text/language";
import type { Forge } from "./useForge";

const PHASES: Schemas["Phase"][] = [
  "clarify",
  "design",
  "review",
  "build",
  "module_review",
  "system_review",
  "done",
];

function placeOf({ phase, pause }: Forge): number {
  // At a pause on a document the state already names the next phase, but a person is still at the document's own.
  const isConfirming = pause?.kind === "features" || pause?.kind === "architecture";
  return PHASES.indexOf(phase) - Number(isConfirming);
}

/** With no forge, they all lie ahead. */
export function Phases({ forge }: { forge?: Forge }) {
  const current = forge ? placeOf(forge) : -1;
  return (
    <ol className="phases" aria-label={t.forge.phasesLabel}>
      {PHASES.map((name, index) => {
        const isPast = index < current || forge?.phase === "done";
        const tone = isPast ? "good" : index > current ? "quiet" : forge?.pause ? "attention" : "busy";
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
