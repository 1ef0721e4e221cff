// A function's cost by line of source.
import { type SiteCall, callsBySite, costliestFirst } from "./calls";
import { intern, sum } from "./numbers";
import type { Reading } from "./reading";

export interface LineCost {
  self: number;
  inclusive: number;
  isBound: boolean;
  calls: SiteCall[];
  frames: number[];
}

export interface FileCost {
  file: number;
  cost: number;
  /** By number; 0 holds the cost that has no line. */
  lines: Map<number, LineCost>;
}

/** The function's own file comes first. Others hold code that was included or expanded into it.
 * Lines that cost nothing in view are kept, so that no filter or metric hides the source. */
export function costsByLine(reading: Reading, fn: number): FileCost[] {
  const { data, frames, framesByFunction, functions } = reading.profile;
  const files = new Map<number, FileCost>();
  function lineAt(file: number, line: number): LineCost {
    const { lines } = intern(files, file, () => ({ file, cost: 0, lines: new Map() }));
    return intern(lines, line, () => ({
      self: 0,
      inclusive: 0,
      isBound: false,
      calls: [],
      frames: [],
    }));
  }

  if (data.sources[functions.file[fn]]?.text && functions.line[fn] > 0)
    lineAt(functions.file[fn], functions.line[fn]);
  const coveredUntil = new Map<LineCost, number>();
  for (const frame of framesByFunction.of(fn)) {
    const place = data.frames.place[frame];
    const line = lineAt(data.places.file[place], data.places.line[place]);
    line.self += reading.frameSelf[frame];
    line.frames.push(frame);
    if (frames.position[frame] < (coveredUntil.get(line) ?? 0)) continue;
    coveredUntil.set(line, frames.end[frame]);
    line.inclusive += reading.frameSubtree[frame];
  }
  for (const call of callsBySite(reading, fn, "down"))
    lineAt(call.file, call.line).calls.push(call);

  for (const file of files.values()) {
    for (const line of file.lines.values()) {
      if (data.hasCallCosts) {
        const called = sum(line.calls.map(({ cost }) => cost));
        line.inclusive = Math.min(line.self + called, reading.inclusive[fn]);
        line.isBound = line.calls.some(({ isBound }) => isBound);
      }
      file.cost += line.inclusive;
    }
  }
  const isOwn = ({ file }: FileCost): number => Number(file === functions.file[fn]);
  return [...files.values()].sort((a, b) => isOwn(b) - isOwn(a) || costliestFirst(a, b));
}
