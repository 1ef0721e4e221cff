import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { clamp } from "../model/numbers";
import { onKeys } from "./keys";

/** Two panes, with a divider that the pointer or the arrow keys move. */
export function Split(props: {
  direction: "row" | "column";
  /** The first pane's share to begin with. */
  share: number;
  children: [ComponentChildren, ComponentChildren];
}): JSX.Element {
  const isRow = props.direction === "row";
  const container = useRef<HTMLDivElement>(null);
  const [share, setShare] = useState(props.share);
  const resize = (next: number): void => setShare(clamp(next, 0.12, 0.92));

  function drag(event: JSX.TargetedPointerEvent<HTMLElement>): void {
    const box = container.current?.getBoundingClientRect();
    if (!box || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    resize(isRow ? (event.clientX - box.x) / box.width : (event.clientY - box.y) / box.height);
  }

  return (
    <div class={`split split-${props.direction}`} ref={container}>
      <div class="pane" style={{ flexGrow: share }}>
        {props.children[0]}
      </div>
      <div
        class="divider"
        role="separator"
        aria-label="Size of the panes"
        aria-orientation={isRow ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(100 * share)}
        tabIndex={0}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={onKeys({
          [isRow ? "ArrowLeft" : "ArrowUp"]: () => resize(share - 0.04),
          [isRow ? "ArrowRight" : "ArrowDown"]: () => resize(share + 0.04),
        })}
      />
      <div class="pane" style={{ flexGrow: 1 - share }}>
        {props.children[1]}
      </div>
    </div>
  );
}
