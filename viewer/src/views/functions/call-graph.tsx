import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Arc, neighbourhood } from "../../model/neighbourhood";
import { type Session, useSession } from "../../state/session";
import { mix } from "../../theme/palette";
import { Legend } from "../../ui/card";
import { type Choices, LabelledSelect } from "../../ui/controls";
import { boundSign, shortCost } from "../../ui/cost";
import { Drawing } from "../../ui/drawing";
import { shortCount } from "../../ui/format";
import { ARROW_FONT_SIZE, ArrowLabels, GraphArrow } from "../../ui/graph-arrow";
import { layOutGraph } from "../../ui/graph-layout";
import { measurer } from "../../ui/text-fit";
import { FunctionBox, describeBoxes } from "./call-graph-box";

const DEPTHS: Choices = ["0", "1", "2", "3", "5", "10", "99"].map((depth) => [
  depth,
  depth === "99" ? "all" : depth,
]);
const THRESHOLDS: Choices = ["0", "0.1", "0.5", "1", "2", "5", "10"].map((at) => [at, `${at}%`]);

function arcText(session: Session, arc: Arc): string {
  const parts = [
    session.reading.knowsInclusive &&
      boundSign(session, arc.isBound) + shortCost(session, arc.cost),
    arc.count > 0 && `${shortCount(arc.count)}×`,
    arc.isInlined && "inlined",
  ];
  return parts.filter(Boolean).join(" · ");
}

function arrange(session: Session, fn: number) {
  const { reading, route, palette } = session;
  const [up, down, least] = [route.up, route.down, route.least].map((text) => Number(text) || 0);
  const { functions, arcs, isCut } = neighbourhood(reading, fn, { up, down, least: least / 100 });
  const boxes = describeBoxes(session, functions);
  const measure = measurer(`${ARROW_FONT_SIZE}px ${palette.font}`);
  const arrows = arcs.map((arc) => {
    const text = arcText(session, arc);
    return {
      arc,
      text,
      from: functions.indexOf(arc.caller),
      to: functions.indexOf(arc.callee),
      labelWidth: measure(text) + 10,
      weight: Math.min(1, arc.cost / (reading.inclusive[fn] || 1)),
    };
  });
  return { boxes, arrows, isCut, layout: layOutGraph(boxes, arrows) };
}

function Controls(): JSX.Element {
  const { route, navigate } = useSession();
  const control = (key: "up" | "down" | "least", label: string, choices: Choices): JSX.Element => (
    <LabelledSelect
      label={label}
      choices={choices}
      value={route[key]}
      onChange={(value) => navigate({ [key]: value })}
    />
  );
  return (
    <>
      {control("up", "Caller depth", DEPTHS)}
      {control("down", "Callee depth", DEPTHS)}
      {control("least", "Threshold", THRESHOLDS)}
    </>
  );
}

export function CallGraphPane({ fn }: { fn: number }): JSX.Element {
  const session = useSession();
  const { reading, route, palette, profile, colours } = session;
  const { boxes, arrows, isCut, layout } = useMemo(
    () => arrange(session, fn),
    [reading, fn, route.up, route.down, route.least, route.units, colours],
  );
  const { cycle } = profile.functions;
  const isInCycle = ({ caller, callee }: Arc): boolean =>
    caller === callee || (cycle[caller] > 0 && cycle[caller] === cycle[callee]);
  const hues = new Set(boxes.map((box) => colours.hue(box.fn)));
  const notes = [
    arrows.some(({ arc }) => isInCycle(arc)) && "Dashed: within a cycle",
    isCut && `Only the ${boxes.length} costliest functions are drawn`,
  ];
  return (
    <>
      <Drawing
        label="Call graph"
        fileName="call-graph"
        layout={layout}
        centre={layout.centres[0]}
        toolbar={<Controls />}
      >
        {arrows.map(({ arc, weight }, index) => (
          <GraphArrow
            course={layout.courses[index]}
            thickness={1 + 3.5 * weight}
            colour={mix(palette.neutral, palette.muted, weight)}
            isDashed={isInCycle(arc)}
          />
        ))}
        <ArrowLabels arrows={arrows} courses={layout.courses} ground={palette.surface} />
        {boxes.map((box, index) => (
          <FunctionBox box={box} centre={layout.centres[index]} isSelected={index === 0} />
        ))}
      </Drawing>
      <div class="status-bar">
        <Legend
          entries={colours.legend.filter(([hue]) => hues.has(hue))}
          note={notes.filter(Boolean).join(" · ")}
        />
      </div>
    </>
  );
}
