// Everything that the user has chosen lives in the URL's fragment, so that back, forward, reload
// and links all work. Anybody can edit a URL: readers treat nonsense as the default.
import { useCallback, useEffect, useState } from "preact/hooks";

const DEFAULT_ROUTE = {
  view: "overview",
  metric: "",
  units: "share",
  // Filters
  ranks: "",
  threads: "",
  parts: "",
  range: "",
  // Functions
  fn: "",
  line: "",
  search: "",
  sort: "",
  groupBy: "",
  group: "",
  pane: "graph",
  alone: "",
  reach: "direct",
  up: "2",
  down: "3",
  least: "2",
  // Flame graph
  direction: "down",
  focus: "",
  zoom: "",
  fold: "",
  find: "",
  // Parallel views
  window: "",
  colour: "activity",
  region: "",
  matrix: "bytes",
  // Comparison
  drawing: "flame",
  side: "after",
};

export type Route = typeof DEFAULT_ROUTE;
export type RouteChange = Partial<Route>;
/** "replace" is for steps that Back should skip, such as each letter of a search. */
export type Navigate = (change: RouteChange, history?: "push" | "replace") => void;

const KEYS = Object.keys(DEFAULT_ROUTE) as (keyof Route)[];

function currentRoute(): Route {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const route = { ...DEFAULT_ROUTE };
  for (const key of KEYS) route[key] = parameters.get(key) ?? route[key];
  return route;
}

export function fragmentOf(route: Route): string {
  const changed = KEYS.filter((key) => route[key] !== DEFAULT_ROUTE[key]);
  return `#${new URLSearchParams(changed.map((key) => [key, route[key]])).toString()}`;
}

export function useRoute(): [Route, Navigate] {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);

  const navigate = useCallback<Navigate>((change, mode = "push") => {
    const before = currentRoute();
    const after = { ...before, ...change };
    if (fragmentOf(after) === fragmentOf(before)) return;
    if (mode === "push") history.pushState(null, "", fragmentOf(after));
    else history.replaceState(null, "", fragmentOf(after));
    setRoute(after);
  }, []);
  return [route, navigate];
}

/** The index that `text` spells, if it is below `count`. */
export function parseIndex(text: string, count: number): number | null {
  return /^\d+$/.test(text) && Number(text) < count ? Number(text) : null;
}

export function showFunction(fn: number, change: RouteChange = {}): RouteChange {
  return { view: "functions", fn: String(fn), line: "", ...change };
}

export function showLine(fn: number, line: number): RouteChange {
  return showFunction(fn, { pane: "source", line: line > 0 ? String(line) : "" });
}
