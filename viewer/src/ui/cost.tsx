// Costs as the user has chosen to see them: shares of what is in view, or amounts.
import type { JSX } from "preact";
import type { Metric } from "../data/profile";
import type { Locator } from "../model/burst-errors";
import { AXES } from "../model/filter";
import { largest } from "../model/numbers";
import type { Reading } from "../model/reading";
import { type Session, useSession } from "../state/session";
import { UNKNOWN, amount, count, percent, shortAmount, shortCount, timeSpan } from "./format";
import type { TableColumn } from "./table";
import type { Fact } from "./tooltip";

const NEGLIGIBLE_SHARE = 5e-5;
const SHARE_WIDTH = 82;
const ERROR_WIDTH = 44;
// From here on, a narrow table gives counts to three digits.
const LONG_COUNT = 1e7;

export function metricTitle({ name, description }: Metric): string {
  const title = (description ?? name).replace(/^./, (letter) => letter.toUpperCase());
  return description ? `${title} (${name})` : name;
}

/** What the figures of a saved drawing are of. */
export function costCaption(session: Session): string {
  const { page, metric, reading, filter, route, range } = session;
  const whole = showsAmounts(session) ? "in all" : "is 100%";
  return [
    page.run.title,
    `${metricTitle(metric)}: ${amount(reading.total, metric)} ${whole}`,
    page.filter,
    ...AXES.map((axis) => filter[axis] && `${axis} ${route[axis]}`),
    range && timeSpan(range),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function showsAmounts({ route }: Session): boolean {
  return route.units === "amount";
}

/** To follow a cost that was estimated from bursts: an amount, or points of a share. */
export function errorText(session: Session, locate?: Locator, isAmount = false): string {
  const { errors, metric, reading } = session;
  if (!errors || !locate) return "";
  const error = errors.of(locate);
  if (isAmount) return ` ±${shortAmount(Math.ceil(error), metric)}`;
  return error < reading.total
    ? ` ±${Math.max(0.1, (100 * error) / reading.total).toFixed(1)}`
    : " ±?";
}

export function shortCost(session: Session, cost: number): string {
  const { metric, reading } = session;
  return showsAmounts(session) ? shortAmount(cost, metric) : percent(cost / reading.total);
}

export function fullCost(session: Session, cost: number, locate?: Locator): string {
  const share = percent(cost / session.reading.total);
  return `${share} · ${amount(cost, session.metric)}${errorText(session, locate, true)}`;
}

/** The sign that belongs before any cost that includes calls. */
export function boundSign({ profile }: Pick<Session, "profile">, isUpperBound = false): string {
  return isUpperBound ? "≤ " : profile.data.isPruned && !profile.data.hasCallCosts ? "≥ " : "";
}

export function inclusiveSign(session: Pick<Session, "profile">, fn: number): string {
  return boundSign(session, session.profile.functions.isBound[fn] === 1);
}

/** The sign that belongs before a cost in a tree of calls. */
export function treeSign(session: Session): string {
  return session.profile.data.isTreeEstimated ? "≈ " : boundSign(session);
}

export function functionFacts(session: Session, fn: number): Fact[] {
  const { reading, profile } = session;
  const inclusive =
    inclusiveSign(session, fn) +
    fullCost(session, reading.inclusive[fn], (each) => each.inclusive[fn]);
  const facts: [string, string | false | undefined][] = [
    ["Inclusive", reading.knowsInclusive && inclusive],
    ["Self", fullCost(session, reading.self[fn], (each) => each.self[fn])],
    ["Calls", reading.calls[fn] > 0 && count(reading.calls[fn])],
    ["Module", profile.moduleName(fn)],
  ];
  return facts.flatMap(([name, value]) => (value ? [[name, value] as const] : []));
}

export function Meter(props: {
  share: number;
  text: string;
  title?: string;
  colour?: string;
}): JSX.Element {
  const style = { "--share": `${100 * (props.share || 0)}%`, "--bar": props.colour };
  return (
    <span
      class={props.share >= NEGLIGIBLE_SHARE ? "meter" : "meter zero"}
      style={style}
      title={props.title}
    >
      {props.text}
    </span>
  );
}

/** The bar is the share of `scale`, by default of the total. */
export function Cost(props: {
  cost: number;
  sign?: string;
  scale?: number;
  isShort?: boolean;
  locate?: Locator;
}): JSX.Element {
  const session = useSession();
  const { cost, scale = session.reading.total } = props;
  const sign = (props.sign ?? "") + (session.errors && !props.locate ? "~" : "");
  const text =
    showsAmounts(session) && !props.isShort
      ? amount(cost, session.metric)
      : shortCost(session, cost);
  const error = errorText(session, props.locate, showsAmounts(session));
  return (
    <Meter
      share={cost / scale}
      text={sign + text + error}
      title={sign + fullCost(session, cost, props.locate)}
    />
  );
}

function costWidth(session: Session): number {
  const digits = amount(session.reading.total, session.metric).length;
  const error = session.errors ? ERROR_WIDTH : 0;
  return showsAmounts(session) ? Math.max(88, 38 + 7.2 * digits) + 2 * error : SHARE_WIDTH + error;
}

interface CostOptions<Row> {
  hint?: string;
  sign?: (row: Row) => string;
  scale?: number;
  isKnown?: boolean;
  locate?: (row: Row, reading: Reading) => number;
}

export function costColumn<Row>(
  session: Session,
  title: string,
  cost: (row: Row) => number,
  { hint, sign, scale, isKnown = true, locate }: CostOptions<Row> = {},
): TableColumn<Row> {
  const cell = (isShort: boolean) => (row: Row) =>
    isKnown ? (
      <Cost
        cost={cost(row)}
        sign={sign?.(row)}
        locate={locate?.bind(null, row)}
        {...{ scale, isShort }}
      />
    ) : (
      UNKNOWN
    );
  return {
    title,
    hint,
    width: costWidth(session),
    cell: cell(false),
    narrow:
      session.reading.total < LONG_COUNT || session.errors
        ? undefined
        : { width: SHARE_WIDTH, cell: cell(true) },
    order: isKnown ? cost : undefined,
  };
}

/** A column of call counts, or none for a profile that counts no calls. */
export function callsColumn<Row>(
  session: Session,
  calls: (row: Row) => number,
): TableColumn<Row>[] {
  if (session.profile.data.calls.frame.length === 0) return [];
  const cell = (format: typeof count) => (row: Row) =>
    calls(row) > 0 ? <span title={count(calls(row))}>{format(calls(row))}</span> : UNKNOWN;
  const most = largest(session.whole.calls);
  const narrow = most < LONG_COUNT ? undefined : { width: 62, cell: cell(shortCount) };
  const width = Math.max(62, 16 + 7.2 * count(most).length);
  return [{ title: "Calls", width, cell: cell(count), narrow, order: calls }];
}
