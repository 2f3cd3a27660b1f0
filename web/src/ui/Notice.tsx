import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { Refusal } from "../api/client";
import { SignedOut } from "../api/session";
import type { Message } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { capitalised, hint, sentence } from "../text/messages";

export type Tone = "quiet" | "busy" | "attention" | "good" | "bad";

/** Plain text, in which backticks mark code. */
export function Words({ children }: { children: string }) {
  return inert(children)
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Explained({ message }: { message: Message }) {
  const advice = hint(message);
  return (
    <>
      <p>
        <Words>{sentence(message)}</Words>
      </p>
      {advice && (
        <p className="muted">
          <Words>{capitalised(advice)}</Words>
        </p>
      )}
    </>
  );
}

const ICONS = { quiet: Info, busy: Info, attention: TriangleAlert, good: CircleCheck, bad: CircleAlert };

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

export function Failure({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <Notice tone="bad">
      {error instanceof Refusal ? (
        <Explained message={error.body.message} />
      ) : (
        <Words>{error instanceof SignedOut ? t.shell.signInHow : t.shell.unreachable}</Words>
      )}
    </Notice>
  );
}

/** Stands in for what a query has not brought. */
export function Pending({ error }: { error: unknown }) {
  return error ? <Failure error={error} /> : <p className="loading">{t.loading}</p>;
}
