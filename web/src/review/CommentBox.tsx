import { Pencil, Trash2 } from "lucide-react";
import { useEffect, useRef } from "react";

import { t } from "../text/language";
import { submitOnModifiedEnter } from "../ui/keys";

interface EditorProps {
  line: number;
  text?: string;
  /** The focus has left it, with text that must not be lost. */
  onLeave: (text: string) => void;
  /** With no text if it was given up. */
  onFinish: (text?: string) => void;
}

export function CommentEditor({ line, text, onLeave, onFinish }: EditorProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const isFinished = useRef(false);
  useEffect(() => {
    field.current!.form!.scrollIntoView({ block: "nearest" });
  }, []);
  const finish = (text?: string) => {
    isFinished.current = true;
    field.current!.closest("tr")?.previousElementSibling?.querySelector<HTMLElement>(".line")?.focus();
    onFinish(text);
  };
  return (
    <form
      className="stack"
      onKeyDown={(event) => {
        submitOnModifiedEnter(event);
        if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
        event.preventDefault();
        finish();
      }}
      onBlur={({ currentTarget, relatedTarget }) => {
        const typed = field.current!.value.trim();
        if (typed && !isFinished.current && !currentTarget.contains(relatedTarget)) onLeave(typed);
      }}
      onSubmit={(event) => {
        event.preventDefault();
        finish(field.current!.value.trim());
      }}
    >
      <textarea
        ref={field}
        rows={2}
        required
        autoFocus
        aria-label={t.review.commentOn(line)}
        defaultValue={text}
      />
      <div className="row end">
        <button type="button" onClick={() => finish()}>
          {t.dismiss}
        </button>
        <button className="primary">{t.review.addComment}</button>
      </div>
    </form>
  );
}

export function CommentView({
  text,
  onEdit,
  onRemove,
}: {
  text: string;
  onEdit: () => void;
  onRemove: () => void;
}) {
  return (
    <div className="remark own">
      <div className="row">
        <b>{t.review.you}</b>
        <span className="grow muted">{t.review.unsent}</span>
        <button className="icon" aria-label={t.review.editComment} onClick={onEdit}>
          <Pencil />
        </button>
        <button className="icon" aria-label={t.review.removeComment} onClick={onRemove}>
          <Trash2 />
        </button>
      </div>
      <p>{text}</p>
    </div>
  );
}
