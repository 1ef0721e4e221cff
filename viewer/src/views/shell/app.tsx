import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import type { Page } from "../../data/page";
import { SessionContext, useNewSession } from "../../state/session";
import { Empty } from "../../ui/empty";
import { useFollowingFocus } from "../../ui/focus";
import { hideTooltip } from "../../ui/tooltip";
import { FilterBar } from "./filter-bar";
import { ShortcutsDialog, useShortcuts } from "./shortcuts";
import { TopBar } from "./top-bar";
import { findView } from "./views";

export function App({ page }: { page: Page }): JSX.Element {
  const session = useNewSession(page);
  const [showsKeys, setShowsKeys] = useState(false);
  const [failure, forgetFailure] = useErrorBoundary(console.error) as [unknown, () => void];
  useShortcuts(session, () => setShowsKeys(true));
  useFollowingFocus(session.route);
  useEffect(() => {
    hideTooltip();
    forgetFailure();
  }, [session.route]);

  const view = findView(session.route.view);
  return (
    <SessionContext.Provider value={session}>
      <TopBar onShowKeys={() => setShowsKeys(true)} />
      <FilterBar />
      <main aria-label={view.label} tabIndex={-1}>
        {failure ? (
          <Empty title="This view failed" command={String(failure)}>
            That is a fault in sonde. The other views and the command line still show the profile.
          </Empty>
        ) : (
          <view.Content key={session.onlyOwn} />
        )}
      </main>
      {showsKeys && <ShortcutsDialog onClose={() => setShowsKeys(false)} />}
    </SessionContext.Provider>
  );
}
