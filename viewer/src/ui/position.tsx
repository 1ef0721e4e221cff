import type { JSX } from "preact";
import type { Position } from "../data/findings";
import { NONE } from "../data/profile";
import { type RouteChange, showFunction, showLine } from "../state/route";
import { type Session, useSession } from "../state/session";
import { position } from "./format";
import { Link } from "./link";

export function positionText({ profile }: Session, { file, line }: Position): string {
  return position(profile.filePath(file), line);
}

export function showPosition({ fn, line }: Position): RouteChange {
  if (fn === NONE) return {};
  return line > 0 ? showLine(fn, line) : showFunction(fn, { pane: "graph" });
}

export function PositionLink({ at }: { at: Position }): JSX.Element | null {
  const session = useSession();
  if (at.fn === NONE) return null;
  const parts = [session.profile.shortName(at.fn), positionText(session, at)];
  return (
    <Link class="clip" to={showPosition(at)}>
      {parts.filter(Boolean).join(" · ")}
    </Link>
  );
}
