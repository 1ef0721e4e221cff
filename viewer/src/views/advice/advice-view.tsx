import type { JSX } from "preact";
import type { Finding } from "../../data/findings";
import { useSession } from "../../state/session";
import { Card } from "../../ui/card";
import { Empty } from "../../ui/empty";
import { percent } from "../../ui/format";
import { Link } from "../../ui/link";
import { WholeRunNotice } from "../../ui/notice";
import { PositionLink } from "../../ui/position";

const TOP_FINDINGS = 3;

function FindingItem(props: { finding: Finding; isBrief?: boolean }): JSX.Element {
  const { finding } = props;
  const text = useSession().profile.data.sources[finding.file]?.text;
  const line = !props.isBrief && text?.split("\n", finding.line)[finding.line - 1]?.trim();
  return (
    <article class="finding">
      <span class="stake">
        {percent(finding.share)}
        <span class="hint">at stake</span>
      </span>
      <h3>
        {finding.title}
        <PositionLink at={finding} />
      </h3>
      {line && <code class="clip">{line}</code>}
      {!props.isBrief && <p class="evidence">{finding.evidence}</p>}
      <p>{finding.remedy}</p>
    </article>
  );
}

export function TopAdvice(): JSX.Element | null {
  const { advice } = useSession().page;
  if (advice.length === 0) return null;
  return (
    <Card title="What to change" aside={<Link to={{ view: "advice" }}>All advice</Link>} isWide>
      {advice.slice(0, TOP_FINDINGS).map((finding) => (
        <FindingItem finding={finding} isBrief />
      ))}
    </Card>
  );
}

export function AdviceView(): JSX.Element {
  const { advice } = useSession().page;
  if (advice.length === 0)
    return (
      <Empty title="No advice" command="sonde record --cache PROGRAM">
        No rule found evidence in this profile. Rules about time, threads and ranks need a sampled
        profile; those about vectors and the cache need counts:
      </Empty>
    );
  return (
    <div class="report">
      <WholeRunNotice />
      <Card title="What to change" hint="The most cost at stake first" isWide>
        {advice.map((finding) => (
          <FindingItem finding={finding} />
        ))}
      </Card>
    </div>
  );
}
