import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { showCode } from "../../state/route";
import { type Session, useSession } from "../../state/session";
import { IconButton } from "../../ui/controls";
import { showsAmounts } from "../../ui/cost";
import { focusWidget } from "../../ui/focus";
import { onKeys } from "../../ui/keys";
import { Facts } from "../../ui/tooltip";
import { viewsWithTabs } from "./views";

export function useShortcuts(session: Session, showKeys: () => void): void {
  const { navigate } = session;
  const focusSearch = (): void => document.querySelector<HTMLElement>(".search input")?.focus();
  const handle = onKeys({
    ...Object.fromEntries(
      viewsWithTabs(session.page).map(({ id }, index) => [index + 1, () => navigate({ view: id })]),
    ),
    "/": () => {
      if (!document.querySelector(".search")) navigate({ view: "functions", alone: "" });
      setTimeout(focusSearch);
    },
    "%": () => navigate({ units: showsAmounts(session) ? "share" : "amount" }),
    m: () => navigate(showCode(!session.onlyOwn)),
    n: () => focusWidget(1),
    p: () => focusWidget(-1),
    t: session.switchTheme,
    "?": showKeys,
  });
  useLayoutEffect(() => {
    function listen(event: KeyboardEvent): void {
      const { target } = event;
      const isTyping =
        target instanceof Element && target.matches("select, input:not([type=checkbox])");
      if (!isTyping && !document.querySelector("dialog[open]")) handle(event);
    }
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}

export function ShortcutsDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const { page } = useSession();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label="Keyboard shortcuts">
      <h2>
        Keyboard shortcuts
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </h2>
      <Facts
        facts={[
          [`1 to ${Math.min(viewsWithTabs(page).length, 9)}`, "Go to a view"],
          ["/", "Search"],
          ["%", "Switch between shares and amounts"],
          ["m", "Switch between all code and your own, charged with what it calls"],
          ["t", "Switch between light and dark"],
          ["n  p", "Go to the next or the previous table or drawing"],
          ["Tab", "Go to the next control; from a call graph, into its boxes"],
          ["Arrows", "Move within a table, listing, map, flame graph or timeline; pan a graph"],
          ["Enter", "Open a row; zoom to a box or to a range of time"],
          ["Shift Enter", "Open a flame graph's function, or the link in a row"],
          ["Shift ← →", "Select a range of time"],
          ["+  −  0", "Zoom a graph in, out, or to fit"],
          ["Esc", "Zoom out of a flame graph or timeline"],
          ["Alt ← →", "Go back and forward"],
        ]}
      />
      <p class="hint version">Written by sonde {page.version}</p>
    </dialog>
  );
}
