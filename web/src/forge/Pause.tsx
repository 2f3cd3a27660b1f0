import { useState } from "react";

import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import type { Schemas } from "../api/types";
import { TaskLink } from "../task/Standing";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { Copyable } from "../ui/Copyable";
import { Field } from "../ui/Form";
import { Failure, Words } from "../ui/Notice";
import type { Forge } from "./useForge";

interface Props {
  forge: Forge;
  pause: Schemas["ForgePause"];
  /** A document has edits that are not saved. */
  isHeld: boolean;
}

/** Answers the pause on screen, and no later one. */
export function Pause({ forge, pause, isHeld }: Props) {
  const [answers, setAnswers] = useState(forge.questions.map(({ recommended }) => recommended));
  const [remarks, setRemarks] = useState("");
  // The document already assumes each recommendation, so only another answer calls for a revision.
  const differing = forge.questions.flatMap(({ question, recommended }, index) => {
    const given = answers[index]?.trim();
    return given && given !== recommended.trim() ? `Question: ${question}\nAnswer: ${given}` : [];
  });
  const feedback = [...differing, remarks].join("\n\n").trim() || null;
  const decide = useAction((decision: Schemas["ForgeDecision"]) => {
    const body = { decision, feedback, revision: pause.revision };
    return answer(api.POST("/projects/{id}/forge/continue", { ...at(forge.project), body }));
  });
  const button = (decision: Schemas["ForgeDecision"], label: string, kind = "", isRuledOut = false) => (
    <button
      className={kind}
      disabled={isRuledOut || isHeld || decide.isPending}
      onClick={() => decide.mutate(decision)}
    >
      {label}
    </button>
  );
  return (
    <section className="panel stack pause" aria-label={t.lanes.needsYou}>
      <h2>
        <Words>{sentence(pause.message)}</Words>
      </h2>
      {pause.task != null && <TaskLink id={pause.task} />}
      {forge.questions.map(({ question, recommended }, index) => (
        <Field
          key={index}
          label={inert(question)}
          help={answers[index] === recommended ? undefined : t.forge.recommended(recommended)}
        >
          <textarea
            rows={1}
            value={answers[index]}
            onChange={(event) => setAnswers(answers.with(index, event.target.value))}
          />
        </Field>
      ))}
      <Field label={t.forge.feedback} help={pause.kind === "round_cap" ? t.forge.anotherRoundHow : undefined}>
        <textarea
          rows={3}
          placeholder={t.forge.feedbackExample}
          value={remarks}
          onChange={(event) => setRemarks(event.target.value)}
        />
      </Field>
      <Failure error={decide.error} />
      <div className="choices">
        {pause.kind === "round_cap" ? (
          <>
            {/* Accepting the debt starts no agent that could read feedback. */}
            {button("accept_debt", t.forge.acceptDebt, "", feedback !== null)}
            {button("continue", t.forge.anotherRound)}
            {button("redesign", t.forge.redesign, "primary")}
          </>
        ) : pause.kind === "failure" ? (
          button("continue", t.actions.retry, "primary")
        ) : (
          button("continue", feedback ? t.forge.revise : t.forge.confirm, feedback ? "primary" : "approve")
        )}
      </div>
      {forge.manual_command && <Copyable label={t.forge.byHand} text={forge.manual_command} />}
    </section>
  );
}
