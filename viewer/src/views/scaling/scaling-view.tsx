// How several runs scale, and what they lose against perfect scaling.
import type { JSX } from "preact";
import type { LossCause, ScaledFunction, ScaledRun, Scaling } from "../../data/scaling";
import { largest } from "../../model/numbers";
import { showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import type { Palette } from "../../theme/palette";
import { Card, Figure, Legend } from "../../ui/card";
import { textColumn } from "../../ui/columns";
import { Meter } from "../../ui/cost";
import { Empty } from "../../ui/empty";
import { UNKNOWN, baseName, count, percent, seconds } from "../../ui/format";
import { functionColumn } from "../../ui/function-name";
import { Warnings, WholeRunNotice } from "../../ui/notice";
import { Table, type TableColumn } from "../../ui/table";
import { SpeedupPlot, processors } from "./speedup-plot";

function causesOf(palette: Palette): [cause: LossCause, colour: string, label: string][] {
  return [
    ["serial", palette.neutral, "Serial"],
    ["slower", palette.worse, "Slower"],
    ["imbalance", palette.series[1], "Imbalance"],
    ["mpi", palette.mpi, "MPI"],
    ["openmp", palette.openmp, "OpenMP"],
  ];
}

function times(speedup: number | null): string {
  return speedup === null ? UNKNOWN : `${speedup.toFixed(2)}×`;
}

function column<Row>(title: string, cell: (row: Row) => string): TableColumn<Row> {
  return { title, width: 88, cell };
}

function LossShares({ runs }: { runs: ScaledRun[] }): JSX.Element {
  const { palette } = useSession();
  const causes = causesOf(palette);
  const bar = (run: ScaledRun): JSX.Element => (
    <span class="stacked-bar">
      <i style={{ flex: 100 * (1 - run.loss / run.elapsed), background: palette.work }} />
      {causes.map(([cause, background, label]) => (
        <i
          title={`${label}: ${seconds(run.loss_by_cause[cause])}`}
          style={{ flex: Math.max(0, (100 * run.loss_by_cause[cause]) / run.elapsed), background }}
        />
      ))}
    </span>
  );
  return (
    <Card title="Where each run's time goes" hint="As shares of its elapsed time">
      <Table<ScaledRun>
        label="Shares of the loss"
        columns={[
          column("Processors", (run) => count(processors(run))),
          { title: "", width: "1fr", cell: bar },
        ]}
        rows={runs}
        rowLimit={8}
      />
      <Legend
        entries={[
          [palette.work, "Perfect scaling"],
          ...causes.map(([, colour, label]) => [colour, label] as const),
        ]}
      />
    </Card>
  );
}

function Runs({ runs }: { runs: ScaledRun[] }): JSX.Element {
  const columns: TableColumn<ScaledRun>[] = [
    textColumn("Profile", (run) => baseName(run.profile) || run.profile),
    column("Ranks", (run) => count(run.ranks)),
    column("Threads", (run) => count(run.threads)),
    column("Elapsed", (run) => seconds(run.elapsed)),
    column("Speed-up", (run) => times(run.speedup)),
    column("Efficiency", (run) => percent(run.efficiency ?? NaN)),
    column("Loss", (run) => seconds(run.loss)),
    ...causesOf(useSession().palette).map(([cause, , label]) =>
      column<ScaledRun>(label, (run) => seconds(run.loss_by_cause[cause])),
    ),
  ];
  return (
    <Card title="Runs" hint="Loss is the time over what perfect scaling would take" isWide>
      <Table label="Runs" columns={columns} rows={runs} rowLimit={10} />
    </Card>
  );
}

function Functions({ scaling }: { scaling: Scaling }): JSX.Element {
  const session = useSession();
  const last = scaling.runs.length - 1;
  const rows = scaling.functions.filter(({ loss }) => loss[last] > 0);
  const most = largest([scaling.runs[last].loss, ...rows.map(({ loss }) => loss[last])]);
  const columns: TableColumn<ScaledFunction>[] = [
    {
      title: "Loss",
      width: 160,
      cell: ({ loss }) => <Meter share={loss[last] / most} text={seconds(loss[last])} />,
    },
    column("Speed-up", ({ speedup }) => times(speedup[last])),
    column("First run", ({ elapsed }) => seconds(elapsed[0])),
    column("Last run", ({ elapsed }) => seconds(elapsed[last])),
    functionColumn(session, ({ fn }) => fn),
  ];
  return (
    <Card
      title="Functions that lose most"
      hint="With the libraries that they call, and their waits"
      isWide
    >
      <Table
        label="Functions that lose most"
        columns={columns}
        rows={rows}
        rowLimit={12}
        empty="No function loses time."
        onChoose={({ fn }) => session.navigate(showFunction(fn, { metric: "wall" }))}
      />
    </Card>
  );
}

export function ScalingView(): JSX.Element {
  const { scaling, run } = useSession().page;
  if (!scaling)
    return (
      <Empty
        title="This page has one run"
        command="sonde scale run1.sonde run2.sonde run4.sonde --html scaling.html"
      >
        This view plots the speed-up over several runs, and says where they lose time:
      </Empty>
    );
  const { runs, isWeak, warnings } = scaling;
  const last = runs[runs.length - 1];
  const range = `from ${count(processors(runs[0]))} to ${count(processors(last))} processors`;
  return (
    <div class="report">
      <WholeRunNotice />
      <Warnings run={{ ...run, notes: warnings.map((text) => ({ text, isWarning: true })) }} />
      <div class="figures">
        <Figure
          label={`${isWeak ? "Weak" : "Strong"} scaling efficiency`}
          value={percent(last.efficiency ?? NaN)}
          share={Math.min(last.efficiency ?? 0, 1)}
          detail={range}
        />
        <Figure
          label="Speed-up"
          value={times(last.speedup)}
          detail={`${times(processors(last) / processors(runs[0]))} would be perfect`}
        />
        <Figure
          label="Loss"
          value={seconds(last.loss)}
          detail={`of ${seconds(last.elapsed)} elapsed`}
        />
      </div>
      <Card title="Speed-up" hint="The dashed line is perfect scaling">
        <SpeedupPlot runs={runs} />
      </Card>
      <LossShares runs={runs} />
      <Runs runs={runs} />
      <Functions scaling={scaling} />
    </div>
  );
}
