// What every view shares: the page's data, the user's choices, and the costs under those choices.
import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Page } from "../data/page";
import type { Metric } from "../data/profile";
import { BurstErrors } from "../model/burst-errors";
import { type Axis, type Filter, selectLanes, usableList } from "../model/filter";
import { ownPage } from "../model/own-code";
import { Profile } from "../model/profile";
import { Reading } from "../model/reading";
import { type Range, costsInRange, parseRange } from "../model/time-range";
import { type Colours, moduleColours, rankModules } from "../theme/colours";
import { type Palette, usePalette } from "../theme/palette";
import { type Navigate, type Route, useRoute } from "./route";

export interface Session {
  /** The page with all code. */
  written: Page;
  page: Page;
  profile: Profile;
  route: Route;
  navigate: Navigate;
  /** Whether `page` charges all cost to own code. */
  onlyOwn: boolean;
  metric: Metric;
  filter: Filter;
  range: Range | null;
  reading: Reading;
  /** Of `reading`, if its metric is estimated from bursts. */
  errors?: BurstErrors;
  /** The costs without any filter. */
  whole: Reading;
  palette: Palette;
  switchTheme: () => void;
  colours: Colours;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a view is outside the app");
  return session;
}

type Basis = Pick<
  Session,
  "written" | "route" | "navigate" | "onlyOwn" | "palette" | "switchTheme"
>;

export function useNewSession(written: Page): Session {
  const [route, navigate] = useRoute();
  const [palette, switchTheme] = usePalette();
  const onlyOwn = route.code === "mine" || (route.code !== "all" && written.opensWithOwnCode);
  return useSessionOn({ written, route, navigate, onlyOwn, palette, switchTheme });
}

export function useSessionOn(basis: Basis): Session {
  const { written, route, onlyOwn, palette } = basis;
  const page = useMemo(() => (onlyOwn ? ownPage(written) : written), [onlyOwn]);
  const profile = useMemo(() => new Profile(page.profile), [page]);
  const metric = profile.findMetric(route.metric);
  const { ranks, threads, parts } = route;
  const filter = useMemo(() => {
    const list = (axis: Axis) => usableList(profile.data.lanes, axis, route[axis]);
    return { ranks: list("ranks"), threads: list("threads"), parts: list("parts") };
  }, [ranks, threads, parts]);
  const whole = useMemo(() => Reading.whole(profile, metric.terms), [profile, metric]);
  const { timeline } = page;
  const range = useMemo(() => (timeline ? parseRange(route.range) : null), [route.range]);
  const selfCosts = useMemo(
    () => (timeline && range ? costsInRange(profile, timeline, range) : profile.data.selfCosts),
    [profile, range],
  );
  const reading = useMemo(() => {
    if (!filter.ranks && !filter.threads && !filter.parts && !range) return whole;
    const lanes = selectLanes(profile.data.lanes, filter);
    if (!filter.threads) whole.slice.lanes.forEach((isShown, lane) => (lanes[lane] &= isShown));
    return new Reading({ profile, lanes, selfCosts }, metric.terms);
  }, [whole, filter, selfCosts]);
  const errors = useMemo(() => metric.bursts && new BurstErrors(reading, metric.bursts), [reading]);

  // A module keeps its colour whatever is chosen later.
  const modules = useMemo(() => rankModules(whole), [written]);
  const colours = useMemo(() => moduleColours(reading, modules, palette), [reading, palette]);
  return { ...basis, page, profile, metric, filter, range, reading, errors, whole, colours };
}
