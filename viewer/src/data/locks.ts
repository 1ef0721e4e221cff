// What `record --locks` adds to a page.
import type { Position } from "./findings";

export interface Contention {
  lock: string;
  kind: string;
  holder: Position;
  waiter: Position;
  wait: number;
  waits: number;
  /** Those that had not ended when the recording did. */
  openWaits: number;
}

export interface Locks {
  wait: number;
  /** All that the threads which waited had. */
  threadTime: number;
  rows: Contention[];
}
