import type { ComponentChildren, JSX } from "preact";

/** Stands in for a view that has no data, and says how to get some. */
export function Empty(props: {
  title: string;
  command?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty">
      <h2>{props.title}</h2>
      <p>{props.children}</p>
      {props.command && <code>{props.command}</code>}
    </div>
  );
}
