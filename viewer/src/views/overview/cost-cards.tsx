import type { JSX } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import { NONE } from "../../data/profile";
import { type Group, groupFunctions } from "../../model/groups";
import { callTree } from "../../model/relatives";
import { type TreeNode, pathText } from "../../model/tree";
import { showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { Card, Swatch } from "../../ui/card";
import { costColumn } from "../../ui/cost";
import { functionColumn } from "../../ui/function-name";
import { Link } from "../../ui/link";
import { Table } from "../../ui/table";
import { FlameGraph } from "../flame/flame-graph";
import { ESTIMATE_NOTE } from "../flame/no-call-costs";
import { inclusiveColumn, selfColumn } from "../functions/function-table";

const ROW_COUNT = 9;

export function HotFunctions(): JSX.Element {
  const session = useSession();
  const { reading } = session;
  const rows = useMemo(
    () =>
      reading
        .presentFunctions()
        .filter((fn) => reading.self[fn] > 0)
        .sort((a, b) => reading.self[b] - reading.self[a])
        .slice(0, ROW_COUNT),
    [reading],
  );
  return (
    <Card
      title="Where the cost went"
      aside={<Link to={{ view: "functions", sort: "Self" }}>All functions</Link>}
    >
      <Table<number>
        label="Costliest functions"
        columns={[
          selfColumn(session),
          inclusiveColumn(session),
          functionColumn(session, (fn) => fn),
        ]}
        rows={rows}
        rowLimit={ROW_COUNT}
        onChoose={(fn) => session.navigate(showFunction(fn, { sort: "Self" }))}
        empty="Nothing in view has a cost."
      />
    </Card>
  );
}

export function Modules(): JSX.Element {
  const session = useSession();
  const { reading, colours } = session;
  const groups = useMemo(
    () =>
      groupFunctions(reading, reading.presentFunctions(), "module").filter(({ cost }) => cost > 0),
    [reading],
  );
  const rows = useMemo(() => groups.slice(0, ROW_COUNT - 1), [groups]);
  const hue = ({ functions }: Group): string => colours.hue(functions[0]);
  return (
    <Card
      title="By module"
      aside={<Link to={{ view: "functions", groupBy: "module" }}>All modules</Link>}
    >
      <div class="body">
        <div class="stacked-bar">
          {groups.map((group) => (
            <i
              title={group.name}
              style={{ flex: group.cost / reading.total, background: hue(group) }}
            />
          ))}
        </div>
      </div>
      <Table<Group>
        label="Modules"
        columns={[
          costColumn(session, "Self", ({ cost }) => cost),
          {
            title: "Module",
            width: "1fr",
            cell: (group) => (
              <>
                <Swatch colour={hue(group)} />
                <span class="clip">{group.name}</span>
              </>
            ),
          },
        ]}
        rows={rows}
        rowLimit={ROW_COUNT}
        onChoose={({ name, functions }) =>
          session.navigate(showFunction(functions[0], { groupBy: "module", group: name }))
        }
      />
    </Card>
  );
}

export function FlameCard(): JSX.Element {
  const { reading, colours, navigate, profile } = useSession();
  const root = useMemo(() => callTree(reading, NONE, "down", false), [reading]);
  const fill = useCallback(({ fn }: TreeNode) => colours.fill(fn), [colours]);
  const whole = { view: "flame", direction: "down", focus: "", fold: "", zoom: "" };
  return (
    <Card
      title="How it got there"
      hint={profile.data.hasStacks ? "Each function is below its caller" : ESTIMATE_NOTE}
      aside={<Link to={whole}>Flame graph</Link>}
      isWide
    >
      <FlameGraph
        zoomed={root}
        fill={fill}
        rowLimit={20}
        onChoose={(node) => navigate({ ...whole, zoom: pathText(node) })}
        onOpen={({ fn }) => fn !== NONE && navigate(showFunction(fn))}
      />
    </Card>
  );
}
