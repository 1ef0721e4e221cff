// The frame that source and machine code share: a long list of lines with a cursor.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Locator } from "../../model/burst-errors";
import { useSession } from "../../state/session";
import { Cost, showsAmounts } from "../../ui/cost";
import { useScroller } from "../../ui/hooks";
import { listKeys, onKeys } from "../../ui/keys";

export const LINE_HEIGHT = 20;
const HEADER_HEIGHT = 28;

export function CostCell(props: {
  cost: number;
  scale: number;
  sign?: string;
  locate?: Locator;
}): JSX.Element {
  return <span class="cost">{props.cost > 0 && <Cost {...props} />}</span>;
}

export function Listing<Row>(props: {
  label: string;
  header: ComponentChildren;
  rows: Row[];
  /** The row to bring into sight. */
  target: number;
  draw: (row: Row) => ComponentChildren;
  isBreak: (row: Row) => boolean;
  isSelected: (row: Row) => boolean;
  onChoose: (row: Row) => void;
  /** Follows the link in a row, which Tab skips. */
  onShiftEnter?: (row: Row) => void;
  /** Drawn over the rows from `first` up to `end`. */
  overlay?: (first: number, end: number) => ComponentChildren;
}): JSX.Element {
  const { rows, target } = props;
  const session = useSession();
  const scroller = useScroller(LINE_HEIGHT, HEADER_HEIGHT);
  const [cursor, setCursor] = useState(0);
  function move(row: number, where?: "middle"): void {
    setCursor(row);
    scroller.reveal(row, where);
  }
  useLayoutEffect(() => {
    const isInPlace = cursor > 0 && cursor < rows.length && props.isSelected(rows[cursor]);
    if (!isInPlace) move(Math.max(target, 0), "middle");
  }, [rows, target]);

  const onKeyDown = onKeys({
    ...listKeys(cursor, rows.length, move),
    Enter: ({ shiftKey }) =>
      cursor < rows.length && (shiftKey ? props.onShiftEnter : props.onChoose)?.(rows[cursor]),
  });
  return (
    <div
      class={`listing ${showsAmounts(session) ? "amounts" : ""} ${session.errors ? "errors" : ""}`}
      role="listbox"
      aria-label={props.label}
      tabIndex={0}
      ref={scroller.reference}
      onScroll={scroller.onScroll}
      onKeyDown={(event) => event.target === event.currentTarget && onKeyDown(event)}
    >
      <div class="line">{props.header}</div>
      <div style={{ height: rows.length * LINE_HEIGHT, paddingTop: scroller.first * LINE_HEIGHT }}>
        {rows.slice(scroller.first, scroller.end).map((row, offset) => {
          const index = scroller.first + offset;
          return (
            <div
              key={index}
              role="option"
              class={`line ${index === cursor ? "cursor" : ""} ${props.isBreak(row) ? "break" : ""}`}
              aria-selected={props.isSelected(row)}
              onClick={() => {
                setCursor(index);
                props.onChoose(row);
              }}
            >
              {props.draw(row)}
            </div>
          );
        })}
        {props.overlay?.(scroller.first, scroller.end)}
      </div>
    </div>
  );
}
