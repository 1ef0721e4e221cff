// MPI's call sites, and the lines that lead to the selected one.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Mpi, MpiCost, MpiSite } from "../../data/findings";
import { NONE } from "../../data/profile";
import { sum } from "../../model/numbers";
import { type Session, useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { meterColumn, textColumn } from "../../ui/columns";
import { UNKNOWN, bytes, count, seconds, shortAmount } from "../../ui/format";
import { FunctionName } from "../../ui/function-name";
import { Link } from "../../ui/link";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";
import { errorText } from "./causes";
import { mpiMetric } from "./rank-costs";

const NANOSECONDS = 1e9;

function costOf({ time, inclusive }: MpiCost): number {
  return time === null ? (inclusive ?? 0) : time * NANOSECONDS;
}

function costColumn(session: Session, mpi: Mpi, rows: MpiCost[]): TableColumn<MpiCost> {
  const metric = mpiMetric(session, mpi);
  return meterColumn(
    mpi.isTimed ? "Time" : metric.name,
    costOf,
    (cost) => shortAmount(cost, metric),
    { whole: sum(rows.map(costOf)), width: 110, colour: session.palette.mpi },
  );
}

function placeColumns(session: Session): TableColumn<MpiCost & { via?: string | null }>[] {
  return [
    {
      title: "Called from",
      width: "3fr",
      cell: ({ at, via }) => (
        <span class="function-name">
          {at.fn === NONE ? "elsewhere" : <FunctionName fn={at.fn} />}
          {via && <span class="hint clip">in {via}</span>}
        </span>
      ),
      order: (row) => row.function ?? "",
    },
    { ...textColumn("Line", ({ at }) => positionText(session, at)), width: "2.6fr" },
    { title: "Calls", width: 108, cell: ({ calls }) => count(calls), order: ({ calls }) => calls },
  ];
}

function timedColumns(session: Session, mpi: Mpi): TableColumn<MpiSite>[] {
  const volume = (title: string, key: "bytes_sent" | "bytes_received"): TableColumn<MpiSite> => ({
    title,
    width: 88,
    cell: (site) => (site[key] ? bytes(site[key]) : UNKNOWN),
    order: (site) => site[key] ?? 0,
  });
  const most = (site: MpiSite): number => (site.max_time ?? 0) * NANOSECONDS;
  return [
    volume("Sent", "bytes_sent"),
    volume("Received", "bytes_received"),
    {
      title: "Most in one rank",
      width: 160,
      cell: (site) => (
        <>
          {shortAmount(most(site), mpiMetric(session, mpi))}{" "}
          <span class="hint">rank {site.max_time_rank}</span>
        </>
      ),
      order: most,
    },
  ];
}

const WAIT_COLUMNS: TableColumn<MpiSite>[] = [
  {
    title: "Wait",
    width: 140,
    cell: ({ wait, wait_error }) =>
      wait ? (
        <>
          <span class="hint">{errorText(wait, wait_error ?? 0)}</span> {seconds(wait)}
        </>
      ) : (
        UNKNOWN
      ),
    order: ({ wait }) => wait ?? 0,
  },
  {
    title: "Transfer",
    width: 88,
    cell: ({ transfer }) => (transfer ? seconds(transfer) : UNKNOWN),
    order: ({ transfer }) => transfer ?? 0,
  },
];

function Callers({ mpi, site }: { mpi: Mpi; site: MpiSite }): JSX.Element {
  const session = useSession();
  return (
    <Card
      title="Lines that lead to it"
      hint={`${site.call} in ${session.profile.shortName(site.at.fn)} ${positionText(session, site.at)}`}
      aside={<Link to={showPosition(site.at)}>Source</Link>}
      isWide
    >
      {site.callers.length > 0 ? (
        <Table
          label="Callers of the MPI call"
          columns={[costColumn(session, mpi, site.callers), ...placeColumns(session)]}
          rows={site.callers}
          rowLimit={8}
          onChoose={({ at }) => session.navigate(showPosition(at))}
        />
      ) : (
        <div class="body hint">No other line of your code leads here.</div>
      )}
    </Card>
  );
}

export function CallSites({ mpi }: { mpi: Mpi }): JSX.Element {
  const session = useSession();
  const [chosen, choose] = useState<MpiSite>();
  const selected = chosen && mpi.sites.includes(chosen) ? chosen : mpi.sites[0];
  const cost = costColumn(session, mpi, mpi.sites);
  const columns: TableColumn<MpiSite>[] = [
    cost,
    ...(mpi.job.wait === null ? [] : WAIT_COLUMNS),
    {
      title: "Call",
      width: "2.2fr",
      cell: ({ call, kind }) => <span title={kind ?? undefined}>{call}</span>,
      order: ({ call }) => call,
    },
    ...placeColumns(session),
    ...(mpi.isTimed ? timedColumns(session, mpi) : []),
  ];
  return (
    <>
      <Card
        title="MPI calls"
        hint={["Summed over ranks", mpi.job.library].filter(Boolean).join(" · ")}
        isWide
      >
        <Table
          label="MPI calls"
          columns={columns}
          rows={mpi.sites}
          sort={cost.title}
          rowLimit={14}
          isSelected={(site) => site === selected}
          onChoose={choose}
          onReach={choose}
        />
      </Card>
      <Callers mpi={mpi} site={selected} />
    </>
  );
}
