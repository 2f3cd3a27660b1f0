import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { parseDiff, type ViewType } from "react-diff-view";

import { answer, api } from "../api/client";
import type { ChangedFile } from "../api/types";
import { Lines, type Remark } from "../task/Evidence";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Notice, Pending } from "../ui/Notice";
import type { Comments } from "./comments";
import { FileMark } from "./FileTree";
import { Patch } from "./Patch";

/** A larger file is loaded when it is asked for. */
const MOST_LINES_UNASKED = 800;
/** The rest of a patch would take seconds to draw. */
const MOST_LINES = 10_000;

/** Where to scroll. Each request is a new object. */
export interface Target {
  file: string;
  line?: number | null;
}

interface Props {
  range: { task: number; from?: string; to: string };
  file: ChangedFile;
  view: ViewType;
  remarks: Remark[];
  comments: Comments;
  takesComments: boolean;
  target?: Target;
}

function read(patch: { patch: string; truncated: boolean }) {
  const lines = inert(patch.patch).split("\n");
  const hunks = parseDiff(lines.slice(0, MOST_LINES).join("\n"), { nearbySequences: "zip" }).flatMap(
    (file) => file.hunks,
  );
  // All that a patch says about modes is before its first hunk.
  const modes = lines.slice(0, 4).filter((line) => /^(old|new) mode |^new file mode (?!100644)/.test(line));
  return { hunks, modes, isCut: patch.truncated || lines.length > MOST_LINES };
}

export function FileSection({ range: { task, from, to }, file, target, ...rest }: Props) {
  const reasonToFold = file.generated
    ? t.review.generated
    : file.added + file.removed > MOST_LINES_UNASKED && t.review.large;
  const [isOpen, setIsOpen] = useState(!reasonToFold);
  const { data, error } = useQuery({
    queryKey: ["patch", task, from, to, file.path],
    queryFn: ({ signal }) => {
      const query = { from, to, file: file.path, old_file: file.old_path ?? undefined };
      return answer(api.GET("/tasks/{id}/patch", { params: { path: { id: task }, query }, signal }));
    },
    enabled: isOpen,
    staleTime: Infinity,
  });
  const patch = useMemo(() => data && read(data), [data]);

  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (target?.line) setIsOpen(true);
  }, [target]);
  useEffect(() => {
    if (!target) return;
    const line = section.current!.querySelector<HTMLElement>(`[data-line="${target.line}"]`);
    (line ?? section.current!).scrollIntoView({ block: line ? "center" : "start" });
    (line ?? section.current!.querySelector("button")!).focus({ preventScroll: true });
  }, [target, patch]);

  const name = inert(file.old_path ? `${file.old_path} → ${file.path}` : file.path);
  return (
    <section ref={section} className="file" aria-label={name}>
      <h3>
        <button aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          {isOpen ? <ChevronDown /> : <ChevronRight />}
          <FileMark status={file.status} />
          <span className="mono path">{name}</span>
          {reasonToFold && <span className="badge quiet">{reasonToFold}</span>}
          <span className="grow" />
          <Lines {...file} />
        </button>
      </h3>
      {isOpen && !patch && <Pending error={error} />}
      {isOpen && patch && (
        <>
          {patch.modes.length > 0 && <p className="file-note mono">{patch.modes.join(", ")}</p>}
          {patch.hunks.length === 0 && (
            <p className="file-note">{file.binary ? t.review.binary : t.review.noLines}</p>
          )}
          <Patch file={file} hunks={patch.hunks} {...rest} />
          {patch.isCut && <Notice tone="attention">{t.review.cut}</Notice>}
        </>
      )}
    </section>
  );
}
