import type { JSX } from "preact";
import type { Locator } from "../../model/burst-errors";
import { framesWithin } from "../../model/function-costs";
import { useSession } from "../../state/session";
import { errorText, inclusiveSign } from "../../ui/cost";
import { count, percent, position, shortAmount } from "../../ui/format";
import { FunctionName } from "../../ui/function-name";
import { Link } from "../../ui/link";

function Headline(props: {
  label: string;
  frames: () => Uint8Array;
  locate: Locator;
  sign?: string;
}): JSX.Element {
  const session = useSession();
  const { reading, metric } = session;
  const cost = props.locate(reading);
  const error =
    metric.sampleWeight > 0 && reading.total > 0
      ? reading.samplingError(props.frames(), metric.sampleWeight)
      : null;
  return (
    <>
      <dt class="hint">{props.label}</dt>
      <dd>
        <b>
          {props.sign}
          {percent(cost / reading.total)}
        </b>{" "}
        {error !== null && (
          <span class="hint" title="The 95% interval of sampling, in points">
            ±{(100 * error).toFixed(1)} ·{" "}
          </span>
        )}
        <span class="hint">
          {shortAmount(cost, metric) + errorText(session, props.locate, true)}
        </span>
      </dd>
    </>
  );
}

export function FunctionHeader({ fn }: { fn: number }): JSX.Element {
  const session = useSession();
  const { profile, reading } = session;
  const { name, file, line } = profile.functions;
  const details = [
    profile.moduleName(fn),
    position(profile.filePath(file[fn]), line[fn]),
    name[fn] !== profile.shortName(fn) && name[fn],
  ].filter(Boolean);
  return (
    <header class="function-header">
      <div class="spacer clip">
        <h1>
          <FunctionName fn={fn} />
        </h1>
        <p class="hint clip" title={details.join("\n")}>
          <Link to={{ view: "flame", fn: String(fn), focus: String(fn), zoom: "" }}>
            Flame graph
          </Link>
          {details.map((detail) => ` · ${detail}`)}
        </p>
      </div>
      <dl>
        {reading.knowsInclusive && (
          <Headline
            label="Inclusive"
            locate={(each) => each.inclusive[fn]}
            frames={() => framesWithin(profile, fn)}
            sign={inclusiveSign(session, fn)}
          />
        )}
        <Headline
          label="Self"
          locate={(each) => each.self[fn]}
          frames={() => Uint8Array.from(profile.frames.fn, (each) => Number(each === fn))}
        />
        {reading.calls[fn] > 0 && (
          <>
            <dt class="hint">Calls</dt>
            <dd>
              <b>{count(reading.calls[fn])}</b>
            </dd>
          </>
        )}
      </dl>
    </header>
  );
}
