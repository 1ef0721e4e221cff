import type { JSX } from "preact";
import { useSession } from "../../state/session";
import { Empty } from "../../ui/empty";
import { WholeRunNotice } from "../../ui/notice";
import { RooflineCards } from "./roofline";
import { VariableCards } from "./variables";

export function CachesView(): JSX.Element {
  const { roofline, variables } = useSession().page;
  if (!roofline && !variables)
    return (
      <Empty title="No cache misses by variable, and no roofline">
        Record with <code>sonde record --cache</code> for the first. For the second, record once as
        usual and once with <code>--roofline</code>, and give both to{" "}
        <code>sonde html SAMPLED --with COUNTED</code>.
      </Empty>
    );
  return (
    <div class="report">
      <WholeRunNotice />
      {roofline && <RooflineCards roofline={roofline} />}
      {variables && <VariableCards levels={variables} />}
    </div>
  );
}
