import { type ComponentChildren, type JSX, render } from "preact";

const GAP = 14;

export type Fact = readonly [name: string, value: string];

export function showTooltip(pointer: MouseEvent, content: ComponentChildren): void {
  const tooltip = document.getElementById("tooltip");
  if (!tooltip) return;
  render(content, tooltip);
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(pointer.clientX + GAP, innerWidth - width - GAP);
  const below = pointer.clientY + GAP;
  const top = below + height < innerHeight ? below : pointer.clientY - GAP - height;
  tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip(): void {
  document.getElementById("tooltip")?.setAttribute("hidden", "");
}

export function Facts(props: { title?: string; facts: readonly Fact[] }): JSX.Element {
  return (
    <>
      {props.title && <strong>{props.title}</strong>}
      <dl class="facts">
        {props.facts.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
    </>
  );
}
