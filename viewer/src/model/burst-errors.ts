// How far misses that were estimated from bursts may be off, as in burst_error.c.
import type { Bursts } from "../data/profile";
import { Reading } from "./reading";

/** Finds one figure in a reading of any terms. */
export type Locator = (reading: Reading) => number;

const VARIANCE_UNIT = 1024;

export function burstError({ worth }: Bursts, variance: number, doubt: number): number {
  return Math.hypot(1.96 * Math.sqrt(variance * VARIANCE_UNIT), 3 * worth) + doubt;
}

export class BurstErrors {
  private readonly variance: Reading;
  private readonly doubt: Reading;

  constructor(
    { slice }: Reading,
    private readonly bursts: Bursts,
  ) {
    this.variance = new Reading(slice, bursts.variance);
    this.doubt = new Reading(slice, bursts.doubt);
  }

  of(locate: Locator): number {
    return burstError(this.bursts, locate(this.variance), locate(this.doubt));
  }
}

/** Remembers what it made of each reading, for a locator that needs much work. */
export function byReading<Made>(make: (reading: Reading) => Made): (reading: Reading) => Made {
  const made = new WeakMap<Reading, Made>();
  return (reading) => {
    const result = made.get(reading) ?? make(reading);
    made.set(reading, result);
    return result;
  };
}
