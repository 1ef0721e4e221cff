// The page opens here: what ran and where the cost went. Each item leads to its detail.
import type { JSX } from "preact";
import type { Page, Run } from "../../data/page";
import { sum } from "../../model/numbers";
import { useComparison } from "../../state/comparison";
import { ALL_FUNCTIONS } from "../../state/route";
import { useSession } from "../../state/session";
import { Card, Figure } from "../../ui/card";
import { errorText, metricTitle } from "../../ui/cost";
import { count, duration, percent, plural, shortAmount } from "../../ui/format";
import { Notice, Warnings } from "../../ui/notice";
import { TopAdvice } from "../advice/advice-view";
import { relativeText } from "../compare/change";
import { FlameCard, HotFunctions, Modules } from "./cost-cards";
import { TimeUses } from "./time-uses";

const ENGINES: Partial<Record<string, string>> = {
  sampled: "Sampled",
  exact: "Counted exactly",
  callgrind: "Read from Callgrind's format",
  cachegrind: "Read from Cachegrind's format",
  gprof: "Read from gprof's format",
};

function Heading({ run }: { run: Run }): JSX.Element {
  const facts = [ENGINES[run.engine] ?? run.engine, run.started, run.paths.join(", ")];
  return (
    <header class="wide">
      <h1 class="clip">{run.title}</h1>
      {run.command && run.command !== run.title && (
        <code class="command clip" title={`${run.command}\n${run.directory ?? ""}`}>
          {run.command}
        </code>
      )}
      <p class="hint clip">{facts.filter(Boolean).join(" · ")}</p>
    </header>
  );
}

function Notes({ run, pruned }: Page): JSX.Element | null {
  const notes = [
    ...run.notes.filter(({ isWarning }) => !isWarning).map(({ text }) => text),
    ...pruned,
  ];
  if (notes.length === 0) return null;
  return (
    <Card title="About this data" isWide>
      <ul class="body notes">
        {notes.map((text) => (
          <li>{text}</li>
        ))}
      </ul>
    </Card>
  );
}

function Efficiency({ mpi, openmp }: Page): JSX.Element | null {
  const ofRanks =
    mpi && mpi.ranks.rank.length > 1
      ? (mpi.job.hybrid_efficiency ?? mpi.job.parallel_efficiency)
      : null;
  const efficiency = ofRanks ?? openmp?.efficiency ?? null;
  if (efficiency === null) return null;
  const isHybrid = ofRanks !== null && mpi?.job.hybrid_efficiency === ofRanks;
  return (
    <Figure
      label={isHybrid ? "Hybrid efficiency" : "Parallel efficiency"}
      value={percent(efficiency)}
      share={efficiency}
      detail="of the threads’ time is work"
      to={{ view: ofRanks === null ? "threads" : "ranks" }}
    />
  );
}

function Change(): JSX.Element | null {
  const { metric } = useSession();
  const total = useComparison()?.total;
  if (!total) return null;
  const detail = `from ${shortAmount(total.before, metric)}${total.isNoise ? ", within the noise" : ""}`;
  return (
    <Figure
      label={`Change in ${metric.name}`}
      value={relativeText(total)}
      detail={detail}
      to={{ view: "compare" }}
    />
  );
}

function Figures(): JSX.Element {
  const session = useSession();
  const { page, reading, metric, whole } = session;
  const { run } = page;
  const calls = sum(reading.calls);
  return (
    <div class="figures">
      {run.elapsed !== null && (
        <Figure
          label="Elapsed"
          value={duration(run.elapsed)}
          to={page.timeline ? { view: "timeline" } : undefined}
        />
      )}
      <Figure
        label={metricTitle(metric)}
        value={shortAmount(reading.total, metric) + errorText(session, (each) => each.total, true)}
        detail={
          metric.isTime
            ? reading === whole && !page.filter
              ? "in all threads"
              : "in view"
            : count(reading.total)
        }
        to={ALL_FUNCTIONS}
      />
      {run.ranks > 1 ? (
        <Figure
          label="Ranks"
          value={count(run.ranks)}
          detail={`${plural(run.threads, "thread")} in all`}
          to={{ view: "ranks" }}
        />
      ) : (
        run.threads > 1 && (
          <Figure label="Threads" value={count(run.threads)} to={{ view: "threads" }} />
        )
      )}
      <Change />
      <Efficiency {...page} />
      {run.samples > 0 && (
        <Figure
          label="Samples"
          value={count(run.samples)}
          detail={`${percent(run.completeStacks / run.samples)} with a whole stack`}
          to={{ view: "flame" }}
        />
      )}
      {calls > 0 && (
        <Figure label="Calls" value={count(calls)} to={{ ...ALL_FUNCTIONS, sort: "Calls" }} />
      )}
    </div>
  );
}

export function Overview(): JSX.Element {
  const { page, reading, whole } = useSession();
  return (
    <div class="report">
      <Heading run={page.run} />
      <Warnings run={page.run} />
      {reading !== whole && (
        <Notice>
          Elapsed time, efficiency, samples and advice stay as they are, whatever the filters.
        </Notice>
      )}
      <Figures />
      <TimeUses />
      <HotFunctions />
      <Modules />
      <TopAdvice />
      {reading.knowsInclusive && reading.total > 0 && <FlameCard />}
      <Notes {...page} />
    </div>
  );
}
