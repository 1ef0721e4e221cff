// Which code kept the last thread from the barriers of regions.
import type { JSX } from "preact";
import type { BarrierCause } from "../../data/findings";
import { NONE } from "../../data/profile";
import { sum } from "../../model/numbers";
import { useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { textColumn } from "../../ui/columns";
import { FunctionName } from "../../ui/function-name";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";
import { causedColumns } from "./causes";

export function BarrierCauses({ causes }: { causes: BarrierCause[] }): JSX.Element {
  const session = useSession();
  const total = sum(causes.map(({ caused }) => caused));
  const columns: TableColumn<BarrierCause>[] = [
    ...causedColumns(total, session.palette.openmp),
    {
      title: "Last thread was in",
      width: "3fr",
      cell: ({ at, callee, asleep }) =>
        at.fn === NONE ? (
          <span class="hint">no code stands out</span>
        ) : (
          <span class="function-name">
            <FunctionName fn={at.fn} />
            {callee && <span class="hint clip">calling {callee}</span>}
            {asleep && <span class="badge">asleep</span>}
          </span>
        ),
    },
    textColumn("Line", ({ at }) => positionText(session, at)),
    textColumn("Region", ({ region }) => region),
  ];
  return (
    <Card
      title="What kept the last thread"
      hint="Each region's imbalance, by what its last thread ran for longer than the others"
      isWide
    >
      <Table
        label="Causes of imbalance"
        columns={columns}
        rows={causes}
        sort="Caused"
        rowLimit={6}
        onChoose={({ at }) => session.navigate(showPosition(at))}
      />
    </Card>
  );
}
