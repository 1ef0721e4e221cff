import { clamp } from "../model/numbers";

type KeyHandler = (event: KeyboardEvent) => void;

/** Makes a key handler from a table of actions by `KeyboardEvent.key`. */
export function onKeys(actions: Partial<Record<string, KeyHandler>>): KeyHandler {
  return (event) => {
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  };
}

/** The keys that move a cursor through a list. */
export function listKeys(
  cursor: number,
  length: number,
  move: (row: number) => void,
): Record<string, () => void> {
  const to = (row: number) => (): void => {
    if (length > 0) move(clamp(row, 0, length - 1));
  };
  return {
    ArrowUp: to(cursor - 1),
    ArrowDown: to(cursor + 1),
    PageUp: to(cursor - 15),
    PageDown: to(cursor + 15),
    Home: to(0),
    End: to(length - 1),
  };
}
