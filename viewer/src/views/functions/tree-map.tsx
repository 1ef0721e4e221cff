// Callees or callers as nested tiles, each as large as its cost.
import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { NONE } from "../../data/profile";
import { type Direction, costliestFirst } from "../../model/calls";
import { callTree } from "../../model/relatives";
import type { TreeNode } from "../../model/tree";
import { showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { Legend } from "../../ui/card";
import { treeSign, fullCost, shortCost } from "../../ui/cost";
import { Empty } from "../../ui/empty";
import { siblingKeys } from "../../ui/focus";
import { type Size, useSize } from "../../ui/hooks";
import { fitName, measurer } from "../../ui/text-fit";
import { Facts, hideTooltip, showTooltip } from "../../ui/tooltip";
import { NoCallCosts, estimateNote } from "../flame/no-call-costs";

const LEAST_AREA = 160;
const DEPTH_LIMIT = 9;
const HEADER_HEIGHT = 18;
// A function that passes nearly all its cost to one other would only add a frame around it.
const PASS_THROUGH_SHARE = 0.98;

interface Tile {
  /** Functions that pass on nearly all their cost; empty for the cost that no child tile shows. */
  chain: TreeNode[];
  cost: number;
  depth: number;
}

function childTiles({ chain, cost, depth }: Tile, leastCost: number): Tile[] {
  const node = chain.at(-1);
  if (!node || depth >= DEPTH_LIMIT) return [];
  const tiles = node.children
    .filter((child) => child.cost >= leastCost)
    .map((child): Tile => {
      const links = [child];
      for (
        let next = child.children.at(0);
        next && next.cost >= PASS_THROUGH_SHARE * child.cost;
        next = next.children.at(0)
      )
        links.push(next);
      return { chain: links, cost: child.cost, depth: depth + 1 };
    });
  const rest = tiles.reduce((left, tile) => left - tile.cost, cost);
  if (tiles.length > 0) tiles.push({ chain: [], cost: Math.max(rest, 0), depth });
  return tiles.sort(costliestFirst);
}

function hasHeader({ x0, x1, y0, y1 }: HierarchyRectangularNode<Tile>): boolean {
  return x1 - x0 > 44 && y1 - y0 > 2.2 * HEADER_HEIGHT;
}

function layOut(root: TreeNode, { width, height }: Size): HierarchyRectangularNode<Tile>[] {
  if (width * height * root.cost === 0) return [];
  const leastCost = (root.cost * LEAST_AREA) / (width * height);
  const top: Tile = { chain: [root], cost: root.cost, depth: 0 };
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
  // A chain is named after its innermost call, which is the nearest to where the cost is spent.
  const named = ({ chain }: Tile): TreeNode | undefined => chain.at(direction === "up" ? 0 : -1);
  const hues = new Set(tiles.map(({ data }) => colours.hue(named(data)?.fn ?? NONE)));

  function drawTile(tile: HierarchyRectangularNode<Tile>): JSX.Element | null {
    const node = named(tile.data);
    const others = tile.data.chain.filter((link) => link !== node);
    if (!node) return null;
    const [width, height] = [tile.x1 - tile.x0, tile.y1 - tile.y0];
    const hasLabel = tile.children ? hasHeader(tile) : width > 34 && height >= HEADER_HEIGHT;
    const cost = width > 120 ? shortCost(session, node.cost) : "";
    const lead = others.length > 0 ? "… " : "";
    const room = width - measure(lead + cost) - (cost ? 20 : 8);
    const facts: [string, string][] = [
      ["Cost here", treeSign(session) + fullCost(session, node.cost, (each) => node.costIn(each))],
    ];
    if (others.length > 0)
      facts.push([
        "Through",
        others
          .slice(0, 8)
          .map((link) => profile.shortName(link.fn))
          .join(", "),
      ]);
    const name = profile.functions.name[node.fn];
    return (
      <button
        class="tile"
        aria-label={name}
        tabIndex={tile.depth === 0 ? 0 : -1}
        onKeyDown={siblingKeys(".tile")}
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
          note={estimateNote(profile) ?? colours.note}
        />
      </div>
    </>
  );
}

function MapPane(props: { fn: number; direction: Direction }): JSX.Element {
  const { reading, metric } = useSession();
  if (!reading.knowsInclusive) return <NoCallCosts />;
  if (reading.inclusive[props.fn] > 0) return <TreeMap {...props} />;
  return (
    <Empty title="Nothing to map">
      Tiles are as large as their cost, and this function has no {metric.name} in view.
    </Empty>
  );
}

export function CalleeMapPane({ fn }: { fn: number }): JSX.Element {
  return <MapPane fn={fn} direction="down" />;
}

export function CallerMapPane({ fn }: { fn: number }): JSX.Element {
  return <MapPane fn={fn} direction="up" />;
}
