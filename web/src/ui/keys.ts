import { useEffect, useEffectEvent, type KeyboardEvent as ReactKeyboardEvent } from "react";

/** Single-key shortcuts. They rest while a person types or a dialog is open. */
export function useKeys(bindings: Partial<Record<string, () => void>>) {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const isBusy = document.querySelector("dialog[open], :popover-open, :is(input, textarea, select):focus");
    const action = bindings[event.key];
    if (!action || isBusy || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => press(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** Ctrl-Enter or Cmd-Enter sends a form from any of its fields. */
export function submitOnModifiedEnter(event: ReactKeyboardEvent<HTMLFormElement>) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

/** Moves the focus so many places along `items`, or to the first if it is on none. */
export function moveFocus(items: NodeListOf<HTMLElement>, by: number) {
  const index = [...items].findIndex((item) => item === document.activeElement);
  items[index < 0 ? 0 : index + by]?.focus();
}
