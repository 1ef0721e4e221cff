// What `record --io` adds to a page.
import type { Position } from "./findings";

export interface IoAmounts {
  time: number;
  bytesRead: number;
  bytesWritten: number;
  reads: number;
  writes: number;
  opens: number;
  stats: number;
}

export interface IoFile extends IoAmounts {
  path: string;
  /** How many the path stands for. Like `size`, 0 if unknown. */
  files: number;
  size: number;
  ranks: number;
  isWrittenOver: boolean;
}

export interface IoSite extends IoAmounts {
  at: Position;
  /** An index into `files`. */
  file: number;
}

/** The reads and writes from this size up to the next class's. */
export interface SizeClass {
  from: number;
  calls: number;
  bytes: number;
  time: number;
}

export interface Io extends IoAmounts {
  files: IoFile[];
  sites: IoSite[];
  sizes: SizeClass[];
}
