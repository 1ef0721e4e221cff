// What own code was charged for.
import type { JSX } from "preact";
import { type Charge, chargesOf } from "../model/own-code";
import { type Session, useSession } from "../state/session";
import { shortCost } from "./cost";
import { ScopedName } from "./function-name";
import type { TableColumn } from "./table";

export function ChargeNote({ charge }: { charge: Charge }): JSX.Element {
  const session = useSession();
  const { profile } = session;
  return (
    <span class="aside function-name" title={profile.functions.name[charge.callee]}>
      {shortCost(session, charge.cost)} in{" "}
      <ScopedName
        name={profile.functions.calleeName[charge.callee] ?? profile.shortName(charge.callee)}
      />
    </span>
  );
}

/** None unless the page shows own code alone. */
export function chargeColumn({ reading, profile, onlyOwn }: Session): TableColumn<number>[] {
  const largest = (fn: number): Charge | undefined =>
    chargesOf(reading, profile.framesByFunction.of(fn)).at(0);
  const cell = (fn: number): JSX.Element | null => {
    const charge = largest(fn);
    return charge ? <ChargeNote charge={charge} /> : null;
  };
  const order = (fn: number): number => largest(fn)?.cost ?? 0;
  return onlyOwn ? [{ title: "Charged for", width: "2.5fr", cell, order }] : [];
}
