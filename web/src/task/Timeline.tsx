import { Bot, Check, GitCommitHorizontal, GitMerge, Info, Plus, Undo2, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

import { useEvents } from "../api/queries";
import type { Attempt, Run, Schemas, Task } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { dollars, duration, shortCommit } from "../text/units";
import { Age } from "../ui/Age";
import { Words, type Tone } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Evidence, Lines } from "./Evidence";

interface Entry {
  key: string;
  at: number;
  Icon: LucideIcon;
  tone: Tone;
  head: ReactNode;
  body?: ReactNode;
}

export const RUN_TONES = { running: "busy", succeeded: "quiet", failed: "bad", cancelled: "quiet" } as const;

export function runFacts(run: Run): string {
  const time = run.ended_at != null && duration(run.ended_at - run.started_at);
  const status = run.status !== "succeeded" && t.runStatus[run.status];
  const cost = run.cost_usd != null && dollars(run.cost_usd);
  return inert([status, run.agent, run.model, time, cost].filter(Boolean).join(" · "));
}

function runEntry(run: Run): Entry {
  const troubles = [run.failure?.detail, ...run.denials.map(t.timeline.denied)].filter(Boolean);
  return {
    key: `run ${run.id}`,
    at: run.started_at,
    Icon: Bot,
    tone: RUN_TONES[run.status],
    head: (
      <>
        <Link href={`/tasks/${run.task}/transcript?log=${run.id}`}>{t.step[run.step]}</Link>
        <span className="muted">{runFacts(run)}</span>
      </>
    ),
    body: troubles.length > 0 && <pre tabIndex={0}>{inert(troubles.join("\n"))}</pre>,
  };
}

function attemptEntry(task: Task, attempt: Attempt): Entry {
  const isRed = attempt.gates.some(({ outcome }) => outcome === "failed");
  return {
    key: `attempt ${attempt.number}`,
    at: attempt.at,
    Icon: GitCommitHorizontal,
    tone: isRed ? "bad" : "busy",
    head: (
      <>
        <b>{t.timeline.attempt(attempt.number)}</b>
        <Link className="mono" href={`/tasks/${task.id}/changes?commit=${attempt.commit}`}>
          {shortCommit(attempt.commit)}
        </Link>
        <span className="muted">{t.review.files(attempt.stat.files)}</span>
        <Lines {...attempt.stat} />
      </>
    ),
    body: <Evidence task={task.id} attempt={attempt} />,
  };
}

function approvalEntry({ at, decision, subject, by, reason }: Schemas["Approval"], index: number): Entry {
  const what = t.timeline.decided[by === "settings" ? "automatic" : decision];
  return {
    key: `approval ${index}`,
    at,
    Icon: decision === "reject" ? Undo2 : Check,
    tone: decision === "approve" ? "good" : "attention",
    head: <b>{what(t.subject[subject])}</b>,
    body: reason && <blockquote>{inert(reason)}</blockquote>,
  };
}

/** Only what the task itself does not record. */
function eventEntries(event: Schemas["EventNotification"]): Entry[] {
  const place = { key: `event ${event.id}`, at: event.at };
  if (event.type === "landed") {
    const head = <Words>{t.timeline.landed(event.target, shortCommit(event.commit))}</Words>;
    return [{ ...place, Icon: GitMerge, tone: "good", head: <b>{head}</b> }];
  }
  const isSetback =
    event.type === "status_changed" && (event.from === "landing" || event.to === "needs_attention");
  const message = event.type === "notice" ? event.message : isSetback && event.reason;
  if (!message) return [];
  const head = <Words>{sentence(message)}</Words>;
  return [{ ...place, Icon: Info, tone: isSetback ? "bad" : "quiet", head: <span>{head}</span> }];
}

export function Timeline({ task }: { task: Task }) {
  const events = useEvents({ task: task.id }).data ?? [];
  const entries: Entry[] = [
    { key: "added", at: task.created_at, Icon: Plus, tone: "quiet", head: t.timeline.added },
    ...task.attempts.map((attempt) => attemptEntry(task, attempt)),
    ...task.approvals.map(approvalEntry),
    ...task.runs.map(runEntry),
    ...events.flatMap(eventEntries),
  ];
  entries.sort((a, b) => a.at - b.at).reverse();
  return (
    <Section title={t.timeline.title}>
      <ol className="timeline">
        {entries.map(({ key, at, Icon, tone, head, body }) => (
          <li key={key}>
            <span className={`mark ${tone}`}>
              <Icon />
            </span>
            <div className="grow">
              <div className="row">
                <div className="row wrap grow">{head}</div>
                <Age since={at} />
              </div>
              {body}
            </div>
          </li>
        ))}
      </ol>
    </Section>
  );
}
