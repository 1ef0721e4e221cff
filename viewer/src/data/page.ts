// All that `sonde html` puts in a page. Times are nanoseconds, and what is unknown is null.
import type { Roofline, Variables } from "./caches";
import type { Advice, Mpi, OpenMp, Verdicts } from "./findings";
import type { Io } from "./io";
import type { Locks } from "./locks";
import type { Memory } from "./memory";
import type { Periods } from "./periods";
import type { Column, ProfileData } from "./profile";
import type { Scaling } from "./scaling";
import type { Timeline } from "./timeline";

export interface Note {
  text: string;
  isWarning: boolean;
}

export interface Run {
  title: string;
  command: string | null;
  directory: string | null;
  paths: string[];
  /** "sampled", "exact", or a foreign format such as "callgrind". */
  engine: string;
  started: string | null;
  elapsed: number | null;
  ranks: number;
  threads: number;
  samples: number;
  completeStacks: number;
  /** How the threads' elapsed time divides; empty for counts. */
  timeUses: { name: string; share: number }[];
  notes: Note[];
}

/** An earlier run to compare with. */
export interface Base {
  run: Run;
  profile: ProfileData;
  /** For each function of the later run, the same one here. */
  partners: Column;
  /** By metric. */
  verdicts: Partial<Record<string, Verdicts>>;
  ownVerdicts: Partial<Record<string, Verdicts>>;
}

export interface Page {
  version: string;
  run: Run;
  profile: ProfileData;
  base: Base | null;
  scaling: Scaling | null;
  advice: Advice;
  io: Io | null;
  locks: Locks | null;
  mpi: Mpi | null;
  memory: Memory | null;
  openmp: OpenMp | null;
  timeline: Timeline | null;
  /** By metric. */
  periods: Periods[] | null;
  variables: Variables | null;
  roofline: Roofline | null;
  /** Sentences that say what was left out to keep the page small. */
  pruned: string[];
  hasSource: boolean;
  opensWithOwnCode: boolean;
  /** The options that chose a part of the run for this page, such as "--rank 1". */
  filter: string | null;
}
