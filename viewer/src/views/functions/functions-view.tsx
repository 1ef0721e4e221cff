// The table of functions, and the panes that follow the one selected in it.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { varyingAxes } from "../../model/spread";
import { selectedFunction } from "../../state/selection";
import { useSession } from "../../state/session";
import { Empty } from "../../ui/empty";
import { Link } from "../../ui/link";
import { Split } from "../../ui/split";
import { ControlFlowPane } from "../code/control-flow";
import { MachineCodePane } from "../code/machine-code";
import { SourcePane } from "../code/source";
import { CallGraphPane } from "./call-graph";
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
  { id: "code", label: "Machine code", Content: MachineCodePane },
  { id: "flow", label: "Control flow", Content: ControlFlowPane },
  { id: "metrics", label: "Metrics", Content: MetricsPane },
  { id: "spread", label: "Spread", Content: SpreadPane },
];

function Details({ fn }: { fn: number }): JSX.Element {
  const { route, page, whole } = useSession();
  const isParallel = useMemo(() => varyingAxes(whole).length > 0, [page]);
  const panes = PANES.filter(({ id }) => id !== "spread" || isParallel);
  const current = panes.find(({ id }) => id === route.pane) ?? panes[0];
  return (
    <>
      <FunctionHeader fn={fn} />
      <nav class="tabs ruled" aria-label="Panes">
        {panes.map((pane) => (
          <Link to={{ pane: pane.id }} isCurrent={pane === current}>
            {pane.label}
          </Link>
        ))}
      </nav>
      <Split direction="column" share={0.72}>
        <current.Content key={fn} fn={fn} />
        <CallsPane fn={fn} />
      </Split>
    </>
  );
}

export function FunctionsView(): JSX.Element {
  const session = useSession();
  const { reading } = session;
  const functions = useMemo(() => reading.presentFunctions(), [reading]);
  const fn = selectedFunction(session);
  return (
    <div class="workspace">
      <Split direction="row" share={0.36}>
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
