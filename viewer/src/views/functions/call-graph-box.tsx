// One function in the call graph: its scope, its name and its cost.
import type { JSX } from "preact";
import { splitScope } from "../../model/names";
import { showFunction } from "../../state/route";
import { type Session, useSession } from "../../state/session";
import { mix } from "../../theme/palette";
import { functionFacts, inclusiveSign, shortCost } from "../../ui/cost";
import type { Point } from "../../ui/graph-layout";
import type { Size } from "../../ui/hooks";
import { onKeys } from "../../ui/keys";
import { cutToFit, fitName, measurer } from "../../ui/text-fit";
import { Facts, hideTooltip, showTooltip } from "../../ui/tooltip";

const TEXT_WIDTH_LIMIT = 210;
const PADDING = 11;
const LINE_HEIGHT = 15;

export interface Box extends Size {
  fn: number;
  scope: string;
  name: string;
  figures: string;
}

function figuresOf(session: Session, fn: number): string {
  const { reading, profile } = session;
  const cycle = profile.functions.cycle[fn];
  const parts = [
    reading.knowsInclusive &&
      inclusiveSign(session, fn) + shortCost(session, reading.inclusive[fn]),
    reading.self[fn] >= reading.total / 20_000 && `self ${shortCost(session, reading.self[fn])}`,
    session.colours.remark?.(fn),
    cycle > 0 && `cycle ${cycle}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function describeBoxes(session: Session, functions: number[]): Box[] {
  const { profile, palette } = session;
  const [bold, small] = ["600 12.5px", "11px"].map((font) => measurer(`${font} ${palette.font}`));
  return functions.map((fn) => {
    const [fullScope, leaf] = splitScope(profile.shortName(fn));
    const name = cutToFit(leaf, TEXT_WIDTH_LIMIT, bold);
    const scope = fitName(fullScope.slice(0, -2), TEXT_WIDTH_LIMIT, small);
    const figures = figuresOf(session, fn);
    const width = Math.max(70, bold(name), small(scope), small(figures)) + 2 * PADDING;
    return { fn, scope, name, figures, width, height: (scope ? 3 : 2) * LINE_HEIGHT + 14 };
  });
}

export function FunctionBox(props: { box: Box; centre: Point; isSelected: boolean }): JSX.Element {
  const session = useSession();
  const { palette, colours, reading, profile } = session;
  const { fn, width, height, scope, name, figures } = props.box;
  const open = (): void => session.navigate(showFunction(fn));
  const share = reading.knowsInclusive ? reading.inclusive[fn] / reading.total || 0 : 0;
  const nameY = scope ? 2 * LINE_HEIGHT + 1 : LINE_HEIGHT + 2;
  const tooltip = (
    <Facts
      title={profile.functions.name[fn]}
      facts={colours.facts?.(fn) ?? functionFacts(session, fn)}
    />
  );
  return (
    <g
      role="link"
      tabindex={0}
      aria-label={profile.functions.name[fn]}
      transform={`translate(${props.centre.x - width / 2} ${props.centre.y - height / 2})`}
      onClick={open}
      onKeyDown={onKeys({ Enter: open })}
      onPointerMove={(event) => showTooltip(event, tooltip)}
      onPointerLeave={hideTooltip}
    >
      <rect
        width={width}
        height={height}
        rx={8}
        fill={mix(palette.surface, colours.fill(fn), 0.6)}
        stroke={props.isSelected ? palette.ink : mix(palette.surface, colours.hue(fn), 0.8)}
        stroke-width={props.isSelected ? 2.2 : 1}
      />
      <rect
        x={PADDING}
        y={height - 7}
        width={(width - 2 * PADDING) * share}
        height={3}
        rx={1.5}
        fill={colours.hue(fn)}
      />
      <text x={PADDING} y={LINE_HEIGHT + 1} font-size={11} opacity={0.72}>
        {scope}
      </text>
      <text x={PADDING} y={nameY} font-size={12.5} font-weight={600}>
        {name}
      </text>
      <text x={PADDING} y={nameY + LINE_HEIGHT} font-size={11}>
        {figures}
      </text>
    </g>
  );
}
