// Small versions of the function table and the flame graph, which lead to the full ones.
import type { JSX } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import { NONE } from "../../data/profile";
import { callTree } from "../../model/relatives";
import { type TreeNode, pathText } from "../../model/tree";
import { ALL_FUNCTIONS, showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { functionColumn } from "../../ui/function-name";
import { Table } from "../../ui/table";
import { FlameGraph } from "../flame/flame-graph";
import { inclusiveColumn, selfColumn } from "../functions/function-table";

export const WHOLE_FLAME_GRAPH = {
  view: "flame",
  direction: "down",
  focus: "",
  fold: "",
  zoom: "",
};

// Start-up code passes at least this much on to the program.
const TRUNK_SHARE = 0.85;

export function HotFunctionTable({ rowLimit }: { rowLimit?: number }): JSX.Element {
  const session = useSession();
  const { self } = session.reading;
  const rows = useMemo(
    () =>
      [...self.keys()]
        .filter((fn) => self[fn] > 0)
        .sort((a, b) => self[b] - self[a])
        .slice(0, rowLimit),
    [self],
  );
  return (
    <Table<number>
      label="Costliest functions"
      columns={[selfColumn(session), inclusiveColumn(session), functionColumn(session, (fn) => fn)]}
      rows={rows}
      sort="Self"
      rowLimit={rowLimit}
      onChoose={(fn) => session.navigate(showFunction(fn, { ...ALL_FUNCTIONS, sort: "Self" }))}
      empty="Nothing in view has a cost."
    />
  );
}

function trunkDepth(root: TreeNode): number {
  let node = root;
  while ((node.children.at(0)?.cost ?? 0) > TRUNK_SHARE * root.cost && node.depth < 12)
    node = node.children[0];
  return node.depth;
}

export function FlamePreview(props: { rowLimit?: number; firstRow?: number }): JSX.Element {
  const { rowLimit, firstRow } = props;
  const { reading, colours, navigate } = useSession();
  const root = useMemo(() => callTree(reading, NONE, "down", false), [reading]);
  const fill = useCallback(({ fn }: TreeNode) => colours.fill(fn), [colours]);
  return (
    <FlameGraph
      zoomed={root}
      fill={fill}
      rowLimit={rowLimit}
      firstRow={firstRow ?? trunkDepth(root)}
      onChoose={(node) => navigate({ ...WHOLE_FLAME_GRAPH, zoom: pathText(node) })}
      onOpen={({ fn }) => fn !== NONE && navigate(showFunction(fn))}
    />
  );
}
