// The largest process's size over time, with the lines that held the most.
import type { JSX } from "preact";
import type { HeapLine, Memory } from "../../data/memory";
import { NONE } from "../../data/profile";
import { clamp, largest } from "../../model/numbers";
import { type Session, useSession } from "../../state/session";
import { Card, Legend } from "../../ui/card";
import { bytes, duration } from "../../ui/format";
import { useCanvas, useSize } from "../../ui/hooks";
import { positionText } from "../../ui/position";
import { Facts, hideTooltip, showTooltip } from "../../ui/tooltip";

const HEIGHT = 190;
const MARGIN = 8;
const LABEL_WIDTH = 58;
const MOST_LINES = 5;
const LEAST_SHARE = 0.02;

interface Series {
  label: string;
  colour: string;
  sizes: number[];
}

function lineLabel(session: Session, line: HeapLine): string {
  const place = positionText(session, line) || session.profile.shortName(line.fn);
  return line.variable ? `${line.variable} (${place})` : place;
}

/** They add up to the heap. */
function layersOf(session: Session, { heap, heapSteps }: Memory): Series[] {
  if (!heap) return [];
  const layers = heap.lines
    .filter(({ live }) => largest(live) > LEAST_SHARE * heap.peak)
    .slice(0, MOST_LINES)
    .map((line, index) => ({
      label: lineLabel(session, line),
      colour: session.palette.series[index],
      sizes: line.live,
    }));
  const sizes = heapSteps.map((size, step) =>
    layers.reduce((rest, layer) => Math.max(0, rest - layer.sizes[step]), size),
  );
  return [...layers, { label: "rest of the heap", colour: session.palette.neutral, sizes }];
}

/** 1, 2 or 5 times a power of ten, which divides `most` into a few parts. */
function gridStep(most: number): number {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  return power * ([1, 2, 5].find((factor) => most / (power * factor) <= 5) ?? 10);
}

export function SizeChart({ memory }: { memory: Memory }): JSX.Element {
  const session = useSession();
  const { palette } = session;
  const { residentSteps, heapSteps, rank, step } = memory;
  const [frame, { width }] = useSize();
  const layers = layersOf(session, memory);
  const resident = { label: "resident", colour: palette.ink, sizes: residentSteps };
  const most = Math.max(largest(residentSteps), largest(heapSteps), 1);
  const stepWidth = (width - LABEL_WIDTH) / residentSteps.length;
  const x = (index: number): number => Math.round(LABEL_WIDTH + index * stepWidth);
  const y = (size: number): number => HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * size) / most;

  function paint(context: CanvasRenderingContext2D): void {
    context.font = `11px ${palette.font}`;
    context.textAlign = "right";
    for (let size = 0; size <= most; size += gridStep(most)) {
      context.fillStyle = palette.line;
      context.fillRect(LABEL_WIDTH, Math.round(y(size)), width, 1);
      context.fillStyle = palette.muted;
      context.fillText(bytes(size), LABEL_WIDTH - 8, y(size));
    }
    context.beginPath();
    residentSteps.forEach((size, index) => {
      let below = 0;
      for (const { colour, sizes } of layers) {
        const top = y(below + sizes[index]);
        context.fillStyle = colour;
        context.fillRect(x(index), top, x(index + 1) - x(index), y(below) - top);
        below += sizes[index];
      }
      context.lineTo(x(index), y(size));
      context.lineTo(x(index + 1), y(size));
    });
    context.strokeStyle = resident.colour;
    context.lineWidth = 2;
    context.stroke();
  }
  const canvas = useCanvas({ width, height: HEIGHT }, paint, [memory, palette]);
  const all = [resident, ...layers];

  function hover(event: MouseEvent): void {
    const at = Math.floor((event.offsetX - LABEL_WIDTH) / stepWidth);
    const index = clamp(at, 0, residentSteps.length - 1);
    const facts = all.map(({ label, sizes }) => [label, bytes(sizes[index])] as const);
    showTooltip(event, <Facts title={`Up to ${duration((index + 1) * step)}`} facts={facts} />);
  }
  const whose = rank === NONE ? "the largest process" : `rank ${rank}, the largest`;
  return (
    <Card title="Size over time" hint={memory.sizes.pid.length > 1 ? `Of ${whose}` : ""} isWide>
      <div class="body">
        <div ref={frame} role="img" aria-label="Size over time">
          <canvas ref={canvas} onPointerMove={hover} onPointerLeave={hideTooltip} />
        </div>
        <p class="axis hint" style={{ marginLeft: LABEL_WIDTH }}>
          <span>0 s</span>
          <span>{duration(step * residentSteps.length)}</span>
        </p>
      </div>
      <Legend entries={all.map(({ colour, label }) => [colour, label])} />
    </Card>
  );
}
