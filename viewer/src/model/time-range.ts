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

/**
 * What turns the time of a slice in `range` into `metric`, so that all of a lane's slices add up to
 * its total. What they lack of it was spent between them, so the range gets its part of those gaps.
 */
function scales(
  { data }: Profile,
  timeline: Timeline,
  range: Range,
  metric: string,
): (slice: number, lane: number) => number {
  const { frame, isBlocked } = timeline.slices;
  const counts = (slice: number): boolean =>
    frame[slice] !== NONE && (metric === "wall" || !isBlocked[slice]);
  const { lane: lanes, values } = data.selfCosts;
  const totals = new Float64Array(data.lanes.thread.length);
  values[data.recorded.indexOf(metric)]?.forEach((time, row) => (totals[lanes[row]] += time));

  const measure = ([from, to]: Range): { covered: Float64Array; gaps: Float64Array } => {
    const covered = new Float64Array(totals.length);
    const gaps = covered.slice();
    timeline.tracks.lane.forEach((lane, track) => {
      gaps[lane] += Math.min(to, timeline.duration) - from;
      forEachSlice(timeline, track, [from, to], (slice, start, end) => {
        if (counts(slice)) covered[lane] += end - start;
      });
    });
    return { covered, gaps: gaps.map((all, lane) => all - covered[lane]) };
  };
  const [whole, part] = [measure([0, Infinity]), measure(range)];
  const factors = totals.map((total, lane) => {
    const lack = total - whole.covered[lane];
    if (lack <= 0) return total / whole.covered[lane];
    return 1 + (Math.min(lack / whole.gaps[lane], 1) * part.gaps[lane]) / part.covered[lane];
  });
  return (slice, lane) => (counts(slice) ? factors[lane] : 0);
}

/** An estimate, since the timeline holds only one state for each step. It has times alone. */
export function costsInRange(profile: Profile, timeline: Timeline, range: Range): Costs {
  const { frame } = timeline.slices;
  const rows: { slice: number; lane: number; time: number }[] = [];
  timeline.tracks.lane.forEach((lane, track) =>
    forEachSlice(timeline, track, range, (slice, start, end) => {
      if (frame[slice] !== NONE) rows.push({ slice, lane, time: end - start });
    }),
  );
  return {
    item: Int32Array.from(rows, ({ slice }) => frame[slice]),
    lane: Int32Array.from(rows, ({ lane }) => lane),
    tally: new Int32Array(rows.length),
    values: profile.data.recorded.map((metric) => {
      if (metric !== "cpu" && metric !== "wall") return null;
      const scaleOf = scales(profile, timeline, range, metric);
      return Float64Array.from(rows, ({ slice, lane, time }) => time * scaleOf(slice, lane));
    }),
  };
}
