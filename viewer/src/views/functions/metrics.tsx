// Every metric of one function, the derived ones too.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Metric, Terms } from "../../data/profile";
import { burstError } from "../../model/burst-errors";
import { type FunctionCosts, functionCosts } from "../../model/function-costs";
import { useSession } from "../../state/session";
import { textColumn } from "../../ui/columns";
import { Meter, inclusiveSign } from "../../ui/cost";
import { UNKNOWN, amount, percent, shortAmount } from "../../ui/format";
import { Table, type TableColumn } from "../../ui/table";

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
  const costsOf = useMemo(() => functionCosts(slice, fn), [slice, fn]);
  const rows = useMemo(() => {
    return metrics.map((metric) => ({
      metric,
      costs: costsOf(metric.terms),
      per: metric.per.length > 0 ? costsOf(metric.per) : null,
    }));
  }, [costsOf]);

  function columnsFor(kind: "self" | "inclusive", title: string): TableColumn<Row>[] {
    const sign = kind === "inclusive" ? inclusiveSign(session, fn) : "";
    const isKnown = ({ costs, per }: Row): boolean =>
      kind === "self" || (costs.knowsInclusive && !(per && sign));
    function value(row: Row): string {
      const { metric, costs, per } = row;
      if (!isKnown(row)) return UNKNOWN;
      const show = (cost: number): string =>
        per
          ? percent(Math.min(cost / per[kind], 1))
          : (metric.bursts ? shortAmount : amount)(cost, metric);
      const text = (per ? "" : sign) + show(costs[kind]);
      if (!metric.bursts) return text;
      const { variance, doubt } = metric.bursts;
      const error = burstError(metric.bursts, costsOf(variance)[kind], costsOf(doubt)[kind]);
      return `${text} ±${show(Math.ceil(error))}`;
    }
    function share(row: Row): JSX.Element | false {
      const part = row.costs[kind] / row.costs.total;
      return isKnown(row) && !row.per && <Meter share={part} text={percent(part)} />;
    }
    return [
      { title, width: metrics.some(({ bursts }) => bursts) ? 156 : 124, cell: value },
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
      shortAmount(costs.inclusive / calls[fn], metric),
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
