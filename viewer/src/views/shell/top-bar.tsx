import type { JSX } from "preact";
import { showCode } from "../../state/route";
import { useSession } from "../../state/session";
import { Checkbox, IconButton, Select, Switch } from "../../ui/controls";
import { metricTitle } from "../../ui/cost";
import { Icon } from "../../ui/icon";
import { Link } from "../../ui/link";
import { findView, viewsWithTabs } from "./views";

export function TopBar({ onShowKeys }: { onShowKeys: () => void }): JSX.Element {
  const session = useSession();
  const { route, navigate, profile, metric } = session;
  return (
    <header class="top-bar">
      <span class="brand">
        <Icon name="sonde" />
        sonde
      </span>
      <nav class="tabs" aria-label="Views">
        {viewsWithTabs(session.page).map((view) => (
          <Link
            to={{ view: view.id }}
            isCurrent={view === findView(route.view)}
            class={view.hasData?.(session.page) === false ? "idle" : undefined}
          >
            {view.label}
          </Link>
        ))}
      </nav>
      <span class="spacer" />
      <Checkbox
        label="My code"
        checked={session.onlyOwn}
        onChange={(onlyOwn) => navigate(showCode(onlyOwn))}
      />
      <Select
        label="Metric"
        choices={profile.amounts.map((each) => [each.name, metricTitle(each)])}
        value={metric.name}
        onChange={(name) => navigate({ metric: name })}
      />
      <Switch
        label="Units"
        choices={[
          ["share", "%"],
          ["amount", metric.isTime ? "Time" : metric.unit === "bytes" ? "Bytes" : "Count"],
        ]}
        value={route.units}
        onChange={(units) => navigate({ units })}
      />
      <span class="field">
        <IconButton icon="theme" label="Switch light and dark" onClick={session.switchTheme} />
        <IconButton icon="keys" label="Keyboard shortcuts" onClick={onShowKeys} />
      </span>
    </header>
  );
}
