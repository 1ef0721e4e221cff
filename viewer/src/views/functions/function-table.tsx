import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Group, type GroupKind, groupCost, groupFunctions } from "../../model/groups";
import { functionMatcher } from "../../model/names";
import { showFunction } from "../../state/route";
import { type Session, useSession } from "../../state/session";
import { chargeColumn } from "../../ui/charge";
import { SearchBox, Select } from "../../ui/controls";
import { callsColumn, costColumn, inclusiveSign } from "../../ui/cost";
import { baseName, count, plural } from "../../ui/format";
import { functionColumn } from "../../ui/function-name";
import { Split } from "../../ui/split";
import { Table, type TableColumn, sorted } from "../../ui/table";

const GROUP_TITLES: Record<GroupKind, string> = {
  module: "Module",
  file: "File",
  class: "Class or Fortran module",
};

function isGroupKind(text: string): text is GroupKind {
  return Object.hasOwn(GROUP_TITLES, text);
}

export function inclusiveColumn(session: Session): TableColumn<number> {
  return costColumn(session, "Inclusive", (fn) => session.reading.inclusive[fn], {
    hint: "The cost of the function and of all that it calls. ≤ marks an upper bound, where only calls were recorded.",
    sign: (fn) => inclusiveSign(session, fn),
    locate: (fn, reading) => reading.inclusive[fn],
    isKnown: session.reading.knowsInclusive,
  });
}

export function selfColumn(session: Session): TableColumn<number> {
  return costColumn(session, "Self", (fn) => session.reading.self[fn], {
    hint: "The cost of the function's own code",
    locate: (fn, reading) => reading.self[fn],
  });
}

function GroupTable(props: { kind: GroupKind; groups: Group[]; chosen?: Group }): JSX.Element {
  const session = useSession();
  const title = session.route.search === "" ? "Self" : "Matches";
  const size = ({ functions }: Group): number => functions.length;
  const columns: TableColumn<Group>[] = [
    costColumn(session, title, ({ cost }) => cost, {
      hint: "The self cost of its functions that are listed",
      locate: groupCost,
    }),
    { title: "Functions", width: 82, cell: (group) => count(size(group)), order: size },
    {
      title: GROUP_TITLES[props.kind],
      width: "1fr",
      cell: ({ name }) => (
        <span class="clip" title={name}>
          {props.kind === "file" ? baseName(name) : name}
        </span>
      ),
      order: ({ name }) => name,
    },
  ];
  return (
    <Table
      key={title}
      label="Groups"
      columns={columns}
      rows={props.groups}
      sort={title}
      isSelected={(group) => group === props.chosen}
      onChoose={({ name }) => session.navigate({ group: name })}
      onReach={({ name }) => session.navigate({ group: name }, "replace")}
    />
  );
}

export function FunctionTable(props: {
  functions: number[];
  selected: number | null;
}): JSX.Element {
  const session = useSession();
  const { route, navigate, profile, reading } = session;
  const found = useMemo(() => {
    const isFound = functionMatcher(profile.functions, route.search);
    return route.search === "" ? props.functions : props.functions.filter(isFound);
  }, [props.functions, route.search]);
  const kind = isGroupKind(route.groupBy) ? route.groupBy : null;
  const groups = useMemo(() => (kind ? groupFunctions(reading, found, kind) : []), [found, kind]);
  const group = groups.find(({ name }) => name === route.group) ?? groups.at(0);
  const rows = group?.functions ?? found;
  const columns = [
    inclusiveColumn(session),
    selfColumn(session),
    ...callsColumn(session, (fn: number) => reading.calls[fn]),
    functionColumn(session, (fn: number) => fn),
    ...chargeColumn(session),
  ];
  const sort = route.sort || (reading.knowsInclusive ? "Inclusive" : "Self");

  const table = (
    <Table<number>
      label="Functions"
      columns={columns}
      rows={rows}
      sort={sort}
      onSort={(next) => navigate({ sort: next }, "replace")}
      isSelected={(fn) => fn === props.selected}
      onChoose={(fn) => navigate(showFunction(fn))}
      onReach={(fn) => navigate(showFunction(fn), "replace")}
      empty="No function matches."
    />
  );
  return (
    <>
      <div class="toolbar">
        <SearchBox
          label={`Search ${plural(props.functions.length, "function")}`}
          value={route.search}
          onInput={(search) => navigate({ search }, "replace")}
          onEnter={() => rows.length > 0 && navigate(showFunction(sorted(rows, columns, sort)[0]))}
        />
        <Select
          label="Group by"
          choices={[
            ["", "No grouping"],
            ["module", "By module"],
            ["file", "By file"],
            ["class", "By class or Fortran module"],
          ]}
          value={kind ?? ""}
          onChange={(groupBy) => navigate({ groupBy, group: "" })}
        />
      </div>
      {kind ? (
        <Split direction="column" share={0.3}>
          <GroupTable kind={kind} groups={groups} chosen={group} />
          {table}
        </Split>
      ) : (
        table
      )}
    </>
  );
}
