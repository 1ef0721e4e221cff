// Which ranks, threads and parts are in view.
import { type Lanes, NONE } from "../data/profile";

type Span = [first: number, last: number];

/** Null keeps everything. */
export type NumberList = Span[] | null;

export interface Filter {
  ranks: NumberList;
  threads: NumberList;
  parts: NumberList;
}

/** Reads "0,4-7", as the command line does. Gives null for anything else. */
export function parseList(text: string): NumberList {
  const spans: Span[] = [];
  for (const word of text.split(",")) {
    const match = /^\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?$/.exec(word);
    if (!match) return null;
    const span: Span = [Number(match[1]), Number(match[2] ?? match[1])];
    if (span[0] > span[1]) return null;
    spans.push(span);
  }
  return spans;
}

export function listHas(list: NumberList, first: number, last = first): boolean {
  return list?.some(([from, to]) => from <= last && first <= to) ?? true;
}

export function selectLanes(lanes: Lanes, filter: Filter): Uint8Array {
  return Uint8Array.from(lanes.thread, (thread, lane) =>
    Number(
      listHas(filter.ranks, lanes.firstRank[lane], lanes.lastRank[lane]) &&
        (thread === NONE || listHas(filter.threads, thread)) &&
        (lanes.part[lane] === NONE || listHas(filter.parts, lanes.part[lane])),
    ),
  );
}

export function spanText(first: number, last: number): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

/** The ranks that are in view. Where lanes hold several ranks, they are more than was asked for. */
export function selectedRanks(lanes: Lanes, selected: Uint8Array): string {
  const spans: Span[] = [];
  const chosen = [...selected.keys()].filter((lane) => selected[lane]);
  for (const lane of chosen.sort((a, b) => lanes.firstRank[a] - lanes.firstRank[b])) {
    const previous = spans.at(-1);
    if (previous && lanes.firstRank[lane] <= previous[1] + 1) previous[1] = lanes.lastRank[lane];
    else spans.push([lanes.firstRank[lane], lanes.lastRank[lane]]);
  }
  return spans.map(([first, last]) => spanText(first, last)).join(",");
}
