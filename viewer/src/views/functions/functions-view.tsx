// The table of functions, and the panes that follow the one selected in it.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Reading } from "../../model/reading";
import { varyingAxes } from "../../model/spread";
import { selectedFunction } from "../../state/selection";
import { SessionContext, useSession, useSessionOn } from "../../state/session";
import { IconButton } from "../../ui/controls";
import { Empty } from "../../ui/empty";
import { Link } from "../../ui/link";
import { Notice } from "../../ui/notice";
import { Split } from "../../ui/split";
import { ControlFlowPane } from "../code/control-flow";
import { MachineCodePane } from "../code/machine-code";
import { SourcePane } from "../code/source";
import { CallGraphPane } from "./call-graph-pane";
import { CallsPane } from "./calls";
import { FunctionHeader } from "./function-header";
import { FunctionTable } from "./function-table";
import { MetricsPane } from "./metrics";
import { SpreadPane } from "./spread";
import { CalleeMapPane, CallerMapPane } from "./tree-map";

const PANES = [
  { id: "graph", label: "Call graph", Content: CallGraphPane },
  { id: "callees", label: "Callee map", Content: CalleeMapPane },
  { id: "callers", label: "Caller map", Content: CallerMapPane },
  { id: "source", label: "Source", Content: SourcePane },
  { id: "code", label: "Machine code", Content: MachineCodePane, needsAllCode: true },
  { id: "flow", label: "Control flow", Content: ControlFlowPane, needsAllCode: true },
  { id: "metrics", label: "Metrics", Content: MetricsPane },
  { id: "spread", label: "Spread", Content: SpreadPane },
];

function NoCostNotice({ fn }: { fn: number }): JSX.Element | null {
  const { reading, whole, range, metric, onlyOwn, profile } = useSession();
  const isPresent = (each: Reading): boolean => each.inclusive[fn] > 0 || each.calls[fn] > 0;
  if (isPresent(reading)) return null;
  if (onlyOwn && !profile.functions.isOwn[fn])
    return <Notice>This is not your own code, so it is charged to its callers.</Notice>;
  if (!isPresent(whole)) return <Notice>No {metric.name} was measured in this function.</Notice>;
  return (
    <Notice>
      This function did not run in {range ? "this range of time" : "what the filters keep"}.
    </Notice>
  );
}

/** Instructions keep their own costs, even where they are a library's inlined code. */
function WithAllCode({ children }: { children: JSX.Element }): JSX.Element {
  const session = useSessionOn({ ...useSession(), onlyOwn: false });
  return <SessionContext.Provider value={session}>{children}</SessionContext.Provider>;
}

function Details({ fn }: { fn: number }): JSX.Element {
  const { route, navigate, page, whole, onlyOwn } = useSession();
  const isParallel = useMemo(() => varyingAxes(whole).length > 0, [page]);
  const panes = PANES.filter(({ id }) => id !== "spread" || isParallel);
  const current = panes.find(({ id }) => id === route.pane) ?? panes[0];
  const plain = <current.Content key={fn} fn={fn} />;
  const content = onlyOwn && current.needsAllCode ? <WithAllCode>{plain}</WithAllCode> : plain;
  return (
    <>
      <FunctionHeader fn={fn} />
      <nav class="tabs ruled" aria-label="Panes">
        {panes.map((pane) => (
          <Link to={{ pane: pane.id }} isCurrent={pane === current}>
            {pane.label}
          </Link>
        ))}
        <span class="spacer" />
        <IconButton
          icon={route.alone ? "shrink" : "grow"}
          label={route.alone ? "Show the tables again" : "Give this pane the whole window"}
          onClick={() => navigate({ alone: route.alone ? "" : "1" })}
        />
      </nav>
      <NoCostNotice fn={fn} />
      {route.alone ? (
        content
      ) : (
        <Split direction="column" share={0.74}>
          {content}
          <CallsPane fn={fn} />
        </Split>
      )}
    </>
  );
}

export function FunctionsView(): JSX.Element {
  const session = useSession();
  const { reading } = session;
  const functions = useMemo(() => reading.presentFunctions(), [reading]);
  const fn = selectedFunction(session);
  if (session.route.alone && fn !== null)
    return (
      <div class="workspace">
        <Details fn={fn} />
      </div>
    );
  return (
    <div class="workspace">
      <Split direction="row" share={Math.min(0.36, 600 / innerWidth)}>
        <FunctionTable functions={functions} selected={fn} />
        {fn === null ? (
          <Empty title="Nothing in view has a cost">Choose another metric, or other filters.</Empty>
        ) : (
          <Details fn={fn} />
        )}
      </Split>
    </div>
  );
}
