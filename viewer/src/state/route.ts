// Everything that the user has chosen lives in the URL's fragment, so that back, forward, reload
// and links all work. Anybody can edit a URL: readers treat nonsense as the default.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { Position } from "../data/findings";
import { rememberScrolling, restoreScrolling } from "./scrolling";

const DEFAULT_ROUTE = {
  view: "overview",
  metric: "",
  units: "share",
  code: "",
  // Filters
  ranks: "",
  threads: "",
  parts: "",
  range: "",
  // Functions
  fn: "",
  file: "",
  line: "",
  instruction: "",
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
  // Caches
  level: "first",
  variable: "",
  // Comparison
  drawing: "flame",
  side: "after",
  path: "",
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
  const isFromHistory = useRef(false);
  useEffect(() => {
    function follow({ oldURL }: HashChangeEvent): void {
      rememberScrolling(oldURL);
      isFromHistory.current = true;
      setRoute(currentRoute());
    }
    addEventListener("hashchange", follow);
    if (fragmentOf(currentRoute()) !== fragmentOf(route)) setRoute(currentRoute());
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => {
    if (isFromHistory.current) restoreScrolling(location.href);
    isFromHistory.current = false;
  }, [route]);

  const navigate = useCallback<Navigate>((change, mode = "push") => {
    const before = currentRoute();
    const after = { ...before, ...change };
    if (fragmentOf(after) === fragmentOf(before)) return;
    rememberScrolling(location.href);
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

/** The table with nothing left over from an earlier visit to hide its rows. */
export const ALL_FUNCTIONS = { view: "functions", search: "", groupBy: "", group: "", alone: "" };

export function showFunction(fn: number, change: RouteChange = {}): RouteChange {
  return { view: "functions", fn: String(fn), file: "", line: "", instruction: "", ...change };
}

type Line = Pick<Position, "file" | "line">;

export function chooseLine({ file, line }: Line): RouteChange {
  return { file: String(file), line: String(line), instruction: "" };
}

export function isChosenLine(route: Route, { file, line }: Line): boolean {
  return String(line) === route.line && String(file) === route.file;
}

export function showLine(at: Position): RouteChange {
  return showFunction(at.fn, { pane: "source", ...chooseLine(at) });
}

/** A path through the flame graph does not hold for other frames. */
export function showCode(onlyOwn: boolean): RouteChange {
  return { code: onlyOwn ? "mine" : "all", zoom: "", path: "" };
}
