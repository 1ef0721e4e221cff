// Which mutexes the threads wait for, and who holds them meanwhile.
import type { JSX } from "preact";
import type { Contention } from "../../data/locks";
import { useSession } from "../../state/session";
import { Card, Figure } from "../../ui/card";
import { meterColumn } from "../../ui/columns";
import { Empty } from "../../ui/empty";
import { count, duration, percent } from "../../ui/format";
import { Warnings, WholeRunNotice } from "../../ui/notice";
import { PositionLink, showPosition } from "../../ui/position";
import { Table, type TableColumn } from "../../ui/table";

function columnsFor(total: number): TableColumn<Contention>[] {
  return [
    meterColumn("Wait", ({ wait }) => wait, duration, { whole: total, width: 160 }),
    { title: "Waits", width: 88, cell: ({ waits }) => count(waits), order: ({ waits }) => waits },
    {
      title: "Lock",
      width: "1.5fr",
      cell: ({ lock, kind, openWaits }) => (
        <span class="function-name" title={lock}>
          <span class="clip">{lock}</span>
          {kind !== "mutex" && <span class="badge">to {kind}</span>}
          {openWaits > 0 && <span class="badge">still waiting</span>}
        </span>
      ),
      order: ({ lock }) => lock,
    },
    { title: "Holder", width: "2fr", cell: ({ holder }) => <PositionLink at={holder} /> },
    { title: "Waiter", width: "2fr", cell: ({ waiter }) => <PositionLink at={waiter} /> },
  ];
}

export function LocksView(): JSX.Element {
  const { page, navigate } = useSession();
  const { locks, run } = page;
  if (!locks)
    return (
      <Empty title="This profile has no waits for locks" command="sonde record --locks ./model">
        This view shows which mutexes the threads wait for, and who holds them:
      </Empty>
    );
  return (
    <div class="report">
      <WholeRunNotice />
      <Warnings run={run} />
      <div class="figures">
        <Figure
          label="Waiting for locks"
          value={duration(locks.wait)}
          detail={`${percent(locks.wait / (locks.threadTime || 1))} of the waiting threads' time`}
        />
      </div>
      <Card title="Locks" hint="A wait is shared among those who held the lock meanwhile" isWide>
        <Table
          label="Locks"
          columns={columnsFor(locks.wait)}
          rows={locks.rows}
          rowLimit={20}
          empty="No thread waited for a lock."
          onOpen={({ holder }) => navigate(showPosition(holder))}
        />
      </Card>
    </div>
  );
}
