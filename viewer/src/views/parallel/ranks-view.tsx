// The ranks of an MPI job: how well they share the work, and what they say to each other.
import type { JSX } from "preact";
import type { Mpi } from "../../data/findings";
import { useSession } from "../../state/session";
import { Figure } from "../../ui/card";
import { Empty } from "../../ui/empty";
import { percent } from "../../ui/format";
import { Warnings, WholeRunNotice } from "../../ui/notice";
import { CallSites } from "./call-sites";
import { WaitCauses } from "./causes";
import { CommunicationMatrix } from "./matrix";
import { OpenCalls } from "./open-calls";
import { RankCosts } from "./rank-costs";

function withError(detail: string, error: number | null): string {
  return error !== null && error >= 0.0005 ? `±${percent(error)} · ${detail}` : detail;
}

function Efficiencies({ mpi }: { mpi: Mpi }): JSX.Element {
  const factors: [string, number | null, string][] = [
    ["Hybrid efficiency", mpi.job.openmp_efficiency && mpi.job.hybrid_efficiency, "MPI × OpenMP"],
    ["MPI parallel efficiency", mpi.job.parallel_efficiency, "load balance × communication"],
    [
      "Load balance",
      mpi.ranks.rank.length > 1 ? mpi.job.load_balance : null,
      `mean work over that of rank ${mpi.job.busiest_rank ?? 0}`,
    ],
    ["Communication efficiency", mpi.job.communication_efficiency, "the busiest rank, outside MPI"],
    [
      "Serialisation efficiency",
      mpi.job.serialisation_efficiency,
      withError("low if ranks wait in turn", mpi.job.serialisation_efficiency_error),
    ],
    [
      "Transfer efficiency",
      mpi.job.transfer_efficiency,
      withError("low if moving data is slow", mpi.job.transfer_efficiency_error),
    ],
    ["OpenMP efficiency", mpi.job.openmp_efficiency, "threads at work, outside MPI"],
  ];
  return (
    <div class="figures">
      {factors.map(
        ([label, factor, detail]) =>
          factor !== null && (
            <Figure label={label} value={percent(factor)} share={factor} detail={detail} />
          ),
      )}
    </div>
  );
}

export function RanksView(): JSX.Element {
  const { mpi, run } = useSession().page;
  if (!mpi && run.ranks < 2)
    return (
      <Empty title="This run has no MPI ranks" command="mpirun -np 4 sonde record ./model">
        This view shows how ranks share the work, and who sends what to whom. Record an MPI job as
        it is, with no rebuild:
      </Empty>
    );
  return (
    <div class="report">
      <WholeRunNotice canBeWritten />
      <Warnings run={run} />
      {mpi?.hang && <OpenCalls hang={mpi.hang} />}
      {mpi && <Efficiencies mpi={mpi} />}
      {mpi && <WaitCauses mpi={mpi} />}
      <RankCosts />
      <CommunicationMatrix />
      {mpi && <CallSites mpi={mpi} />}
    </div>
  );
}
