import type { ComponentChildren, JSX } from "preact";
import { Icon } from "./icon";

export function Notice(props: { isWarning?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <p class={props.isWarning ? "notice warning" : "notice"} role="note">
      <Icon name={props.isWarning ? "warning" : "note"} />
      <span>{props.children}</span>
    </p>
  );
}
