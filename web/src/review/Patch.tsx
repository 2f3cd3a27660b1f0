import { useMemo, useState, type KeyboardEvent, type ReactNode } from "react";
import {
  computeNewLineNumber,
  computeOldLineNumber,
  Decoration,
  Diff,
  getChangeKey,
  Hunk,
  type ChangeData,
  type HunkData,
  type RenderGutter,
  type ViewType,
} from "react-diff-view";

import type { ChangedFile } from "../api/types";
import { Remarks, RemarkView, type Remark } from "../task/Evidence";
import { t } from "../text/language";
import { moveFocus } from "../ui/keys";
import { CommentEditor, CommentView } from "./CommentBox";
import { isAt, type Comments, type Place } from "./comments";
import { highlight } from "./highlight";

interface Props {
  file: ChangedFile;
  hunks: HunkData[];
  view: ViewType;
  remarks: Remark[];
  comments: Comments;
  takesComments: boolean;
}

function placeOf(file: string, change: ChangeData): Place {
  const isOld = change.type === "delete";
  return { file, isOld, line: isOld ? computeOldLineNumber(change) : computeNewLineNumber(change) };
}

/** A file's lines are one stop for Tab, and the arrows move among them. */
function moveAmongLines(event: KeyboardEvent<HTMLElement>) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || !(event.target as Element).matches(".line")) return;
  event.preventDefault();
  moveFocus(event.currentTarget.querySelectorAll(".line"), by);
}

export function Patch({ file, hunks, view, remarks, comments, takesComments }: Props) {
  const tokens = useMemo(() => highlight(file.path, hunks), [file.path, hunks]);
  const changes = useMemo(() => hunks.flatMap((hunk) => hunk.changes), [hunks]);
  // Several at once, so that starting a comment never discards another.
  const [editing, setEditing] = useState<Place[]>([]);

  const widgets: Record<string, ReactNode> = {};
  const unplaced = new Set(remarks);
  for (const change of changes) {
    const place = placeOf(file.path, change);
    const here = remarks.filter(
      ({ line }) => line === place.line && place.isOld === (file.status === "deleted"),
    );
    const comment = comments.all.find((comment) => isAt(comment, place));
    const isEditing = editing.some((other) => isAt(other, place));
    if (here.length === 0 && !comment && !isEditing) continue;
    here.forEach((remark) => unplaced.delete(remark));
    const save = (text: string) => comments.save({ ...place, code: change.content, text });
    const finish = (text?: string) => {
      if (text) save(text);
      setEditing(editing.filter((other) => !isAt(other, place)));
    };
    widgets[getChangeKey(change)] = (
      <div className="thread">
        {here.map((remark, index) => (
          <RemarkView key={index} remark={remark} />
        ))}
        {isEditing && (
          <CommentEditor line={place.line} text={comment?.text} onLeave={save} onFinish={finish} />
        )}
        {!isEditing && comment && (
          <CommentView
            text={comment.text}
            onEdit={() => setEditing([...editing, place])}
            onRemove={() => comments.remove(place)}
          />
        )}
      </div>
    );
  }

  const renderGutter: RenderGutter = ({ change, side, renderDefault }) => {
    const place = placeOf(file.path, change);
    if (place.isOld !== (side === "old")) return renderDefault();
    const dataLine = place.isOld ? undefined : place.line;
    if (!takesComments) return <span data-line={dataLine}>{place.line}</span>;
    return (
      <button
        className="line"
        data-line={dataLine}
        tabIndex={change === changes[0] ? 0 : -1}
        aria-label={(place.isOld ? t.review.commentOnOld : t.review.commentOn)(place.line)}
        onClick={() => setEditing((editing) => [...editing, place])}
      >
        {place.line}
      </button>
    );
  };

  const isOneSided = file.status === "added" || file.status === "deleted";
  return (
    <div onKeyDown={moveAmongLines}>
      {unplaced.size > 0 && (
        <div className="thread">
          <Remarks remarks={[...unplaced]} />
        </div>
      )}
      <Diff
        diffType="modify"
        viewType={isOneSided ? "unified" : view}
        optimizeSelection
        {...{ hunks, tokens, widgets, renderGutter }}
      >
        {(hunks) =>
          hunks.flatMap((hunk) => [
            <Decoration key={`before ${hunk.content}`}>{hunk.content}</Decoration>,
            <Hunk key={hunk.content} hunk={hunk} />,
          ])
        }
      </Diff>
    </div>
  );
}
