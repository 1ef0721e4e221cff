// Speed-up against processors, both on a scale of doublings, so that perfect scaling is a diagonal.
import type { JSX } from "preact";
import type { ScaledRun } from "../../data/scaling";
import { useSession } from "../../state/session";
import { count, percent } from "../../ui/format";

const [WIDTH, HEIGHT] = [460, 240];
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 440, 14, 200];
const MOST_TICKS = 8;

export function processors(run: ScaledRun): number {
  return run.ranks * run.threads;
}

export function SpeedupPlot({ runs }: { runs: ScaledRun[] }): JSX.Element {
  const { palette } = useSession();
  const growth = (run: ScaledRun): number => Math.log2(processors(run) / processors(runs[0]));
  const gain = (run: ScaledRun): number => Math.log2(run.speedup ?? 1);
  const widest = growth(runs[runs.length - 1]);
  const lowest = Math.floor(Math.min(...runs.map(gain)));
  const highest = Math.ceil(Math.max(1, widest, ...runs.map(gain)));
  const x = (doublings: number): number => LEFT + ((RIGHT - LEFT) * doublings) / (widest || 1);
  const y = (doublings: number): number =>
    BOTTOM - ((BOTTOM - TOP) * (doublings - lowest)) / (highest - lowest);
  const step = Math.ceil((highest - lowest) / MOST_TICKS);
  const ticks = Array.from({ length: (highest - lowest) / step + 1 }, (_, i) => lowest + i * step);
  return (
    <svg
      class="plot"
      role="img"
      aria-label="Speed-up"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      font-size="11"
      fill={palette.muted}
    >
      {ticks.map((tick) => (
        <g>
          <line x1={LEFT} x2={RIGHT} y1={y(tick)} y2={y(tick)} stroke={palette.line} />
          <text x={LEFT - 8} y={y(tick) + 4} text-anchor="end">{`${2 ** tick}×`}</text>
        </g>
      ))}
      <line
        x1={x(0)}
        y1={y(0)}
        x2={x(widest)}
        y2={y(widest)}
        stroke={palette.muted}
        stroke-dasharray="4 4"
      />
      <polyline
        points={runs.map((run) => `${x(growth(run))},${y(gain(run))}`).join(" ")}
        fill="none"
        stroke={palette.accent}
        stroke-width="2"
      />
      {runs.map((run) => (
        <g>
          <circle cx={x(growth(run))} cy={y(gain(run))} r="4" fill={palette.accent}>
            <title>{`${run.profile}: ${run.speedup?.toFixed(2) ?? "no"} times as fast, ${percent(run.efficiency ?? NaN)} efficient`}</title>
          </circle>
          <text x={x(growth(run))} y={BOTTOM + 16} text-anchor="middle">
            {count(processors(run))}
          </text>
        </g>
      ))}
      <text x={(LEFT + RIGHT) / 2} y={HEIGHT - 6} text-anchor="middle">
        processors
      </text>
    </svg>
  );
}
