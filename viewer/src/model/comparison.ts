// Two whole runs side by side under one metric, function by function.
import { VERDICT, type Verdicts } from "../data/findings";
import { type Column, NONE } from "../data/profile";
import { largest } from "./numbers";
import type { Reading } from "./reading";
import type { TreeNode } from "./tree";

const STANDARD_ERRORS = 3;

export type CostKind = "self" | "inclusive";
export type Side = "before" | "after";

export interface Change {
  before: number;
  after: number;
  /** Within the noise of sampling. */
  isNoise: boolean;
}

/** A function that one run lacks is NONE there. */
export interface Pair {
  before: number;
  after: number;
}

export function otherSide(side: Side): Side {
  return side === "before" ? "after" : "before";
}

export function growth({ before, after }: Change): number {
  return after - before;
}

export class Comparison {
  readonly pairs: Pair[];
  readonly total: Change;
  /** The largest change in any function's self cost. */
  readonly scale: number;
  private readonly partners: Record<Side, Column>;
  private readonly verdictRows: Record<Side, Map<number, number>>;

  /** `matches` gives each function of `after` its partner. Exact counts need no `verdicts`. */
  constructor(
    readonly before: Reading,
    readonly after: Reading,
    matches: Column,
    private readonly verdicts?: Verdicts,
  ) {
    const inverse = new Int32Array(before.profile.functionCount).fill(NONE);
    matches.forEach((partner, fn) => partner !== NONE && (inverse[partner] = fn));
    this.partners = { before: inverse, after: matches };
    const rowsOf = (side: Side): Map<number, number> =>
      new Map(Array.from(verdicts?.[side] ?? [], (fn, row) => [fn, row]));
    this.verdictRows = { before: rowsOf("before"), after: rowsOf("after") };

    const present = after.presentFunctions();
    const isPresent = new Set(present);
    const gone = before.presentFunctions().filter((fn) => !isPresent.has(inverse[fn]));
    this.pairs = [
      ...present.map((fn) => this.pairOf("after", fn)),
      ...gone.map((fn) => this.pairOf("before", fn)),
    ];
    const isNoise = verdicts?.total === VERDICT.same;
    this.total = { before: before.total, after: after.total, isNoise };
    this.scale = largest(this.pairs.map((pair) => Math.abs(growth(this.change(pair, "self")))));
  }

  get knowsInclusive(): boolean {
    return this.before.knowsInclusive && this.after.knowsInclusive;
  }

  pairOf(side: Side, fn: number): Pair {
    const partner = this.partners[side][fn] ?? NONE;
    return side === "after" ? { before: partner, after: fn } : { before: fn, after: partner };
  }

  change(pair: Pair, kind: CostKind): Change {
    const side = pair.after === NONE ? "before" : "after";
    const row = this.verdictRows[side].get(pair[side]) ?? this.verdictRows.before.get(pair.before);
    return {
      before: this.before[kind][pair.before] ?? 0,
      after: this.after[kind][pair.after] ?? 0,
      isNoise: row !== undefined && this.verdicts?.[kind][row] === VERDICT.same,
    };
  }

  /** Gives the change along the path of any node in the tree of `side`. */
  pathChanges(side: Side, otherRoot: TreeNode): (node: TreeNode) => Change {
    const twins = new Map<TreeNode, TreeNode | undefined>();
    const twinOf = (node: TreeNode): TreeNode | undefined => {
      const unknown: TreeNode[] = [];
      for (let at = node; at.parent && !twins.has(at); at = at.parent) unknown.push(at);
      for (const each of unknown.reverse()) {
        const above = each.parent?.parent ? twins.get(each.parent) : otherRoot;
        twins.set(
          each,
          above?.children.find(({ fn }) => fn === this.partners[side][each.fn]),
        );
      }
      return node.parent ? twins.get(node) : otherRoot;
    };
    return (node) => {
      const [own, other] = [node.cost, twinOf(node)?.cost ?? 0];
      const whole = node.parent ? this.change(this.pairOf(side, node.fn), "inclusive") : this.total;
      // A function that changed may still have paths that did not.
      const weight = this[side].profile.data.hasStacks ? (this.verdicts?.sampleWeight ?? 0) : 0;
      const isNoise =
        whole.isNoise ||
        Math.abs(own - other) < STANDARD_ERRORS * Math.sqrt((own + other) * weight);
      return side === "after"
        ? { before: other, after: own, isNoise }
        : { before: own, after: other, isNoise };
    };
  }
}
