// All that `sonde html` puts in a page. Times are nanoseconds, and what is unknown is null.
import type { ProfileData } from "./profile";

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
  notes: Note[];
}

export interface Page {
  version: string;
  run: Run;
  profile: ProfileData;
  /** Sentences that say what was left out to keep the page small. */
  pruned: string[];
  hasSource: boolean;
}
