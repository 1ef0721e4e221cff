// The callers and callees of one function.
import { intern } from "./numbers";
import type { Reading } from "./reading";

export type Direction = "up" | "down";

export interface Call {
  /** The function at the other end. */
  fn: number;
  cost: number;
  /** Zero if unknown. */
  count: number;
  isInlined: boolean;
  /** Whether the cost is only an upper bound. */
  isBound: boolean;
}

export interface SiteCall extends Call {
  site: number;
  caller: number;
  file: number;
  line: number;
}

export function costliestFirst(a: { cost: number }, b: { cost: number }): number {
  return b.cost - a.cost;
}

/** One for each line from which calls are made. */
export function callsBySite(reading: Reading, fn: number, direction: Direction): SiteCall[] {
  const { sitesByCallee, sitesByCaller, data } = reading.profile;
  const { sites } = data;
  const [grouping, farEnds] =
    direction === "up" ? [sitesByCallee, sites.caller] : [sitesByCaller, sites.callee];
  return [...grouping.of(fn)]
    .filter((site) => reading.siteCosts[site] > 0 || reading.siteCalls[site] > 0)
    .map((site) => ({
      fn: farEnds[site],
      cost: reading.siteCosts[site],
      count: reading.siteCalls[site],
      isInlined: sites.isInlined[site] === 1,
      isBound: reading.siteIsBound[site] === 1,
      site,
      caller: sites.caller[site],
      file: sites.file[site],
      line: sites.line[site],
    }))
    .sort((a, b) => b.cost - a.cost || b.count - a.count);
}

/** One for each function at the other end. */
export function callsByFunction(reading: Reading, fn: number, direction: Direction): Call[] {
  const { cycle } = reading.profile.functions;
  const calls = new Map<number, Call>();
  for (const site of callsBySite(reading, fn, direction)) {
    const call = intern(calls, site.fn, () => ({ ...site, cost: 0, count: 0 }));
    // In recursion, a call from one line may be nested in a call from another.
    const mayNest = site.fn === fn || (cycle[fn] > 0 && cycle[fn] === cycle[site.fn]);
    call.isBound ||= site.isBound || (mayNest && call.cost > 0);
    call.cost = Math.min(call.cost + site.cost, reading.inclusive[fn], reading.inclusive[site.fn]);
    call.count += site.count;
    call.isInlined &&= site.isInlined;
  }
  return [...calls.values()].sort(costliestFirst);
}
