import { Keyboard } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { IconButton } from "../../ui/icon-button.tsx";
import { Kbd } from "../../ui/kbd.tsx";
import { Popover } from "../../ui/popover.tsx";
import type { Sort } from "../grid/sort-rows.ts";
import { fillBlock, rowsOf } from "./cell-block.ts";
import { choicesOf } from "./cell-editor.tsx";
import { KEEP_COLUMN, moveCursor } from "./grid-cursor.ts";
import { cellAt, withKept } from "./table-edits.ts";
import type { EditableTable, GridEditing } from "./use-grid-editing.ts";

/** `Mod` is Ctrl, or ⌘ on a Mac. */
const GRID_KEYS: [keys: string, does: string][] = [
  ["Arrows", "Move"],
  ["Shift+Arrows", "Select cells"],
  ["Mod+F", "Search the rows"],
  ["Mod+A", "Select all"],
  ["Space", "Keep or drop the selected rows"],
  ["Enter", "Edit the cell"],
  ["Escape", "Take the edit back"],
  ["Delete", "Empty the selected cells"],
  ["Mod+D", "Fill down"],
  ["Mod+C", "Copy"],
  ["Mod+V", "Paste"],
  ["Mod+Enter", "Add a row"],
  ["Alt+↑ or ↓", "Sort by the column"],
  ["Mod+Z", "Undo; with Shift, redo"],
];

/** What a key does while the grid itself has the focus. Undefined for a key that is left to the browser. */
export function actionOfKey(
  event: KeyboardEvent,
  editable: EditableTable,
  editing: GridEditing,
  onSort: (sort: Sort) => void,
): (() => void) | undefined {
  const { table, columns, shown, edits, onChange } = editable;
  const { cursor, block, size } = editing;
  const { key, shiftKey, altKey } = event;
  // AltGr, which types characters such as @, is reported as Ctrl and Alt.
  const isCommand = (event.ctrlKey || event.metaKey) && !altKey;
  const command = isCommand ? key.toLowerCase() : undefined;
  if (command === "z") return shiftKey ? editable.redo : editable.undo;
  if (command === "y") return editable.redo;
  if (command === "enter") return editing.addRow;
  const row = shown[cursor.position];
  if (row === undefined) return undefined;

  const isOnCell = cursor.column !== KEEP_COLUMN;
  if (altKey && key.startsWith("Arrow")) {
    if (!isOnCell || (key !== "ArrowUp" && key !== "ArrowDown")) return undefined;
    return () => onSort({ column: cursor.column, direction: key === "ArrowUp" ? "ascending" : "descending" });
  }
  const next = moveCursor(cursor, key, isCommand, size);
  if (next) return () => editing.go(next, shiftKey);
  if (command === "a") return editing.selectAll;
  if (command === "d") {
    // With one row selected, it is filled from the row above.
    const source = shown[block.top === block.bottom ? Math.max(0, block.top - 1) : block.top] ?? row;
    return () => onChange(fillBlock(editable, block, (column) => cellAt(table, edits, { row: source, column })));
  }
  if (isCommand) return undefined;
  if (key === "Escape") return () => editing.go(cursor);
  if (key === " " || (key === "Enter" && !isOnCell))
    return () => onChange(withKept(edits, rowsOf(shown, block), edits.dropped.includes(row)));
  if (key === "Delete" || key === "Backspace") return () => onChange(fillBlock(editable, block, () => ""));
  if (!isOnCell) return undefined;
  if (key === "Enter" || key === "F2") return () => editing.open(cursor);
  return key.length === 1 ? () => editing.open(cursor, choicesOf(columns[cursor.column]) ? undefined : key) : undefined;
}

export function KeysHelp({ keys: listed = GRID_KEYS }: { keys?: typeof GRID_KEYS }): ReactNode {
  const mod = /Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl+";
  return (
    <Popover
      label="Keys"
      align="end"
      trigger={<IconButton icon={Keyboard} label="Keys" className="max-md:hidden" />}
      className="p-3"
    >
      <dl className="grid grid-cols-[1fr_auto] items-center gap-x-6 gap-y-1.5">
        {listed.map(([keys, does]) => (
          <div key={keys} className="contents">
            <dt>{does}</dt>
            <dd className="text-right">
              <Kbd>{keys.replace("Mod+", mod)}</Kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Popover>
  );
}
