import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Group, groupCost, groupFunctions } from "../../model/groups";
import { ALL_FUNCTIONS, showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { Card, Swatch } from "../../ui/card";
import { costColumn } from "../../ui/cost";
import { Link } from "../../ui/link";
import { Table } from "../../ui/table";
import { estimateNote } from "../flame/no-call-costs";
import { FlamePreview, HotFunctionTable, WHOLE_FLAME_GRAPH } from "./previews";

const ROW_COUNT = 8;

export function HotFunctions(): JSX.Element {
  return (
    <Card
      title="Where the cost went"
      aside={<Link to={{ ...ALL_FUNCTIONS, sort: "Self" }}>All functions</Link>}
    >
      <HotFunctionTable rowLimit={ROW_COUNT} />
    </Card>
  );
}

export function Modules(): JSX.Element {
  const session = useSession();
  const { reading, colours } = session;
  const groups = useMemo(
    () =>
      groupFunctions(reading, reading.presentFunctions(), "module").filter(({ cost }) => cost > 0),
    [reading],
  );
  const rows = useMemo(() => groups.slice(0, ROW_COUNT - 1), [groups]);
  const hue = ({ functions }: Group): string => colours.hue(functions[0]);
  return (
    <Card
      title="By module"
      aside={<Link to={{ ...ALL_FUNCTIONS, groupBy: "module" }}>All modules</Link>}
    >
      <div class="body">
        <div class="stacked-bar">
          {groups
            .filter(({ cost }) => cost > reading.total / 400)
            .map((group) => (
              <i
                title={group.name}
                style={{ flex: group.cost / reading.total, background: hue(group) }}
              />
            ))}
        </div>
      </div>
      <Table<Group>
        label="Modules"
        columns={[
          costColumn(session, "Self", ({ cost }) => cost, { locate: groupCost }),
          {
            title: "Module",
            width: "1fr",
            cell: (group) => (
              <>
                <Swatch colour={hue(group)} />
                <span class="clip">{group.name}</span>
              </>
            ),
          },
        ]}
        rows={rows}
        rowLimit={ROW_COUNT}
        onChoose={({ name, functions }) =>
          session.navigate(
            showFunction(functions[0], { ...ALL_FUNCTIONS, groupBy: "module", group: name }),
          )
        }
      />
    </Card>
  );
}

export function FlameCard(): JSX.Element {
  const { profile } = useSession();
  return (
    <Card
      title="How it got there"
      hint={estimateNote(profile) ?? "Each function is below its caller"}
      aside={<Link to={WHOLE_FLAME_GRAPH}>Flame graph</Link>}
      isWide
    >
      <FlamePreview rowLimit={16} />
    </Card>
  );
}
