import { type ReactNode, useEffect } from "react";
import { Dialog } from "../../ui/dialog.tsx";
import { Kbd, withModifier } from "../../ui/kbd.tsx";
import { useEditorStore } from "../editor-store.ts";
import type { Editor } from "../use-editor.ts";
import type { Command } from "./command.ts";
import { COMMAND_GROUPS, COMMANDS } from "./commands.ts";
import { describeKeys, type Keys, keyScopeOf, matchesKeys } from "./keys.ts";

export function ShortcutSheet(): ReactNode {
  const store = useEditorStore();
  const groups = COMMAND_GROUPS.map(({ heading, commands }) => ({
    heading,
    rows: commands.map(({ label, keys }) => [label, describeKeys(keys[0])]),
  }));
  const moving = [
    ["Next stage or edge", "Tab"],
    ["Select it", "Enter"],
    ["Move the selection", "Arrow keys"],
    ["Select several", "Shift+click, or drag"],
    ["Drag a copy", "Alt+drag"],
    ["Call off a drag", "Esc"],
    ["Pan", "Scroll, or Space+drag"],
    ["Zoom", `Pinch, or ${withModifier("scroll")}`],
  ];
  const saving = { heading: "Versions", rows: [["Save a version", withModifier("S")]] };
  return (
    <Dialog wide title="Keyboard shortcuts" onClose={() => store.setState({ overlay: null })}>
      <div className="gap-10 sm:columns-2">
        {[...groups, { heading: "Get around", rows: moving }, saving].map(({ heading, rows }) => (
          <section key={heading} className="break-inside-avoid pb-4">
            <h3 className="mb-1 font-semibold text-sm">{heading}</h3>
            <dl>
              {rows.map(([label, keys]) => (
                <div key={label} className="flex h-6.5 items-center justify-between">
                  <dt>{label}</dt>
                  <dd>
                    <Kbd>{keys}</Kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}

export function useShortcuts(editor: Editor): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.defaultPrevented || event.isComposing) return;
      const command = Object.values<Command>(COMMANDS).find((candidate) =>
        candidate.keys.some((keys) => matchesKeys(keys, event) && isHeard(candidate, keys, event.target)),
      );
      if (!command || command.isNative || command.isAvailable?.(editor) === false) return;
      event.preventDefault();
      command.run(editor);
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [editor]);
}

function isHeard(command: Command, { mod }: Keys, target: EventTarget | null): boolean {
  switch (keyScopeOf(target)) {
    case "canvas":
      return true;
    case "page":
      return mod === true;
    case "text":
      return command === COMMANDS.commands;
    case "popup":
      return false;
  }
}
