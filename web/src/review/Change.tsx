import { useQuery } from "@tanstack/react-query";
import { useDeferredValue, useEffect, useMemo, useState } from "react";
import type { ViewType } from "react-diff-view";

import { diffQuery } from "../api/queries";
import type { Attempt, Task } from "../api/types";
import { Decision } from "../task/Decision";
import { Evidence, Lines, remarksOf } from "../task/Evidence";
import { SpecView } from "../task/Spec";
import { t } from "../text/language";
import { count, shortCommit } from "../text/units";
import { Fold } from "../ui/Fold";
import { useKeys } from "../ui/keys";
import { Markdown } from "../ui/Markdown";
import { useIsNarrow } from "../ui/narrow";
import { Notice, Pending } from "../ui/Notice";
import { Segments } from "../ui/Segments";
import { useStored } from "../ui/stored";
import { asReason, useComments } from "./comments";
import { FileSection, type Target } from "./FileSection";
import { FileTree } from "./FileTree";

/** Few enough to draw whole, so that the browser's own search works. */
const FILES_IN_A_PAGE = 25;

/** The commit that the person looked at before this one: in this browser, or else when they last rejected. */
function useLastSeen(task: Task, commit: string, isDecidable: boolean) {
  const [seen, setSeen] = useStored<string[]>(`seen.${task.id}`, []);
  useEffect(() => {
    if (isDecidable && seen.at(-1) !== commit) setSeen([...seen.slice(-1), commit]);
  });
  const rejected = task.approvals.findLast(
    (approval) => approval.decision === "reject" && approval.commit !== commit,
  );
  return seen.findLast((earlier) => earlier !== commit) ?? rejected?.commit;
}

interface Props {
  task: Task;
  attempt: Attempt;
  /** Given if there is a newer commit. */
  onShowLatest?: () => void;
}

export function Change({ task, attempt, onShowLatest }: Props) {
  const to = attempt.commit;
  const [from, setFrom] = useState<string>();
  const [view, setView] = useStored<ViewType>("diff", "unified");
  const isNarrow = useIsNarrow();
  const [page, setPage] = useState(0);
  const [target, setTarget] = useState<Target>();
  const comments = useComments(task.id, to);
  const isDecidable = task.status === "exec_review" && task.head === to;
  const lastSeen = useLastSeen(task, to, isDecidable);
  const remarks = useMemo(() => remarksOf(attempt), [attempt]);
  const range = { task: task.id, from, to };
  const { data: diff, error } = useQuery(diffQuery(range));
  const stat = diff?.stat ?? (from ? undefined : attempt.stat);
  // The summary and the tree are drawn a frame before the files.
  const showsFiles = useDeferredValue(diff) === diff;
  const files = diff?.files ?? [];
  const first = page * FILES_IN_A_PAGE;
  const shown = files.slice(first, first + FILES_IN_A_PAGE);

  const show = ({ file, line }: { file?: string | null; line?: number | null }) => {
    const index = files.findIndex(({ path }) => path === file);
    if (index < 0) return;
    setPage(Math.floor(index / FILES_IN_A_PAGE));
    setTarget({ file: files[index]!.path, line });
  };
  const showFile = (index: number) => show({ file: files[index]?.path });
  const current = () => files.findIndex(({ path }) => path === target?.file);
  useKeys({ j: () => showFile(current() + 1), k: () => showFile(current() - 1) });

  const earlier = task.attempts.filter(({ number, commit }) => number < attempt.number && commit !== to);
  const compare = (commit?: string) => {
    setFrom(commit);
    setPage(0);
    setTarget(undefined);
  };
  return (
    <>
      <div className="split">
        <FileTree
          files={files}
          remarks={remarks}
          comments={comments.all}
          current={target?.file}
          onShow={show}
        />
        <div className="scroller">
          <div className="change stack">
            {onShowLatest && (
              <Notice tone="attention" action={<button onClick={onShowLatest}>{t.review.showLatest}</button>}>
                {t.review.superseded}
              </Notice>
            )}
            <section className="panel evidence" aria-label={t.review.evidence}>
              <Evidence task={task.id} attempt={attempt} onShow={show} />
              {(task.body.trim() || task.spec) && (
                <Fold summary={t.review.asked}>
                  <div className="stack">
                    <Markdown>{task.body}</Markdown>
                    {task.spec && <SpecView spec={task.spec} />}
                  </div>
                </Fold>
              )}
            </section>
            <div className="row wrap">
              <h2>{stat && t.review.files(stat.files)}</h2>
              {stat && <Lines {...stat} />}
              <span className="grow" />
              {earlier.length > 0 && (
                <select
                  aria-label={t.review.compare}
                  value={from ?? ""}
                  onChange={(event) => compare(event.target.value || undefined)}
                >
                  <option value="">{t.review.whole}</option>
                  {earlier.toReversed().map(({ number, commit }) => (
                    <option key={number} value={commit}>
                      {commit === lastSeen ? t.review.sinceSeen : t.review.since(number)} (
                      {shortCommit(commit)})
                    </option>
                  ))}
                </select>
              )}
              <Segments
                className="wide-only"
                label={t.review.layout}
                options={[
                  ["unified", t.review.unified],
                  ["split", t.review.split],
                ]}
                value={view}
                onChange={setView}
              />
            </div>
            {!diff && <Pending error={error} />}
            {showsFiles &&
              shown.map((file) => (
                <FileSection
                  key={`${from} ${file.path}`}
                  range={range}
                  file={file}
                  view={isNarrow ? "unified" : view}
                  remarks={remarks.filter((remark) => remark.file === file.path)}
                  comments={comments}
                  takesComments={isDecidable}
                  target={target?.file === file.path ? target : undefined}
                />
              ))}
            {showsFiles && files.length > FILES_IN_A_PAGE && (
              <div className="row">
                <span className="grow muted">
                  {t.review.page(count(first + 1), count(first + shown.length), count(files.length))}
                </span>
                <button disabled={first === 0} onClick={() => showFile(first - FILES_IN_A_PAGE)}>
                  {t.review.previous}
                </button>
                <button
                  disabled={first + shown.length === files.length}
                  onClick={() => showFile(first + FILES_IN_A_PAGE)}
                >
                  {t.review.next}
                </button>
              </div>
            )}
          </div>
        </div>
      </div>
      {isDecidable && (
        <Decision
          task={task.id}
          commit={to}
          canApprove={diff !== undefined}
          comments={asReason(comments.all)}
          onRejected={comments.clear}
        >
          {comments.all.length > 0 ? t.review.comments(comments.all.length) : t.review.howToComment}
        </Decision>
      )}
    </>
  );
}
