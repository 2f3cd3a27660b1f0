import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight, MessageSquare } from "lucide-react";
import { useMemo, useRef, useState } from "react";

import type { ChangedFile } from "../api/types";
import { Lines, type Remark } from "../task/Evidence";
import { inert } from "../text/inert";
import { t } from "../text/language";
import type { Comment } from "./comments";

const ROW_PX = 28;

interface Row {
  path: string;
  name: string;
  depth: number;
  /** A folder has none. */
  file?: ChangedFile;
}

/** The files come in git's order, so a folder's are together. What is in a closed folder is left out. */
function toRows(files: ChangedFile[], closed: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  const listed = new Set<string>();
  for (const file of files) {
    const names = file.path.split("/");
    let path = "";
    for (const [depth, name] of names.entries()) {
      const isFolder = depth < names.length - 1;
      path += isFolder ? `${name}/` : name;
      if (!listed.has(path)) rows.push({ path, name, depth, file: isFolder ? undefined : file });
      listed.add(path);
      if (closed.has(path)) break;
    }
  }
  return rows;
}

export function FileMark({ status }: { status: ChangedFile["status"] }) {
  return (
    <span
      className={`file-mark ${status}`}
      role="img"
      aria-label={t.fileStatus[status]}
      title={t.fileStatus[status]}
    >
      {status.charAt(0).toUpperCase()}
    </span>
  );
}

interface Props {
  files: ChangedFile[];
  remarks: Remark[];
  comments: Comment[];
  current?: string;
  onShow: (target: { file: string }) => void;
}

export function FileTree({ files, remarks, comments, current, onShow }: Props) {
  const [filter, setFilter] = useState("");
  const [closed, setClosed] = useState(new Set<string>());
  const rows = useMemo(
    () =>
      toRows(
        files.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase())),
        closed,
      ),
    [files, filter, closed],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 5,
  });
  const toggle = (folder: string) => {
    const next = new Set(closed);
    if (!next.delete(folder)) next.add(folder);
    setClosed(next);
  };
  const remarked = new Set([...remarks, ...comments].map(({ file }) => file));
  return (
    <nav className="side tree" aria-label={t.review.tree}>
      <input
        type="search"
        aria-label={t.review.filter}
        placeholder={t.review.filter}
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <div ref={scroller}>
        <ul style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const { path, name, depth, file } = rows[index]!;
            return (
              <li key={path} style={{ top: start, height: ROW_PX }}>
                <button
                  title={inert(path)}
                  style={{ paddingLeft: 6 + 12 * depth }}
                  aria-current={path === current}
                  aria-expanded={file ? undefined : !closed.has(path)}
                  onClick={() => (file ? onShow({ file: path }) : toggle(path))}
                >
                  {file ? (
                    <FileMark status={file.status} />
                  ) : closed.has(path) ? (
                    <ChevronRight />
                  ) : (
                    <ChevronDown />
                  )}
                  <span className="grow clipped">{inert(name)}</span>
                  {remarked.has(path) && <MessageSquare className="remarked" />}
                  {file && <Lines {...file} />}
                </button>
              </li>
            );
          })}
        </ul>
      </div>
    </nav>
  );
}
