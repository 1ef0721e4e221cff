// Trees of any depth, held as columns and walked without recursion.
import { type Column, NONE } from "../data/profile";

export class Forest {
  readonly count: number;
  /** The nodes in preorder: a node's descendants are at the positions from its own to its `end`. */
  readonly order: Int32Array;
  readonly position: Int32Array;
  readonly end: Int32Array;

  /** Parents must come before their children. */
  constructor(
    readonly parent: Column,
    readonly fn: Column,
  ) {
    const count = (this.count = parent.length);
    const sizes = new Int32Array(count).fill(1);
    for (let node = count - 1; node >= 0; node--)
      if (parent[node] !== NONE) sizes[parent[node]] += sizes[node];

    this.order = new Int32Array(count);
    this.position = new Int32Array(count);
    // Until a node's last child is placed, its end is where the next one goes.
    this.end = new Int32Array(count);
    for (let node = 0, nextRoot = 0; node < count; node++) {
      const above = parent[node];
      const position = above === NONE ? nextRoot : this.end[above];
      if (above === NONE) nextRoot += sizes[node];
      else this.end[above] += sizes[node];
      this.order[position] = node;
      this.position[node] = position;
      this.end[node] = position + 1;
    }
  }

  /** The children of NONE are the roots. */
  forEachChild(node: number, visit: (child: number) => void): void {
    const end = node === NONE ? this.count : this.end[node];
    let position = node === NONE ? 0 : this.position[node] + 1;
    for (; position < end; position = this.end[this.order[position]]) visit(this.order[position]);
  }

  /** Marks the nodes of which no ancestor has the same id. Summing over only those is what keeps
   * recursion from counting twice. */
  outermost(ids: Column, idCount: number): Uint8Array {
    const marks = new Uint8Array(this.count);
    const coveredUntil = new Int32Array(idCount);
    for (let position = 0; position < this.count; position++) {
      const node = this.order[position];
      if (ids[node] === NONE || position < coveredUntil[ids[node]]) continue;
      marks[node] = 1;
      coveredUntil[ids[node]] = this.end[node];
    }
    return marks;
  }

  subtreeSums(values: Float64Array): Float64Array {
    const sums = values.slice();
    for (let node = this.count - 1; node >= 0; node--)
      if (this.parent[node] !== NONE) sums[this.parent[node]] += sums[node];
    return sums;
  }
}

/** Items sorted into groups, or into NONE, in their own order within each. */
export class Grouping {
  private readonly starts: Int32Array;
  private readonly members: Int32Array;

  constructor(groups: Column, groupCount: number, order?: Int32Array) {
    this.starts = new Int32Array(groupCount + 2);
    for (let item = 0; item < groups.length; item++) this.starts[groups[item] + 2]++;
    for (let group = 2; group < groupCount + 2; group++)
      this.starts[group] += this.starts[group - 1];
    this.members = new Int32Array(groups.length);
    for (let index = 0; index < groups.length; index++) {
      const item = order ? order[index] : index;
      this.members[this.starts[groups[item] + 1]++] = item;
    }
  }

  of(group: number): Int32Array {
    return this.members.subarray(this.starts[group], this.starts[group + 1]);
  }
}
