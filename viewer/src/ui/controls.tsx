import type { ComponentChildren, JSX } from "preact";
import { Icon, type IconName } from "./icon";

export type Choices = readonly (readonly [value: string, label: string])[];

interface ChoiceProps {
  label: string;
  choices: Choices;
  value: string;
  onChange: (value: string) => void;
}

/** A few choices side by side. */
export function Switch({ label, choices, value, onChange }: ChoiceProps): JSX.Element {
  return (
    <div class="switch" role="group" aria-label={label}>
      {choices.map(([choice, text]) => (
        <button aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Select({ label, choices, value, onChange }: ChoiceProps): JSX.Element {
  return (
    <select aria-label={label} value={value} onChange={(e) => onChange(e.currentTarget.value)}>
      {choices.map(([choice, text]) => (
        <option value={choice}>{text}</option>
      ))}
    </select>
  );
}

export function LabelledSelect(props: ChoiceProps): JSX.Element {
  return (
    <label class="field">
      {props.label}
      <Select {...props} />
    </label>
  );
}

export function Checkbox(props: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}): JSX.Element {
  return (
    <label class="field">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export function SearchBox(props: {
  label: string;
  value: string;
  onInput: (value: string) => void;
  onEnter?: () => void;
}): JSX.Element {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        spellcheck={false}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && props.onEnter?.()}
      />
      {props.value === "" && <kbd>/</kbd>}
    </label>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  onClick: () => void;
}): JSX.Element {
  return (
    <button
      class="icon-button"
      title={props.label}
      aria-label={props.label}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

/** A choice in force, and the way to undo it. */
export function Chip(props: {
  label: string;
  children: ComponentChildren;
  onClear: () => void;
}): JSX.Element {
  return (
    <span class="chip">
      <span class="clip">{props.children}</span>
      <IconButton icon="close" label={props.label} onClick={props.onClear} />
    </span>
  );
}
