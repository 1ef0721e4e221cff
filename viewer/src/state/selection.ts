import { largest } from "../model/numbers";
import { parseIndex } from "./route";
import type { Session } from "./session";

/** The function that the URL names, or else the one with the most self cost. */
export function selectedFunction({ route, profile, reading }: Session): number | null {
  const chosen = parseIndex(route.fn, profile.functionCount);
  if (chosen !== null) return chosen;
  const most = largest(reading.self);
  return most > 0 ? reading.self.indexOf(most) : null;
}
