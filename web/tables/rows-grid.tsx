import { clsx } from "clsx";
import { Plus } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useState,
} from "react";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { type ColumnLook, columnLooks } from "../artifacts/grid/column-looks.ts";
import { CELL_CLASSES, cellPreview, GridFrame } from "../artifacts/grid/grid-frame.tsx";
import { CellText, useMarks } from "../artifacts/grid/matches.tsx";
import { NO_FILTER } from "../artifacts/grid/row-filter.ts";
import { ROW_HEIGHT, rowWindow } from "../artifacts/grid/row-window.ts";
import type { Sort } from "../artifacts/grid/sort-rows.ts";
import { clipboardLines, isInBlock } from "../artifacts/review/cell-block.ts";
import { CellEditor, choicesOf } from "../artifacts/review/cell-editor.tsx";
import { moveCursor } from "../artifacts/review/grid-cursor.ts";
import type { RowEdits } from "./use-row-edits.ts";
import type { RowPages } from "./use-row-pages.ts";
import type { Sheet } from "./use-sheet.ts";

/** `Mod` is Ctrl, or ⌘ on a Mac. */
export const SHEET_KEYS: [keys: string, does: string][] = [
  ["Arrows", "Move"],
  ["Tab", "Move along the row, and then out"],
  ["Shift+Arrows", "Select cells"],
  ["Mod+A", "Select all"],
  ["Enter", "Edit the cell, and save it"],
  ["Escape", "Take the edit back"],
  ["Delete", "Empty the selected cells"],
  ["Mod+C", "Copy"],
  ["Mod+X", "Cut"],
  ["Mod+V", "Paste"],
  ["Mod+Enter", "Add a row"],
  ["Mod+Delete", "Delete the selected rows"],
  ["Alt+↑ or ↓", "Sort by the column, or no longer"],
  ["Mod+F", "Search the rows"],
  ["Mod+Z", "Undo; with Shift, redo"],
];

interface RowsGridProps {
  table: StoredTableReply;
  grid: RefObject<HTMLTableElement | null>;
  pages: RowPages;
  edits: RowEdits;
  sheet: Sheet;
  search: string;
  sort: Sort | undefined;
  onSort: (sort: Sort | undefined) => void;
  onAddRow: () => void;
}

export function RowsGrid(props: RowsGridProps): ReactNode {
  const { table, grid, pages, sheet, search, sort, onSort } = props;
  const cursorId = useId();
  const looks = useLooks(table, pages);
  const marks = useMarks({ ...NO_FILTER, search }, looks);
  const { start, end } = rowWindow(pages.view.viewport);
  const { position, column } = sheet.cursor;
  useClipboard(props);
  useColumnInView(cursorId, column, pages.view.scroller);
  useCursorInView(sheet, pages);

  function onKeyDown(event: KeyboardEvent): void {
    const action = event.target === grid.current && actionOfKey(event, props);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <GridFrame
      scroller={pages.view.scroller}
      viewport={pages.view.viewport}
      ref={grid}
      role="grid"
      aria-label={`Rows of ${table.name}`}
      aria-description="Arrow keys move, and with Shift select. Enter opens the cell, and Escape closes it."
      aria-readonly={!table.can.write}
      aria-multiselectable
      aria-busy={pages.isLoading}
      aria-activedescendant={position >= start && position < end ? cursorId : undefined}
      onKeyDown={onKeyDown}
      looks={looks}
      sort={sort}
      onSort={onSort}
      lead={<span className="sr-only">Row</span>}
      empty={search ? "No row matches." : "This table has no rows."}
    >
      {(at) => (
        <Row
          key={at}
          {...props}
          {...{ looks, marks, cursorId }}
          position={at}
          isLow={at > 4 && at > (start + end) / 2}
        />
      )}
    </GridFrame>
  );
}

const NARROWEST = 130;

/** Judged from the first rows that arrive, so that columns hold still. */
function useLooks({ columns }: StoredTableReply, { rowAt }: RowPages): ColumnLook[] {
  const judge = (rows: string[][]): ColumnLook[] =>
    columnLooks({ columns: columns.map(({ name }) => name), rows }).map((look, at) => ({
      ...look,
      width: Math.max(NARROWEST, look.width + 16),
      isNumeric: columns[at]?.type === "number",
    }));
  const [judged, setJudged] = useState(() => ({ looks: judge([]), hasRows: false }));
  if (!judged.hasRows && rowAt(0)) {
    const rows = Array.from({ length: 100 }, (_, at) => rowAt(at)?.cells ?? []);
    setJudged({ looks: judge(rows), hasRows: true });
  }
  return judged.looks;
}

function useColumnInView(cursorId: string, column: number, scroller: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const [cell, element] = [document.getElementById(cursorId)?.getBoundingClientRect(), scroller.current];
    if (!cell || !element) return;
    const { left } = element.getBoundingClientRect();
    if (column === 0) element.scrollLeft = 0;
    else element.scrollLeft += Math.min(cell.left - left, Math.max(0, cell.right - left - element.clientWidth));
  }, [cursorId, column, scroller]);
}

/** Each row that is added pushes the blank one down. Whoever is typing there goes with it. */
function useCursorInView({ cursor, editor }: Sheet, { view, total }: RowPages): void {
  const follow = useEffectEvent((last: number) => {
    const isWorking = view.scroller.current?.contains(document.activeElement);
    if (isWorking && (editor || cursor.position === last)) view.showRow(cursor.position);
  });
  useLayoutEffect(() => follow(total), [total]);
}

/** What a key does while the grid itself has the focus. Undefined for a key that is left to the browser. */
function actionOfKey(event: KeyboardEvent, props: RowsGridProps): (() => void) | undefined {
  const { table, pages, edits, sheet, sort, onSort, onAddRow } = props;
  const { cursor } = sheet;
  const { key, shiftKey, altKey } = event;
  // AltGr, which types characters such as @, is reported as Ctrl and Alt.
  const isCommand = (event.ctrlKey || event.metaKey) && !altKey;
  if (altKey && (key === "ArrowUp" || key === "ArrowDown")) {
    const direction = key === "ArrowUp" ? "ascending" : "descending";
    const isSo = sort?.column === cursor.column && sort.direction === direction;
    return () => onSort(isSo ? undefined : { column: cursor.column, direction });
  }
  const { count, height } = pages.view.viewport;
  const size = { rows: count, columns: table.columns.length, rowsInView: Math.floor(height / ROW_HEIGHT) };
  const next = altKey ? undefined : moveCursor(cursor, key, isCommand, size);
  if (next) return () => sheet.go(next, shiftKey);
  if (key === "Tab" && !isCommand && !altKey) {
    const column = cursor.column + (shiftKey ? -1 : 1);
    return column in table.columns ? () => sheet.go({ ...cursor, column }) : undefined;
  }
  if (isCommand && key.toLowerCase() === "a") return sheet.selectAll;
  if (!isCommand && (key === "Enter" || key === "F2")) return () => sheet.open(cursor);
  if (key === "Escape") return () => sheet.go(cursor);
  if (!table.can.write) return undefined;

  const isDelete = key === "Delete" || key === "Backspace";
  if (isCommand) {
    const commands = new Map([
      ["z", shiftKey ? edits.redo : edits.undo],
      ["y", edits.redo],
      ["enter", onAddRow],
    ]);
    return isDelete ? (event.repeat ? undefined : sheet.deleteRows) : commands.get(key.toLowerCase());
  }
  if (isDelete) return () => sheet.paste([[""]]);
  return key.length === 1
    ? () => sheet.open(cursor, choicesOf(table.columns[cursor.column]) ? undefined : key)
    : undefined;
}

/** Browsers send these events to the page, not to a focused element that holds no text cursor. */
function useClipboard({ table, grid, sheet }: RowsGridProps): void {
  const handle = useEffectEvent((event: ClipboardEvent) => {
    const { clipboardData, type } = event;
    if (!clipboardData || document.activeElement !== grid.current) return;
    event.preventDefault();
    if (type !== "paste") sheet.copy(clipboardData, type === "cut" && table.can.write);
    else if (table.can.write && clipboardData.types.includes("text/plain"))
      sheet.paste(clipboardLines(clipboardData.getData("text/plain")));
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["copy", "cut", "paste"] as const)
      document.addEventListener(type, (event) => handle(event), listening);
    return () => listening.abort();
  }, []);
}

interface RowProps extends RowsGridProps {
  looks: ColumnLook[];
  marks: (RegExp | undefined)[];
  cursorId: string;
  position: number;
  /** It is in the lower half of the view. */
  isLow: boolean;
}

function Row({ table, grid, pages, edits, sheet, looks, marks, cursorId, position, isLow }: RowProps): ReactNode {
  const { cursor, block, editor } = sheet;
  const isNew = position === pages.total;
  const row = pages.rowAt(position);
  const cells = isNew ? sheet.draft : row && edits.cellsOf(row);
  const number = (position + 1).toLocaleString("en");
  const isSelected = position >= block.top && position <= block.bottom;

  return (
    <tr
      aria-rowindex={position + 2}
      style={{ height: ROW_HEIGHT }}
      className={clsx("select-none hover:bg-subtle", isNew && "bg-subtle")}
    >
      <th
        scope="row"
        onMouseDown={({ shiftKey }) => sheet.selectRow(position, shiftKey)}
        className={clsx(
          "cursor-default border-r border-b px-2 text-right font-normal text-xs tabular-nums",
          isSelected ? "bg-fill" : "text-muted",
        )}
      >
        {isNew ? (
          <span className="inline-flex items-center gap-0.5 align-middle">
            <Plus size={12} /> New
          </span>
        ) : (
          number
        )}
      </th>
      {looks.map((look, column) => {
        const here = { position, column };
        const isAtCursor = cursor.position === position && cursor.column === column;
        const isKey = table.key.includes(look.name);
        const text = cells?.[column] ?? "";
        if (isAtCursor && editor) {
          return (
            <td key={look.name} id={cursorId} className="relative border-r border-b">
              <CellEditor
                label={`${look.name}, ${isNew ? "new row" : `row ${number}`}`}
                text={editor.text}
                column={table.can.write ? table.columns[column] : undefined}
                growsUp={isLow}
                onChange={sheet.write}
                onExit={sheet.close}
              />
              {editor.fault && (
                <p
                  role="alert"
                  className={clsx(
                    "absolute inset-x-0 z-30 rounded-md bg-danger-soft px-3 py-1.5 text-danger text-sm shadow-float",
                    isLow ? "bottom-full mb-1" : "top-full mt-1",
                  )}
                >
                  {editor.fault}
                </p>
              )}
            </td>
          );
        }
        return (
          <td
            key={look.name}
            id={isAtCursor ? cursorId : undefined}
            title={cellPreview(text)}
            onMouseDown={({ shiftKey, button }) => button === 0 && !isAtCursor && sheet.go(here, shiftKey)}
            onMouseEnter={({ buttons }) =>
              buttons === 1 && document.activeElement === grid.current && sheet.go(here, true)
            }
            onDoubleClick={() => sheet.open(here)}
            // A phone has no keys until a box is open, so a second tap opens the cell.
            onPointerUp={({ pointerType }) => pointerType === "touch" && isAtCursor && sheet.open(here)}
            className={clsx(
              CELL_CLASSES,
              "cursor-cell border-r",
              look.isNumeric && "text-right tabular-nums",
              isKey && "font-medium",
              (block.top < block.bottom || block.left < block.right) && isInBlock(block, here) && "bg-accent/10",
              isAtCursor && "-outline-offset-2 outline-accent in-[table:focus]:outline-2",
            )}
          >
            {!cells && <span className="block h-2 w-2/3 rounded-full bg-fill" />}
            {isNew && isKey && !text && <span className="font-normal text-muted">{look.name}</span>}
            <CellText text={text} look={look} mark={marks[column]} />
          </td>
        );
      })}
    </tr>
  );
}
