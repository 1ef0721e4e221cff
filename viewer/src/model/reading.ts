// A profile's costs under one metric and one filter. Unfiltered, they are what src/analysis/ gives.
import { type Column, type Costs, NONE, type Terms } from "../data/profile";
import { sum } from "./numbers";
import type { Profile } from "./profile";

/** The part of a profile that is in view. */
export interface Slice {
  profile: Profile;
  /** By lane: whether it is selected. */
  lanes: Uint8Array;
  /** The profile's own, or those of a range of time. */
  selfCosts: Costs;
}

function addRows(sums: Float64Array, costs: Costs, values: Column, lanes: Uint8Array, weight = 1) {
  const { item, lane } = costs;
  for (let row = 0; row < item.length; row++)
    if (lanes[lane[row]]) sums[item[row]] += weight * values[row];
}

export function sumTallies(costs: Costs, itemCount: number, lanes: Uint8Array): Float64Array {
  const sums = new Float64Array(itemCount);
  addRows(sums, costs, costs.tally, lanes);
  return sums;
}

export function rowValue(costs: Costs, row: number, terms: Terms): number {
  let value = 0;
  for (const [recorded, weight] of terms) value += weight * (costs.values[recorded]?.[row] ?? 0);
  return value;
}

function sumTerms(costs: Costs, itemCount: number, lanes: Uint8Array, terms: Terms): Float64Array {
  const sums = new Float64Array(itemCount);
  for (const [recorded, weight] of terms) {
    const values = costs.values[recorded];
    if (values) addRows(sums, costs, values, lanes, weight);
  }
  return sums;
}

/** Whether calls carry the metric. They do not in Cachegrind's files, for example. */
export function knowsInclusive({ data }: Profile, terms: Terms): boolean {
  return terms.some(([recorded]) => data.knowsInclusive[recorded]);
}

export class Reading {
  readonly profile: Profile;
  readonly total: number;
  readonly knowsInclusive: boolean;
  /** By function. Where inclusive costs are unknown, `inclusive` lacks the cost of calls. */
  readonly self: Float64Array;
  readonly inclusive: Float64Array;
  readonly calls: Float64Array;
  /** By site. */
  readonly siteCosts: Float64Array;
  readonly siteCalls: Float64Array;
  readonly siteIsBound: Uint8Array;
  /** By frame; the second includes the frames below, but no counted calls. */
  readonly frameSelf: Float64Array;
  readonly frameSubtree: Float64Array;
  /** By call of a counted profile. */
  readonly callCosts: Float64Array;
  readonly callCounts: Float64Array;
  /** By component, inclusive. */
  private readonly componentCosts: Float64Array;
  private present?: number[];

  constructor(
    readonly slice: Slice,
    readonly terms: Terms,
  ) {
    const { data, frames, functionCount } = (this.profile = slice.profile);
    const [siteCount, callCount] = [data.sites.caller.length, data.calls.frame.length];
    this.knowsInclusive = knowsInclusive(slice.profile, terms);
    this.frameSelf = sumTerms(slice.selfCosts, frames.count, slice.lanes, terms);
    this.frameSubtree = frames.subtreeSums(this.frameSelf);
    this.callCosts = sumTerms(data.callCosts, callCount, slice.lanes, terms);
    this.callCounts = sumTallies(data.callCosts, callCount, slice.lanes);
    this.self = new Float64Array(functionCount);
    this.inclusive = new Float64Array(functionCount);
    this.calls = new Float64Array(functionCount);
    this.componentCosts = new Float64Array(functionCount);
    this.siteCosts = new Float64Array(siteCount);
    this.siteCalls = new Float64Array(siteCount);
    this.siteIsBound = new Uint8Array(siteCount);
    this.addFrames();
    this.total = sum(this.self);
    this.countCalls();
    if (!data.hasCallCosts) return;
    this.addCalls();
    this.capBounds();
  }

  static whole(profile: Profile, terms: Terms): Reading {
    const { recorded, lanes: all } = profile.data;
    const isWall = terms.some(([metric]) => recorded[metric] === "wall");
    const lanes = Uint8Array.from(all.isHelper, (isHelper) => Number(!(isWall && isHelper)));
    return new Reading({ profile, lanes, selfCosts: profile.data.selfCosts }, terms);
  }

  private addFrames(): void {
    const { data, frames, isFirstOfFunction, isFirstOfSite } = this.profile;
    for (let frame = 0; frame < frames.count; frame++) {
      const fn = frames.fn[frame];
      const subtree = this.frameSubtree[frame];
      this.self[fn] += this.frameSelf[frame];
      if (isFirstOfFunction[frame]) this.inclusive[fn] += subtree;
      if (isFirstOfSite[frame]) this.siteCosts[data.frames.site[frame]] += subtree;
      if (data.hasCallCosts && frames.parent[frame] === NONE)
        this.componentCosts[data.functions.component[fn]] += subtree;
    }
  }

  private countCalls(): void {
    const { calls, sites } = this.profile.data;
    this.callCounts.forEach((count, call) => {
      this.siteCalls[calls.site[call]] += count;
      this.calls[sites.callee[calls.site[call]]] += count;
    });
  }

  /** A call is part of the cost of its function, and of each one into which that was inlined. */
  private addCalls(): void {
    const { data, frames, isFirstOfFunction, isFirstOfSite } = this.profile;
    const { calls, sites, functions } = data;
    const { inclusive, siteCosts, siteIsBound, callCosts, componentCosts } = this;
    for (let call = 0; call < callCosts.length; call++) {
      const site = calls.site[call];
      const isRecursive = calls.isRecursive[call];
      const callee = sites.callee[site];
      const cost = callCosts[call];
      siteCosts[site] += cost;
      siteIsBound[site] |= isRecursive;
      for (let frame = calls.frame[call]; frame !== NONE; frame = frames.parent[frame]) {
        const fn = frames.fn[frame];
        if (isFirstOfFunction[frame] && fn !== callee) inclusive[fn] += cost;
        if (isFirstOfSite[frame]) {
          siteCosts[data.frames.site[frame]] += cost;
          siteIsBound[data.frames.site[frame]] |= isRecursive;
        }
        if (frames.parent[frame] === NONE && !isRecursive)
          componentCosts[functions.component[fn]] += cost;
      }
    }
  }

  /** Nested calls within a cycle are counted more than once; nothing costs more than its cycle. */
  private capBounds(): void {
    const { functions, sites } = this.profile.data;
    const { inclusive } = this;
    functions.isBound.forEach((isBound, fn) => {
      const ceiling = this.componentCosts[functions.ceiling[fn]] ?? this.total;
      if (isBound) inclusive[fn] = Math.min(inclusive[fn], ceiling, this.total);
    });
    for (let site = 0; site < this.siteCosts.length; site++) {
      const ends = Math.min(inclusive[sites.caller[site]], inclusive[sites.callee[site]]);
      this.siteCosts[site] = Math.min(this.siteCosts[site], ends);
    }
  }

  /** Half the width of the 95% interval of the marked frames' share, as in sampling_error.c. */
  samplingError(frames: Uint8Array, usualWeight: number): number {
    const { selfCosts, lanes } = this.slice;
    let [cost, tally] = [0, 0];
    selfCosts.item.forEach((frame, row) => {
      const isWanted = frames[frame] && lanes[selfCosts.lane[row]];
      const value = isWanted ? rowValue(selfCosts, row, this.terms) : 0;
      cost += value;
      if (value > 0) tally += selfCosts.tally[row];
    });
    const samples = this.total / Math.max(usualWeight, tally ? cost / tally : 0);
    const part = cost / this.total;
    if (samples < 3) return Math.max(part, 1 - part);
    const z = 1.96;
    const share = (part * samples + (z * z) / 2) / (samples + z * z);
    return z * Math.sqrt((share * (1 - share)) / (samples + z * z));
  }

  /** The functions that cost something or were called, the costliest first. */
  presentFunctions(): number[] {
    const { inclusive, self, calls } = this;
    const costs = this.knowsInclusive ? inclusive : self;
    return (this.present ??= [...self.keys()]
      .filter((fn) => inclusive[fn] > 0 || calls[fn] > 0)
      .sort((a, b) => costs[b] - costs[a] || self[b] - self[a]));
  }
}
