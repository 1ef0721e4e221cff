// Places a directed graph's boxes in layers, and routes its arrows.
import { type EdgeLabel, Graph, type GraphLabel, type NodeLabel, layout } from "@dagrejs/dagre";
import type { Size } from "./hooks";

export interface Point {
  x: number;
  y: number;
}

export interface Arrow {
  /** Indices of boxes. */
  from: number;
  to: number;
  labelWidth: number;
  /** From 0 to 1; heavier arrows are kept straighter. */
  weight: number;
}

export interface Course {
  points: Point[];
  label: Point;
}

export interface Layout extends Size {
  /** The middle of each box. */
  centres: Point[];
  courses: Course[];
}

const LABEL_HEIGHT = 14;
const LOOP_REACH = 26;
const MARGIN = 20;

function loopBeside({ x, y }: Point, box: Size, labelWidth: number): Course {
  const [side, far] = [x + box.width / 2, x + box.width / 2 + LOOP_REACH];
  return {
    points: [
      { x: side, y: y + 10 },
      { x: far, y: y + 14 },
      { x: far, y: y - 10 },
      { x: side, y: y - 10 },
    ],
    label: { x: far + 4 + labelWidth / 2, y },
  };
}

export function layOutGraph(boxes: Size[], arrows: Arrow[]): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ nodesep: 18, edgesep: 12, ranksep: 36, marginx: MARGIN, marginy: MARGIN });
  const nodes = boxes.map(({ width, height }): NodeLabel => ({ width, height }));
  nodes.forEach((node, index) => graph.setNode(String(index), node));
  const edges = arrows.map(({ from, to, labelWidth, weight }) => {
    const edge: EdgeLabel = { width: labelWidth, height: LABEL_HEIGHT, labelpos: "c" };
    edge.weight = 1 + Math.round(9 * weight);
    graph.setEdge(String(from), String(to), edge);
    return edge;
  });
  layout(graph, { useDynamic: false });

  const point = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x, y });
  const centres = nodes.map(point);
  // dagre leaves room for an arrow from a box to itself, but draws it poorly.
  const courses = arrows.map(({ from, to, labelWidth }, index) =>
    from === to
      ? loopBeside(centres[from], boxes[from], labelWidth)
      : { points: edges[index].points ?? [], label: point(edges[index]) },
  );
  const reach = courses.map(({ label }, index) => label.x + arrows[index].labelWidth / 2 + MARGIN);
  const { width = 0, height = 0 } = graph.graph();
  return { width: Math.max(width, ...reach), height, centres, courses };
}
