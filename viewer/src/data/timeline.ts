// What each thread was doing when, as src/profile/loading/timeline.h describes it.
import type { Column } from "./profile";

/** The first six are the recording's activities. */
export const STATE = {
  working: 0,
  wait: 1,
  idle: 2,
  lockWait: 3,
  runtime: 4,
  mpi: 5,
  blocked: 6,
} as const;

export interface Timeline {
  duration: number;
  resolution: number;
  /** A track's slices end at `end`, and start where those of the track before it end. */
  tracks: { rank: Column; pid: Column; thread: Column; lane: Column; end: Column };
  slices: {
    start: Column;
    duration: Column;
    frame: Column;
    /** The function that is the body of the OpenMP region. */
    region: Column;
    state: Column;
    isBlocked: Column;
  };
}
