// Callers and callees side by side: the direct ones by call site, or all at any distance.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { byReading } from "../../model/burst-errors";
import { type Direction, type SiteCall, callsBySite } from "../../model/calls";
import { type Relative, relatives } from "../../model/relatives";
import { type RouteChange, showFunction, showLine } from "../../state/route";
import { useSession } from "../../state/session";
import { Switch } from "../../ui/controls";
import { treeSign, boundSign, callsColumn, costColumn } from "../../ui/cost";
import { position } from "../../ui/format";
import { FunctionName, functionColumn } from "../../ui/function-name";
import { Link } from "../../ui/link";
import { Split } from "../../ui/split";
import { Table, type TableColumn } from "../../ui/table";

interface Props {
  fn: number;
  direction: Direction;
}

const NOUNS = { up: "Caller", down: "Callee" };

function showSite({ caller, file, line }: SiteCall): RouteChange {
  return showLine({ fn: caller, file, line });
}

function DirectCalls({ fn, direction }: Props): JSX.Element {
  const session = useSession();
  const { reading, profile } = session;
  const calls = useMemo(() => callsBySite(reading, fn, direction), [reading, fn]);
  const columns: TableColumn<SiteCall>[] = [
    costColumn(session, "Cost", ({ cost }) => cost, {
      sign: ({ isBound }) => boundSign(session, isBound),
      locate: ({ site }, each) => each.siteCosts[site],
      scale: reading.inclusive[fn],
      isKnown: reading.knowsInclusive,
    }),
    ...callsColumn(session, (call: SiteCall) => call.count),
    {
      ...functionColumn(session, (call: SiteCall) => call.fn, NOUNS[direction]),
      cell: (call) => <FunctionName fn={call.fn} isInlined={call.isInlined} />,
    },
  ];
  if (calls.some(({ line }) => line > 0))
    columns.push({
      title: "Line",
      width: 54,
      cell: (call) =>
        call.line > 0 && (
          <Link
            to={showSite(call)}
            title={position(profile.filePath(call.file), call.line)}
            isInList
          >
            {call.line}
          </Link>
        ),
    });
  return (
    <Table
      label={`${NOUNS[direction]}s`}
      columns={columns}
      rows={calls}
      onChoose={(call) => session.navigate(showFunction(call.fn))}
      onShiftEnter={(call) => call.line > 0 && session.navigate(showSite(call))}
      empty={direction === "up" ? "No caller was recorded." : "No call was recorded."}
    />
  );
}

function AllCalls({ fn, direction }: Props): JSX.Element {
  const session = useSession();
  const { reading } = session;
  const rows = useMemo(
    () => (reading.knowsInclusive ? relatives(reading, fn, direction) : []),
    [reading, fn],
  );
  const sharedCosts = useMemo(
    () =>
      byReading((each) => new Map(relatives(each, fn, direction).map((row) => [row.fn, row.cost]))),
    [fn],
  );
  return (
    <Table<Relative>
      label={`All ${NOUNS[direction].toLowerCase()}s`}
      columns={[
        costColumn(session, "Cost", ({ cost }) => cost, {
          hint: "The cost that it shares with the selected function",
          sign: () => treeSign(session),
          locate: (row, each) => sharedCosts(each).get(row.fn) ?? 0,
          scale: reading.inclusive[fn],
        }),
        functionColumn(session, (row) => row.fn, `${NOUNS[direction]} at any distance`),
      ]}
      rows={rows}
      onChoose={(row) => session.navigate(showFunction(row.fn))}
      empty={reading.knowsInclusive ? "None" : "This metric has no cost for calls."}
    />
  );
}

export function CallsPane({ fn }: { fn: number }): JSX.Element {
  const { route, navigate } = useSession();
  const Calls = route.reach === "all" ? AllCalls : DirectCalls;
  return (
    <>
      <div class="toolbar slim">
        <b>Callers and callees</b>
        <Switch
          label="Reach"
          choices={[
            ["direct", "Direct"],
            ["all", "All"],
          ]}
          value={route.reach}
          onChange={(reach) => navigate({ reach })}
        />
      </div>
      <Split direction="row" share={0.5}>
        <Calls fn={fn} direction="up" />
        <Calls fn={fn} direction="down" />
      </Split>
    </>
  );
}
