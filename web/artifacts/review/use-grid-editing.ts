import { type RefObject, useId, useLayoutEffect, useRef, useState } from "react";
import type { Column } from "../../../shared/app/data-type.ts";
import { ROW_HEIGHT } from "../grid/row-window.ts";
import type { GridView } from "../grid/use-viewport.ts";
import { type Block, blockBetween, type ShownTable } from "./cell-block.ts";
import type { EditorExit } from "./cell-editor.tsx";
import { type Cursor, type GridSize, KEEP_COLUMN, moveCursor, within } from "./grid-cursor.ts";
import { cellAt, type TableEdits, withCells } from "./table-edits.ts";

export interface EditableTable extends ShownTable, EditHistory {
  /** The declaration of each of the table's columns that has one. */
  columns: (Column | undefined)[];
}

export interface GridEditing {
  grid: RefObject<HTMLTableElement | null>;
  size: GridSize;
  cursor: Cursor;
  /** The DOM id for the cell at the cursor. */
  cursorId: string;
  /** The selection, which is the cursor's cell alone until it is extended. */
  block: Block;
  isEditing: boolean;
  /** Puts the cursor on a cell, and the keyboard in the grid. With `extend`, the selection stretches to it. */
  go: (cursor: Cursor, extend?: boolean) => void;
  selectAll: () => void;
  /** Puts the cursor on a cell, and opens the cell unless it is a checkbox. `typed` replaces its text. */
  open: (cursor: Cursor, typed?: string) => void;
  write: (text: string) => void;
  close: (exit: EditorExit) => void;
  /** With `filled`, the row begins with that cell, and the cursor in the next. */
  addRow: (filled?: { column: number; text: string }) => void;
}

interface Selection {
  cursor: Cursor;
  anchor?: Cursor;
  /** The cursor's cell is brought into view once it has been drawn, since it may be in a row that is new. */
  reveal?: true;
}

/**
 * The focus stays on the table and a cursor names the cell, because a cell that scrolls away is unmounted. For the
 * same reason each keystroke is written at once: there is no pending text to lose. `order` changes when the rows do.
 */
export function useGridEditing(
  { table, columns, shown, edits, onChange }: EditableTable,
  { viewport, showRow }: GridView,
  order: unknown,
): GridEditing {
  const grid = useRef<HTMLTableElement>(null);
  const cursorId = useId();
  const [selection, select] = useState<Selection>({ cursor: { position: 0, column: KEEP_COLUMN } });
  /** The open cell's text from before it was opened. */
  const [opened, setOpened] = useState<{ before: string }>();
  const size = { rows: shown.length, columns: columns.length, rowsInView: Math.floor(viewport.height / ROW_HEIGHT) };
  const cursor = within(selection.cursor, size);
  const anchor = within(selection.anchor ?? cursor, size);
  const place = { row: shown[cursor.position] ?? 0, column: cursor.column };

  // A new filter or sort starts from its first row.
  useLayoutEffect(() => {
    select((last) => ({ cursor: { position: 0, column: last.cursor.column } }));
    setOpened(undefined);
  }, [order]);

  useLayoutEffect(() => {
    if (!selection.reveal) return;
    grid.current?.rows[0]?.cells[cursor.column + 1]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    showRow(cursor.position);
  }, [selection]);

  function go(next: Cursor, extend = false): void {
    grid.current?.focus({ preventScroll: true });
    setOpened(undefined);
    select({ cursor: next, anchor: extend ? anchor : undefined, reveal: true });
  }

  function selectAll(): void {
    const last = { position: size.rows - 1, column: size.columns - 1 };
    select({ cursor: { position: 0, column: 0 }, anchor: last });
  }

  function open(next: Cursor, typed?: string): void {
    go(next);
    if (next.column === KEEP_COLUMN) return;
    const cell = { row: shown[next.position] ?? 0, column: next.column };
    const gesture = { before: cellAt(table, edits, cell) };
    setOpened(gesture);
    if (typed !== undefined) onChange(withCells(table, edits, [{ ...cell, text: typed }]), gesture);
  }

  function write(text: string): void {
    onChange(withCells(table, edits, [{ ...place, text }]), opened);
  }

  function close(exit: EditorExit): void {
    if (exit === "cancel" && opened && opened.before !== cellAt(table, edits, place)) write(opened.before);
    if (exit === "blur") setOpened(undefined);
    else go(moveCursor(cursor, exit, false, size) ?? cursor);
  }

  function addRow(filled?: { column: number; text: string }): void {
    const gesture = { before: "" };
    const cells = filled ? [{ ...filled, row: table.rows.length + edits.added }] : [];
    onChange(withCells(table, { ...edits, added: edits.added + 1 }, cells), gesture);
    go({ position: shown.length, column: filled?.column === 0 ? 1 : 0 });
    setOpened(gesture);
  }

  const block = blockBetween(anchor, cursor);
  return { grid, size, cursor, cursorId, block, isEditing: !!opened, go, selectAll, open, write, close, addRow };
}

const DEPTH = 50;

interface EditHistory {
  /** Changes in a row with the same `gesture`, such as the keystrokes in one cell, are undone as one. */
  onChange: (edits: TableEdits, gesture?: object) => void;
  undo: () => void;
  redo: () => void;
}

export function useEditHistory(edits: TableEdits, store: (edits: TableEdits) => void): EditHistory {
  const history = useRef<{ past: TableEdits[]; future: TableEdits[]; gesture?: object }>({ past: [], future: [] });

  function onChange(next: TableEdits, gesture?: object): void {
    const { past } = history.current;
    const continues = gesture !== undefined && gesture === history.current.gesture;
    history.current = { past: continues ? past : [...past, edits].slice(-DEPTH), future: [], gesture };
    store(next);
  }

  function travel(from: TableEdits[], to: TableEdits[]): void {
    const next = from.pop();
    if (!next) return;
    to.push(edits);
    history.current.gesture = undefined;
    store(next);
  }

  return {
    onChange,
    undo: () => travel(history.current.past, history.current.future),
    redo: () => travel(history.current.future, history.current.past),
  };
}
