import { locale, t } from "./language";

const formats = new Map<string, Intl.NumberFormat>();

/** `toLocaleString` would make a format for each call, which takes far longer than using one. */
function number(value: number, options: Intl.NumberFormatOptions = {}): string {
  const key = JSON.stringify([locale, options]);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(locale, options));
  return formats.get(key)!.format(value);
}

export const moment = (time: number) =>
  new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium" });

export const count = (value: number) => number(value);

export const roughly = (value: number) => number(value, { notation: "compact" });

export const percent = (share: number) => number(share, { style: "percent" });

export const shortCommit = (commit: string) => commit.slice(0, 7);

/** An unknown cost is never shown as free. */
export function dollars(cost: number | null | undefined): string {
  if (cost == null) return t.unknown;
  return cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`;
}

const SIZES = [
  ["gigabyte", 1e9],
  ["megabyte", 1e6],
] as const;

export function size(bytes: number): string {
  const [unit, each] = SIZES.find(([, each]) => bytes >= each) ?? ["kilobyte", 1000];
  return number(bytes / each, { style: "unit", unit, maximumFractionDigits: 1 });
}

const SPANS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** In its largest unit, as `4.2m`. */
export function duration(ms: number, maximumFractionDigits = 1): string {
  const [unit, each] = SPANS.find(([, each]) => ms >= each) ?? ["millisecond", 1];
  return number(ms / each, { style: "unit", unit, unitDisplay: "narrow", maximumFractionDigits });
}
