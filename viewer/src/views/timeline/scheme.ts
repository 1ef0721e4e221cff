// What the colours of the timeline stand for: a thread's activity, or the region that it is in.
import { NONE } from "../../data/profile";
import { STATE, type Timeline } from "../../data/timeline";
import type { Session } from "../../state/session";
import type { LegendEntry } from "../../theme/colours";
import { type Palette, mix } from "../../theme/palette";

export interface Scheme {
  /** In the order in which they are stacked, from the bottom. */
  kinds: LegendEntry[];
  /** By slice. */
  kindOf: Uint8Array;
}

export function stateLegend(palette: Palette): Map<number, LegendEntry> {
  return new Map([
    [STATE.working, [palette.work, "working"]],
    [STATE.mpi, [palette.mpi, "in MPI"]],
    [STATE.runtime, [palette.series[1], "OpenMP runtime"]],
    [STATE.lockWait, [palette.worse, "waiting for a lock"]],
    [STATE.wait, [palette.openmp, "waiting at a barrier"]],
    [STATE.idle, [mix(palette.surface, palette.openmp, 0.28), "idle, in serial time"]],
    [STATE.blocked, [mix(palette.surface, palette.neutral, 0.7), "blocked"]],
  ]);
}

export function activityScheme({ palette }: Session, { slices }: Timeline): Scheme {
  const present = [...stateLegend(palette)].filter(([state]) => slices.state.includes(state));
  const states = present.map(([state]) => state);
  return {
    kinds: present.map(([, entry]) => entry),
    kindOf: Uint8Array.from(slices.state, (state) => states.indexOf(state)),
  };
}

/** The longest regions get a hue each, which is pale where a thread is in it but not at work. */
export function regionScheme({ palette, profile }: Session, { slices }: Timeline): Scheme {
  const times = new Map<number, number>();
  slices.region.forEach((fn, slice) =>
    times.set(fn, (times.get(fn) ?? 0) + slices.duration[slice]),
  );
  times.delete(NONE);
  const longest = [...times].sort((a, b) => b[1] - a[1]).slice(0, palette.series.length - 1);
  const regions = longest.map(([fn]) => fn);
  const named: LegendEntry[] = [
    [palette.neutral, "outside regions"],
    ...regions.map((fn, index): LegendEntry => [palette.series[index], profile.shortName(fn)]),
  ];
  if (times.size > regions.length) named.push([palette.series[regions.length], "other regions"]);
  return {
    kinds: [...named, ...named.map(([hue]): LegendEntry => [mix(palette.surface, hue, 0.25), ""])],
    kindOf: Uint8Array.from(slices.region, (fn, slice) => {
      const kind = fn === NONE ? 0 : regions.indexOf(fn) + 1 || regions.length + 1;
      return slices.state[slice] === STATE.working ? kind : kind + named.length;
    }),
  };
}
