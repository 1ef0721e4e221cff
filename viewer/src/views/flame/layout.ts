// Places a tree's nodes as rows of boxes. The zoomed node and all above it span the whole width.
import type { TreeNode } from "../../model/tree";

const LEAST_WIDTH = 0.6;

export interface FlameBox {
  node: TreeNode;
  x: number;
  width: number;
}

export class FlameLayout {
  private readonly rows: FlameBox[][];

  constructor(zoomed: TreeNode, width: number) {
    this.rows = zoomed.path().map((node) => [{ node, x: 0, width }]);
  }

  /** Rows are laid out only as far down as is asked, since stacks may be thousands deep. */
  row(depth: number): FlameBox[] {
    while (this.rows.length <= depth) {
      const next = this.rows[this.rows.length - 1].flatMap(childBoxes);
      if (next.length === 0) return [];
      this.rows.push(next);
    }
    return this.rows[depth] ?? [];
  }

  /** How many rows there are, if that is fewer than `limit`. */
  depthUpTo(limit: number): number {
    this.row(limit - 1);
    return this.rows.length;
  }

  boxAt(depth: number, x: number): FlameBox | undefined {
    return this.row(depth).find((box) => box.x <= x && x < box.x + box.width);
  }
}

function childBoxes({ node, x, width }: FlameBox): FlameBox[] {
  const boxes: FlameBox[] = [];
  for (const child of node.children) {
    const childWidth = (width * child.cost) / node.cost;
    if (childWidth < LEAST_WIDTH) break;
    boxes.push({ node: child, x, width: childWidth });
    x += childWidth;
  }
  return boxes;
}
