// Which variables miss the caches, and the roofline. Both are of the whole run.
import type { Position } from "./findings";

export interface MissingLine extends Position {
  /** Of its function, which a page of the sampled run may lack. */
  name: string;
  misses: number;
}

export interface Variable {
  name: string;
  storage: "static" | "heap" | "stack" | null;
  /** Of its declaration or allocation. */
  path: string | null;
  line: number;
  module: string | null;
  misses: number;
  /** The costliest that use it. */
  lines: MissingLine[];
}

interface VariableMisses {
  total: number;
  isEstimate: boolean;
  variables: Variable[];
}

/** By the level that is missed. */
export type Variables = Record<"first" | "last", VariableMisses>;

export type Level = "L2" | "L3" | "memory";
export type Bound = Level | "compute" | "latency";

/** As `sonde roofline --format json` has them, in GFLOP/s and GB/s. */
export interface Ceilings extends Record<Level, number | null> {
  compute: number;
  scalar: number;
  host: string;
  threads: number;
  vector_bits: number;
}

export interface RooflineLoop extends Position {
  instruction: number;
  time: number;
  share: number;
  threads: number;
  gflops: number;
  gbytes: Record<Level, number | null>;
  /** Operations per byte from `level`; null without traffic. */
  intensity: number | null;
  level: Level;
  bound: Bound;
  ofCeiling: number;
}

export interface Roofline {
  ceilings: Ceilings;
  loops: RooflineLoop[];
}
