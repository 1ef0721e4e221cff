import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { SiteCall } from "../../model/calls";
import { largest, sum } from "../../model/numbers";
import type { Reading } from "../../model/reading";
import { chooseLine, isChosenLine, showFunction } from "../../state/route";
import { useSession } from "../../state/session";
import { boundSign, shortCost } from "../../ui/cost";
import { ChargeNote } from "../../ui/charge";
import { Empty } from "../../ui/empty";
import { baseName, plural } from "../../ui/format";
import { FunctionName } from "../../ui/function-name";
import { Link } from "../../ui/link";
import { Notice } from "../../ui/notice";
import { CostCell, Listing } from "./listing";
import { type SourceLayout, type SourceRow, layOutSource } from "./source-rows";

export function useSource(fn: number): SourceLayout {
  const { reading } = useSession();
  return useMemo(() => layOutSource(reading, fn), [reading, fn]);
}

function CallNote({ call }: { call: SiteCall }): JSX.Element {
  const session = useSession();
  const cost = boundSign(session, call.isBound) + shortCost(session, call.cost);
  return (
    <span class="aside">
      ↳
      <Link to={showFunction(call.fn)} isInList>
        <FunctionName fn={call.fn} isInlined={call.isInlined} />
      </Link>
      {[session.reading.knowsInclusive && cost, call.count > 0 && plural(call.count, "call")]
        .filter(Boolean)
        .join(" · ")}
    </span>
  );
}

function FileWarning({ file }: { file: number }): JSX.Element | null {
  const { profile, page } = useSession();
  const [source, name] = [profile.data.sources[file], baseName(profile.filePath(file) ?? "")];
  if (!page.hasSource) return <Notice>This page was written with --no-source.</Notice>;
  if (!source?.warning) return null;
  return <Notice isWarning={source.text !== null}>{`${name} ${source.warning}`}</Notice>;
}

export function SourceListing(props: { source: SourceLayout; isNarrow?: boolean }): JSX.Element {
  const { route, navigate, reading, profile } = useSession();
  const { rows, files } = props.source;
  const hasInclusive = reading.knowsInclusive && !props.isNarrow;
  const kind = reading.knowsInclusive ? "inclusive" : "self";
  const costOf = (row: SourceRow): number => (row.kind === "line" ? (row.cost?.[kind] ?? 0) : 0);
  const scale = largest(rows.map(costOf));
  const isSelected = (row: SourceRow): boolean => row.kind === "line" && isChosenLine(route, row);
  const selected = rows.findIndex(isSelected);

  function draw(row: SourceRow): JSX.Element {
    if (row.kind === "break") return <span class="aside">{row.text}</span>;
    const cost = row.kind === "line" ? row.cost : undefined;
    const sign = boundSign({ profile }, cost?.isBound);
    const locate = (part: "frameSelf" | "frameSubtree") => (each: Reading) =>
      sum(cost?.frames.map((frame) => each[part][frame]) ?? []);
    return (
      <>
        {(hasInclusive || props.isNarrow) && (
          <CostCell
            cost={costOf(row)}
            scale={scale}
            sign={sign}
            locate={locate(reading.knowsInclusive ? "frameSubtree" : "frameSelf")}
          />
        )}
        {!props.isNarrow && (
          <CostCell cost={cost?.self ?? 0} scale={scale} locate={locate("frameSelf")} />
        )}
        <span class="margin">{row.kind === "line" && row.line > 0 && row.line}</span>
        {"indentation" in row && <span>{row.indentation}</span>}
        {row.kind === "charge" && <ChargeNote charge={row.charge} />}
        {row.kind === "call" && <CallNote call={row.call} />}
        {row.kind === "line" && row.line === 0 && <span class="aside">Code without a line</span>}
        {row.kind === "line" && (
          <span class="text">
            {row.tokens.map(([token, text]) => (
              <span class={token && `token-${token}`}>{text}</span>
            ))}
          </span>
        )}
      </>
    );
  }

  function choose(row: SourceRow): void {
    if (row.kind === "call") navigate(showFunction(row.call.fn));
    if (row.kind === "line") navigate(chooseLine(row), "replace");
  }

  return (
    <>
      <FileWarning file={files[0]} />
      <Listing
        label="Source"
        header={
          <>
            {reading.knowsInclusive && <span class="cost">Inclusive</span>}
            {(!props.isNarrow || !reading.knowsInclusive) && <span class="cost">Self</span>}
            <span class="margin">Line</span>
          </>
        }
        rows={rows}
        target={selected >= 0 ? selected : rows.findIndex((row) => costOf(row) === scale)}
        draw={draw}
        isBreak={(row) => row.kind === "break"}
        isSelected={isSelected}
        onChoose={choose}
      />
    </>
  );
}

export function SourcePane({ fn }: { fn: number }): JSX.Element {
  const source = useSource(fn);
  const { profile } = useSession();
  const module = profile.moduleName(fn);
  if (source.files.length > 0) return <SourceListing source={source} />;
  if (module && profile.data.modules[profile.functions.module[fn]].isUnreadable)
    return (
      <Empty title="No source lines">
        {`The lines of ${module} could not be read. A warning on this page says why.`}
      </Empty>
    );
  return (
    <Empty title="No source lines" command={module && "gfortran -O2 -g ...\ng++ -O2 -g ..."}>
      {module
        ? `${module} has no line information for this function. Its callers show the lines that lead here. If the code is yours, build it with -g, which does not slow it, and record again.`
        : "This function has no code with lines in this profile."}
    </Empty>
  );
}
