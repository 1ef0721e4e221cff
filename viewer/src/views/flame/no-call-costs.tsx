import type { JSX } from "preact";
import { useSession } from "../../state/session";
import { Empty } from "../../ui/empty";

export const ESTIMATE_NOTE = "An estimate: this profile has calls, not stacks";

export function NoCallCosts(): JSX.Element {
  return (
    <Empty title="No tree of calls" command="sonde record PROGRAM">
      This profile has only self costs for {useSession().metric.name}. Choose another metric, or
      record stacks:
    </Empty>
  );
}
