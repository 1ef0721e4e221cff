// A profile's costs, as src/formats/html/ writes them. Tables are held as columns of equal length,
// things refer to each other by index, with NONE for none, and times are nanoseconds.

export type Column = Int32Array | Float64Array;

export const NONE = -1;

/** A weighted sum of the recorded metrics. */
export type Terms = [recorded: number, weight: number][];

export interface Metric {
  name: string;
  description: string | null;
  unit: string;
  isTime: boolean;
  /** Of the sample that a unit of cost is in, on average; 0 without samples. */
  sampleWeight: number;
  terms: Terms;
  /** The denominator of a rate; empty for other metrics. */
  per: Terms;
  /** Only for misses that were estimated from bursts. */
  bursts?: Bursts;
}

export interface Bursts {
  variance: Terms;
  doubt: Terms;
  /** What one burst stands for. */
  worth: number;
}

/** Each row says what one lane spent on one item. */
export interface Costs {
  item: Column;
  lane: Column;
  tally: Column;
  /** By recorded metric; null where nothing was spent. */
  values: (Column | null)[];
}

/** The threads that a filter can tell apart. NONE stands for no rank, or all threads or parts. */
export interface Lanes {
  firstRank: Column;
  lastRank: Column;
  thread: Column;
  part: Column;
  /** MPI's own threads, which stay out of wall time unless they are asked for. */
  isHelper: Column;
}

export interface Functions {
  name: string[];
  /** Without template arguments and parameters. */
  shortName: string[];
  symbol: (string | null)[];
  scope: (string | null)[];
  module: Column;
  file: Column;
  line: Column;
  isOwn: Column;
  /** What to say that a line is charged for, where that is not the short name. */
  calleeName: (string | null)[];
  /** How much its name says about a charge; see src/analysis/view/callees.h. */
  detail: Column;
  /** From 1 for functions that call each other, else 0. */
  cycle: Column;
  /** With call costs: which functions can all reach each other. */
  component: Column;
  /** With call costs: whether edges give only an upper bound of the inclusive cost. */
  isBound: Column;
  /** The component whose cost caps that bound. */
  ceiling: Column;
}

export interface Places {
  fn: Column;
  file: Column;
  line: Column;
  instruction: Column;
  isInlined: Column;
}

/** The tree of calling contexts. Parents come before their children. */
interface Frames {
  parent: Column;
  place: Column;
  /** The site that leads here from the parent. */
  site: Column;
  /** Only with own code alone: the function that the frame is charged for, or NONE. */
  callee?: Column;
}

/** All calls from one line of one function to another function. */
interface Sites {
  caller: Column;
  callee: Column;
  /** As the line names it, where the C library or sonde stepped in. Not among own code. */
  writtenCallee?: Column;
  file: Column;
  line: Column;
  isInlined: Column;
}

export interface Source {
  /** Null if it is missing or left out. */
  text: string | null;
  warning: string | null;
}

export const FLOW = { next: 0, jump: 1, branch: 2, call: 3, return: 4, trap: 5 } as const;

export interface Code {
  /** Stretches of instructions, each a function or a clone of one. */
  extents: { first: number; count: number; symbol: string | null }[];
  text: string[];
  called: (string | null)[];
  address: Column;
  flow: Column;
  target: Column;
  path: (string | null)[];
  line: Column;
  jumps: { source: Column; target: Column };
  /** By jump; the tally is how often it was taken. */
  jumpCosts: Costs;
  /** By instruction; the tally is how often it ran. */
  executions: Costs;
}

export interface ProfileData {
  isSampled: boolean;
  isTreeEstimated: boolean;
  /** The costs of functions and direct calls come from `callCosts`, as the tree is an estimate. */
  hasCallCosts: boolean;
  /** How some contexts divide among their inlined calls is an estimate. */
  hasEstimatedLines: boolean;
  /** Some stacks lack their middle, so the costs of calls are lower bounds. */
  isPruned: boolean;
  /** By recorded metric. */
  knowsInclusive: boolean[];
  /** The names of the recorded metrics. */
  recorded: string[];
  metrics: Metric[];
  defaultMetric: string;
  modules: { name: string; isProgram: boolean; isMarker: boolean; isUnreadable?: boolean }[];
  files: string[];
  sources: (Source | null)[];
  functions: Functions;
  places: Places;
  frames: Frames;
  sites: Sites;
  lanes: Lanes;
  /** By frame; the tally is samples. */
  selfCosts: Costs;
  /** Counted profiles: the calls that are made from each place, whose frame has no callers. */
  calls: { frame: Column; site: Column; isRecursive: Column };
  /** By call. The tally is how often it was made, and the values, if any, are inclusive. */
  callCosts: Costs;
  code: Code;
}
