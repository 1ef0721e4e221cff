import type { JSX } from "preact";
import type { Roofline, RooflineLoop } from "../../data/caches";
import { type Session, useSession } from "../../state/session";
import { Card, Legend, Swatch } from "../../ui/card";
import { textColumn } from "../../ui/columns";
import { Meter } from "../../ui/cost";
import { UNKNOWN, duration, percent, plural } from "../../ui/format";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";
import { LEVELS, RooflinePlot, boundColours, rate } from "./roofline-plot";

function rateColumn(
  title: string,
  value: (loop: RooflineLoop) => number | null,
): TableColumn<RooflineLoop> {
  return {
    title,
    width: title.length > 8 ? 116 : 88,
    cell: (loop) => rate(value(loop)) ?? UNKNOWN,
    order: (loop) => value(loop) ?? 0,
  };
}

function loopColumns(session: Session): TableColumn<RooflineLoop>[] {
  const colours = boundColours(session.palette);
  return [
    {
      title: "Time",
      width: 150,
      cell: ({ share, time }) => <Meter share={share} text={duration(time)} />,
      order: ({ time }) => time,
    },
    textColumn("Function", ({ fn }) => session.profile.shortName(fn)),
    textColumn("Loop", (loop) => positionText(session, loop)),
    rateColumn("GFLOP/s", ({ gflops }) => gflops),
    ...LEVELS.map((level) => rateColumn(`${level} GB/s`, ({ gbytes }) => gbytes[level])),
    rateColumn("Op./byte", ({ intensity }) => intensity),
    {
      title: "Bound",
      width: "0.5fr",
      cell: ({ bound }) => (
        <span class="function-name">
          <Swatch colour={colours[bound]} />
          {bound}
        </span>
      ),
      order: ({ bound }) => bound,
    },
    {
      title: "Reaches",
      hint: "The share of the ceiling that bounds it; for latency, of the nearest. Compute with a small share means busy, but without wide vectors",
      width: 130,
      cell: ({ ofCeiling, bound }) => (
        <Meter share={Math.min(ofCeiling, 1)} text={percent(ofCeiling)} colour={colours[bound]} />
      ),
      order: ({ ofCeiling }) => ofCeiling,
    },
  ];
}

export function RooflineCards({ roofline }: { roofline: Roofline }): JSX.Element {
  const session = useSession();
  const { threads, host } = roofline.ceilings;
  const entries = Object.entries(boundColours(session.palette)).map(
    ([bound, colour]) => [colour, bound] as const,
  );
  return (
    <>
      <Card
        title="Roofline"
        hint={`Ceilings of ${plural(threads, "thread")} on ${host} · a point's area is its time`}
        aside={<Legend entries={entries} />}
        isWide
      >
        <RooflinePlot roofline={roofline} />
      </Card>
      <Card title="Hot loops" hint="Traffic includes write-backs" isWide>
        <Table
          label="Loops"
          columns={loopColumns(session)}
          rows={roofline.loops}
          rowLimit={10}
          empty="No loop has enough samples"
          onChoose={(loop) => session.navigate(showPosition(loop))}
        />
      </Card>
    </>
  );
}
