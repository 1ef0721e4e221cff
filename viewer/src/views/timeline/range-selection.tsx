// Selecting a range of time, by dragging or with the arrow keys.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { clamp } from "../../model/numbers";
import { type Range, rangeText } from "../../model/time-range";
import { useSession } from "../../state/session";
import { onKeys } from "../../ui/keys";
import { LABEL_WIDTH, type Scene, pixelAt, timeAt } from "./paint";

const LEAST_DRAG = 3;
const KEY_STEPS = 40;

type Pointer = JSX.TargetedPointerEvent<HTMLDivElement>;

interface RangeSelection {
  /** While it is being dragged, too. */
  range: Range | null;
  handlers: JSX.DOMAttributes<HTMLDivElement>;
}

export function useRangeSelection(scene: Scene): RangeSelection {
  const { range, route, navigate } = useSession();
  const [drag, setDrag] = useState<[anchor: number, reach: number] | null>(null);
  const pixelOf = (event: Pointer): number =>
    clamp(
      event.clientX - event.currentTarget.getBoundingClientRect().x - LABEL_WIDTH,
      0,
      scene.width,
    );
  const between = (a: number, b: number): Range | null =>
    Math.abs(a - b) < LEAST_DRAG
      ? null
      : [timeAt(scene, Math.min(a, b)), timeAt(scene, Math.max(a, b))];

  function step(direction: number, { shiftKey }: KeyboardEvent): void {
    const [first, last] = scene.window;
    const size = (last - first) / KEY_STEPS;
    const [from, to] = range ?? [first, first];
    const shift = shiftKey ? 0 : clamp(direction * size, first - from, last - to);
    const end = shiftKey ? clamp(to + direction * size, from + size, last) : to + shift;
    const next: Range = range ? [from + shift, end] : [first, first + size];
    navigate({ range: rangeText(next) }, range ? "replace" : "push");
  }

  const handlers = {
    onPointerDown: (event: Pointer): void => {
      if (!(event.target instanceof HTMLCanvasElement) || event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag([pixelOf(event), pixelOf(event)]);
    },
    onPointerMove: (event: Pointer): void => setDrag(drag && [drag[0], pixelOf(event)]),
    onPointerCancel: (): void => setDrag(null),
    onPointerUp: (event: Pointer): void => {
      if (!drag) return;
      const dragged = between(drag[0], pixelOf(event));
      setDrag(null);
      navigate({ range: dragged ? rangeText(dragged) : "" });
    },
    onKeyDown: onKeys({
      ArrowLeft: (event) => step(-1, event),
      ArrowRight: (event) => step(1, event),
      Enter: () => range && navigate({ window: route.range }),
      Escape: () => navigate(route.window ? { window: "" } : { range: "" }),
    }),
  };
  return { range: (drag && between(...drag)) ?? range, handlers };
}

/** Veils what is outside the range. */
export function RangeShade({ scene, range }: { scene: Scene; range: Range }): JSX.Element {
  const [left, right] = range.map((time) => clamp(pixelAt(scene, time), 0, scene.width));
  return (
    <div class="range-shade" style={{ left: LABEL_WIDTH, width: scene.width }}>
      <i style={{ width: left }} />
      <b style={{ width: right - left }} />
      <i class="spacer" />
    </div>
  );
}
