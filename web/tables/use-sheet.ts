import { useRef, useState } from "react";
import { toast } from "sonner";
import { MOST_EDITED_ROWS } from "../../shared/stored-tables/changes.ts";
import { spellStoredCell } from "../../shared/stored-tables/stored-cell.ts";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import type { Notation } from "../../shared/table/cell-value.ts";
import type { Spelling } from "../../shared/table/spelling.ts";
import { messageOf } from "../api/refusal.ts";
import { type Block, blockBetween, clipboardText } from "../artifacts/review/cell-block.ts";
import type { EditorExit } from "../artifacts/review/cell-editor.tsx";
import type { Cursor } from "../artifacts/review/grid-cursor.ts";
import { formatCount } from "../ui/quantities.ts";
import { notationOf, withoutHeadings } from "./pasted-lines.ts";
import type { RowEdits } from "./use-row-edits.ts";
import type { GridRow, RowPages } from "./use-row-pages.ts";

/** The blank row after the last, in which a new one is typed. */
const NEW = "new";

/** It stays with its row when others come and go above it. */
interface Spot extends Cursor {
  id?: number | typeof NEW;
}

interface Editor {
  /** As it was when the cell was opened. */
  row: GridRow | typeof NEW;
  column: number;
  text: string;
  fault?: string;
}

/** The cursor, the selection and the open cell, and what keys and buttons do with them. */
export interface Sheet {
  cursor: Cursor;
  block: Block;
  editor: Editor | undefined;
  /** The new row's cells, until it is saved. */
  draft: string[];
  /** Of the selected rows that are stored. */
  selectedRows: number;
  go(to: Cursor, extend?: boolean): void;
  selectRow(position: number, extend: boolean): void;
  selectAll(): void;
  /** Goes to the first row, whichever that is once the rows have another order. */
  restart(): void;
  open(at: Cursor, typed?: string): void;
  write(text: string): void;
  close(exit: EditorExit): void;
  saveDraft(): void;
  dropDraft(): void;
  /** One value fills the selection. More are laid down from its first cell, and past the last row they are new rows. */
  paste(lines: string[][]): void;
  /** A cut empties the cells, once they are copied. */
  copy(clipboard: DataTransfer, isCut: boolean): void;
  deleteRows(): void;
}

const MOST_ROWS = `up to ${MOST_EDITED_ROWS.toLocaleString("en")} rows at once`;

export function useSheet(table: StoredTableReply, pages: RowPages, edits: RowEdits, focusGrid: () => void): Sheet {
  const { columns, can } = table;
  const { total } = pages;
  const blank = columns.map(() => "");
  const [spots, setSpots] = useState<{ cursor: Spot; anchor?: Spot }>({ cursor: { position: 0, column: 0 } });
  const [editor, setEditor] = useState<Editor>();
  const [draft, setDraft] = useState(blank);
  /** Giving the focus back blurs the editor, which must not close it a second time. */
  const isOpen = useRef(false);

  const inGrid = ({ position, column }: Cursor): Cursor => ({
    position: Math.max(0, Math.min(position, can.write ? total : total - 1)),
    column: Math.max(0, Math.min(column, columns.length - 1)),
  });
  const placeOf = ({ id, position, column }: Spot): Cursor =>
    inGrid({ column, position: id === NEW ? total : ((id && pages.positionOf(id)) ?? position) });
  const spotAt = (at: Cursor): Spot => ({ ...at, id: at.position === total ? NEW : pages.rowAt(at.position)?.id });
  const cursor = placeOf(spots.cursor);
  const block = blockBetween(cursor, placeOf(spots.anchor ?? spots.cursor));
  const lastStored = Math.min(block.bottom, total - 1);
  const missingKey = (cells: string[]): string | undefined =>
    columns.find(({ name }, at) => table.key.includes(name) && !cells[at]?.trim())?.name;

  function spell(text: string, at: number, isStored: boolean, notation?: Notation): Spelling {
    const column = columns[at];
    if (!column) return text;
    const isEmptyKey = isStored && text.trim() === "" && table.key.includes(column.name);
    const spelled = isEmptyKey
      ? { fault: "it is part of the key, so it cannot be empty" }
      : spellStoredCell(text, column, notation);
    return typeof spelled === "string" ? spelled : { fault: `${column.name}: ${spelled.fault}.` };
  }

  function move(to: Cursor, extend = false): void {
    const next = inGrid(to);
    setSpots((was) => ({ cursor: spotAt(next), anchor: extend ? (was.anchor ?? spotAt(cursor)) : undefined }));
    pages.view.showRow(next.position);
  }

  /** Gives whether there was a whole row to save. */
  function addRow(cells: string[]): boolean {
    if (missingKey(cells) !== undefined) return false;
    setDraft(blank);
    void edits.save({ add: [{ cells }] }).then((isSaved) => {
      if (!isSaved) setDraft((since) => (since.some(Boolean) ? since : cells));
    });
    return true;
  }

  /** Saves the open cell and closes it. Gives the new row's cells as they then are, or nothing while it stays open. */
  function commit(exit: EditorExit): string[] | undefined {
    if (!editor || !isOpen.current) return draft;
    const { row, column, text } = editor;
    const was = (row === NEW ? draft : row.cells)[column] ?? "";
    const spelled = exit === "cancel" || text === was ? was : spell(text, column, row !== NEW);
    if (typeof spelled !== "string" && exit !== "blur") {
      setEditor({ ...editor, fault: spelled.fault });
      return undefined;
    }
    isOpen.current = false;
    setEditor(undefined);
    const only = (cell: string): (string | null)[] => columns.map((_, at) => (at === column ? cell : null));
    if (typeof spelled !== "string") toast.error("Not saved", { description: spelled.fault });
    else if (row === NEW) {
      setDraft(draft.with(column, spelled));
      return draft.with(column, spelled);
    } else if (spelled !== was) void edits.save({ change: [{ id: row.id, cells: only(spelled), was: only(was) }] });
    return draft;
  }

  function close(exit: EditorExit): void {
    const cells = isOpen.current && commit(exit);
    if (!cells || exit === "blur") return;
    focusGrid();
    const { position, column } = cursor;
    const endsRow = exit === "ArrowDown" || (exit === "ArrowRight" && column === columns.length - 1);
    if (position === total && endsRow && addRow(cells)) move({ position, column: 0 });
    else if (exit === "ArrowDown") move({ position: position + 1, column });
    else if (exit !== "cancel") move({ position, column: column + (exit === "ArrowLeft" ? -1 : 1) });
  }

  /** Leaving the new row saves it, if it has its key. */
  function go(to: Cursor, extend = false): void {
    const cells = commit("blur");
    if (cells && cursor.position === total && inGrid(to).position !== total) addRow(cells);
    move(to, extend);
  }

  async function paste(copied: string[][]): Promise<void> {
    const [[single = "", second] = []] = copied;
    const isFill = copied.length <= 1 && second === undefined;
    const lines = withoutHeadings(copied, columns.slice(block.left));
    const height = isFill ? Math.max(1, lastStored - block.top + 1) : lines.length;
    if (height > MOST_EDITED_ROWS) throw new Error(`You can change ${MOST_ROWS} here. For more, use Import.`);
    if (lines.some((line) => line.slice(columns.length - block.left).some(Boolean)))
      throw new Error("That has more columns than there are from here to the right. Paste it further left.");
    const stored = await pages.load(block.top, Math.min(block.top + height, total) - 1);
    const notations = columns.map((column, at) => notationOf(lines, at - block.left, column));
    const rows = Array.from({ length: height }, (_, down) =>
      columns.map((_column, at) => {
        const text = isFill
          ? at >= block.left && at <= block.right
            ? single
            : undefined
          : lines[down]?.[at - block.left];
        const spelled = text === undefined ? null : spell(text, at, down < stored.length, notations[at]);
        if (spelled === null || typeof spelled === "string") return spelled;
        throw new Error(`Row ${(block.top + down + 1).toLocaleString("en")}, ${spelled.fault}`);
      }),
    );
    const added = rows
      .slice(stored.length)
      .map((cells, down) => cells.map((cell, at) => cell ?? (down === 0 ? draft[at] : "") ?? ""));
    const [first] = added;
    if (first && height === 1 && (isFill || missingKey(first))) return setDraft(first);
    const missing = added.map(missingKey).find(Boolean);
    if (missing) throw new Error(`Each new row needs its ${missing}, which is part of the key.`);
    const change = stored.map(({ id }, down) => ({ id, cells: rows[down] ?? [] }));
    if ((await edits.save({ change, add: added.map((cells) => ({ cells })) })) && first) setDraft(blank);
  }

  async function deleteRows(): Promise<void> {
    if (lastStored - block.top >= MOST_EDITED_ROWS) throw new Error(`You can delete ${MOST_ROWS} here.`);
    const remove = [...new Set((await pages.load(block.top, lastStored)).map(({ id }) => id))];
    if (remove.length === 0) return setDraft(blank);
    setSpots({ cursor: { position: block.top, column: cursor.column } });
    if (await edits.save({ remove }))
      toast(`${formatCount(remove.length, "row")} deleted. Undo brings ${remove.length > 1 ? "them" : "it"} back.`);
  }

  const textOf = (rows: GridRow[]): string =>
    clipboardText(rows.map((row) => edits.cellsOf(row).slice(block.left, block.right + 1)));

  async function copy(clipboard: DataTransfer): Promise<void> {
    if (lastStored - block.top >= MOST_EDITED_ROWS) throw new Error(`You can copy ${MOST_ROWS}. For more, use Export.`);
    const atHand = Array.from({ length: lastStored - block.top + 1 }, (_, down) => pages.rowAt(block.top + down));
    if (atHand.every((row) => row !== undefined)) return clipboard.setData("text/plain", textOf(atHand));
    // Browsers offer this only over HTTPS.
    if (!("clipboard" in navigator)) throw new Error("Select fewer rows, or use Export.");
    await navigator.clipboard.writeText(textOf(await pages.load(block.top, lastStored)));
  }

  const failing = (title: string) => (error: unknown) => toast.error(title, { description: messageOf(error) });

  return {
    cursor,
    block,
    editor,
    draft,
    selectedRows: lastStored - block.top + 1,
    go,
    selectRow(position, extend): void {
      go({ position, column: 0 }, extend);
      const column = position === total ? 0 : columns.length - 1;
      setSpots((now) => ({ ...now, anchor: { ...(now.anchor ?? now.cursor), column } }));
    },
    selectAll(): void {
      const last = inGrid({ position: total - 1, column: columns.length - 1 });
      setSpots({ cursor: spotAt({ position: 0, column: 0 }), anchor: spotAt(last) });
    },
    restart(): void {
      setSpots({ cursor: { position: 0, column: cursor.column } });
      pages.view.showRow(0);
    },
    open(at, typed): void {
      const stored = pages.rowAt(at.position);
      const row = at.position === total ? NEW : stored && { ...stored, cells: edits.cellsOf(stored) };
      if (!row) return;
      move(at);
      isOpen.current = true;
      setEditor({ row, column: at.column, text: typed ?? (row === NEW ? draft : row.cells)[at.column] ?? "" });
    },
    write: (text) => setEditor((was) => (was && can.write ? { ...was, text, fault: undefined } : was)),
    close,
    saveDraft(): void {
      if (addRow(draft)) move({ position: total, column: 0 });
    },
    dropDraft: () => setDraft(blank),
    paste: (lines) => void paste(lines).catch(failing("Nothing was changed")),
    copy: (clipboard, isCut) =>
      void copy(clipboard).then(() => {
        if (isCut && lastStored >= block.top) void paste([[""]]).catch(failing("Copied, but not emptied"));
      }, failing("Nothing was copied")),
    deleteRows: () => void deleteRows().catch(failing("Nothing was deleted")),
  };
}
