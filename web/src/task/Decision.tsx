import { Check } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { useLocation } from "wouter";

import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { shortCommit } from "../text/units";
import { FormDialog } from "../ui/Dialog";
import { Field, type Fields } from "../ui/Form";
import { useKeys } from "../ui/keys";
import { announce, report } from "../ui/Toast";

interface Props {
  task: number;
  /** The commit on screen, if it is a change that is decided. */
  commit?: string;
  canApprove: boolean;
  /** Line comments, which follow the reason. */
  comments?: string;
  onRejected?: () => void;
  children: ReactNode;
}

/** Approving and rejecting. Either leads back to the board. */
export function Decision({ task, commit, canApprove, comments = "", onRejected, children }: Props) {
  const [, go] = useLocation();
  const [isRejecting, setIsRejecting] = useState(false);
  const approveButton = useRef<HTMLButtonElement>(null);
  const approve = useAction(() => answer(api.POST("/approvals", { body: { ids: [task], commit } })), {
    onError: report,
    onSuccess: () => {
      announce(t.decision.approved(task));
      go("/");
    },
  });
  const reject = async ({ text }: Fields) => {
    const reason = `${text("reason")}\n\n${comments}`;
    await answer(api.POST("/tasks/{id}/reject", { ...at(task), body: { reason } }));
    onRejected?.();
    announce(t.decision.rejected(task));
    go("/");
  };
  // One stray key approves nothing.
  useKeys({ a: () => approveButton.current?.focus(), r: () => setIsRejecting(true) });
  return (
    <div className="decision">
      <span className="grow muted">{children}</span>
      <button onClick={() => setIsRejecting(true)}>{t.decision.reject}</button>
      <button
        ref={approveButton}
        className="approve"
        disabled={!canApprove || approve.isPending}
        onClick={() => approve.mutate()}
      >
        <Check />
        {t.decision.approve} {commit && <span className="mono">{shortCommit(commit)}</span>}
      </button>
      {isRejecting && (
        <FormDialog
          title={t.decision.reject}
          submit={t.decision.send}
          send={reject}
          onClose={() => setIsRejecting(false)}
        >
          <Field label={t.decision.reason}>
            <textarea name="reason" rows={4} required={!comments} />
          </Field>
          {comments && <pre>{inert(comments)}</pre>}
        </FormDialog>
      )}
    </div>
  );
}
