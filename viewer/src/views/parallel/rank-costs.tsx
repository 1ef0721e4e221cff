// Each rank's work and MPI time: a table, with a chart above it where there are many.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Mpi } from "../../data/findings";
import { type Metric, NONE } from "../../data/profile";
import { largest } from "../../model/numbers";
import { spread } from "../../model/spread";
import { ALL_FUNCTIONS } from "../../state/route";
import { type Session, useSession } from "../../state/session";
import { Card, Legend } from "../../ui/card";
import { textColumn } from "../../ui/columns";
import { shortAmount } from "../../ui/format";
import { useCanvas, useSize } from "../../ui/hooks";
import { Table, type TableColumn } from "../../ui/table";
import { Facts, hideTooltip, showTooltip } from "../../ui/tooltip";

const TABLE_ROWS = 12;
const CHART_HEIGHT = 120;

interface Rank {
  name: string;
  first: number;
  host: string;
  work: number;
  inMpi: number;
}

export function mpiMetric({ profile }: Session, mpi: Mpi): Metric {
  return profile.findMetric(mpi.isTimed ? "wall" : profile.data.defaultMetric);
}

function ranksOf({ page, whole }: Session): Rank[] {
  if (!page.mpi)
    return spread(whole, NONE, "ranks").map((share) => ({
      ...share,
      host: "",
      work: share.total,
      inMpi: 0,
    }));
  const { rank, host, useful, inMpi } = page.mpi.ranks;
  return Array.from(rank, (first, row) => ({
    name: `${first}`,
    first,
    host: host[row] ?? "",
    work: useful[row],
    inMpi: inMpi[row],
  }));
}

function Chart(props: { ranks: Rank[]; most: number; metric: Metric }): JSX.Element {
  const { palette, navigate } = useSession();
  const { ranks, most, metric } = props;
  const [frame, { width }] = useSize();
  // Where ranks share a bar, it shows the busiest: that is the one for which the others wait.
  const bars = useMemo(() => {
    const perBar = Math.max(1, Math.ceil((2 * ranks.length) / (width || 1)));
    return Array.from({ length: Math.ceil(ranks.length / perBar) }, (_, bar) =>
      ranks.slice(bar * perBar, (bar + 1) * perBar).reduce((a, b) => (b.work > a.work ? b : a)),
    );
  }, [ranks, width]);
  const step = width / bars.length;
  const canvas = useCanvas(
    { width, height: CHART_HEIGHT },
    (context) =>
      bars.forEach((rank, index) => {
        const [work, inMpi] = [rank.work, rank.inMpi].map((cost) => (CHART_HEIGHT * cost) / most);
        const x = Math.round(index * step);
        const barWidth = Math.round((index + 1) * step) - x - (step > 4 ? 1 : 0);
        context.fillStyle = palette.work;
        context.fillRect(x, CHART_HEIGHT - work, barWidth, work);
        context.fillStyle = palette.mpi;
        context.fillRect(x, CHART_HEIGHT - work - inMpi, barWidth, inMpi);
      }),
    [bars, palette],
  );
  const rankAt = (event: MouseEvent): Rank => bars[Math.floor(event.offsetX / step)] ?? bars[0];
  function hover(event: MouseEvent): void {
    const { name, work, inMpi } = rankAt(event);
    const facts = [
      ["Work", shortAmount(work, metric)],
      ["In MPI", shortAmount(inMpi, metric)],
    ] as const;
    showTooltip(event, <Facts title={`Rank ${name}`} facts={facts} />);
  }
  return (
    <div class="body">
      <div ref={frame} role="img" aria-label="Cost by rank">
        <canvas
          ref={canvas}
          onPointerMove={hover}
          onPointerLeave={hideTooltip}
          onClick={(event) => navigate({ ...ALL_FUNCTIONS, ranks: rankAt(event).name })}
        />
      </div>
      <p class="axis hint">
        <span>Rank {ranks[0].first}</span>
        {bars.length < ranks.length && <span>Each bar is the busiest of its ranks</span>}
        <span>{ranks[ranks.length - 1].name}</span>
      </p>
    </div>
  );
}

export function RankCosts(): JSX.Element {
  const session = useSession();
  const { page, palette, navigate, route } = session;
  const metric = page.mpi ? mpiMetric(session, page.mpi) : session.metric;
  const ranks = useMemo(() => ranksOf(session), [session.whole]);
  const most = largest(ranks.map(({ work, inMpi }) => work + inMpi));
  const costColumn = (title: string, key: "work" | "inMpi"): TableColumn<Rank> => ({
    title,
    width: 78,
    cell: (rank) => shortAmount(rank[key], metric),
    order: (rank) => rank[key],
  });
  const columns: TableColumn<Rank>[] = [
    { title: "Rank", width: 64, cell: ({ name }) => name, order: ({ first }) => -first },
    {
      title: "",
      width: "4fr",
      cell: ({ work, inMpi }) => (
        <span class="stacked-bar">
          <i style={{ flex: work / most, background: palette.work }} />
          <i style={{ flex: inMpi / most, background: palette.mpi }} />
        </span>
      ),
    },
    costColumn(page.mpi ? "Work" : "Cost", "work"),
  ];
  if (page.mpi) columns.push(costColumn("In MPI", "inMpi"));
  if (ranks.some(({ host }) => host !== ranks[0].host))
    columns.push(textColumn("Host", ({ host }) => host));
  const hasChart = ranks.length > TABLE_ROWS;
  const legend = [
    [palette.work, "work"],
    [palette.mpi, "in MPI"],
  ] as const;
  return (
    <Card
      title="Cost per rank"
      hint="Choose one to see its functions"
      aside={page.mpi && <Legend entries={legend} />}
    >
      {hasChart && <Chart ranks={ranks} most={most} metric={metric} />}
      <Table
        label="Ranks"
        columns={columns}
        rows={ranks}
        rowLimit={hasChart ? TABLE_ROWS / 2 : TABLE_ROWS}
        isSelected={({ name }) => name === route.ranks}
        onChoose={({ name }) => navigate({ ...ALL_FUNCTIONS, ranks: name })}
      />
    </Card>
  );
}
