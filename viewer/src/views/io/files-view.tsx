// Which files the program reads and writes, and from which lines.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Io, IoAmounts, IoFile, IoSite, SizeClass } from "../../data/io";
import { NONE } from "../../data/profile";
import { useSession } from "../../state/session";
import { Card, Figure } from "../../ui/card";
import { amountColumn, meterColumn, textColumn } from "../../ui/columns";
import { Empty } from "../../ui/empty";
import { baseName, bytes, count, duration, plural } from "../../ui/format";
import { Warnings, WholeRunNotice } from "../../ui/notice";
import { PositionLink, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

function column<Row>(title: string, value: (row: Row) => number, format = count): TableColumn<Row> {
  return { ...amountColumn(title, value, format), width: 80 };
}

function timeColumn<Row extends { time: number }>(io: Io): TableColumn<Row> {
  return meterColumn("Time", ({ time }) => time, duration, { whole: io.time, width: 130 });
}

function amountColumns<Row extends IoAmounts>(io: Io): TableColumn<Row>[] {
  return [
    timeColumn(io),
    column("Read", (row) => row.bytesRead, bytes),
    column("Reads", (row) => row.reads),
    column("Written", (row) => row.bytesWritten, bytes),
    column("Writes", (row) => row.writes),
    column("Opens", (row) => row.opens),
    column("Stats", (row) => row.stats),
  ];
}

function FileName({ file }: { file: IoFile }): JSX.Element {
  const { directory } = useSession().page.run;
  const isInside = directory !== null && file.path.startsWith(`${directory}/`);
  return (
    <span class="function-name" title={file.path}>
      <span class="clip">{isInside ? file.path.slice(directory.length + 1) : file.path}</span>
      {file.files > 1 && <span class="badge">{plural(file.files, "file")}</span>}
      {file.ranks > 1 && <span class="badge">{plural(file.ranks, "rank")}</span>}
      {file.isWrittenOver && <span class="badge">written over</span>}
    </span>
  );
}

function Tables({ io }: { io: Io }): JSX.Element {
  const { navigate } = useSession();
  const [chosen, choose] = useState<IoFile | null>(null);
  const sites = chosen ? io.sites.filter(({ file }) => io.files[file] === chosen) : io.sites;
  return (
    <>
      <Card title="Files" hint="Choose one to see only its lines" isWide>
        <Table<IoFile>
          label="Files"
          columns={[
            ...amountColumns(io),
            column("Size", ({ size }) => size, bytes),
            {
              title: "Path",
              width: "3fr",
              cell: (file) => <FileName file={file} />,
              order: ({ path }) => path,
            },
          ]}
          rows={io.files}
          rowLimit={10}
          isSelected={(file) => file === chosen}
          onChoose={(file) => choose(file === chosen ? null : file)}
        />
      </Card>
      <Card title="Lines" hint={chosen ? `That use ${chosen.path}` : undefined} isWide>
        <Table<IoSite>
          label="Lines that use files"
          columns={[
            ...amountColumns(io),
            {
              title: "Line",
              width: "4fr",
              cell: ({ at }) => (at.fn === NONE ? "outside your code" : <PositionLink at={at} />),
            },
            textColumn("File", ({ file }) => baseName(io.files[file].path)),
          ]}
          rows={sites}
          rowLimit={10}
          onOpen={({ at }) => navigate(showPosition(at))}
        />
      </Card>
      <Card
        title="Sizes of reads and writes"
        hint="As they reached the kernel, after any buffering"
      >
        <Table<SizeClass>
          label="Sizes"
          columns={[
            timeColumn(io),
            column("Calls", ({ calls }) => calls),
            column("Bytes", (row) => row.bytes, bytes),
            textColumn("Size", ({ from }) => `from ${bytes(from)}`),
          ]}
          rows={io.sizes}
          rowLimit={io.sizes.length}
        />
      </Card>
    </>
  );
}

export function FilesView(): JSX.Element {
  const { io, run } = useSession().page;
  if (!io)
    return (
      <Empty title="This profile has no operations on files" command="sonde record --io ./model">
        This view shows the bytes, calls and time for each file and line:
      </Empty>
    );
  return (
    <div class="report">
      <WholeRunNotice />
      <Warnings run={run} />
      <div class="figures">
        <Figure label="Time on files" value={duration(io.time)} detail="summed over the threads" />
        <Figure
          label="Read"
          value={bytes(io.bytesRead)}
          detail={`in ${plural(io.reads, "call")}`}
        />
        <Figure
          label="Written"
          value={bytes(io.bytesWritten)}
          detail={`in ${plural(io.writes, "call")}`}
        />
      </div>
      <Tables io={io} />
    </div>
  );
}
