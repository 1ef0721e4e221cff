import type { ComponentChildren, JSX } from "preact";
import type { Run } from "../data/page";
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

/** For results that were worked out when the page was written. `canBeWritten` offers a narrower page. */
export function WholeRunNotice({ canBeWritten }: { canBeWritten?: boolean }): JSX.Element | null {
  const { reading, whole, page } = useSession();
  return reading === whole ? null : (
    <Notice>
      This view is of {page.filter ? "all that the page holds" : "the whole run"}, whatever the
      filters.{" "}
      {canBeWritten && (
        <>
          To narrow it, write a page with <code>sonde html</code> and <code>--rank</code>,{" "}
          <code>--focus</code>, <code>--phase</code>, <code>--from</code> or <code>--to</code>.
        </>
      )}
    </Notice>
  );
}

export function Warnings({ run, prefix = "" }: { run: Run; prefix?: string }): JSX.Element {
  const warnings = run.notes.filter(({ isWarning }) => isWarning);
  return (
    <>
      {warnings.map(({ text }) => (
        <Notice isWarning>{prefix + text}</Notice>
      ))}
    </>
  );
}
