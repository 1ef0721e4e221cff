// Lays out a function's source: the lines around its costs, with its calls under their lines.
import type { SiteCall } from "../../model/calls";
import { type FileCost, type LineCost, costsByLine } from "../../model/lines";
import { type Charge, chargesOf } from "../../model/own-code";
import type { Reading } from "../../model/reading";
import { plural } from "../../ui/format";
import { type Tokens, highlight } from "./highlight";

const CONTEXT_LINES = 4;
const MOST_CHARGES = 2;
const LONGEST_SHOWN_GAP = 60;

export type SourceRow =
  | { kind: "break"; text: string }
  | { kind: "line"; file: number; line: number; tokens: Tokens; cost?: LineCost }
  | { kind: "call"; call: SiteCall; indentation: string }
  | { kind: "charge"; charge: Charge; indentation: string };

function stretches(numbers: number[], lineCount: number): [first: number, last: number][] {
  const found: [number, number][] = [];
  for (const line of numbers.sort((a, b) => a - b)) {
    const isInText = line > 0 && line <= lineCount;
    const last = isInText ? Math.min(line + CONTEXT_LINES, lineCount) : line;
    const previous = found.at(-1);
    if (previous && previous[0] > 0 && isInText && line - previous[1] <= LONGEST_SHOWN_GAP)
      previous[1] = last;
    else if (!previous || line > previous[1])
      found.push([isInText ? Math.max(1, line - CONTEXT_LINES) : line, last]);
  }
  return found;
}

function fileRows(reading: Reading, { file, lines }: FileCost): SourceRow[] {
  const { sources } = reading.profile.data;
  const path = reading.profile.filePath(file);
  const text = sources[file]?.text?.split("\n") ?? [];

  const rows: SourceRow[] = [{ kind: "break", text: path ?? "Unknown file" }];
  let shownUntil = 0;
  for (const [first, last] of stretches([...lines.keys()], text.length)) {
    if (shownUntil > 0 && text.length > 0)
      rows.push({ kind: "break", text: `${plural(first - shownUntil - 1, "line")} without cost` });
    const tokens = first > 0 ? highlight(path ?? "", text.slice(first - 1, last)) : [];
    for (let line = first; line <= last; line++) {
      const cost = lines.get(line);
      rows.push({ kind: "line", file, line, cost, tokens: tokens[line - first] ?? [] });
      const indentation = /^\s*/.exec(text[line - 1] ?? "")?.[0] ?? "";
      for (const call of cost?.calls ?? []) rows.push({ kind: "call", call, indentation });
      for (const charge of chargesOf(reading, cost?.frames ?? []).slice(0, MOST_CHARGES))
        rows.push({ kind: "charge", charge, indentation });
    }
    shownUntil = last;
  }
  return rows;
}

export interface SourceLayout {
  rows: SourceRow[];
  /** The files that have lines of the function. */
  files: number[];
}

export function layOutSource(reading: Reading, fn: number): SourceLayout {
  const files = costsByLine(reading, fn);
  return {
    rows: files.flatMap((file) => fileRows(reading, file)),
    files: files.filter(({ lines }) => lines.size > Number(lines.has(0))).map(({ file }) => file),
  };
}
