// How large the program grew, and what held the memory.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Memory } from "../../data/memory";
import { sum } from "../../model/numbers";
import { Reading } from "../../model/reading";
import { SessionContext, useSession } from "../../state/session";
import { Card, Figure } from "../../ui/card";
import { Empty } from "../../ui/empty";
import { bytes, plural } from "../../ui/format";
import { Link } from "../../ui/link";
import { Notice, Warnings, WholeRunNotice } from "../../ui/notice";
import { FlamePreview, WHOLE_FLAME_GRAPH } from "../overview/previews";
import { SizeChart } from "./size-chart";
import { HeapLines, ProcessSizes, StaticArrays } from "./tables";

const FLAME_ROWS = 16;
/** Beside a process of this size, the sampler's megabyte or two do not matter. */
const DWARFS_SAMPLER = 50e6;

function Figures({ memory }: { memory: Memory }): JSX.Element {
  const { heap, sizes } = memory;
  const { length } = sizes.resident;
  const isExact = useSession().page.run.engine === "exact";
  const mean = length > 1 ? `mean ${bytes(sum(sizes.resident) / length)}` : "";
  const resident = sizes.resident[0] ?? 0;
  const own = isExact || resident < DWARFS_SAMPLER ? "with sonde's own" : "";
  const summed = length > 1 ? "in all processes" : "";
  return (
    <div class="figures">
      <Figure
        label="Peak resident size"
        value={bytes(resident)}
        detail={[mean, own].filter(Boolean).join(", ")}
      />
      {heap && (
        <>
          <Figure
            label="Peak of the heap"
            value={bytes(heap.peak)}
            detail={`${heap.error > 0 ? `±${bytes(heap.error)}; ` : ""}${bytes(heap.touched)} touched`}
          />
          <Figure label="Static data" value={bytes(heap.staticSize)} />
          <Figure
            label="Allocated"
            value={bytes(heap.allocated)}
            detail={`in ${plural(heap.allocations, "call")}`}
          />
          <Figure label="Never freed" value={bytes(heap.unfreed)} detail={summed} />
        </>
      )}
      <Figure label="Read" value={bytes(sum(sizes.read))} detail={summed} />
      <Figure label="Written" value={bytes(sum(sizes.written))} detail={summed} />
    </div>
  );
}

/** Whatever metric is chosen elsewhere. */
function PeakFlameGraph({ hint }: { hint: string }): JSX.Element {
  const session = useSession();
  const metric = session.profile.findMetric("peak");
  const reading = useMemo(() => Reading.whole(session.profile, metric.terms), [metric]);
  const choices = { metric: metric.name, units: "amount" };
  const ofPeak: typeof session = {
    ...session,
    metric,
    reading,
    whole: reading,
    route: { ...session.route, ...choices },
    navigate: (change, history) => session.navigate({ ...change, ...choices }, history),
  };
  const link = <Link to={{ ...WHOLE_FLAME_GRAPH, ...choices }}>Open</Link>;
  return (
    <Card title="The peak by stack" hint={hint} aside={link} isWide>
      <SessionContext.Provider value={ofPeak}>
        <FlamePreview rowLimit={FLAME_ROWS} firstRow={0} />
      </SessionContext.Provider>
    </Card>
  );
}

export function MemoryView(): JSX.Element {
  const { memory, run } = useSession().page;
  if (!memory)
    return (
      <Empty title="This profile has no sizes" command="sonde record --memory ./model">
        This view shows how large the program grew, and which lines held the memory:
      </Empty>
    );
  const { heap } = memory;
  const hasSeveral = memory.sizes.pid.length > 1;
  return (
    <div class="report">
      <WholeRunNotice />
      <Warnings run={run} />
      {memory.bytesWarning && <Notice isWarning>{memory.bytesWarning}</Notice>}
      <Figures memory={memory} />
      <SizeChart memory={memory} />
      {!heap && <Notice>To see which lines held the memory, record with --memory.</Notice>}
      {heap && <HeapLines heap={heap} />}
      {heap && heap.peak > 0 && (
        <PeakFlameGraph hint={hasSeveral ? "Summed over the peaks of all processes" : ""} />
      )}
      {hasSeveral && <ProcessSizes memory={memory} />}
      {heap && heap.staticArrays.length > 0 && <StaticArrays heap={heap} />}
    </div>
  );
}
