// The kinds of column that many tables have.
import { Meter } from "./cost";
import type { TableColumn } from "./table";

/** A column of secondary text, such as files. */
export function textColumn<Row>(title: string, text: (row: Row) => string): TableColumn<Row> {
  return {
    title,
    width: "1.3fr",
    cell: (row) => (
      <span class="hint clip" title={text(row)}>
        {text(row)}
      </span>
    ),
    order: text,
  };
}

/** Zero is blank. */
export function amountColumn<Row>(
  title: string,
  amount: (row: Row) => number,
  format: (amount: number) => string,
  hint?: string,
): TableColumn<Row> {
  const cell = (row: Row): string => (amount(row) > 0 ? format(amount(row)) : "");
  return { title, hint, width: 88, cell, order: amount };
}

/** Each amount has a bar, for its share of `whole`. */
export function meterColumn<Row>(
  title: string,
  amount: (row: Row) => number,
  format: (amount: number) => string,
  { whole, width, colour }: { whole: number; width: number; colour?: string },
): TableColumn<Row> {
  return {
    title,
    width,
    cell: (row) => <Meter share={amount(row) / whole} text={format(amount(row))} colour={colour} />,
    order: amount,
  };
}
