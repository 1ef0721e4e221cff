// What lies above or below a function at any distance.
import { NONE } from "../data/profile";
import { byReading } from "./burst-errors";
import { type Direction, costliestFirst } from "./calls";
import type { Reading } from "./reading";
import { type Stacks, foldRecursion, stackTree, stacksOf } from "./stack-tree";
import type { TreeNode } from "./tree";

/** The tree around `fn`, or for NONE that of the whole profile. */
export function callTree(
  reading: Reading,
  fn: number,
  direction: Direction,
  isFolded: boolean,
): TreeNode {
  const { functionCount } = reading.profile;
  const stacks = stacksOf(reading);
  const root = stackTree(isFolded ? foldRecursion(stacks, functionCount) : stacks, fn, direction);
  root.remake = byReading((other) => callTree(other, fn, direction, isFolded));
  return root;
}

function costsAbove({ frames, subtree }: Stacks, fn: number, costs: Float64Array): void {
  const isFirst = frames.outermost(frames.fn, costs.length);
  const below = new Float64Array(frames.count);
  for (let frame = frames.count - 1; frame >= 0; frame--) {
    if (isFirst[frame]) costs[frames.fn[frame]] += below[frame];
    if (frames.parent[frame] !== NONE)
      below[frames.parent[frame]] += frames.fn[frame] === fn ? subtree[frame] : below[frame];
  }
}

function costsBelow({ frames, subtree }: Stacks, fn: number, costs: Float64Array): void {
  const coveredUntil = new Int32Array(costs.length);
  let belowUntil = 0;
  frames.order.forEach((frame, position) => {
    if (position >= belowUntil) {
      if (frames.fn[frame] === fn) belowUntil = frames.end[frame];
    } else if (position >= coveredUntil[frames.fn[frame]]) {
      coveredUntil[frames.fn[frame]] = frames.end[frame];
      costs[frames.fn[frame]] += subtree[frame];
    }
  });
}

export interface Relative {
  fn: number;
  cost: number;
}

/** All callers or all callees, each with the cost that it shares with `fn`. */
export function relatives(reading: Reading, fn: number, direction: Direction): Relative[] {
  const costs = new Float64Array(reading.profile.functionCount);
  (direction === "up" ? costsAbove : costsBelow)(stacksOf(reading), fn, costs);
  return Array.from(costs, (cost, other) => ({ fn: other, cost }))
    .filter(({ cost }) => cost > 0)
    .sort(costliestFirst);
}

/** The cost of the stacks that have a marked function in their part of the tree around `focus`. */
export function costUnder(
  reading: Reading,
  isMarked: boolean[],
  focus: number,
  direction: Direction,
): number {
  const frames = reading.profile.tree;
  const isMark = (fn: number): boolean => isMarked[fn];
  const isFocus = (fn: number): boolean => focus === NONE || fn === focus;
  // A stack counts once it has met both, in this order from its root.
  const tests = direction === "down" ? [isFocus, isMark] : [isMark, isFocus];
  const met = new Uint8Array(frames.count);
  let cost = 0;
  for (let frame = 0; frame < frames.count; frame++) {
    met[frame] = met[frames.parent[frame]] ?? 0;
    while (tests.at(met[frame])?.(frames.fn[frame])) met[frame]++;
    if (met[frame] === tests.length) cost += reading.frameSelf[frame];
  }
  return cost;
}
