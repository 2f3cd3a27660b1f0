/** The marks that crates/worker/src/recorder.rs puts before a transcript's lines. */
const MARKS = [
  ["▸ ", "call"],
  ["  │ ", "result"],
  ["  ✗ ", "error"],
  ["⊘ ", "denial"],
  ["↻ ", "retry"],
] as const;

export interface Step {
  kind: (typeof MARKS)[number][1] | "message" | "output";
  lines: string[];
}

/** So that one endless step is still drawn a screenful at a time. */
const MOST_LINES = 200;

/** Lines of one kind that follow each other make a step. A command's output has no marks. */
export function toSteps(text: string, isAgent: boolean): Step[] {
  const steps: Step[] = [];
  if (!text.trim()) return steps;
  for (const line of text.trimEnd().split("\n")) {
    const marked = MARKS.find(([mark]) => line.startsWith(mark)) ?? (["", "message"] as const);
    const [mark, kind] = isAgent ? marked : (["", "output"] as const);
    const last = steps.at(-1);
    if (last?.kind === kind && last.lines.length < MOST_LINES) last.lines.push(line.slice(mark.length));
    else steps.push({ kind, lines: [line.slice(mark.length)] });
  }
  return steps;
}
