// Which rank made the others wait, and in which code.
import type { JSX } from "preact";
import type { Mpi, MpiCause } from "../../data/findings";
import { useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { meterColumn, textColumn } from "../../ui/columns";
import { seconds } from "../../ui/format";
import { FunctionName } from "../../ui/function-name";
import { Notice } from "../../ui/notice";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

const NOTABLE_ERROR = 0.01;

/** Empty where the error is slight. */
export function errorText(figure: number, error: number): string {
  return error > NOTABLE_ERROR * figure ? `±${seconds(error)}` : "";
}

export function causedColumns(
  whole: number,
  colour: string,
): TableColumn<{ caused: number; caused_error: number }>[] {
  return [
    meterColumn("Caused", ({ caused }) => caused, seconds, { whole, width: 110, colour }),
    {
      title: "Error",
      width: 88,
      cell: ({ caused, caused_error }) => (
        <span class="hint">{errorText(caused, caused_error)}</span>
      ),
      order: ({ caused_error }) => caused_error,
    },
  ];
}

export function WaitCauses({ mpi }: { mpi: Mpi }): JSX.Element | null {
  const session = useSession();
  const { wait, transfer } = mpi.job;
  if (wait === null || transfer === null || mpi.causes.length === 0) return null;
  const columns: TableColumn<MpiCause>[] = [
    ...causedColumns(wait, session.palette.mpi),
    { title: "Late rank", width: 96, cell: ({ rank }) => rank, order: ({ rank }) => rank },
    {
      title: "Late in",
      width: "3fr",
      cell: ({ at, callee }) => (
        <span class="function-name">
          <FunctionName fn={at.fn} />
          {callee && <span class="hint clip">calling {callee}</span>}
        </span>
      ),
      order: (cause) => cause.function ?? "",
    },
    textColumn("Line", ({ at }) => positionText(session, at)),
    textColumn("Others wait in", ({ call }) => call),
  ];
  return (
    <Card
      title="Who makes the others wait"
      hint={`${seconds(wait)} of waiting and ${seconds(transfer)} of transfer, summed over ranks`}
      isWide
    >
      {mpi.waitWarnings.map((text) => (
        <Notice isWarning>{text}</Notice>
      ))}
      <Table
        label="Causes of waiting"
        columns={columns}
        rows={mpi.causes}
        sort="Caused"
        rowLimit={8}
        onChoose={({ at }) => session.navigate(showPosition(at))}
      />
    </Card>
  );
}
