// Ranges of the timeline, and the costs within one.
import { type Costs, NONE } from "../data/profile";
import { STATE, type Timeline } from "../data/timeline";
import { type Filter, listHas } from "./filter";
import type { Profile } from "./profile";

const SLEEPER_SHARE = 0.98;

export type Range = readonly [from: number, to: number];

/** In a URL a range is in seconds: "0.25-1.5". */
export function parseRange(text: string): Range | null {
  const match = /^([\d.]+)-([\d.]+)$/.exec(text);
  const [from, to] = [Number(match?.[1]) * 1e9, Number(match?.[2]) * 1e9];
  return from < to ? [from, to] : null;
}

export function rangeText(range: Range): string {
  return range.map((time) => (time / 1e9).toFixed(6).replace(/\.?0+$/, "")).join("-");
}

export function selectTracks({ tracks }: Timeline, filter: Filter): number[] {
  return [...tracks.rank.keys()].filter(
    (track) =>
      listHas(filter.ranks, tracks.rank[track]) && listHas(filter.threads, tracks.thread[track]),
  );
}

/** Libraries start helper threads that sleep through a run, and would only be in the way. */
export function isSleeper(timeline: Timeline, track: number): boolean {
  let [asleep, all] = [0, 0];
  forEachSlice(timeline, track, [0, Infinity], (slice, start, end) => {
    all += end - start;
    if (timeline.slices.state[slice] === STATE.blocked) asleep += end - start;
  });
  return timeline.tracks.thread[track] > 0 && asleep >= SLEEPER_SHARE * all;
}

/** Visits the slices of a track that overlap `range`, cut to it. */
export function forEachSlice(
  { tracks, slices }: Timeline,
  track: number,
  [from, to]: Range,
  visit: (slice: number, start: number, end: number) => void,
): void {
  for (let slice = tracks.end[track - 1] ?? 0; slice < tracks.end[track]; slice++) {
    const start = Math.max(slices.start[slice], from);
    if (start >= to) break;
    const end = Math.min(slices.start[slice] + slices.duration[slice], to);
    if (start < end) visit(slice, start, end);
  }
}

/** By lane, how much of the time that it was not blocked it had a processor. */
function processorShares({ data }: Profile, timeline: Timeline): Float64Array {
  const { lane: lanes, values } = data.selfCosts;
  const used = new Float64Array(data.lanes.thread.length);
  const awake = used.slice();
  values[data.recorded.indexOf("cpu")]?.forEach((time, row) => (used[lanes[row]] += time));
  timeline.tracks.lane.forEach((lane, track) =>
    forEachSlice(timeline, track, [0, Infinity], (slice, start, end) => {
      if (!timeline.slices.isBlocked[slice]) awake[lane] += end - start;
    }),
  );
  return used.map((time, lane) => Math.min(1, time / awake[lane]) || 0);
}

/** An estimate, since the timeline holds only one state for each step. It has times alone. */
export function costsInRange(profile: Profile, timeline: Timeline, range: Range): Costs {
  const { frame, isBlocked } = timeline.slices;
  const shares = processorShares(profile, timeline);
  const [items, lanes, cpu, wall]: number[][] = [[], [], [], []];
  timeline.tracks.lane.forEach((lane, track) =>
    forEachSlice(timeline, track, range, (slice, start, end) => {
      if (frame[slice] === NONE) return;
      items.push(frame[slice]);
      lanes.push(lane);
      wall.push(end - start);
      cpu.push(isBlocked[slice] ? 0 : (end - start) * shares[lane]);
    }),
  );
  const columns = new Map(
    Object.entries({ cpu: Float64Array.from(cpu), wall: Float64Array.from(wall) }),
  );
  return {
    item: Int32Array.from(items),
    lane: Int32Array.from(lanes),
    tally: new Int32Array(items.length),
    values: profile.data.recorded.map((name) => columns.get(name) ?? null),
  };
}
