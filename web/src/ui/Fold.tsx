import { useState, type ReactNode } from "react";

/** What it holds is drawn only once it is open, as long Markdown is slow to parse. */
export function Fold({ summary, children }: { summary: string; children: ReactNode }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details className="grow" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
