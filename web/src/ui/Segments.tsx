import type { ReactNode } from "react";

interface Props<T extends string> {
  label: string;
  options: [T, ReactNode][];
  value: T;
  onChange: (value: T) => void;
  className?: string;
}

/** One choice among a few. */
export function Segments<T extends string>({ label, options, value, onChange, className = "" }: Props<T>) {
  return (
    <div className={`segments ${className}`} role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </div>
  );
}
