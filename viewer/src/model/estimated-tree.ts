// The trees of a counted profile. Edges do not determine stacks, so these share out each function's
// cost in proportion and stop at recursion, as `sonde tree` does.
import { NONE } from "../data/profile";
import { CallFlow } from "./call-flow";
import type { Direction } from "./calls";
import { sum } from "./numbers";
import type { Reading } from "./reading";
import { TreeNode } from "./tree";

/** By function, the cost that no call accounts for. A cycle's costliest member stands for it. */
function uncalledCosts(reading: Reading): Float64Array {
  const { calls, sites, functions } = reading.profile.data;
  const rest = reading.componentCosts.slice();
  calls.site.forEach((site, call) => {
    if (!calls.isRecursive[call])
      rest[functions.component[sites.callee[site]]] -= reading.callCosts[call];
  });
  const costs = new Float64Array(reading.profile.functionCount);
  for (const fn of reading.presentFunctions()) {
    costs[fn] = Math.max(0, rest[functions.component[fn]]);
    rest[functions.component[fn]] = 0;
  }
  return costs;
}

/** The tree around `fn`, or for NONE that of the whole profile. */
export function estimatedTree(reading: Reading, fn: number, direction: Direction): TreeNode {
  const needsRoots = direction === "up" || fn === NONE;
  const uncalled = needsRoots ? uncalledCosts(reading) : new Float64Array(0);
  const [starts, ends] = direction === "down" ? [uncalled, reading.self] : [reading.self, uncalled];
  const flow = new CallFlow(reading, direction, ends);

  function expand(node: TreeNode): TreeNode[] {
    const calls = flow.weighCalls(
      node.fn,
      node.path().map((above) => above.fn),
    );
    const whole = ends[node.fn] + sum(calls.map((call) => call.cost));
    return calls.map(
      (call) => new TreeNode(node, call.fn, (node.cost * call.cost) / whole, expand),
    );
  }

  if (fn !== NONE) return new TreeNode(null, fn, reading.inclusive[fn], expand);
  // A damaged file's calls may not add up; the roots must still fit in the total.
  const scale = Math.min(1, reading.total / sum(starts));
  return new TreeNode(null, NONE, reading.total, (root) =>
    [...starts.keys()]
      .filter((start) => starts[start] > 0)
      .map((start) => new TreeNode(root, start, starts[start] * scale, expand)),
  );
}
