import { useStored } from "../ui/stored";

/** A person's remark on a line. It stays in this browser until it is sent with a rejection. */
export interface Comment {
  file: string;
  line: number;
  /** The line was removed, so its number is the old file's. */
  isOld: boolean;
  code: string;
  text: string;
}

export type Place = Pick<Comment, "file" | "line" | "isOld">;

export const isAt = (a: Place, b: Place) => a.file === b.file && a.line === b.line && a.isOld === b.isOld;

export function useComments(task: number, commit: string) {
  const [all, store] = useStored<Comment[]>(`comments.${task}.${commit}`, []);
  const others = (place: Place) => all.filter((comment) => !isAt(comment, place));
  return {
    all,
    save: (comment: Comment) => store([...others(comment), comment]),
    remove: (place: Place) => store(others(place)),
    clear: () => store([]),
  };
}

export type Comments = ReturnType<typeof useComments>;

const MOST_QUOTED = 200;

/** What the agent reads, which is always English. */
export function asReason(comments: Comment[]): string {
  return comments
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map(({ file, line, isOld, code, text }) => {
      const place = `${file}:${line}${isOld ? " (a removed line)" : ""}`;
      return `${place}\n> ${code.trim().slice(0, MOST_QUOTED)}\n${text}`;
    })
    .join("\n\n");
}
