// What `sonde scale --html` adds to a page. Unlike the rest, its times are seconds.

export type LossCause = "serial" | "slower" | "imbalance" | "mpi" | "openmp";

export interface ScaledRun {
  profile: string;
  ranks: number;
  threads: number;
  elapsed: number;
  speedup: number | null;
  efficiency: number | null;
  loss: number;
  loss_by_cause: Record<LossCause, number>;
}

/** Each list has a value for each run. */
export interface ScaledFunction {
  fn: number;
  elapsed: number[];
  speedup: (number | null)[];
  loss: number[];
}

export interface Scaling {
  isWeak: boolean;
  runs: ScaledRun[];
  functions: ScaledFunction[];
  warnings: string[];
}
