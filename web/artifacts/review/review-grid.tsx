import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import { Checkbox } from "../../ui/checkbox.tsx";
import type { ColumnLook } from "../grid/column-looks.ts";
import { GridFrame } from "../grid/grid-frame.tsx";
import { rowWindow } from "../grid/row-window.ts";
import type { Sort } from "../grid/sort-rows.ts";
import type { GridView } from "../grid/use-viewport.ts";
import type { Sources } from "./beside-source.tsx";
import { copyBlock, fillBlock, pasteBlock } from "./cell-block.ts";
import { actionOfKey } from "./grid-keys.tsx";
import { ReviewRow } from "./review-row.tsx";
import { withKept } from "./table-edits.ts";
import type { EditableTable, GridEditing } from "./use-grid-editing.ts";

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
