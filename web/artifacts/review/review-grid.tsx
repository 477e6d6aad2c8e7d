import { clsx } from "clsx";
import { ChevronDown, Flag } from "lucide-react";
import { type ChangeEvent, type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import { SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import type { ColumnLook } from "../grid/column-looks.ts";
import { CELL_CLASSES, cellPreview, GridFrame } from "../grid/grid-frame.tsx";
import { CellText, Cents } from "../grid/matches.tsx";
import { ROW_HEIGHT, rowWindow } from "../grid/row-window.ts";
import type { Sort } from "../grid/sort-rows.ts";
import type { GridView } from "../grid/use-viewport.ts";
import type { Sources } from "./beside-source.tsx";
import { blockBetween, copyBlock, fillBlock, isInBlock, pasteBlock, rowsOf } from "./cell-block.ts";
import { CellEditor } from "./cell-editor.tsx";
import { type Cursor, KEEP_COLUMN } from "./grid-cursor.ts";
import { actionOfKey } from "./grid-keys.tsx";
import { cellAt, faultOf, withKept } from "./table-edits.ts";
import type { EditableTable, GridEditing } from "./use-grid-editing.ts";
import { flagOf } from "./use-shown-rows.ts";

const KEYS =
  "Arrow keys move, and with Shift select. Space keeps or drops rows. Enter edits the cell, and Escape takes the edit back.";

interface ReviewGridProps {
  label: string;
  editable: EditableTable;
  editing: GridEditing;
  view: GridView;
  sources: Sources;
  looks: ColumnLook[];
  marks: (RegExp | undefined)[];
  /** The rows on screen are still those of an earlier filter. */
  isSearching: boolean;
  sort: Sort | undefined;
  isSorting: boolean;
  onSort: (sort: Sort | undefined) => void;
}

export function ReviewGrid({
  label,
  editable,
  editing,
  view,
  sources,
  looks,
  marks,
  isSearching,
  sort,
  isSorting,
  onSort,
}: ReviewGridProps): ReactNode {
  const { table, shown, edits } = editable;
  const dropped = useMemo(() => new Set(edits.dropped), [edits.dropped]);
  const { start, end } = rowWindow(view.viewport);
  const isCursorDrawn = editing.cursor.position >= start && editing.cursor.position < end;
  useGridClipboard(editable, editing);

  function onKeyDown(event: KeyboardEvent): void {
    const action = event.target === editing.grid.current && actionOfKey(event, editable, editing, onSort);
    if (!action) return;
    event.preventDefault();
    // Around a test run's review is the canvas, which has its own use for these keys.
    event.stopPropagation();
    action();
  }

  return (
    <GridFrame
      scroller={view.scroller}
      viewport={view.viewport}
      ref={editing.grid}
      role="grid"
      aria-label={label}
      aria-description={KEYS}
      aria-busy={isSorting || isSearching}
      aria-activedescendant={isCursorDrawn ? editing.cursorId : undefined}
      onKeyDown={onKeyDown}
      looks={looks}
      sort={sort}
      onSort={onSort}
      lead={<KeepAll {...editable} dropped={dropped} disabled={isSearching} />}
      empty={table.rows.length > 0 ? "No row matches the filter." : "This table has no rows."}
    >
      {(position) => {
        const row = shown[position] ?? 0;
        const isLowInView = position > 4 && position > (start + end) / 2;
        return (
          <ReviewRow
            key={row}
            {...{ editable, editing, sources, looks, marks, position, row, isLowInView }}
            isKept={!dropped.has(row)}
          />
        );
      }}
    </GridFrame>
  );
}

function KeepAll({
  table,
  shown,
  edits,
  dropped,
  disabled,
  onChange,
}: EditableTable & { dropped: Set<number>; disabled: boolean }): ReactNode {
  const kept = useMemo(() => shown.filter((row) => !dropped.has(row)).length, [shown, dropped]);
  return (
    <Checkbox
      label="Keep"
      disabled={disabled}
      aria-label={shown.length === table.rows.length + edits.added ? "Keep all rows" : "Keep all matching rows"}
      checked={kept > 0 && kept === shown.length}
      ref={(box) => {
        if (box) box.indeterminate = kept > 0 && kept < shown.length;
      }}
      onChange={(isKept) => onChange(withKept(edits, shown, isKept))}
      className="pl-1 align-middle"
    />
  );
}

const EVENTS = ["copy", "cut", "paste"] as const;

/** Browsers send these events to the page, not to a focused element that holds no text cursor. */
function useGridClipboard(editable: EditableTable, { grid, block }: GridEditing): void {
  const handle = useEffectEvent((event: ClipboardEvent) => {
    const { clipboardData, type } = event;
    if (!clipboardData || document.activeElement !== grid.current) return;
    event.preventDefault();
    if (type !== "paste") clipboardData.setData("text/plain", copyBlock(editable, block));
    if (type === "cut") editable.onChange(fillBlock(editable, block, () => ""));
    if (type === "paste" && clipboardData.types.includes("text/plain"))
      editable.onChange(pasteBlock(editable, block, clipboardData.getData("text/plain")));
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of EVENTS) document.addEventListener(type, (event) => handle(event), listening);
    return () => listening.abort();
  }, []);
}

const CURSOR_CLASSES = "-outline-offset-2 outline-accent in-[table:focus]:outline-2";
/** A tint over the cell, so that the colour of an edit still shows. */
const SELECTED_CLASSES = "bg-linear-to-r from-accent/10 to-accent/10";

function isSelected({ block }: GridEditing, cell: Cursor): boolean {
  return (block.top < block.bottom || block.left < block.right) && isInBlock(block, cell);
}

interface ReviewRowProps {
  editable: EditableTable;
  editing: GridEditing;
  sources: Sources;
  looks: ColumnLook[];
  marks: (RegExp | undefined)[];
  /** Its place among the rows shown, and its index in the table. */
  position: number;
  row: number;
  isKept: boolean;
  isLowInView: boolean;
}

function ReviewRow(props: ReviewRowProps): ReactNode {
  const { editable, editing, looks, position, row, isKept } = props;
  const isAtCursor = editing.cursor.position === position && editing.cursor.column === KEEP_COLUMN;

  const flag = flagOf(editable.table, editable.edits, row);
  const here = { position, column: KEEP_COLUMN };

  /** With Shift, every row from the cursor's to this one follows it. */
  function keep({ target, nativeEvent }: ChangeEvent<HTMLInputElement>): void {
    const extend = nativeEvent instanceof MouseEvent && nativeEvent.shiftKey;
    const rows = extend ? rowsOf(editable.shown, blockBetween(editing.cursor, here)) : [row];
    editing.go(here);
    editable.onChange(withKept(editable.edits, rows, target.checked));
  }

  return (
    <tr aria-rowindex={position + 2} style={{ height: ROW_HEIGHT }} className="select-none hover:bg-subtle">
      <td
        id={isAtCursor ? editing.cursorId : undefined}
        className={clsx("border-b", isSelected(editing, here) && SELECTED_CLASSES, isAtCursor && CURSOR_CLASSES)}
      >
        <label className="flex h-8 items-center gap-2 pl-4 text-success text-xs">
          <input
            type="checkbox"
            tabIndex={-1}
            aria-label={`Keep row ${row + 1}`}
            checked={isKept}
            onChange={keep}
            className="size-3.5 shrink-0 accent-ink"
          />
          {row >= editable.table.rows.length && "New"}
          {flag && (
            <span title={flag} className="text-warning">
              <Flag size={13} role="img" aria-label={`Flagged: ${flag}`} className="fill-current" />
            </span>
          )}
        </label>
      </td>
      {looks.map((look, column) => (
        <ReviewCell key={look.name} {...props} look={look} column={column} />
      ))}
    </tr>
  );
}

function ReviewCell(props: ReviewRowProps & { look: ColumnLook; column: number }): ReactNode {
  const { editable, editing, look, position, row, column } = props;
  const { table, columns, edits } = editable;
  const isAtCursor = editing.cursor.position === position && editing.cursor.column === column;
  const text = cellAt(table, edits, { row, column });
  if (isAtCursor && editing.isEditing) {
    return (
      <td id={editing.cursorId} className="relative border-b">
        <CellEditor
          label={`${look.name}, row ${row + 1}`}
          text={text}
          column={columns[column]}
          growsUp={props.isLowInView}
          onChange={editing.write}
          onExit={editing.close}
        />
      </td>
    );
  }

  const original = table.rows[row]?.[column] ?? "";
  const fault = text === original ? undefined : faultOf(text, columns[column]);
  const isSource = look.name === SOURCE_FILE && props.sources.files.has(text);
  const hasOptions = Boolean(columns[column]?.options?.length);

  const line = <CellText text={text} look={look} mark={props.marks[column]} />;

  function activate(): void {
    if (isSource) {
      editing.go({ position, column });
      props.sources.open(text);
    } else editing.open({ position, column });
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the table handles the keys
    <td
      id={isAtCursor ? editing.cursorId : undefined}
      title={fault ?? cellPreview(text === original ? text : `Was: ${original || "(empty)"}`)}
      aria-invalid={fault ? true : undefined}
      onClick={({ shiftKey }) => (shiftKey ? editing.go({ position, column }, true) : activate())}
      className={clsx(
        CELL_CLASSES,
        isSource || hasOptions ? "cursor-pointer" : "cursor-text",
        hasOptions && "relative pr-6",
        look.isNumeric && "text-right tabular-nums",
        !props.isKept && "text-muted line-through",
        text !== original && (fault ? "bg-danger-soft" : "bg-warning-soft"),
        isSelected(editing, { position, column }) && SELECTED_CLASSES,
        isAtCursor && CURSOR_CLASSES,
      )}
    >
      {isSource ? <span className="link">{line}</span> : line}
      <Cents look={look} text={text} />
      {hasOptions && <ChevronDown size={12} className="absolute top-2.5 right-2 text-muted" />}
    </td>
  );
}
