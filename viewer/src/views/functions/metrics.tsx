// Every metric of one function, the derived ones too.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Metric, Terms } from "../../data/profile";
import { intern } from "../../model/numbers";
import { Reading, type Slice } from "../../model/reading";
import { useSession } from "../../state/session";
import { Meter, inclusiveSign } from "../../ui/cost";
import { UNKNOWN, amount, percent, shortAmount } from "../../ui/format";
import { textColumn } from "../../ui/function-name";
import { Table, type TableColumn } from "../../ui/table";

type FunctionCosts = Pick<Reading, "self" | "inclusive" | "total" | "knowsInclusive">;

// Summing all metrics takes a while, and then serves every function.
const cache = new WeakMap<Slice, Map<string, FunctionCosts>>();

function costsOf(slice: Slice, terms: Terms): FunctionCosts {
  const known = cache.get(slice) ?? new Map<string, FunctionCosts>();
  cache.set(slice, known);
  return intern(known, String(terms), () => {
    const { self, inclusive, total, knowsInclusive } = new Reading(slice, terms);
    return { self, inclusive, total, knowsInclusive };
  });
}

interface Row {
  metric: Metric;
  costs: FunctionCosts;
  /** For a rate. */
  per: FunctionCosts | null;
}

function formula({ terms, per }: Metric, recorded: string[]): string {
  const spell = (parts: Terms): string =>
    parts.map(([id, weight]) => `${weight === 1 ? "" : `${weight} `}${recorded[id]}`).join(" + ");
  const enclosed = (parts: Terms): string =>
    parts.length > 1 ? `(${spell(parts)})` : spell(parts);
  if (per.length > 0) return ` = ${enclosed(terms)} / ${enclosed(per)}`;
  return terms.length > 1 ? ` = ${spell(terms)}` : "";
}

export function MetricsPane({ fn }: { fn: number }): JSX.Element {
  const session = useSession();
  const { slice, calls } = session.reading;
  const { metrics, recorded } = session.profile.data;
  const rows = useMemo(
    () =>
      metrics.map((metric) => ({
        metric,
        costs: costsOf(slice, metric.terms),
        per: metric.per.length > 0 ? costsOf(slice, metric.per) : null,
      })),
    [slice],
  );

  function columnsFor(kind: "self" | "inclusive", title: string): TableColumn<Row>[] {
    const sign = kind === "inclusive" ? inclusiveSign(session, fn) : "";
    const isKnown = ({ costs, per }: Row): boolean =>
      kind === "self" || (costs.knowsInclusive && !(per && sign));
    function value(row: Row): string {
      const { metric, costs, per } = row;
      if (!isKnown(row)) return UNKNOWN;
      return per
        ? percent(costs[kind][fn] / per[kind][fn])
        : sign + amount(costs[kind][fn], metric);
    }
    function share(row: Row): JSX.Element | false {
      const part = row.costs[kind][fn] / row.costs.total;
      return isKnown(row) && !row.per && <Meter share={part} text={percent(part)} />;
    }
    return [
      { title, width: 124, cell: value },
      { title: "Share", width: 76, cell: share },
    ];
  }

  const perCall: TableColumn<Row> = {
    title: "Per call",
    hint: "The inclusive cost over the number of calls",
    width: 78,
    cell: ({ metric, costs, per }) =>
      !per &&
      costs.knowsInclusive &&
      !inclusiveSign(session, fn) &&
      shortAmount(costs.inclusive[fn] / calls[fn], metric),
  };
  return (
    <Table<Row>
      label="Metrics"
      columns={[
        { title: "Metric", width: "0.3fr", cell: ({ metric }) => metric.name },
        ...columnsFor("inclusive", "Inclusive"),
        ...columnsFor("self", "Self"),
        ...(calls[fn] > 0 ? [perCall] : []),
        textColumn(
          "Meaning",
          ({ metric }) => (metric.description ?? metric.unit) + formula(metric, recorded),
        ),
      ]}
      rows={rows}
      isSelected={({ metric }) => metric === session.metric}
      onChoose={({ metric, per }) => per || session.navigate({ metric: metric.name })}
    />
  );
}
