// Callees or callers as nested tiles, each as large as its cost.
import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Direction } from "../../model/calls";
import { callTree } from "../../model/relatives";
import type { TreeNode } from "../../model/tree";
import { showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { Legend } from "../../ui/card";
import { ABOUT, fullCost, shortCost } from "../../ui/cost";
import { type Size, useSize } from "../../ui/hooks";
import { fitName, measurer } from "../../ui/text-fit";
import { Facts, hideTooltip, showTooltip } from "../../ui/tooltip";
import { ESTIMATE_NOTE, NoCallCosts } from "../flame/no-call-costs";

const LEAST_AREA = 160;
const DEPTH_LIMIT = 9;
const HEADER_HEIGHT = 18;
// A function that passes nearly all its cost to one other would only add a frame around it.
const PASS_THROUGH_SHARE = 0.98;

/** `node` is null for the cost that no child tile shows. */
interface Tile {
  node: TreeNode | null;
  cost: number;
  depth: number;
  skipped: number;
}

function childTiles({ node, cost, depth }: Tile, leastCost: number): Tile[] {
  if (!node || depth >= DEPTH_LIMIT) return [];
  const tiles = node.children
    .filter((child) => child.cost >= leastCost)
    .map((child): Tile => {
      let last = child;
      while ((last.children.at(0)?.cost ?? 0) >= PASS_THROUGH_SHARE * child.cost)
        last = last.children[0];
      return { node: last, cost: last.cost, depth: depth + 1, skipped: last.depth - child.depth };
    });
  const rest = tiles.reduce((left, tile) => left - tile.cost, cost);
  if (tiles.length > 0) tiles.push({ node: null, cost: Math.max(rest, 0), depth, skipped: 0 });
  return tiles.sort((a, b) => b.cost - a.cost);
}

function hasHeader({ x0, x1, y0, y1 }: HierarchyRectangularNode<Tile>): boolean {
  return x1 - x0 > 44 && y1 - y0 > 2.2 * HEADER_HEIGHT;
}

function layOut(root: TreeNode, { width, height }: Size): HierarchyRectangularNode<Tile>[] {
  if (width * height * root.cost === 0) return [];
  const leastCost = (root.cost * LEAST_AREA) / (width * height);
  const top: Tile = { node: root, cost: root.cost, depth: 0, skipped: 0 };
  const tiles = hierarchy(top, (tile) => childTiles(tile, leastCost));
  tiles.each((tile) => Object.assign(tile, { value: tile.data.cost }));
  return treemap<Tile>()
    .tile(treemapSquarify.ratio(1))
    .size([width, height])
    .paddingOuter(3)
    .paddingInner(2)
    .paddingTop((tile) => (hasHeader(tile) ? HEADER_HEIGHT : 3))
    .round(true)(tiles)
    .descendants()
    .filter(({ x0, x1, y0, y1 }) => x1 - x0 > 3 && y1 - y0 > 3);
}

function TreeMap({ fn, direction }: { fn: number; direction: Direction }): JSX.Element {
  const session = useSession();
  const { reading, profile, colours, palette } = session;
  const [frame, size] = useSize();
  const root = useMemo(() => callTree(reading, fn, direction, true), [reading, fn]);
  const tiles = useMemo(() => layOut(root, size), [root, size]);
  const measure = useMemo(() => measurer(`11.5px ${palette.font}`), []);
  const hues = new Set(tiles.map(({ data }) => data.node && colours.hue(data.node.fn)));

  function drawTile(tile: HierarchyRectangularNode<Tile>): JSX.Element | null {
    const { node, skipped } = tile.data;
    if (!node) return null;
    const [width, height] = [tile.x1 - tile.x0, tile.y1 - tile.y0];
    const hasLabel = tile.children ? hasHeader(tile) : width > 34 && height >= HEADER_HEIGHT;
    const cost = width > 120 ? shortCost(session, node.cost) : "";
    const lead = skipped > 0 ? "… " : "";
    const room = width - measure(lead + cost) - (cost ? 20 : 8);
    const facts: [string, string][] = [
      ["Cost here", (profile.data.hasStacks ? "" : ABOUT) + fullCost(session, node.cost)],
    ];
    if (skipped > 0) {
      const steps = node.path().slice(-1 - skipped, -1);
      facts.push(["Through", steps.map((step) => profile.shortName(step.fn)).join(" › ")]);
    }
    const name = profile.functions.name[node.fn];
    return (
      <button
        class="tile"
        aria-label={name}
        tabIndex={hasLabel ? 0 : -1}
        style={{ left: tile.x0, top: tile.y0, width, height, background: colours.fill(node.fn) }}
        onClick={() => session.navigate(showFunction(node.fn))}
        onPointerMove={(event) => showTooltip(event, <Facts title={name} facts={facts} />)}
      >
        {hasLabel && (
          <span class="clip">{lead + fitName(profile.shortName(node.fn), room, measure)}</span>
        )}
        {hasLabel && cost && <b>{cost}</b>}
      </button>
    );
  }

  return (
    <>
      <div class="tree-map" ref={frame} onPointerLeave={hideTooltip}>
        {tiles.map(drawTile)}
      </div>
      <div class="status-bar">
        <Legend
          entries={colours.legend.filter(([hue]) => hues.has(hue))}
          note={profile.data.hasStacks ? colours.note : ESTIMATE_NOTE}
        />
      </div>
    </>
  );
}

export function CalleeMapPane({ fn }: { fn: number }): JSX.Element {
  return useSession().reading.knowsInclusive ? (
    <TreeMap fn={fn} direction="down" />
  ) : (
    <NoCallCosts />
  );
}

export function CallerMapPane({ fn }: { fn: number }): JSX.Element {
  return useSession().reading.knowsInclusive ? <TreeMap fn={fn} direction="up" /> : <NoCallCosts />;
}
