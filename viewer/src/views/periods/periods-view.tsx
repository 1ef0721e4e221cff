// How the cost divides among the run's phases, and how it changes with time.
import type { JSX } from "preact";
import type { Period } from "../../data/periods";
import type { Metric } from "../../data/profile";
import { largest, sum } from "../../model/numbers";
import { showFunction } from "../../state/route";
import { type Session, useSession } from "../../state/session";
import type { LegendEntry } from "../../theme/colours";
import { Card, Legend } from "../../ui/card";
import { Meter, metricTitle } from "../../ui/cost";
import { Empty } from "../../ui/empty";
import { count, duration, percent, shortAmount, timeSpan } from "../../ui/format";
import { ScopedName } from "../../ui/function-name";
import { Notice, Warnings, WholeRunNotice } from "../../ui/notice";
import { Table, type TableColumn } from "../../ui/table";

/** The costliest functions over all rows, one for each colour. */
function leaders({ palette }: Session, rows: Period[]): number[] {
  const costs = new Map<number, number>();
  for (const { fn, cost } of rows.flatMap((row) => row.functions))
    costs.set(fn, (costs.get(fn) ?? 0) + cost);
  return [...costs]
    .sort(([, a], [, b]) => b - a)
    .slice(0, palette.series.length)
    .map(([fn]) => fn);
}

function Composition(props: { row: Period; functions: number[]; most: number }): JSX.Element {
  const { palette, profile } = useSession();
  const { row, functions, most } = props;
  const parts = functions.map((fn, index) => ({
    name: profile.shortName(fn),
    colour: palette.series[index],
    cost: row.functions.find((each) => each.fn === fn)?.cost ?? 0,
  }));
  const rest = row.cost - sum(parts.map(({ cost }) => cost));
  return (
    <span class="stacked-bar">
      {[...parts, { name: "other", colour: palette.neutral, cost: rest }]
        .filter(({ cost }) => cost > 0)
        .map(({ name, colour, cost }) => (
          <i
            title={`${name}: ${percent(cost / row.cost)}`}
            style={{ width: `${(100 * cost) / most}%`, background: colour }}
          />
        ))}
    </span>
  );
}

function stepColumns(rows: Period[]): TableColumn<Period>[] {
  const perStep = ({ stepping, entries }: Period): number => (entries > 0 ? stepping / entries : 0);
  const slowest = largest(rows.map(perStep));
  if (slowest === 0) return [];
  return [
    {
      title: "Steps",
      hint: "How often a phase began",
      width: 80,
      cell: (row) => perStep(row) > 0 && count(row.entries),
    },
    {
      title: "Per step",
      width: 100,
      cell: (row) =>
        perStep(row) > 0 && <Meter share={perStep(row) / slowest} text={duration(perStep(row))} />,
    },
  ];
}

function PeriodCard(props: {
  title: string;
  hint: string;
  heading: string;
  rows: Period[];
  functions: number[];
  metric: Metric;
}): JSX.Element | null {
  const session = useSession();
  const { rows, functions, metric } = props;
  if (rows.length === 0) return null;
  const total = sum(rows.map(({ cost }) => cost));
  const most = largest(rows.map(({ cost }) => cost));
  const columns: TableColumn<Period>[] = [
    {
      title: props.heading,
      width: "1fr",
      cell: ({ phase, from, to }) => <span class="clip">{phase ?? timeSpan([from, to])}</span>,
    },
    { title: "Elapsed", width: 88, cell: ({ elapsed }) => duration(elapsed) },
    ...stepColumns(rows),
    { title: "Cost", width: 88, cell: ({ cost }) => shortAmount(cost, metric) },
    { title: "Share", width: 72, cell: ({ cost }) => percent(cost / total) },
    {
      title: "By function",
      width: "3fr",
      cell: (row) => <Composition {...{ row, functions, most }} />,
    },
    {
      title: "Mostly",
      width: "1.5fr",
      cell: (row) =>
        row.functions.length > 0 && (
          <ScopedName name={session.profile.shortName(row.functions[0].fn)} />
        ),
    },
  ];
  const legend = functions.map((fn, index): LegendEntry => [
    session.palette.series[index],
    session.profile.shortName(fn),
  ]);
  return (
    <Card title={props.title} hint={`${metricTitle(metric)}. ${props.hint}`} isWide>
      <Table
        label={props.title}
        columns={columns}
        rows={rows}
        rowLimit={20}
        onChoose={(row) => {
          if (row.functions.length > 0) session.navigate(showFunction(row.functions[0].fn));
        }}
      />
      <Legend entries={[...legend, [session.palette.neutral, "other"]]} />
    </Card>
  );
}

export function PeriodsView(): JSX.Element {
  const session = useSession();
  const { periods, run } = session.page;
  const tables = periods?.filter(({ onlyOwn }) => onlyOwn === session.onlyOwn);
  const shown = tables?.find(({ metric }) => metric === session.metric.name) ?? tables?.[0];
  if (!shown)
    return (
      <Empty title="This page has no phases" command="sonde record --phase-at step ./model">
        Phases keep start-up apart from the time loop. For a run of very many processes, use sonde
        report --by time. To begin a phase where a function first runs:
      </Empty>
    );
  const metric = session.profile.findMetric(shown.metric);
  const functions = leaders(session, shown.times.length > 0 ? shown.times : shown.phases);
  return (
    <div class="report">
      <WholeRunNotice />
      <Warnings run={run} />
      {shown.metric !== session.metric.name && (
        <Notice>For other metrics, use sonde report --by phase.</Notice>
      )}
      <PeriodCard
        title="Phases"
        hint="For a page of one phase: sonde html --phase NAME"
        heading="Phase"
        rows={shown.phases}
        {...{ functions, metric }}
      />
      <PeriodCard
        title="Over time"
        hint="For a page of one stretch: sonde html --from SECONDS --to SECONDS"
        heading="Time"
        rows={shown.times}
        {...{ functions, metric }}
      />
    </div>
  );
}
