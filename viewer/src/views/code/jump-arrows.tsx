// The arrows in the margin of machine code, from each jump to its target.
import type { JSX } from "preact";
import type { Instruction } from "../../model/machine-code";
import { largest } from "../../model/numbers";
import { useSession } from "../../state/session";
import { LINE_HEIGHT } from "./listing";

const TRACK_WIDTH = 6;
const TRACK_LIMIT = 9;

/** An instruction, or the symbol that heads a stretch of them. */
export type CodeRow = Instruction | string;

interface Jump {
  from: number;
  to: number;
  /** Null where jumps were not counted. */
  taken: number | null;
  track: number;
}

interface Arrows {
  jumps: Jump[];
  width: number;
}

/** Short jumps get the tracks nearest the code, so that arrows nest as loops do. */
export function routeJumps(rows: CodeRow[]): Arrows {
  const rowOf = new Map(rows.map((row, index) => [typeof row === "string" ? -1 : row.id, index]));
  const jumps: Jump[] = [];
  rows.forEach((row, from) => {
    for (const [target, taken] of typeof row === "string" ? [] : row.jumps) {
      const to = rowOf.get(target);
      if (to !== undefined && to !== from && taken !== 0) jumps.push({ from, to, taken, track: 0 });
    }
  });
  jumps.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  const isTaken = Array.from({ length: TRACK_LIMIT }, () => new Uint8Array(rows.length));
  for (const jump of jumps) {
    const [top, bottom] = [Math.min(jump.from, jump.to), Math.max(jump.from, jump.to) + 1];
    const free = isTaken.findIndex((track) => !track.subarray(top, bottom).includes(1));
    jump.track = free < 0 ? TRACK_LIMIT - 1 : free;
    isTaken[jump.track].fill(1, top, bottom);
  }
  return { jumps, width: 16 + TRACK_WIDTH * largest(jumps.map(({ track }) => track)) };
}

export function JumpArrows(props: {
  arrows: Arrows;
  first: number;
  end: number;
  costColumns: number;
}): JSX.Element {
  const { palette } = useSession();
  const { jumps, width } = props.arrows;
  const most = largest(jumps.map(({ taken }) => taken ?? 0));
  const y = (row: number): number => (row + 0.5) * LINE_HEIGHT;
  const isInSight = ({ from, to }: Jump): boolean =>
    Math.max(from, to) >= props.first && Math.min(from, to) < props.end;
  return (
    <svg
      class="jump-arrows"
      aria-hidden="true"
      width={width}
      style={{ left: `calc(${props.costColumns} * var(--cost-width) + var(--address-width))` }}
    >
      {jumps.filter(isInSight).map(({ from, to, taken, track }) => {
        const [right, left] = [width - 4, width - 14 - track * TRACK_WIDTH];
        const bend = to > from ? 4 : -4;
        return (
          <path
            d={
              `M${right} ${y(from)}H${left + 4}q-4 0 -4 ${bend}V${y(to) - bend}q0 ${bend} 4 ${bend}` +
              `H${right}m-4 -3l4 3l-4 3`
            }
            stroke={to < from ? palette.heat : palette.neutral}
            stroke-width={1 + (taken ? (1.4 * taken) / most : 0)}
          />
        );
      })}
    </svg>
  );
}
