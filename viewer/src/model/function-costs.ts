// One function's cost in every metric. A Reading for each would sum all the other functions too.
import { type Costs, NONE, type Terms } from "../data/profile";
import { intern, sum } from "./numbers";
import type { Profile } from "./profile";
import { type Slice, knowsInclusive } from "./reading";

export interface FunctionCosts {
  self: number;
  inclusive: number;
  /** Of all functions. */
  total: number;
  knowsInclusive: boolean;
}

/** By frame: whether it is of `fn`, or below one that is. */
export function framesWithin({ frames, framesByFunction }: Profile, fn: number): Uint8Array {
  const marks = new Uint8Array(frames.count);
  for (const top of fn === NONE ? [] : framesByFunction.of(fn)) {
    if (marks[top]) continue;
    for (let at = frames.position[top]; at < frames.end[top]; at++) marks[frames.order[at]] = 1;
  }
  return marks;
}

/** By frame of a counted profile: whether its real function is in `component`. */
function framesOfComponent({ frames, functions }: Profile, component: number): Uint8Array {
  const marks = new Uint8Array(frames.count);
  for (let frame = 0; frame < frames.count; frame++) {
    const parent = frames.parent[frame];
    marks[frame] =
      parent === NONE ? Number(functions.component[frames.fn[frame]] === component) : marks[parent];
  }
  return marks;
}

/** By recorded metric, the sum of the rows in view whose item is wanted. */
function sumWhere(costs: Costs, lanes: Uint8Array, isWanted: (item: number) => unknown): number[] {
  const { item, lane } = costs;
  const rows = new Int32Array(item.length);
  let count = 0;
  for (let row = 0; row < item.length; row++)
    if (lanes[lane[row]] && isWanted(item[row])) rows[count++] = row;
  return costs.values.map((values) => {
    let total = 0;
    if (values) for (let index = 0; index < count; index++) total += values[rows[index]];
    return total;
  });
}

/** The cost of the marked frames, with the calls from them that are wanted. */
function sumWithCalls(slice: Slice, marks: Uint8Array, isWanted: (call: number) => boolean) {
  const { calls, callCosts } = slice.profile.data;
  const own = sumWhere(slice.selfCosts, slice.lanes, (frame) => marks[frame]);
  const called = sumWhere(
    callCosts,
    slice.lanes,
    (call) => marks[calls.frame[call]] && isWanted(call),
  );
  return own.map((cost, recorded) => cost + called[recorded]);
}

const totalsBySlice = new WeakMap<Slice, number[]>();

/** Gives, for the terms of any metric, what its Reading says of `fn`. */
export function functionCosts(slice: Slice, fn: number): (terms: Terms) => FunctionCosts {
  const { profile, selfCosts, lanes } = slice;
  const { functions, calls, sites } = profile.data;
  const totals = intern(totalsBySlice, slice, () => sumWhere(selfCosts, lanes, () => true));
  const selves = sumWhere(selfCosts, lanes, (frame) => profile.frames.fn[frame] === fn);
  const leaves = (call: number): boolean => sites.callee[calls.site[call]] !== fn;
  const inclusives = sumWithCalls(slice, framesWithin(profile, fn), leaves);

  const ceilings = functions.isBound[fn] ? [totals] : [];
  if (functions.isBound[fn] && functions.ceiling[fn] !== NONE) {
    const members = framesOfComponent(profile, functions.ceiling[fn]);
    ceilings.push(sumWithCalls(slice, members, (call) => !calls.isRecursive[call]));
  }
  return (terms) => {
    const weigh = (sums: number[]): number =>
      sum(terms.map(([recorded, weight]) => weight * sums[recorded]));
    return {
      self: weigh(selves),
      inclusive: Math.min(...[inclusives, ...ceilings].map(weigh)),
      total: weigh(totals),
      knowsInclusive: knowsInclusive(profile, terms),
    };
  };
}
