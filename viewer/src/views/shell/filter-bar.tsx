import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { NONE } from "../../data/profile";
import { parseList, selectedRanks, spanText } from "../../model/filter";
import { largest } from "../../model/numbers";
import { type Axis, varyingAxes } from "../../model/spread";
import { useSession } from "../../state/session";
import { Chip } from "../../ui/controls";
import { amount, duration, percent } from "../../ui/format";

const TITLES = { ranks: "Ranks", threads: "Threads", parts: "Parts" };

function ListField({ axis }: { axis: Axis }): JSX.Element {
  const { route, navigate, profile } = useSession();
  const { firstRank, lastRank, thread, part } = profile.data.lanes;
  const [firsts, lasts] = {
    ranks: [firstRank, lastRank],
    threads: [thread, thread],
    parts: [part, part],
  }[axis];
  const last = largest(lasts);
  const first = [...firsts].reduce((a, b) => (b === NONE ? a : Math.min(a, b)), last);
  return (
    <label class="field" title="A list such as 0,4-7">
      {TITLES[axis]}
      <input
        type="text"
        placeholder={`all: ${spanText(first, last)}`}
        value={route[axis]}
        aria-invalid={route[axis] !== "" && !parseList(route[axis])}
        onInput={({ currentTarget }) =>
          navigate({ [axis]: currentTarget.value }, route[axis] === "" ? "push" : "replace")
        }
      />
    </label>
  );
}

export function FilterBar(): JSX.Element | null {
  const { page, route, navigate, profile, filter, reading, whole, metric, range } = useSession();
  const axes = useMemo(() => varyingAxes(whole), [page]);
  const isFiltered = reading !== whole;
  // The bar must not appear, and move the timeline, in the middle of selecting.
  if (axes.length === 0 && !isFiltered && route.view !== "timeline") return null;
  const { lanes } = profile.data;
  const hasBlocks = lanes.firstRank.some((first, lane) => first !== lanes.lastRank[lane]);
  return (
    <div class="toolbar filter-bar" role="search" aria-label="Filters">
      {axes.map((axis) => (
        <ListField axis={axis} />
      ))}
      {range && (
        <Chip label="Clear the range" onClear={() => navigate({ range: "" })}>
          {duration(range[0])} to {duration(range[1])}
        </Chip>
      )}
      {range && (
        <span class="hint">
          {metric.isTime
            ? `Costs are estimated from the timeline, in steps of ${duration(page.timeline?.resolution ?? 0)}`
            : "The timeline has only times"}
        </span>
      )}
      {filter.ranks && hasBlocks && (
        <span class="hint">
          This page holds ranks in blocks, so it shows {selectedRanks(lanes, reading.slice.lanes)}.
        </span>
      )}
      <span class="spacer" />
      <span class="hint" role="status">
        {isFiltered
          ? `In view: ${amount(reading.total, metric)}, ${percent(reading.total / whole.total)} of the run`
          : "The whole run is in view"}
      </span>
      {isFiltered && (
        <button
          class="button"
          onClick={() => navigate({ ranks: "", threads: "", parts: "", range: "" })}
        >
          Clear filters
        </button>
      )}
    </div>
  );
}
