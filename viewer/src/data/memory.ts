// What src/analysis/memory/ found. It is of the whole run, and sizes are bytes.
import type { Position } from "./findings";
import type { Column } from "./profile";

/** The first two are of the process with the largest heap, and the rest of all. */
interface HeapAmounts {
  peak: number;
  touched: number;
  allocated: number;
  allocations: number;
  temporaries: number;
  unfreed: number;
  /** Of the peak, from sampling small blocks. */
  error: number;
}

export interface HeapLine extends Position, HeapAmounts {
  variable: string | null;
  hasEstimatedCalls: boolean;
  /** At the end of each step. */
  live: number[];
}

export interface StaticArray {
  size: number;
  name: string;
  scope: string | null;
  path: string | null;
  line: number;
}

export interface Heap extends HeapAmounts {
  /** The largest peak first. */
  lines: HeapLine[];
  staticSize: number;
  staticArrays: StaticArray[];
}

export interface Memory {
  /** By rank or, without ranks, by process; the largest first. */
  sizes: Record<"rank" | "pid" | "resident" | "heap" | "read" | "written", Column>;
  /** Why more may have been read and written. */
  bytesWarning: string | null;
  /** That of the largest process, whose life the steps divide; or NONE. */
  rank: number;
  step: number;
  /** The highest during each step. */
  residentSteps: number[];
  heapSteps: number[];
  /** Only after --memory. */
  heap: Heap | null;
}
