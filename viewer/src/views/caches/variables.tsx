// The variables that miss a cache, and the lines that use the selected one.
import type { JSX } from "preact";
import type { MissingLine, Variable, Variables } from "../../data/caches";
import { NONE } from "../../data/profile";
import { parseIndex } from "../../state/route";
import { useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { meterColumn, textColumn } from "../../ui/columns";
import { Switch } from "../../ui/controls";
import { percent, position, shortCount } from "../../ui/format";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

function missesColumn<Row extends { misses: number }>(total: number): TableColumn<Row> {
  const format = (misses: number): string => `${shortCount(misses)} · ${percent(misses / total)}`;
  return meterColumn("Misses", ({ misses }) => misses, format, { whole: total, width: 190 });
}

function Lines({ variable }: { variable: Variable }): JSX.Element {
  const session = useSession();
  const columns: TableColumn<MissingLine>[] = [
    missesColumn(variable.misses),
    textColumn("Function", ({ fn, name }) => (fn === NONE ? name : session.profile.shortName(fn))),
    textColumn("Line", (line) => positionText(session, line)),
  ];
  return (
    <Card title="Where it is missed" hint={variable.name} isWide>
      <Table
        label="Lines that miss"
        columns={columns}
        rows={variable.lines}
        rowLimit={8}
        onChoose={(line) => session.navigate(showPosition(line))}
      />
    </Card>
  );
}

export function VariableCards({ levels }: { levels: Variables }): JSX.Element {
  const { route, navigate } = useSession();
  const level = route.level === "last" ? "last" : "first";
  const { total, isEstimate, variables } = levels[level];
  const selected = variables.at(parseIndex(route.variable, variables.length) ?? 0);
  const select = (variable: Variable): void =>
    navigate({ variable: `${variables.indexOf(variable)}` }, "replace");
  const columns: TableColumn<Variable>[] = [
    missesColumn(total),
    textColumn("Variable", ({ name }) => name),
    { ...textColumn("Storage", ({ storage }) => storage ?? ""), width: "0.3fr" },
    textColumn("Declared or allocated", ({ path, line }) => position(path ?? undefined, line)),
    textColumn("Module", ({ module }) => module ?? ""),
  ];
  const choice = (
    <Switch
      label="Cache"
      choices={[
        ["first", "First level"],
        ["last", "Last level"],
      ]}
      value={level}
      onChange={(next) => navigate({ level: next, variable: "" })}
    />
  );
  return (
    <>
      <Card title="Misses by variable" hint={isEstimate ? "Estimated" : ""} aside={choice} isWide>
        <Table
          label="Variables"
          columns={columns}
          rows={variables}
          rowLimit={12}
          isSelected={(variable) => variable === selected}
          onChoose={select}
          onReach={select}
        />
      </Card>
      {selected && <Lines variable={selected} />}
    </>
  );
}
