// The pieces of the views that read as a report.
import type { ComponentChildren, JSX } from "preact";
import type { RouteChange } from "../state/route";
import type { LegendEntry } from "../theme/colours";
import { Link } from "./link";

export function Card(props: {
  title: string;
  hint?: string;
  aside?: ComponentChildren;
  isWide?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class={props.isWide ? "card wide" : "card"} aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <span class="hint clip" title={props.hint}>
          {props.hint}
        </span>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

/** One headline number. */
export function Figure(props: {
  label: string;
  value: string;
  detail?: string;
  /** Draws a gauge, for a value from 0 to 1. */
  share?: number;
  to?: RouteChange;
}): JSX.Element {
  const content = (
    <>
      <span class="label">{props.label}</span>
      <span class="value">{props.value}</span>
      <span class="hint">{props.detail}</span>
      {props.share !== undefined && (
        <i class="gauge" style={{ "--share": `${100 * props.share}%` }} />
      )}
    </>
  );
  return props.to ? (
    <Link class="figure" to={props.to}>
      {content}
    </Link>
  ) : (
    <div class="figure">{content}</div>
  );
}

export function Swatch({ colour }: { colour: string }): JSX.Element {
  return <i class="swatch" style={{ background: colour }} />;
}

export function Legend(props: { entries: readonly LegendEntry[]; note?: string }): JSX.Element {
  return (
    <div class="legend">
      {props.entries.map(([colour, label]) => (
        <span>
          <Swatch colour={colour} />
          {label}
        </span>
      ))}
      {props.note && <span class="hint">{props.note}</span>}
    </div>
  );
}
