// The run by phase and by time, for one metric.

export interface Period {
  /** Null in a row of time. */
  phase: string | null;
  /** From the run's start; both are 0 in a row of a phase. */
  from: number;
  to: number;
  elapsed: number;
  /** How often a phase began in it. */
  entries: number;
  /** The part of `elapsed` in phases that begin again and again. */
  stepping: number;
  cost: number;
  /** The costliest, by self cost. */
  functions: { fn: number; cost: number }[];
}

export interface Periods {
  metric: string;
  /** Whether other code is charged to own functions. */
  onlyOwn: boolean;
  phases: Period[];
  times: Period[];
}
