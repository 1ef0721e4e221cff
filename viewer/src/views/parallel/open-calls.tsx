// Where the ranks of a hung or killed job stood at its end.
import type { JSX } from "preact";
import type { Hang, RankGroup } from "../../data/findings";
import { NONE } from "../../data/profile";
import { useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { textColumn } from "../../ui/columns";
import { seconds } from "../../ui/format";
import { FunctionName } from "../../ui/function-name";
import { Notice } from "../../ui/notice";
import { positionText, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

function rankColumn(title: string, text: (group: RankGroup) => string): TableColumn<RankGroup> {
  return {
    title,
    width: "0.8fr",
    cell: (group) => (
      <span class="clip" title={text(group)}>
        {text(group)}
      </span>
    ),
  };
}

function callers({ stack }: RankGroup): string {
  return stack
    .slice(1)
    .map((place) => place.function)
    .join(" ← ");
}

export function OpenCalls({ hang }: { hang: Hang }): JSX.Element {
  const session = useSession();
  const columns: TableColumn<RankGroup>[] = [
    rankColumn("Ranks", ({ ranksText }) => ranksText),
    { title: "Still in", width: "1fr", cell: ({ call, state }) => call ?? state },
    { title: "At least", width: 88, cell: ({ time }) => time !== null && seconds(time) },
    rankColumn("Waiting for", ({ waitsForText }) => waitsForText),
    { title: "Tag", width: 72, cell: ({ tag }) => tag },
    {
      title: "Function",
      width: "1.6fr",
      cell: ({ at }) => at.fn !== NONE && <FunctionName fn={at.fn} />,
    },
    textColumn("Line", ({ at }) => positionText(session, at)),
    textColumn("Called from", callers),
  ];
  return (
    <Card title="Calls that were still open" hint="When the job was last recorded" isWide>
      <Notice isWarning>{hang.verdict}</Notice>
      <Table
        label="Open calls"
        columns={columns}
        rows={hang.groups}
        rowLimit={10}
        onChoose={({ at }) => session.navigate(showPosition(at))}
      />
    </Card>
  );
}
