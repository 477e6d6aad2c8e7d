import { withModifier } from "../../ui/kbd.tsx";

/** `key` is as `KeyboardEvent.key` has it, in lower case for a letter. `mod` is Ctrl, or ⌘ on a Mac. */
export interface Keys {
  key: string;
  mod?: true;
  shift?: true;
}

type Pressed = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

export function matchesKeys({ key, mod, shift }: Keys, event: Pressed): boolean {
  if (event.altKey || (event.ctrlKey || event.metaKey) !== Boolean(mod)) return false;
  // Which signs and digits need Shift depends on the keyboard.
  if (!/^[a-z]$/.test(key)) return event.key === key;
  // On a keyboard with no Latin letters, the key in that letter's usual place stands for it.
  const letter = /^\P{ASCII}$/u.test(event.key) ? event.code.replace("Key", "") : event.key;
  return letter.toLowerCase() === key && event.shiftKey === Boolean(shift);
}

export function describeKeys({ key, mod, shift }: Keys): string {
  const name = `${shift ? "Shift+" : ""}${key.length === 1 ? key.toUpperCase() : key}`;
  return mod ? withModifier(name) : name;
}

/**
 * Whose keys they are. In `text` and in a `popup` they are never the graph's. Elsewhere on the `page` only shortcuts
 * with Ctrl are, so that Backspace on a button of the side panel deletes no stage.
 */
type KeyScope = "text" | "popup" | "canvas" | "page";

const TEXT_BOXES =
  'textarea, [role="textbox"], [contenteditable="true"], input:not([type="checkbox"], [type="radio"], [type="range"], [type="file"])';

export function keyScopeOf(target: EventTarget | null): KeyScope {
  if (!(target instanceof Element) || target === document.body) return "canvas";
  if (target.closest('[role="dialog"], [role="menu"], [role="listbox"]')) return "popup";
  if (target.closest(TEXT_BOXES)) return "text";
  return target.closest("[data-canvas-keys]") ? "canvas" : "page";
}

/** While a drag is under way, Escape calls it off and does nothing else. Returns the function that stops listening. */
export function onEscape(callOff: () => void): () => void {
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    window.removeEventListener("keydown", onKeyDown, true);
    callOff();
  }
  window.addEventListener("keydown", onKeyDown, true);
  return () => window.removeEventListener("keydown", onKeyDown, true);
}
