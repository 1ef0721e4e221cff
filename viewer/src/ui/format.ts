// Numbers as text. The same in every locale, as on the command line.
import type { Metric } from "../data/profile";
import type { Range } from "../model/time-range";

export const UNKNOWN = "–";

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export function count(value: number): string {
  return GROUPED.format(value);
}

function scaled(value: number, units: readonly string[]): string {
  let step = 0;
  while (Math.abs(value) >= 999.5 && step < units.length - 1) {
    value /= 1000;
    step++;
  }
  const isWhole = Math.abs(value) >= 999.5 || (step === 0 && Number.isInteger(value));
  return `${isWhole ? count(value) : value.toPrecision(3)} ${units[step]}`.trim();
}

export function shortCount(value: number): string {
  if (value > 0 && value < 100 && !Number.isInteger(value))
    return value < 0.001 ? "<0.001" : value.toPrecision(2 + Number(value >= 1));
  return value < 10_000 ? count(value) : scaled(value, ["", "k", "M", "G", "T", "P"]);
}

export function bytes(value: number): string {
  return scaled(value, ["B", "kB", "MB", "GB", "TB", "PB"]);
}

export function duration(nanoseconds: number): string {
  return nanoseconds === 0 ? "0 s" : scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
}

export function seconds(value: number): string {
  return `${value < 0 ? "−" : ""}${duration(Math.round(Math.abs(value) * 1e9))}`;
}

/** A time in seconds, with the digits to tell it from one that is `step` later. */
export function instant(nanoseconds: number, step: number): string {
  const decimals = Math.max(0, Math.ceil(9 - Math.log10(step) - 1e-9));
  return nanoseconds === 0 ? "0 s" : `${(nanoseconds / 1e9).toFixed(Math.min(decimals, 9))} s`;
}

export function timeSpan([from, to]: Range): string {
  const step = (to - from) / 20;
  return `${instant(from, step)} to ${instant(to, step)}`;
}

export function percent(share: number): string {
  if (!Number.isFinite(share)) return UNKNOWN;
  if (share === 0) return "0%";
  // Estimates that add up to the whole still have rounding errors.
  if (Math.abs(share - 1) < 1e-6) return "100%";
  if (share > 0.9995 && share < 1) return ">99.9%";
  if (share < 0.00005) return "<0.01%";
  return `${(100 * share).toFixed(share < 0.00995 ? 2 : 1)}%`;
}

export function amount(value: number, metric: Metric): string {
  return metric.isTime || metric.unit === "bytes" ? shortAmount(value, metric) : count(value);
}

export function shortAmount(value: number, metric: Metric): string {
  if (metric.unit === "bytes") return bytes(value);
  return metric.isTime ? duration(value) : shortCount(value);
}

export function signed(value: number, format: (magnitude: number) => string): string {
  return `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
}

export function plural(quantity: number, noun: string, nouns = `${noun}s`): string {
  return `${count(quantity)} ${quantity === 1 ? noun : nouns}`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function position(path: string | undefined, line: number): string {
  return path === undefined ? "" : `${baseName(path)}${line > 0 ? `:${line}` : ""}`;
}
