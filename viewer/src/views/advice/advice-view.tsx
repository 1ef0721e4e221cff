import type { JSX } from "preact";
import type { Finding, FindingGroup } from "../../data/findings";
import { type Session, useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { metricTitle } from "../../ui/cost";
import { Empty } from "../../ui/empty";
import { Link } from "../../ui/link";
import { WholeRunNotice } from "../../ui/notice";
import { PositionLink } from "../../ui/position";
import { HotLoops } from "./loops";

const TOP_GROUPS = 3;

/** Advice is in the metric that the page was written with, whichever is chosen now. */
function describeGains({ profile }: Session): string {
  const metric = profile.findMetric(profile.data.defaultMetric);
  const whole = metric.isTime ? "the elapsed time" : metricTitle(metric);
  return `The greatest gain first · estimates, as shares of ${whole}`;
}

function Place({ finding }: { finding: Finding }): JSX.Element {
  const { profile } = useSession();
  const text = profile.data.sources[finding.file]?.text;
  const line = text?.split("\n", finding.line)[finding.line - 1]?.trim();
  return (
    <div class="place">
      <PositionLink at={finding} />
      {line && <code class="clip">{line}</code>}
      <p class="evidence">{finding.evidence}</p>
    </div>
  );
}

function GroupItem({ group, isBrief }: { group: FindingGroup; isBrief?: boolean }): JSX.Element {
  const [first, ...others] = group.findings;
  return (
    <article class="finding">
      <span class="stake">
        {group.gain}
        {group.gain && <span class="hint">to gain</span>}
      </span>
      <div>
        <h3>
          {group.title}
          {isBrief && first && <PositionLink at={first} />}
          {isBrief && others.length > 0 && <span class="hint">and {others.length} more</span>}
        </h3>
        <p>{group.remedy}</p>
        {!isBrief && group.findings.map((finding) => <Place finding={finding} />)}
      </div>
    </article>
  );
}

export function TopAdvice(): JSX.Element | null {
  const session = useSession();
  const { groups } = session.page.advice;
  if (groups.length === 0) return null;
  return (
    <Card
      title="What to change"
      hint={describeGains(session)}
      aside={<Link to={{ view: "advice" }}>All advice</Link>}
      isWide
    >
      {groups.slice(0, TOP_GROUPS).map((group) => (
        <GroupItem group={group} isBrief />
      ))}
    </Card>
  );
}

export function AdviceView(): JSX.Element {
  const session = useSession();
  const { groups, nextStep, loops } = session.page.advice;
  if (groups.length === 0 && loops.length === 0)
    return <Empty title="No advice">No rule found anything to change. {nextStep}</Empty>;
  return (
    <div class="report">
      <WholeRunNotice />
      <Card title="What to change" hint={describeGains(session)} isWide>
        {groups.length === 0 && <p class="no-finding">No rule found anything. {nextStep}</p>}
        {groups.map((group) => (
          <GroupItem group={group} />
        ))}
      </Card>
      <HotLoops loops={[...loops].sort((a, b) => b.share - a.share)} />
    </div>
  );
}
