import { Check, CircleHelp, Flag, ShieldOff, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

import type { Attempt, GateResult, Schemas } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { count, duration } from "../text/units";
import { Fold } from "../ui/Fold";
import { Markdown } from "../ui/Markdown";
import { Explained, Words, type Tone } from "../ui/Notice";

/** A reviewer's finding, or a flag that code raised. */
export interface Remark {
  file?: string | null;
  line?: number | null;
  tone: Tone;
  label: string;
  source?: string;
  text: string;
}

const SEVERITY_TONES = { must_fix: "bad", suggestion: "busy", ignorable: "quiet" } as const;

export function findingRemark(
  { problem, severity, file, line }: Schemas["Finding"],
  source?: string,
): Remark {
  return { file, line, tone: SEVERITY_TONES[severity], label: t.severity[severity], source, text: problem };
}

export function remarksOf({ flags, reviews }: Attempt): Remark[] {
  return [
    ...flags.map((flag): Remark => ({
      ...flag,
      tone: "attention",
      label: t.flag[flag.kind],
      // The place is shown beside it.
      text: sentence(flag.message).replace(`${flag.file}:${flag.line} `, ""),
    })),
    ...reviews.flatMap(({ step, findings }) =>
      findings.map((finding) => findingRemark(finding, t.step[step])),
    ),
  ];
}

export function RemarkView({ remark, place }: { remark: Remark; place?: ReactNode }) {
  return (
    <div className={`remark finding ${remark.tone}`}>
      <div className="row wrap">
        <span className={`badge ${remark.tone}`}>
          {remark.tone === "attention" && <Flag />}
          {remark.label}
        </span>
        {remark.source && <span className="muted">{remark.source}</span>}
        {place}
      </div>
      <p>
        <Words>{remark.text}</Words>
      </p>
    </div>
  );
}

const MOST_REMARKS = 100;

export function Remarks({ remarks, onShow }: { remarks: Remark[]; onShow?: (remark: Remark) => void }) {
  const place = (remark: Remark) => {
    const name = remark.file && inert(remark.line ? `${remark.file}:${remark.line}` : remark.file);
    if (!name || !onShow) return name && <code>{name}</code>;
    return (
      <button className="link mono" onClick={() => onShow(remark)}>
        {name}
      </button>
    );
  };
  return (
    <>
      {remarks.slice(0, MOST_REMARKS).map((remark, index) => (
        <RemarkView key={index} remark={remark} place={place(remark)} />
      ))}
      {remarks.length > MOST_REMARKS && (
        <p className="muted">{t.andMore(count(remarks.length - MOST_REMARKS))}</p>
      )}
    </>
  );
}

export function Lines({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="lines">
      {added > 0 && <span className="added">+{count(added)}</span>}
      {removed > 0 && <span className="removed">−{count(removed)}</span>}
    </span>
  );
}

const OUTCOME_TONES = { passed: "good", flaky: "attention", waived: "attention", failed: "bad" } as const;

export function GateChip({ result: { gate, outcome, duration_ms = 0 } }: { result: GateResult }) {
  return (
    <span className={`chip ${OUTCOME_TONES[outcome]}`}>
      {outcome === "failed" || outcome === "waived" ? <X /> : <Check />}
      {inert(gate)}
      <span className={outcome === "passed" ? "unseen" : ""}>{t.outcome[outcome]}</span>
      {duration_ms > 0 && <span className="muted">{duration(duration_ms)}</span>}
    </span>
  );
}

function GateTrouble({ task, result }: { task: number; result: GateResult }) {
  return (
    <div className={`remark ${OUTCOME_TONES[result.outcome]}`}>
      <div className="row wrap">
        <b>{inert(result.gate)}</b>
        {result.fails_on_target && <span className="badge attention">{t.evidence.failsOnTarget}</span>}
        {result.log != null && (
          <Link href={`/tasks/${task}/transcript?log=${result.log}`}>{t.evidence.wholeLog}</Link>
        )}
      </div>
      {result.problems?.map((problem, index) => (
        <Explained key={index} message={problem} />
      ))}
      {result.output && <pre tabIndex={0}>{inert(result.output)}</pre>}
    </div>
  );
}

export function Verdict({
  step,
  review: { verdict, summary, findings },
}: {
  step: Schemas["Step"];
  review: Schemas["Review"];
}) {
  const approves = verdict === "approve" && findings.every(({ severity }) => severity !== "must_fix");
  return (
    <p className={`verdict ${approves ? "good" : "bad"}`}>
      {approves ? <Check /> : <X />}
      <span>
        <b>{(approves ? t.evidence.approves : t.evidence.rejects)(t.step[step])}</b> <Words>{summary}</Words>
      </span>
    </p>
  );
}

interface Props {
  task: number;
  attempt: Attempt;
  onShow?: (remark: Remark) => void;
}

/** All that is known about one commit: gates, reviews, findings, flags, and last what its author says. */
export function Evidence({ task, attempt, onShow }: Props) {
  const { gates, reviews, no_verdicts, report } = attempt;
  const isUnverified = reviews.length > 0 && !gates.some(({ gate }) => gate === "verify");
  const troubles = gates.filter(({ outcome }) => outcome !== "passed");
  const undecided = [...new Set(no_verdicts)].filter(
    (step) => !reviews.some((review) => review.step === step),
  );
  return (
    <div className="evidence">
      <div className="chips">
        {gates.map((result) => (
          <GateChip key={result.gate} result={result} />
        ))}
        {isUnverified && (
          <span className="chip attention">
            <ShieldOff />
            {t.evidence.notVerified}
          </span>
        )}
      </div>
      {troubles.map((result) => (
        <GateTrouble key={result.gate} task={task} result={result} />
      ))}
      {reviews
        .toSorted((a, b) => a.step.localeCompare(b.step))
        .map((review) => (
          <Verdict key={review.step} step={review.step} review={review} />
        ))}
      {undecided.map((step) => (
        <p key={step} className="verdict attention">
          <CircleHelp />
          <b>{t.evidence.noVerdict(t.step[step])}</b>
        </p>
      ))}
      <Remarks remarks={remarksOf(attempt)} onShow={onShow} />
      {report.trim() && (
        <Fold summary={t.evidence.report}>
          <Markdown>{report}</Markdown>
        </Fold>
      )}
    </div>
  );
}
