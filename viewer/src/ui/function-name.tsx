import type { JSX } from "preact";
import { splitScope } from "../model/names";
import { type Session, useSession } from "../state/session";
import { Swatch } from "./card";
import type { TableColumn } from "./table";

export function ScopedName({ name }: { name: string }): JSX.Element {
  const [scope, leaf] = splitScope(name);
  return (
    <span class="name">
      <span class="scope clip">
        <bdi>{scope}</bdi>
      </span>
      <span class="leaf clip">{leaf}</span>
    </span>
  );
}

function CycleBadge({ fn }: { fn: number }): JSX.Element | null {
  const cycle = useSession().profile.functions.cycle[fn];
  if (cycle === 0) return null;
  return (
    <span class="badge" title="It calls functions that call it back">
      cycle {cycle}
    </span>
  );
}

export function FunctionName(props: { fn: number; isInlined?: boolean }): JSX.Element {
  const { profile, colours } = useSession();
  const { fn } = props;
  const module = profile.moduleName(fn);
  return (
    <span class="function-name" title={profile.functions.name[fn] + (module ? `\n${module}` : "")}>
      <Swatch colour={colours.hue(fn)} />
      <ScopedName name={profile.shortName(fn)} />
      {props.isInlined && <span class="badge">inlined</span>}
      <CycleBadge fn={fn} />
    </span>
  );
}

export function functionColumn<Row>(
  { profile }: Session,
  fn: (row: Row) => number,
  title = "Function",
): TableColumn<Row> {
  return {
    title,
    width: "3fr",
    cell: (row) => <FunctionName fn={fn(row)} />,
    order: (row) => profile.functions.name[fn(row)],
  };
}
