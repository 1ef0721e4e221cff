// One run's flame graph, coloured by how each path's cost differs in the other.
import type { JSX } from "preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import { NONE } from "../../data/profile";
import { type Comparison, type Side, otherSide } from "../../model/comparison";
import { callTree } from "../../model/relatives";
import type { TreeNode } from "../../model/tree";
import { showFunction } from "../../state/route";
import { SessionContext, useSession } from "../../state/session";
import { Legend } from "../../ui/card";
import { Switch } from "../../ui/controls";
import { DirectionSwitch, directionOf } from "../flame/direction";
import { FlameGraph } from "../flame/flame-graph";
import { ESTIMATE_NOTE } from "../flame/no-call-costs";
import { changeFacts, changeFill, relativeText } from "./change";

export function ChangeFlame(props: {
  comparison: Comparison;
  onOpen: (change: ReturnType<typeof showFunction>) => void;
}): JSX.Element {
  const session = useSession();
  const { route, navigate, palette, metric, colours } = session;
  const { comparison } = props;
  const side: Side = route.side === "before" ? "before" : "after";
  const direction = directionOf(route);
  const reading = comparison[side];
  const [root, changeAt] = useMemo(() => {
    const treeOf = (which: Side): TreeNode => callTree(comparison[which], NONE, direction, true);
    return [treeOf(side), comparison.pathChanges(side, treeOf(otherSide(side)))] as const;
  }, [comparison, side, direction]);
  const [chosen, setChosen] = useState(root);
  const fill = useCallback(
    (node: TreeNode) => changeFill(changeAt(node), palette),
    [root, palette],
  );

  function open({ fn }: TreeNode): void {
    const { after } = comparison.pairOf(side, fn);
    if (after !== NONE) props.onOpen(showFunction(after));
  }
  return (
    <>
      <div class="toolbar">
        <Switch
          label="Widths"
          choices={[
            ["before", "Widths before"],
            ["after", "Widths after"],
          ]}
          value={side}
          onChange={(value) => navigate({ side: value })}
        />
        <DirectionSwitch />
        <span class="spacer" />
        <Legend
          entries={colours.legend}
          note={reading.profile.data.hasStacks ? colours.note : ESTIMATE_NOTE}
        />
      </div>
      <SessionContext.Provider value={{ ...session, reading, profile: reading.profile }}>
        <FlameGraph
          zoomed={chosen.path()[0] === root ? chosen : root}
          fill={fill}
          caption={(node) => (changeAt(node).isNoise ? "" : relativeText(changeAt(node)))}
          facts={(node) => changeFacts(changeAt(node), metric)}
          onChoose={setChosen}
          onOpen={open}
        />
      </SessionContext.Provider>
    </>
  );
}
