// The results of src/analysis/ that a page shows as they are. They are of the whole run.
import type { Column } from "./profile";

/** NONE, or 0 for the line, where unknown. */
export interface Position {
  fn: number;
  file: number;
  line: number;
}

export interface Finding extends Position {
  evidence: string;
  /** In the page's table of code, or NONE. */
  instruction: number;
}

/** Findings with one cause and one remedy. */
export interface FindingGroup {
  title: string;
  remedy: string;
  /** "12 to 30%"; empty if it has no price. */
  gain: string;
  findings: Finding[];
}

export interface Loop extends Position {
  instruction: number;
  /** Of the default metric's total. */
  share: number;
  obstacles: string | null;
  diagnosis: string | null;
}

export interface Advice {
  loops: Loop[];
  /** The greatest gain first. */
  groups: FindingGroup[];
  /** Without findings: the top cost, and what to look at. */
  nextStep: string | null;
}

/** But for `at`, as `sonde mpi --format json` has them, so times are seconds. */
export interface MpiCost {
  at: Position;
  function: string | null;
  calls: number;
  time: number | null;
  inclusive: number | null;
}

export interface MpiSite extends MpiCost {
  call: string;
  kind: string | null;
  via: string | null;
  bytes_sent: number | null;
  bytes_received: number | null;
  max_time: number | null;
  max_time_rank: number | null;
  wait: number | null;
  wait_error: number | null;
  transfer: number | null;
  callers: MpiCost[];
}

export interface MpiCause {
  at: Position;
  function: string | null;
  callee: string | null;
  call: string;
  rank: number;
  caused: number;
  caused_error: number;
}

/** Ranks that were in the same place at the end. The time is in seconds. */
export interface RankGroup {
  at: Position;
  ranksText: string;
  waitsForText: string;
  state: string;
  call: string | null;
  time: number | null;
  tag: number | null;
  stack: { function: string }[];
}

export interface Hang {
  verdict: string;
  groups: RankGroup[];
}

export interface Mpi {
  /** If not, costs are in the default metric, and there are no bytes or links. */
  isTimed: boolean;
  /** As `sonde mpi --format json` has it. */
  job: {
    library: string | null;
    load_balance: number | null;
    communication_efficiency: number | null;
    serialisation_efficiency: number | null;
    serialisation_efficiency_error: number | null;
    transfer_efficiency: number | null;
    transfer_efficiency_error: number | null;
    wait: number | null;
    transfer: number | null;
    parallel_efficiency: number | null;
    openmp_efficiency: number | null;
    hybrid_efficiency: number | null;
    busiest_rank: number | null;
  };
  sites: MpiSite[];
  /** With libraries' calls at the user's lines; null if that changes nothing. */
  ownSites: MpiSite[] | null;
  hang: Hang | null;
  causes: MpiCause[];
  waitWarnings: string[];
  ranks: { rank: Column; host: (string | null)[]; useful: Column; inMpi: Column };
  /** Senders and receivers are blocks of `ranksPerCell` ranks, `side` of them. Null in a focus or window. */
  matrix: {
    side: number;
    ranksPerCell: number;
    rankCount: number;
    sender: Column;
    receiver: Column;
    messages: Column;
    bytes: Column;
  } | null;
}

export const VERDICT = { unknown: 0, same: 1, changed: 2 } as const;

/** Whether changes in a sampled time exceed the noise, for each pair of functions. */
export interface Verdicts {
  total: number;
  /** By what share the same code may differ from run to run. */
  drift: number;
  /** The amount that one sample stands for. */
  sampleWeight: number;
  before: Column;
  after: Column;
  self: Column;
  inclusive: Column;
}

export interface Wait extends Position {
  kind: string;
  count: number;
  wait: number;
  overhead: number;
}

export interface RegionCaller extends Position {
  instances: number;
  elapsed: number;
  potentialGain: number;
}

export interface Region extends Position {
  /** The function that holds the directive; `fn` is the region's body. */
  holder: string | null;
  isNested: boolean;
  threads: number;
  instances: number;
  elapsed: number;
  imbalance: number;
  lockWait: number;
  overhead: number;
  potentialGain: number;
  waits: Wait[];
  callers: RegionCaller[];
}

/** But for `at`, as `sonde openmp --by cause` has it, so times are seconds. */
export interface BarrierCause {
  at: Position;
  caused: number;
  caused_error: number;
  callee: string | null;
  asleep: boolean;
  region: string;
}

/** With several ranks, times are means over them. */
export interface OpenMp {
  ranks: number;
  threads: number;
  processors: number;
  elapsed: number;
  serial: number;
  serialInMpi: number;
  efficiency: number | null;
  /** The time with 0, 1, 2, ... threads at work. Empty under a focus. */
  utilisation: Column;
  regions: Region[];
  serialFunctions: { fn: Column; time: Column };
  own: Pick<OpenMp, "regions" | "serialFunctions">;
  causes: BarrierCause[];
}
