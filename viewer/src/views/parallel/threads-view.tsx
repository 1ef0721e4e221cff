// Where the threads of an OpenMP program did not work.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { OpenMp } from "../../data/findings";
import { indices, largest, sum } from "../../model/numbers";
import { showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { Card, Figure, Legend } from "../../ui/card";
import { Meter } from "../../ui/cost";
import { Empty } from "../../ui/empty";
import { count, duration, percent, plural } from "../../ui/format";
import { functionColumn } from "../../ui/function-name";
import { Warnings, WholeRunNotice } from "../../ui/notice";
import { Table } from "../../ui/table";
import { BarrierCauses } from "./barrier-causes";
import { Regions } from "./regions";

const LABELLED_BARS = 12;

function Figures({ openmp }: { openmp: OpenMp }): JSX.Element {
  const { elapsed, serial, serialInMpi, efficiency, ranks } = openmp;
  const gain = sum(openmp.regions.map(({ potentialGain }) => potentialGain));
  const inMpi = serialInMpi > 0 ? `; ${duration(serialInMpi)} is in MPI` : "";
  return (
    <div class="figures">
      {efficiency !== null && (
        <Figure
          label="OpenMP efficiency"
          value={percent(efficiency)}
          share={efficiency}
          detail="threads at work, outside MPI"
        />
      )}
      <Figure
        label="Elapsed"
        value={duration(elapsed)}
        detail={ranks > 1 ? `times are means over ${count(ranks)} ranks` : undefined}
      />
      <Figure
        label="Serial time"
        value={duration(serial)}
        detail={`${percent(serial / elapsed)} of the run${inMpi}`}
      />
      <Figure label="Potential gain" value={duration(gain)} detail="with no waiting in regions" />
      <Figure
        label="Threads"
        value={count(openmp.threads)}
        detail={`on ${plural(openmp.processors, "processor")}`}
      />
    </div>
  );
}

function Utilisation({ openmp }: { openmp: OpenMp }): JSX.Element {
  const { palette } = useSession();
  const { utilisation, threads, elapsed } = openmp;
  const most = largest(utilisation);
  const tickEvery = 2 ** Math.max(0, Math.ceil(Math.log2(threads / 16)));
  const grades = [
    [palette.neutral, "none"],
    [palette.worse, "half or fewer"],
    [palette.openmp, "most"],
    [palette.work, "nearly all"],
  ] as const;
  const grade = (busy: number): number =>
    [0, 0.5, 0.85, 1].findIndex((top) => busy <= top * threads);
  return (
    <Card title="Threads at work" hint="Time spent with so many threads working at once">
      <div class="body">
        <div class="histogram" role="list" style={{ "--bars": threads + 1 }}>
          {Array.from(utilisation, (time, busy) => (
            <div
              role="listitem"
              title={`${busy} at work: ${duration(time)}, ${percent(time / elapsed)}`}
            >
              {time > 0 && (threads < LABELLED_BARS || time === most) && (
                <span>{duration(time)}</span>
              )}
              <i style={{ height: (140 * time) / most, background: grades[grade(busy)][0] }} />
              <span class="tick">{busy % tickEvery === 0 && busy}</span>
            </div>
          ))}
        </div>
      </div>
      <Legend
        entries={grades.filter((_, index) =>
          indices(threads + 1)
            .map(grade)
            .includes(index),
        )}
      />
    </Card>
  );
}

function SerialFunctions({ openmp }: { openmp: OpenMp }): JSX.Element {
  const session = useSession();
  const { fn, time } = openmp.serialFunctions;
  const rows = useMemo(() => indices(fn.length), [fn]);
  return (
    <Card title="Serial time" hint="What ran outside all regions, by self time">
      <Table<number>
        label="Serial functions"
        columns={[
          {
            title: "Time",
            width: 120,
            cell: (row) => <Meter share={time[row] / openmp.serial} text={duration(time[row])} />,
          },
          functionColumn(session, (row) => fn[row]),
        ]}
        rows={rows}
        rowLimit={7}
        onChoose={(row) => session.navigate(showFunction(fn[row], { metric: "wall" }))}
      />
    </Card>
  );
}

export function ThreadsView(): JSX.Element {
  const { openmp, run } = useSession().page;
  if (!openmp)
    return (
      <Empty
        title="This profile has no OpenMP regions"
        command="OMP_NUM_THREADS=4 sonde record ./model"
      >
        This view shows serial time, imbalance and lock waits. It needs a sampled profile of an
        OpenMP program, and no rebuild:
      </Empty>
    );
  return (
    <div class="report">
      <WholeRunNotice canBeWritten />
      <Warnings run={run} />
      <Figures openmp={openmp} />
      {openmp.utilisation.length > 0 && <Utilisation openmp={openmp} />}
      <SerialFunctions openmp={openmp} />
      {openmp.causes.length > 0 && <BarrierCauses causes={openmp.causes} />}
      {openmp.regions.length > 0 && <Regions regions={openmp.regions} />}
    </div>
  );
}
