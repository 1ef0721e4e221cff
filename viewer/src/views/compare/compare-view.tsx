import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { NONE } from "../../data/profile";
import { type Comparison, growth } from "../../model/comparison";
import { useComparison } from "../../state/comparison";
import { type Navigate, parseIndex } from "../../state/route";
import { SessionContext, useSession } from "../../state/session";
import { SearchBox } from "../../ui/controls";
import { Empty } from "../../ui/empty";
import { baseName, shortAmount } from "../../ui/format";
import { Link } from "../../ui/link";
import { Notice } from "../../ui/notice";
import { Split } from "../../ui/split";
import { NoCallCosts } from "../flame/no-call-costs";
import { CallGraphPane } from "../functions/call-graph";
import { changeColours, relativeText } from "./change";
import { ChangeFlame } from "./change-flame";
import { ChangeTable } from "./change-table";

function Totals({ comparison }: { comparison: Comparison }): JSX.Element {
  const { page, metric } = useSession();
  const { total } = comparison;
  const verdict =
    total.isNoise || growth(total) === 0 ? "" : growth(total) > 0 ? "worse" : "better";
  const names = (paths: string[] = []): string => paths.map(baseName).join(", ");
  return (
    <p class="totals clip" role="status">
      <span class="hint">{names(page.base?.run.paths)}</span>{" "}
      <b>{shortAmount(total.before, metric)}</b>
      {" → "}
      <span class="hint">{names(page.run.paths)}</span> <b>{shortAmount(total.after, metric)}</b>{" "}
      <b class={verdict}>{relativeText(total)}</b>{" "}
      {total.isNoise && <span class="hint">within the noise</span>}
    </p>
  );
}

/** The function whose self cost changed most, of those that still exist. */
function mostChanged(comparison: Comparison): number {
  const size = (fn: number): number =>
    Math.abs(growth(comparison.change(comparison.pairOf("after", fn), "self")));
  const present = comparison.after.presentFunctions();
  return present.reduce((best, fn) => (size(fn) > size(best) ? fn : best), present.at(0) ?? NONE);
}

function Changes({ comparison }: { comparison: Comparison }): JSX.Element {
  const session = useSession();
  const { route, navigate, metric, palette, profile, whole, page } = session;
  const colours = useMemo(() => changeColours(comparison, metric, palette), [comparison, palette]);
  const fallback = useMemo(() => mostChanged(comparison), [comparison]);
  const fn = parseIndex(route.fn, profile.functionCount) ?? fallback;
  const stayHere: Navigate = (change, mode) => navigate({ ...change, view: "compare" }, mode);
  const showsGraph = route.drawing === "graph" && fn !== NONE;
  const flame = comparison.knowsInclusive ? (
    <ChangeFlame comparison={comparison} onOpen={navigate} />
  ) : (
    <NoCallCosts />
  );
  return (
    <div class="workspace">
      <div class="toolbar">
        <Totals comparison={comparison} />
        {session.reading !== whole && <span class="badge">Filters do not apply here</span>}
        <span class="spacer" />
        <SearchBox
          label="Search functions"
          value={route.search}
          onInput={(search) => navigate({ search }, "replace")}
        />
      </div>
      {page.base?.run.notes
        .filter(({ isWarning }) => isWarning)
        .slice(0, 2)
        .map(({ text }) => (
          <Notice isWarning>Before: {text}</Notice>
        ))}
      <Split direction="column" share={0.36}>
        <ChangeTable comparison={comparison} selected={fn} />
        <>
          <nav class="tabs ruled" aria-label="Drawings">
            <Link to={{ drawing: "flame" }} isCurrent={!showsGraph}>
              Flame graph
            </Link>
            <Link to={{ drawing: "graph" }} isCurrent={showsGraph}>
              Call graph
            </Link>
          </nav>
          <SessionContext.Provider
            value={{ ...session, reading: whole, colours, navigate: stayHere }}
          >
            {showsGraph ? <CallGraphPane fn={fn} /> : flame}
          </SessionContext.Provider>
        </>
      </Split>
    </div>
  );
}

export function CompareView(): JSX.Element {
  const { page, metric } = useSession();
  const comparison = useComparison();
  if (comparison) return <Changes comparison={comparison} />;
  if (page.base)
    return (
      <Empty title={`The earlier run has no ${metric.name}`}>Choose a metric that both have.</Empty>
    );
  return (
    <Empty title="Nothing to compare with" command="sonde html AFTER --base BEFORE -o change.html">
      To see what a change gained or lost, function by function, name an earlier profile:
    </Empty>
  );
}
