// A table of any length that can be sorted, and walked with the keyboard.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useScroller } from "./hooks";
import { listKeys, onKeys } from "./keys";

const ROW_HEIGHT = 26;
const HEADER_HEIGHT = 28;

export interface TableColumn<Row> {
  title: string;
  hint?: string;
  /** Pixels for a column of numbers; a share of the rest, such as "2fr", for one of text. */
  width: number | `${number}fr`;
  cell: (row: Row) => ComponentChildren;
  /** Numbers sort from the largest, text from the first letter. */
  order?: (row: Row) => number | string;
}

interface TableProps<Row> {
  label: string;
  columns: TableColumn<Row>[];
  rows: Row[];
  /** A column's title, after a minus sign for the reverse order. Rows are otherwise as given. */
  sort?: string;
  onSort?: (sort: string) => void;
  isSelected?: (row: Row) => boolean;
  onChoose?: (row: Row) => void;
  /** Called as the arrow keys reach a row. */
  onReach?: (row: Row) => void;
  /** Makes the table as tall as its rows, up to this many. It otherwise fills its parent. */
  rowLimit?: number;
  empty?: string;
}

function sorted<Row>(rows: Row[], columns: TableColumn<Row>[], sort: string): Row[] {
  const order = columns.find(({ title }) => title === sort.replace(/^-/, ""))?.order;
  if (!order) return rows;
  const sign = sort.startsWith("-") ? -1 : 1;
  const collator = new Intl.Collator("en", { numeric: true });
  return rows
    .map((row) => ({ row, key: order(row) }))
    .sort(({ key: a }, { key: b }) =>
      typeof a === "string" ? sign * collator.compare(a, String(b)) : sign * (Number(b) - a),
    )
    .map(({ row }) => row);
}

function alignment<Row>(column: TableColumn<Row>): string {
  return typeof column.width === "number" ? "cell number" : "cell";
}

function Heading<Row>(props: {
  column: TableColumn<Row>;
  sort: string;
  onSort: (sort: string) => void;
}): JSX.Element {
  const { column, sort, onSort } = props;
  const { title, hint, order, width } = column;
  const isAscending = (sort === title) === (typeof width === "string");
  const direction = isAscending ? "ascending" : "descending";
  return (
    <div
      role="columnheader"
      class={alignment(column)}
      title={hint}
      aria-sort={sort.replace(/^-/, "") === title ? direction : undefined}
    >
      {order ? (
        <button onClick={() => onSort(sort === title ? `-${title}` : title)}>{title}</button>
      ) : (
        title
      )}
    </div>
  );
}

export function Table<Row>(props: TableProps<Row>): JSX.Element {
  const { columns, isSelected, onChoose, onReach, rowLimit } = props;
  const [ownSort, setOwnSort] = useState(props.sort ?? "");
  const sort = props.onSort ? (props.sort ?? "") : ownSort;
  const rows = useMemo(() => sorted(props.rows, columns, sort), [props.rows, sort]);
  const scroller = useScroller(ROW_HEIGHT, HEADER_HEIGHT);
  const [cursor, setCursor] = useState(0);
  const selected = isSelected ? rows.findIndex(isSelected) : -1;

  useLayoutEffect(() => {
    setCursor(Math.max(selected, 0));
    scroller.reveal(Math.max(selected, 0), "middle");
  }, [selected, rows]);

  function reach(row: number): void {
    setCursor(row);
    scroller.reveal(row);
    onReach?.(rows[row]);
  }
  const onKeyDown = onKeys({
    ...listKeys(cursor, rows.length, reach),
    Enter: () => cursor < rows.length && onChoose?.(rows[cursor]),
  });

  const tracks = columns.map(({ width }) =>
    typeof width === "number" ? `${width}px` : `minmax(70px, ${width})`,
  );
  const shownRows = Math.max(1, Math.min(rows.length, rowLimit ?? 0));
  return (
    <div
      class={`table ${onChoose ? "choosable" : ""} ${rowLimit ? "fitted" : ""}`}
      role="grid"
      aria-label={props.label}
      aria-rowcount={rows.length + 1}
      tabIndex={0}
      ref={scroller.reference}
      onScroll={scroller.onScroll}
      onKeyDown={(event) => event.target === event.currentTarget && onKeyDown(event)}
      style={{
        "--tracks": tracks.join(" "),
        maxHeight: rowLimit && rows.length > rowLimit ? HEADER_HEIGHT + shownRows * ROW_HEIGHT : "",
      }}
    >
      <div class="row head" role="row" style={{ height: HEADER_HEIGHT }}>
        {columns.map((column) => (
          <Heading column={column} sort={sort} onSort={props.onSort ?? setOwnSort} />
        ))}
      </div>
      {rows.length === 0 && <p class="no-rows">{props.empty ?? "None"}</p>}
      <div
        role="rowgroup"
        style={{ height: rows.length * ROW_HEIGHT, paddingTop: scroller.first * ROW_HEIGHT }}
      >
        {rows.slice(scroller.first, scroller.end).map((row, offset) => {
          const index = scroller.first + offset;
          return (
            <div
              key={index}
              class={index === cursor ? "row cursor" : "row"}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={index === selected}
              style={{ height: ROW_HEIGHT }}
              onClick={() => onChoose?.(row)}
            >
              {columns.map((column) => (
                <div role="gridcell" class={alignment(column)}>
                  {column.cell(row)}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
