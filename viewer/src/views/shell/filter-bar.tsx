import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { AXES, type Axis, listOf, parseList } from "../../model/filter";
import { varyingAxes } from "../../model/spread";
import { type Session, useSession } from "../../state/session";
import { Chip } from "../../ui/controls";
import { amount, duration, percent, timeSpan } from "../../ui/format";

const TITLES = { ranks: "Ranks", threads: "Threads", parts: "Parts" };

function allOf({ profile }: Session, axis: Axis): string {
  const { lanes } = profile.data;
  return listOf(lanes, axis, new Uint8Array(lanes.thread.length).fill(1));
}

function isIgnored({ route, filter }: Session, axis: Axis): boolean {
  return route[axis].trim() !== "" && !filter[axis];
}

/** Why the filters do not do what was typed, if they do not. */
function describeProblem(session: Session): string | null {
  const axis = AXES.find((each) => isIgnored(session, each));
  if (!axis)
    return session.reading.slice.lanes.includes(1) ? null : "No thread fits all the filters.";
  const text = session.route[axis];
  const cause = parseList(text)
    ? `this page has ${allOf(session, axis) || "none"}`
    : "write a list such as 0,4-7";
  return `${TITLES[axis]} “${text}” is not applied: ${cause}.`;
}

function ListField({ axis }: { axis: Axis }): JSX.Element {
  const session = useSession();
  const { route, navigate } = session;
  const all = useMemo(() => allOf(session, axis), [axis]);
  return (
    <label class="field" title="A list such as 0,4-7">
      {TITLES[axis]}
      <input
        type="text"
        placeholder={`all: ${all}`}
        value={route[axis]}
        aria-invalid={isIgnored(session, axis)}
        onInput={({ currentTarget }) =>
          navigate({ [axis]: currentTarget.value }, route[axis] === "" ? "push" : "replace")
        }
      />
    </label>
  );
}

export function FilterBar(): JSX.Element | null {
  const session = useSession();
  const { page, route, navigate, profile, filter, reading, whole, metric, range } = session;
  const axes = useMemo(() => varyingAxes(whole), [page]);
  const isFiltered = reading !== whole;
  // The bar must not appear, and move the timeline, in the middle of selecting.
  if (axes.length === 0 && !isFiltered && !page.filter && route.view !== "timeline") return null;
  const { lanes } = profile.data;
  const problem = describeProblem(session);
  const hasBlocks = lanes.firstRank.some((first, lane) => first !== lanes.lastRank[lane]);
  return (
    <div class="toolbar filter-bar" role="search" aria-label="Filters">
      {page.filter && (
        <span class="chip fixed" title="For the whole run, write the page without this">
          <span class="clip">Only {page.filter}</span>
        </span>
      )}
      {axes.map((axis) => (
        <ListField axis={axis} />
      ))}
      {range && (
        <Chip label="Clear the range" onClear={() => navigate({ range: "" })}>
          {timeSpan(range)}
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
          This page holds ranks in blocks, so it shows {listOf(lanes, "ranks", reading.slice.lanes)}
          .
        </span>
      )}
      {problem && (
        <span class="hint worse" role="alert">
          {problem}
        </span>
      )}
      <span class="spacer" />
      <span class="hint" role="status">
        {isFiltered
          ? `In view: ${amount(reading.total, metric)}, ${percent(reading.total / whole.total)} of the ${page.filter ? "page" : "run"}`
          : page.filter
            ? "Only part of the run is in this page"
            : whole.slice.lanes.includes(0)
              ? "The whole run is in view, but for MPI's helper threads"
              : "The whole run is in view"}
      </span>
      {isFiltered && (
        <button
          class="button"
          onClick={() => navigate({ ranks: "", threads: "", parts: "", range: "", window: "" })}
        >
          Clear filters
        </button>
      )}
    </div>
  );
}
