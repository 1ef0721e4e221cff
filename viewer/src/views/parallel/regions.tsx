// OpenMP regions with their imbalance, and the barriers and locks of the selected one.
import type { JSX } from "preact";
import type { Region, RegionCaller, Wait } from "../../data/findings";
import { NONE } from "../../data/profile";
import { largest } from "../../model/numbers";
import { parseIndex } from "../../state/route";
import { type Session, useSession } from "../../state/session";
import { Card, Legend } from "../../ui/card";
import { textColumn } from "../../ui/columns";
import { Meter } from "../../ui/cost";
import { count, duration } from "../../ui/format";
import { FunctionName, ScopedName } from "../../ui/function-name";
import { Link } from "../../ui/link";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

function numberColumn<Row>(
  title: string,
  value: (row: Row) => number,
  format = duration,
): TableColumn<Row> {
  return { title, width: 88, cell: (row) => format(value(row)), order: value };
}

function partsOf({
  palette,
}: Session): [colour: string, label: string, time: (region: Region) => number][] {
  return [
    [
      palette.work,
      "work",
      (each) => Math.max(0, each.elapsed - each.imbalance - each.lockWait - each.overhead),
    ],
    [palette.openmp, "imbalance", ({ imbalance }) => imbalance],
    [palette.worse, "locks", ({ lockWait }) => lockWait],
    [palette.series[1], "overhead", ({ overhead }) => overhead],
  ];
}

function regionColumns(session: Session, longest: number): TableColumn<Region>[] {
  return [
    {
      title: "Region",
      width: "2.4fr",
      cell: (region) => (
        <span class="function-name" title={region.holder ?? undefined}>
          <ScopedName name={region.holder ?? "unknown"} />
          <span class="hint clip">{positionText(session, region)}</span>
          {region.isNested && <span class="badge">nested</span>}
        </span>
      ),
      order: ({ holder }) => holder ?? "",
    },
    {
      title: "",
      width: "2fr",
      cell: (region) => (
        <span class="stacked-bar">
          {partsOf(session).map(([colour, , time]) => (
            <i style={{ flex: time(region) / longest, background: colour }} />
          ))}
        </span>
      ),
    },
    { ...numberColumn("Potential gain", ({ potentialGain }) => potentialGain), width: 116 },
    numberColumn("Elapsed", ({ elapsed }) => elapsed),
    numberColumn("Imbalance", ({ imbalance }) => imbalance),
    numberColumn("Lock wait", ({ lockWait }) => lockWait),
    numberColumn("Overhead", ({ overhead }) => overhead),
    { ...numberColumn("Instances", ({ instances }) => instances, count), width: 110 },
    numberColumn("Threads", ({ threads }) => threads, count),
  ];
}

function Waits({ region }: { region: Region }): JSX.Element {
  const session = useSession();
  const columns: TableColumn<Wait>[] = [
    {
      title: "Wait",
      hint: "The mean over the team, summed over instances",
      width: 160,
      cell: ({ wait }) => (
        <Meter
          share={wait / region.elapsed}
          text={duration(wait)}
          colour={session.palette.openmp}
        />
      ),
      order: ({ wait }) => wait,
    },
    {
      title: "At",
      width: "0.5fr",
      cell: ({ kind }) => (kind === "end" ? "end of the region" : kind),
    },
    textColumn("Line", (wait) => positionText(session, wait)),
    numberColumn("Overhead", ({ overhead }) => overhead),
    numberColumn("Times", (wait) => wait.count, count),
  ];
  const links = region.fn !== NONE && (
    <>
      <Link to={showPosition(region)}>Source</Link>
      <Link to={{ view: "flame", focus: `${region.fn}`, direction: "down", zoom: "" }}>
        Flame graph
      </Link>
      <Link to={{ view: "timeline", colour: "region" }}>Timeline</Link>
    </>
  );
  return (
    <Card
      title="Barriers and locks"
      hint={`In ${region.holder ?? "the region"} ${positionText(session, region)}`}
      aside={links}
      isWide
    >
      <Table
        label="Barriers and locks"
        columns={columns}
        rows={region.waits}
        rowLimit={8}
        onChoose={(wait) => session.navigate(showPosition(wait.line > 0 ? wait : region))}
      />
    </Card>
  );
}

function Callers({ callers }: { callers: RegionCaller[] }): JSX.Element {
  const session = useSession();
  const columns: TableColumn<RegionCaller>[] = [
    { ...numberColumn("Potential gain", ({ potentialGain }) => potentialGain), width: 116 },
    numberColumn("Elapsed", ({ elapsed }) => elapsed),
    {
      title: "Called from",
      width: "3fr",
      cell: ({ fn }) => (fn === NONE ? "elsewhere" : <FunctionName fn={fn} />),
    },
    textColumn("Line", (caller) => positionText(session, caller)),
    { ...numberColumn("Instances", ({ instances }) => instances, count), width: 110 },
  ];
  return (
    <Card title="Lines that lead to it" isWide>
      <Table
        label="Callers of the region"
        columns={columns}
        rows={callers}
        rowLimit={8}
        onChoose={(caller) => session.navigate(showPosition(caller))}
      />
    </Card>
  );
}

export function Regions({ regions }: { regions: Region[] }): JSX.Element {
  const session = useSession();
  const selected = regions.at(parseIndex(session.route.region, regions.length) ?? 0);
  const select = (region: Region): void =>
    session.navigate({ region: `${regions.indexOf(region)}` }, "replace");
  const legend = <Legend entries={partsOf(session).map(([colour, label]) => [colour, label])} />;
  return (
    <>
      <Card title="Parallel regions" aside={legend} isWide>
        <Table
          label="Regions"
          columns={regionColumns(session, largest(regions.map(({ elapsed }) => elapsed)))}
          rows={regions}
          sort="Potential gain"
          rowLimit={10}
          isSelected={(region) => region === selected}
          onChoose={select}
          onReach={select}
        />
      </Card>
      {selected && <Waits region={selected} />}
      {selected && selected.callers.length > 0 && <Callers callers={selected.callers} />}
    </>
  );
}
