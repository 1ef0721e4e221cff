// Trees of calls between functions. A node finds its children when it is first asked, so a view
// pays only for what is large enough to draw.
import { NONE } from "../data/profile";
import { costliestFirst } from "./calls";
import type { Reading } from "./reading";

export class TreeNode {
  readonly depth: number;
  /** Of a root: the same tree for another reading. */
  remake?: (reading: Reading) => TreeNode;
  private found: TreeNode[] | null = null;

  /** The root of a whole profile has NONE for its function. */
  constructor(
    readonly parent: TreeNode | null,
    readonly fn: number,
    readonly cost: number,
    private expand: ((node: TreeNode) => TreeNode[]) | null,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** The costliest first. */
  get children(): TreeNode[] {
    this.found ??= this.expand?.(this).sort(costliestFirst) ?? [];
    this.expand = null;
    return this.found;
  }

  /** What the same place costs in another reading. */
  costIn(reading: Reading): number {
    const [root, ...steps] = this.path();
    let node = root.remake?.(reading);
    for (const { fn } of steps) node = node?.children.find((child) => child.fn === fn);
    return node?.cost ?? 0;
  }

  /** From the root down to this node. */
  path(): TreeNode[] {
    const nodes: TreeNode[] = [this];
    for (let node = this.parent; node; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }
}

/** Names a node by the functions that lead to it, such as "3.17x40.5" where 17 recurs 40 times. */
export function pathText(node: TreeNode): string {
  const runs: [fn: number, length: number][] = [];
  for (const { fn } of node.path().slice(1)) {
    const run = runs.at(-1);
    if (run?.[0] === fn) run[1]++;
    else runs.push([fn, 1]);
  }
  return runs.map(([fn, length]) => (length > 1 ? `${fn}x${length}` : fn)).join(".");
}

/** Follows what pathText wrote for as long as the tree has it. */
export function followPath(root: TreeNode, text: string): TreeNode {
  let node = root;
  for (const run of text === "" ? [] : text.split(".")) {
    const [fn = NONE, length = 1] = run.split("x").map(Number);
    for (let step = 0; step < length; step++) {
      const child = node.children.find((each) => each.fn === fn);
      if (!child) return node;
      node = child;
    }
  }
  return node;
}
