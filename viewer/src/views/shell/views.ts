import type { JSX } from "preact";
import type { Page } from "../../data/page";
import { AdviceView } from "../advice/advice-view";
import { CachesView } from "../caches/caches-view";
import { CompareView } from "../compare/compare-view";
import { FlameView } from "../flame/flame-view";
import { FunctionsView } from "../functions/functions-view";
import { FilesView } from "../io/files-view";
import { MemoryView } from "../memory/memory-view";
import { Overview } from "../overview/overview";
import { LocksView } from "../parallel/locks-view";
import { RanksView } from "../parallel/ranks-view";
import { ThreadsView } from "../parallel/threads-view";
import { PeriodsView } from "../periods/periods-view";
import { ScalingView } from "../scaling/scaling-view";
import { TimelineView } from "../timeline/timeline-view";

interface View {
  id: string;
  label: string;
  Content: () => JSX.Element;
  /** Without data, a view's tab is faint, and the view says how to get some. */
  hasData?: (page: Page) => boolean;
  /** It needs an option that few runs have, so without data it has no tab. */
  isOptional?: boolean;
}

const VIEWS: View[] = [
  { id: "overview", label: "Overview", Content: Overview },
  { id: "functions", label: "Functions", Content: FunctionsView },
  { id: "flame", label: "Flame graph", Content: FlameView },
  {
    id: "timeline",
    label: "Timeline",
    Content: TimelineView,
    hasData: ({ timeline }) => !!timeline,
  },
  { id: "threads", label: "OpenMP", Content: ThreadsView, hasData: ({ openmp }) => !!openmp },
  {
    id: "ranks",
    label: "MPI",
    Content: RanksView,
    hasData: ({ run, mpi }) => !!mpi || run.ranks > 1,
  },
  {
    id: "advice",
    label: "Advice",
    Content: AdviceView,
    hasData: ({ advice }) => advice.groups.length > 0 || advice.nextStep !== null,
  },
  { id: "compare", label: "Compare", Content: CompareView, hasData: ({ base }) => !!base },
  { id: "memory", label: "Memory", Content: MemoryView, hasData: ({ memory }) => !!memory },
  { id: "periods", label: "Phases", Content: PeriodsView, hasData: ({ periods }) => !!periods },
  { id: "files", label: "Files", Content: FilesView, hasData: ({ io }) => !!io, isOptional: true },
  {
    id: "locks",
    label: "Locks",
    Content: LocksView,
    hasData: ({ locks }) => !!locks,
    isOptional: true,
  },
  {
    id: "scaling",
    label: "Scaling",
    Content: ScalingView,
    hasData: ({ scaling }) => !!scaling,
    isOptional: true,
  },
  {
    id: "caches",
    label: "Caches",
    Content: CachesView,
    hasData: ({ variables, roofline }) => !!variables || !!roofline,
    isOptional: true,
  },
];

export function viewsWithTabs(page: Page): View[] {
  return VIEWS.filter((view) => !view.isOptional || view.hasData?.(page));
}

export function findView(id: string): View {
  return VIEWS.find((view) => view.id === id) ?? VIEWS[0];
}
