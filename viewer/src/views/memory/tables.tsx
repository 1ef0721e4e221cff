import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Heap, HeapLine, Memory, StaticArray } from "../../data/memory";
import { NONE } from "../../data/profile";
import { indices } from "../../model/numbers";
import { useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { amountColumn, meterColumn, textColumn } from "../../ui/columns";
import { bytes, position, shortCount } from "../../ui/format";
import { functionColumn } from "../../ui/function-name";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

const ROWS = 10;

export function HeapLines({ heap }: { heap: Heap }): JSX.Element {
  const session = useSession();
  const errors = amountColumn<HeapLine>(
    "Error",
    ({ error }) => error,
    (size) => `±${bytes(size)}`,
  );
  const columns: TableColumn<HeapLine>[] = [
    meterColumn("Peak", ({ peak }) => peak, bytes, { whole: heap.peak, width: 120 }),
    ...(heap.error > 0 ? [errors] : []),
    amountColumn("Touched", ({ touched }) => touched, bytes, "The part that took real memory"),
    amountColumn("Allocated", ({ allocated }) => allocated, bytes),
    {
      ...amountColumn<HeapLine>("Calls", ({ allocations }) => allocations, shortCount),
      hint: "~ marks an estimate, which holds for Allocated and Temporary too",
      cell: (line) => (line.hasEstimatedCalls ? "~" : "") + shortCount(line.allocations),
    },
    amountColumn("Temporary", (line) => line.temporaries, shortCount, "Freed before the next call"),
    amountColumn("Unfreed", ({ unfreed }) => unfreed, bytes),
    { ...textColumn<HeapLine>("Variable", ({ variable }) => variable ?? ""), width: "3fr" },
    functionColumn(session, ({ fn }) => fn),
    { ...textColumn<HeapLine>("Source", (line) => positionText(session, line)), width: "2fr" },
  ];
  return (
    <Card title="Lines that allocate" hint="Peak is what was live when the heap was largest" isWide>
      <Table
        label="Lines that allocate"
        columns={columns}
        rows={heap.lines}
        rowLimit={ROWS}
        onChoose={(line) =>
          session.navigate({ ...showPosition(line), metric: line.peak > 0 ? "peak" : "allocated" })
        }
      />
    </Card>
  );
}

export function StaticArrays({ heap }: { heap: Heap }): JSX.Element {
  const columns: TableColumn<StaticArray>[] = [
    meterColumn("Size", ({ size }) => size, bytes, { whole: heap.staticSize, width: 120 }),
    textColumn("Variable", ({ name }) => name),
    textColumn("In", ({ scope }) => scope ?? ""),
    textColumn("Source", ({ path, line }) => position(path ?? undefined, line)),
  ];
  return (
    <Card title="Static arrays" hint="They take memory as far as they are touched">
      <Table label="Static arrays" columns={columns} rows={heap.staticArrays} rowLimit={ROWS} />
    </Card>
  );
}

export function ProcessSizes({ memory }: { memory: Memory }): JSX.Element {
  const { rank, pid, resident, heap, read, written } = memory.sizes;
  const rows = useMemo(() => indices(pid.length), [pid]);
  const [name, ids] = rank[0] === NONE ? ["Process", pid] : ["Rank", rank];
  const columns: TableColumn<number>[] = [
    { title: name, width: 72, cell: (row) => ids[row], order: (row) => -ids[row] },
    meterColumn("Resident", (row) => resident[row], bytes, { whole: resident[0], width: 200 }),
    ...(memory.heap ? [amountColumn<number>("Heap", (row) => heap[row], bytes)] : []),
    amountColumn("Read", (row) => read[row], bytes),
    amountColumn("Written", (row) => written[row], bytes),
  ];
  return (
    <Card title={`Peak per ${name.toLowerCase()}`}>
      <Table label="Peak sizes" columns={columns} rows={rows} rowLimit={ROWS} />
    </Card>
  );
}
