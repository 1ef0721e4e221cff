import type { JSX } from "preact";
import type { Course, Point } from "./graph-layout";

function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function smoothPath(points: Point[]): string {
  const text = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const bends = points.slice(1, -1).map((point, index) => {
    const isLast = index === points.length - 3;
    return `Q${text(point)} ${text(between(point, points[index + 2], isLast ? 1 : 0.5))}`;
  });
  return `M${text(points[0])}${bends.join("")}L${text(points[points.length - 1])}`;
}

export function GraphArrow(props: {
  course: Course;
  thickness: number;
  colour: string;
  isDashed?: boolean;
}): JSX.Element {
  const { points } = props.course;
  const [previous, tip] = points.slice(-2);
  const length = 6 + 1.1 * props.thickness;
  const half = 3.2 + 0.75 * props.thickness;
  const distance = Math.hypot(tip.x - previous.x, tip.y - previous.y);
  const neck = between(tip, previous, Math.min(1, (length - 1) / distance));
  const degrees = (Math.atan2(tip.y - previous.y, tip.x - previous.x) * 180) / Math.PI;
  return (
    <>
      <path
        d={smoothPath([...points.slice(0, -1), neck])}
        fill="none"
        stroke={props.colour}
        stroke-width={props.thickness}
        stroke-dasharray={props.isDashed ? "6 4" : undefined}
      />
      <path
        d={`M0 0L${-length} ${half}V${-half}z`}
        transform={`translate(${tip.x} ${tip.y}) rotate(${degrees})`}
        fill={props.colour}
      />
    </>
  );
}

export const ARROW_FONT_SIZE = 11;

/** Drawn after all the arrows, so that none crosses a label. */
export function ArrowLabels(props: {
  arrows: { text: string; labelWidth: number }[];
  courses: Course[];
  ground: string;
}): JSX.Element {
  const labels = props.arrows.map(({ text, labelWidth: width }, index) => {
    const { x, y } = props.courses[index].label;
    return (
      <g transform={`translate(${x} ${y})`}>
        {text && (
          <rect x={-width / 2} y={-8} width={width} height={16} rx={8} fill={props.ground} />
        )}
        <text y={4} text-anchor="middle" font-size={ARROW_FONT_SIZE}>
          {text}
        </text>
      </g>
    );
  });
  return <>{labels}</>;
}
