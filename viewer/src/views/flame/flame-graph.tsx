// A flame graph on a canvas, with its root at the top.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { NONE } from "../../data/profile";
import type { TreeNode } from "../../model/tree";
import { type Session, useSession } from "../../state/session";
import { treeSign, fullCost, functionFacts, shortCost } from "../../ui/cost";
import { useCanvas, useScroller } from "../../ui/hooks";
import { onKeys } from "../../ui/keys";
import { fitName } from "../../ui/text-fit";
import { type Fact, Facts, hideTooltip, showTooltip } from "../../ui/tooltip";
import { type FlameBox, FlameLayout } from "./layout";

const ROW_HEIGHT = 21;
// The scroll bar grows as the user goes down a very deep tree.
const ROWS_AHEAD = 150;

interface Props {
  zoomed: TreeNode;
  fill: (node: TreeNode) => string;
  /** Instead of the cost, after a name and in the tooltip. */
  caption?: (node: TreeNode) => string;
  facts?: (node: TreeNode) => Fact[];
  onChoose: (node: TreeNode) => void;
  onOpen: (node: TreeNode) => void;
  /** Shows no more rows than this. The graph otherwise fills its parent, and scrolls. */
  rowLimit?: number;
  /** Leaves out the rows above this one. */
  firstRow?: number;
}

function nodeName({ profile }: Session, { fn }: TreeNode): string {
  return fn === NONE ? "All" : profile.shortName(fn);
}

function paintLabel(
  context: CanvasRenderingContext2D,
  box: FlameBox,
  y: number,
  name: string,
  caption: string,
) {
  const measure = (text: string): number => context.measureText(text).width;
  const fitted = fitName(name, box.width - 10, measure);
  context.fillText(fitted, box.x + 5, y);
  if (measure(fitted + caption) + 22 > box.width) return;
  context.globalAlpha *= 0.72;
  context.fillText(caption, box.x + 12 + measure(fitted), y);
}

function costFacts(session: Session, node: TreeNode): Fact[] {
  const cost = fullCost(session, node.cost, (reading) => node.costIn(reading));
  if (node.fn === NONE) return [["Cost", cost]];
  return [["Cost here", treeSign(session) + cost], ...functionFacts(session, node.fn)];
}

export function FlameGraph(props: Props): JSX.Element {
  const session = useSession();
  const { zoomed, fill, rowLimit, firstRow = 0 } = props;
  const caption = props.caption ?? (({ cost }: TreeNode) => shortCost(session, cost));
  const facts = props.facts ?? ((node: TreeNode) => costFacts(session, node));
  const scroller = useScroller(ROW_HEIGHT);
  const layout = useMemo(() => new FlameLayout(zoomed, scroller.width), [zoomed, scroller.width]);
  const rowsAhead = rowLimit ?? Math.max(scroller.end, zoomed.depth) + ROWS_AHEAD;
  const depth = Math.min(layout.depthUpTo(firstRow + rowsAhead) - firstRow, rowLimit ?? Infinity);
  const [marked, setMarked] = useState<TreeNode | null>(null);
  const cursor = marked && layout.row(marked.depth).find(({ node }) => node === marked);
  useLayoutEffect(() => scroller.reveal(zoomed.depth, "middle"), [zoomed]);

  function paint(context: CanvasRenderingContext2D): void {
    context.font = `12px ${session.palette.font}`;
    for (let row = scroller.first; row < scroller.end; row++) {
      const y = row * ROW_HEIGHT - scroller.top;
      for (const box of layout.row(firstRow + row)) {
        context.globalAlpha = row < zoomed.depth ? 0.55 : 1;
        context.fillStyle = fill(box.node);
        context.beginPath();
        const width = box.width > 2 ? box.width - 1 : box.width;
        context.roundRect(box.x, y, width, ROW_HEIGHT - 1, box.width > 8 ? 3 : 0);
        context.fill();
        if (box === cursor) {
          context.strokeStyle = session.palette.ink;
          context.lineWidth = 1.5;
          context.strokeRect(box.x + 0.75, y + 0.75, width - 1.5, ROW_HEIGHT - 2.5);
        }
        if (box.width < 30) continue;
        context.fillStyle = session.palette.ink;
        paintLabel(
          context,
          box,
          y + ROW_HEIGHT / 2,
          nodeName(session, box.node),
          caption(box.node),
        );
      }
    }
  }
  const height = Math.min(scroller.height, depth * ROW_HEIGHT);
  const inputs = [layout, scroller.top, cursor, fill, session.route.units];
  const canvas = useCanvas({ width: scroller.width, height }, paint, inputs);

  const nodeAt = ({ offsetX, offsetY }: MouseEvent): TreeNode | undefined =>
    layout.boxAt(firstRow + Math.floor((offsetY + scroller.top) / ROW_HEIGHT), offsetX)?.node;
  function hover(event: MouseEvent): void {
    const node = nodeAt(event);
    setMarked(node ?? null);
    if (!node) return hideTooltip();
    const name = session.profile.functions.name[node.fn] ?? "All";
    showTooltip(event, <Facts title={name} facts={facts(node)} />);
  }
  function click(event: MouseEvent): void {
    const node = nodeAt(event);
    if (node) (event.shiftKey ? props.onOpen : props.onChoose)(node);
  }

  const current =
    cursor?.node ?? layout.row(Math.max(zoomed.depth, firstRow)).at(0)?.node ?? zoomed;
  function step(node: TreeNode | null | undefined): void {
    if (!node || node.depth < firstRow || node.depth >= firstRow + depth) return;
    if (!layout.row(node.depth).some((box) => box.node === node)) return;
    setMarked(node);
    scroller.reveal(node.depth - firstRow);
  }
  function stepAside(offset: number): void {
    const row = layout.row(current.depth);
    step(row[row.findIndex(({ node }) => node === current) + offset]?.node);
  }

  return (
    <div
      class="scrolled-canvas flame"
      role="application"
      aria-label="Flame graph"
      aria-description={`${nodeName(session, current)}, ${shortCost(session, current.cost)}`}
      tabIndex={0}
      style={{ height: rowLimit && depth * ROW_HEIGHT }}
      ref={scroller.reference}
      onScroll={scroller.onScroll}
      onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && setMarked(current)}
      onKeyDown={onKeys({
        ArrowUp: () => step(current.parent),
        ArrowDown: () =>
          step(layout.row(current.depth + 1).find((box) => box.node.parent === current)?.node),
        ArrowLeft: () => stepAside(-1),
        ArrowRight: () => stepAside(1),
        Enter: ({ shiftKey }) => (shiftKey ? props.onOpen : props.onChoose)(current),
        Escape: () => props.onChoose(zoomed.path()[0]),
      })}
    >
      <div style={{ height: depth * ROW_HEIGHT }}>
        <canvas
          ref={canvas}
          onPointerMove={hover}
          onPointerLeave={() => {
            setMarked(null);
            hideTooltip();
          }}
          onClick={click}
        />
      </div>
    </div>
  );
}
