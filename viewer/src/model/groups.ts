// Functions sorted into modules, files, or classes and Fortran modules.
import { costliestFirst } from "./calls";
import { intern } from "./numbers";
import type { Profile } from "./profile";
import type { Reading } from "./reading";

export type GroupKind = "module" | "file" | "class";

export interface Group {
  name: string;
  /** The sum of its functions' self costs. */
  cost: number;
  /** In the order in which they were given. */
  functions: number[];
}

function groupName(profile: Profile, kind: GroupKind, fn: number): string {
  if (profile.isMarker(fn)) return profile.shortName(fn);
  if (kind === "module") return profile.moduleName(fn) ?? "[unknown]";
  if (kind === "class") return profile.functions.scope[fn] ?? "[none]";
  return profile.filePath(profile.functions.file[fn]) ?? "[unknown]";
}

export function groupFunctions(reading: Reading, functions: number[], kind: GroupKind): Group[] {
  const groups = new Map<string, Group>();
  for (const fn of functions) {
    const name = groupName(reading.profile, kind, fn);
    const group = intern(groups, name, (): Group => ({ name, cost: 0, functions: [] }));
    group.cost += reading.self[fn];
    group.functions.push(fn);
  }
  return [...groups.values()].sort(costliestFirst);
}

/** What the group's functions cost in another reading. */
export function groupCost({ functions }: Group, reading: Reading): number {
  return functions.reduce((cost, fn) => cost + reading.self[fn], 0);
}
