// Who sends how much to whom.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Mpi } from "../../data/findings";
import { spanText } from "../../model/filter";
import { clamp, largest } from "../../model/numbers";
import { useSession } from "../../state/session";
import { mix } from "../../theme/palette";
import { Card } from "../../ui/card";
import { Switch } from "../../ui/controls";
import { Empty } from "../../ui/empty";
import { bytes, plural, shortCount } from "../../ui/format";
import { useCanvas } from "../../ui/hooks";
import { onKeys } from "../../ui/keys";

const MARGIN = 38;
const LARGEST_SIDE = 290;
const LARGEST_CELL = 56;

type Matrix = NonNullable<Mpi["matrix"]>;
type Cell = [sender: number, receiver: number];

function ranksIn({ ranksPerCell, rankCount }: Matrix, index: number): string {
  return spanText(index * ranksPerCell, Math.min((index + 1) * ranksPerCell, rankCount) - 1);
}

function HeatMap({ matrix, kind }: { matrix: Matrix; kind: "bytes" | "messages" }): JSX.Element {
  const { palette } = useSession();
  const { side, sender, receiver } = matrix;
  const values = matrix[kind];
  const format = kind === "bytes" ? bytes : shortCount;
  const most = largest(values);
  const heaviest = Math.max(values.indexOf(most), 0);
  const [cursor, setCursor] = useState<Cell | null>(null);
  const [from, to] = cursor ?? [sender[heaviest], receiver[heaviest]];
  const rows = useMemo(
    () => new Map(Array.from(sender, (at, row) => [at * side + receiver[row], row])),
    [matrix],
  );
  const step = Math.min(LARGEST_CELL, Math.max(1, Math.floor(LARGEST_SIDE / side)));
  const shade = (share: number): string => mix(palette.sunken, palette.mpi, 0.2 + 0.8 * share);

  function paint(context: CanvasRenderingContext2D): void {
    const size = step > 6 ? step - 1 : step;
    context.translate(MARGIN, MARGIN / 2);
    context.font = `11px ${palette.font}`;
    context.textAlign = "center";
    context.fillStyle = palette.sunken;
    context.fillRect(0, 0, side * step, side * step);
    values.forEach((value, row) => {
      const [x, y] = [receiver[row] * step, sender[row] * step];
      context.fillStyle = shade(value / most || 0);
      context.fillRect(x, y, size, size);
      context.fillStyle = value / most > 0.7 && !palette.isDark ? palette.surface : palette.ink;
      if (step >= 48) context.fillText(format(value), x + step / 2, y + step / 2);
    });
    context.fillStyle = palette.muted;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2((side > 99 ? 40 : 22) / step)));
    for (let index = 0; index < side; index += every) {
      const [label, middle] = [`${index * matrix.ranksPerCell}`, (index + 0.5) * step];
      context.textAlign = "center";
      context.fillText(label, middle, -9);
      context.textAlign = "right";
      context.fillText(label, -6, middle);
    }
    context.strokeStyle = palette.ink;
    if (cursor) context.strokeRect(to * step - 0.5, from * step - 0.5, size + 1, size + 1);
  }
  const extent = { width: side * step + MARGIN + 12, height: side * step + MARGIN / 2 + 2 };
  const canvas = useCanvas(extent, paint, [values, palette, cursor]);
  const move = (row: number, column: number): void =>
    setCursor([clamp(Math.floor(row), 0, side - 1), clamp(Math.floor(column), 0, side - 1)]);
  const link = rows.get(from * side + to) ?? -1;
  return (
    <div class="body matrix">
      <canvas
        ref={canvas}
        role="application"
        aria-label="Communication matrix"
        tabIndex={0}
        onPointerMove={(event) =>
          move((event.offsetY - MARGIN / 2) / step, (event.offsetX - MARGIN) / step)
        }
        onPointerLeave={() => setCursor(null)}
        onKeyDown={onKeys({
          ArrowUp: () => move(from - 1, to),
          ArrowDown: () => move(from + 1, to),
          ArrowLeft: () => move(from, to - 1),
          ArrowRight: () => move(from, to + 1),
        })}
      />
      <div class="readout">
        <p role="status">
          <span class="hint">{cursor ? "From → to" : "Heaviest"}</span>
          <b>
            {ranksIn(matrix, from)} → {ranksIn(matrix, to)}
          </b>
          <span>{bytes(matrix.bytes[link] ?? 0)}</span>
          <span>{plural(matrix.messages[link] ?? 0, "message")}</span>
        </p>
        <i
          class="ramp"
          style={{ background: `linear-gradient(to right, ${shade(0)}, ${shade(1)})` }}
        />
        <p class="axis hint">
          <span>&gt; 0</span>
          <span>{format(most)}</span>
        </p>
      </div>
    </div>
  );
}

export function CommunicationMatrix(): JSX.Element | null {
  const { page, route, navigate } = useSession();
  const { mpi } = page;
  if (mpi && !mpi.matrix) return null;
  if (!mpi?.isTimed || !mpi.matrix || mpi.matrix.sender.length === 0)
    return (
      <Card title="Communication">
        <Empty
          title="No messages"
          command={mpi?.isTimed ? undefined : "mpirun sonde record PROGRAM"}
        >
          {mpi?.isTimed
            ? "The matrix shows point-to-point and one-sided traffic, and this run had none."
            : "Only a sampled profile records who sends what to whom:"}
        </Empty>
      </Card>
    );
  const kind = route.matrix === "messages" ? "messages" : "bytes";
  const { ranksPerCell } = mpi.matrix;
  const control = (
    <Switch
      label="Traffic"
      choices={[
        ["bytes", "Bytes"],
        ["messages", "Messages"],
      ]}
      value={kind}
      onChange={(matrix) => navigate({ matrix })}
    />
  );
  return (
    <Card
      title="Communication"
      hint={`Rows send to columns${ranksPerCell > 1 ? `, ${ranksPerCell} ranks each` : ""}; no collectives`}
      aside={control}
    >
      <HeatMap matrix={mpi.matrix} kind={kind} />
    </Card>
  );
}
