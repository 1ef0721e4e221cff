// Operations per second against operations per byte, both on scales of powers of ten.
import type { JSX } from "preact";
import type { Bound, Ceilings, Level, Roofline, RooflineLoop } from "../../data/caches";
import { clamp } from "../../model/numbers";
import { useSession } from "../../state/session";
import type { Palette } from "../../theme/palette";
import { UNKNOWN, duration, percent } from "../../ui/format";
import { useSize } from "../../ui/hooks";
import { onKeys } from "../../ui/keys";
import { positionText, showPosition } from "../../ui/position";
import { Facts, hideTooltip, showTooltip } from "../../ui/tooltip";

export const LEVELS: Level[] = ["L2", "L3", "memory"];

const HEIGHT = 400;
const MARGIN = { left: 58, right: 20, top: 14, bottom: 42 };
const LEAST = 0.001;
const MOST_INTENSITY = 100;

export function boundColours({ series, neutral }: Palette): Record<Bound, string> {
  return { compute: series[2], L2: series[1], L3: series[4], memory: series[5], latency: neutral };
}

export function rate(value: number | null): string | null {
  return value === null ? null : value.toFixed(value < 0.9995 ? 3 : value < 99.95 ? 1 : 0);
}

interface Scale {
  /** The pixel of a value. */
  at: (value: number) => number;
  ticks: number[];
  low: number;
  high: number;
}

function scaleOf(values: number[], from: number, to: number): Scale {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const last = Math.log10(2 * Math.max(...values));
  return {
    at: (value) => from + ((Math.log10(value) - first) / (last - first)) * (to - from),
    ticks: Array.from({ length: Math.floor(last) - first + 1 }, (_, step) =>
      Number(`1e${first + step}`),
    ),
    low: 10 ** first,
    high: 10 ** last,
  };
}

interface Scales {
  x: Scale;
  y: Scale;
}

/** Loops that are far from the rest, or move no data, sit at the edge. */
function pointOf({ intensity, gflops }: RooflineLoop): [number, number] {
  return [clamp(intensity ?? Infinity, LEAST, MOST_INTENSITY), Math.max(gflops, LEAST)];
}

function Grid({ x, y }: Scales): JSX.Element {
  const { line, muted } = useSession().palette;
  const [left, right, bottom, top] = [x.at(x.low), x.at(x.high), y.at(y.low), y.at(y.high)];
  return (
    <g fill={muted} text-anchor="middle">
      {x.ticks.map((tick) => (
        <>
          <path d={`M${x.at(tick)} ${top}V${bottom}`} stroke={line} />
          <text x={x.at(tick)} y={bottom + 16}>
            {tick}
          </text>
        </>
      ))}
      {y.ticks.map((tick) => (
        <>
          <path d={`M${left} ${y.at(tick)}H${right}`} stroke={line} />
          <text x={left - 6} y={y.at(tick) + 4} text-anchor="end">
            {tick}
          </text>
        </>
      ))}
      <text x={(left + right) / 2} y={HEIGHT - 6}>
        Operations per byte, from the level whose ceiling is nearest
      </text>
      <text transform={`translate(14 ${(top + bottom) / 2}) rotate(-90)`}>GFLOP/s</text>
    </g>
  );
}

function Roofs({ x, y, ceilings }: Scales & { ceilings: Ceilings }): JSX.Element {
  const colours = boundColours(useSession().palette);
  const widest = Math.max(...LEVELS.map((level) => ceilings[level] ?? 0));
  const flat = (peak: number, label: string, dashes?: string): JSX.Element => (
    <g fill={colours.compute}>
      <path
        d={`M${x.at(Math.max(peak / widest, x.low))} ${y.at(peak)}H${x.at(x.high)}`}
        stroke={colours.compute}
        stroke-dasharray={dashes}
      />
      <text x={x.at(x.high)} y={y.at(peak) - 6} text-anchor="end">
        {label} {rate(peak)} GFLOP/s
      </text>
    </g>
  );
  function slope(level: Level, index: number): JSX.Element | null {
    const bandwidth = ceilings[level];
    if (bandwidth === null) return null;
    const [left, bottom] = [x.at(x.low), y.at(x.low * bandwidth)];
    const [right, top] = [x.at(ceilings.compute / bandwidth), y.at(ceilings.compute)];
    const angle = (Math.atan2(top - bottom, right - left) * 180) / Math.PI;
    return (
      <g fill={colours[level]}>
        <path d={`M${left} ${bottom}L${right} ${top}`} stroke={colours[level]} />
        {/* The slopes of the caches lie close together. */}
        <text
          transform={`translate(${left} ${bottom}) rotate(${angle})`}
          x="12"
          y={index ? 14 : -6}
        >
          {level} {rate(bandwidth)} GB/s
        </text>
      </g>
    );
  }
  return (
    <g stroke-width="1.5">
      {LEVELS.map(slope)}
      {flat(ceilings.compute, `${ceilings.vector_bits}-bit vectors`)}
      {flat(ceilings.scalar, "Scalar", "5 4")}
    </g>
  );
}

function Point({
  x,
  y,
  loop,
  longest,
}: Scales & { loop: RooflineLoop; longest: number }): JSX.Element {
  const session = useSession();
  const [across, up] = pointOf(loop);
  const name = `${session.profile.shortName(loop.fn)} ${positionText(session, loop)}`;
  const facts = [
    ["Time", `${duration(loop.time)}, ${percent(loop.share)}`],
    ["Threads", `${loop.threads}`],
    ["GFLOP/s", rate(loop.gflops) ?? UNKNOWN],
    [`GB/s from ${loop.level}`, rate(loop.gbytes[loop.level]) ?? UNKNOWN],
    ["Bound", `${loop.bound}, at ${percent(loop.ofCeiling)}`],
  ] as const;
  function open(): void {
    hideTooltip();
    session.navigate(showPosition(loop));
  }
  return (
    <circle
      role="link"
      aria-label={name}
      tabindex={0}
      cx={x.at(across)}
      cy={y.at(up)}
      r={Math.max(3, 14 * Math.sqrt(loop.time / longest))}
      fill={boundColours(session.palette)[loop.bound]}
      onClick={open}
      onKeyDown={onKeys({ Enter: open })}
      onPointerMove={(event) => showTooltip(event, <Facts title={name} facts={facts} />)}
      onPointerLeave={hideTooltip}
    />
  );
}

export function RooflinePlot({ roofline }: { roofline: Roofline }): JSX.Element {
  const [frame, { width }] = useSize();
  const { ceilings } = roofline;
  const loops = roofline.loops.filter(({ gflops }) => gflops > 0);
  const longest = Math.max(...loops.map(({ time }) => time));
  const slowest = ceilings.memory ?? ceilings.compute;
  const across = [0.05, (4 * ceilings.compute) / slowest, ...loops.map((loop) => pointOf(loop)[0])];
  const x = scaleOf(across, MARGIN.left, width - MARGIN.right);
  const up = [ceilings.compute, x.low * slowest, ...loops.map((loop) => pointOf(loop)[1])];
  const y = scaleOf(up, HEIGHT - MARGIN.bottom, MARGIN.top);
  return (
    <div class="roofline" ref={frame}>
      <svg width="100%" height={HEIGHT} role="group" aria-label="Roofline plot">
        <Grid x={x} y={y} />
        <Roofs x={x} y={y} ceilings={ceilings} />
        {loops.map((loop) => (
          <Point x={x} y={y} loop={loop} longest={longest} />
        ))}
      </svg>
    </div>
  );
}
