import type { JSX } from "preact";
import type { Session } from "../../state/session";
import { FlameView } from "../flame/flame-view";
import { FunctionsView } from "../functions/functions-view";
import { Overview } from "../overview/overview";

interface View {
  id: string;
  label: string;
  Content: () => JSX.Element;
  /** Without data, a view's tab is faint, and the view says how to get some. */
  hasData?: (session: Session) => boolean;
}

export const VIEWS: View[] = [
  { id: "overview", label: "Overview", Content: Overview },
  { id: "functions", label: "Functions", Content: FunctionsView },
  { id: "flame", label: "Flame graph", Content: FlameView },
];

export function findView(id: string): View {
  return VIEWS.find((view) => view.id === id) ?? VIEWS[0];
}
