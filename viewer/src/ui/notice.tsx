import type { ComponentChildren, JSX } from "preact";
import { useSession } from "../state/session";
import { Icon } from "./icon";

export function Notice(props: { isWarning?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <p class={props.isWarning ? "notice warning" : "notice"} role="note">
      <Icon name={props.isWarning ? "warning" : "note"} />
      <span>{props.children}</span>
    </p>
  );
}

/** For results that were worked out when the page was written. */
export function WholeRunNotice(): JSX.Element | null {
  const { reading, whole } = useSession();
  return reading === whole ? null : (
    <Notice>This view is of the whole run, whatever the filters.</Notice>
  );
}
