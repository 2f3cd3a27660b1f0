import { locale, t } from "./language";

export const moment = (time: number) =>
  new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium" });

export const count = (value: number) => value.toLocaleString(locale);

export const roughly = (value: number) => value.toLocaleString(locale, { notation: "compact" });

export const percent = (share: number) => share.toLocaleString(locale, { style: "percent" });

export const shortCommit = (commit: string) => commit.slice(0, 7);

/** An unknown cost is never shown as free. */
export function dollars(cost: number | null | undefined): string {
  if (cost == null) return t.unknown;
  return cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`;
}

export function megabytes(bytes: number): string {
  return (bytes / 1e6).toLocaleString(locale, { style: "unit", unit: "megabyte", maximumFractionDigits: 1 });
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** In its largest unit, as `4.2m`. */
export function duration(ms: number, maximumFractionDigits = 1): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ["millisecond", 1];
  return (ms / size).toLocaleString(locale, {
    style: "unit",
    unit,
    unitDisplay: "narrow",
    maximumFractionDigits,
  });
}
