import { ListPlus, PanelRight, PencilLine } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useState } from "react";
import type { Column } from "../../../shared/app/data-type.ts";
import { SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import { FLAG } from "../../../shared/table/operations/flag.ts";
import type { Table } from "../../../shared/table/table.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { columnLooks } from "../grid/column-looks.ts";
import { FilterButton, FilterChips, TableSearch } from "../grid/filter-controls.tsx";
import { Cents, useMarks, useRevealMatch } from "../grid/matches.tsx";
import { isFiltering, NO_FILTER } from "../grid/row-filter.ts";
import { useViewport } from "../grid/use-viewport.ts";
import { BesideSource, type Sources } from "./beside-source.tsx";
import { rowsOf } from "./cell-block.ts";
import { choicesOf } from "./cell-editor.tsx";
import { FailedItemList } from "./failed-items.tsx";
import type { Cursor } from "./grid-cursor.ts";
import { KeysHelp } from "./grid-keys.tsx";
import { ReviewGrid } from "./review-grid.tsx";
import { ResetButton, ReviewHeader } from "./review-header.tsx";
import {
  type CellText,
  cellAt,
  countRows,
  editedCells,
  faultOf,
  hiddenKept,
  isEdited,
  NO_EDITS,
  type TableEdits,
  withCells,
  withKept,
} from "./table-edits.ts";
import { type EditableTable, type GridEditing, useEditHistory, useGridEditing } from "./use-grid-editing.ts";
import { flaggedFirst, useRowSource, useShownRows } from "./use-shown-rows.ts";

interface TableReviewProps {
  message: string;
  name: string;
  table: Table;
  declared: Column[] | undefined;
  edits: TableEdits;
  sources: Sources;
  onChange: (edits: TableEdits) => void;
}

export function TableReview({ message, name, table, declared, edits, sources, onChange }: TableReviewProps): ReactNode {
  const arrived = table.rows.length;
  const [isBulkEditing, setBulkEditing] = useState(false);
  const looks = useMemo(() => columnLooks(table), [table]);
  const { order: unsorted, flagged } = useMemo(() => flaggedFirst(table), [table]);
  const { matches, shown, filtering, isSearching, sort, onSort, isSorting } = useShownRows(
    table,
    looks,
    unsorted,
    edits,
  );
  const marks = useMarks(filtering.filter, looks);
  const columns = useMemo(
    () => table.columns.map((heading) => declared?.find((column) => column.name === heading)),
    [table, declared],
  );
  const editable = { table, columns, shown, edits, ...useEditHistory(edits, onChange) };
  const view = useViewport(shown.length);
  const editing = useGridEditing(editable, view, matches);
  useRevealMatch(view.scroller, matches);
  const source = useRowSource(editable, editing, sources);

  // After a bulk edit there may be 100,000 of these, and a keystroke is drawn before they are counted again.
  const counted = useDeferredValue(edits);
  const edited = useMemo(() => editedCells(counted), [counted]);
  const changed = useMemo(() => edited.filter(({ row }) => row < arrived).length, [edited, arrived]);
  const { kept, added } = useMemo(() => countRows(arrived, edits), [arrived, edits]);
  const selected = editing.block.bottom - editing.block.top + 1;
  const facts = joinFacts(
    name,
    `${kept.toLocaleString("en")} of ${formatCount(arrived, "row")} kept`,
    flagged > 0 && `${flagged.toLocaleString("en")} flagged`,
    added > 0 && `${added.toLocaleString("en")} added`,
    changed > 0 && `${formatCount(changed, "cell")} edited`,
    isSorting && "Sorting…",
    selected > 1 && `${formatCount(selected, "row")} selected`,
  );
  return (
    <>
      <ReviewHeader message={message} facts={facts}>
        <ResetButton value={edits} original={NO_EDITS} isChanged={isEdited(edits)} onChange={editable.onChange} />
        <IconButton
          icon={ListPlus}
          label="Add a row"
          disabled={columns.length === 0}
          onClick={() => editing.addRow()}
        />
        <IconButton
          icon={PencilLine}
          label="Edit many rows"
          disabled={shown.length === 0 || isSearching}
          onClick={() => setBulkEditing(true)}
        />
        {source.toggle && (
          <IconButton
            icon={PanelRight}
            label="Show the source file"
            aria-pressed={sources.opened !== undefined}
            onClick={source.toggle}
          />
        )}
        <KeysHelp />
        <TableSearch label="Filter rows" isMain {...filtering} className="sm:w-42" />
        {columns.length > 0 && <FilterButton {...filtering} />}
      </ReviewHeader>
      <div className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-t px-4 py-1.5 empty:hidden">
        <FilterChips {...filtering} />
        {isFiltering(filtering.filter) && (
          <HiddenRows editable={editable} isSearching={isSearching} onShowAll={() => filtering.onFilter(NO_FILTER)} />
        )}
      </div>
      <FailedItemList sources={sources} rowAdder={source.rowAdder} />
      <BesideSource
        sources={sources}
        flag={source.flag}
        summary={source.row !== undefined && <RowSummary editable={editable} row={source.row} />}
      >
        <ReviewGrid
          label={name}
          {...{ editable, editing, view, sources, looks, marks, sort, onSort, isSorting, isSearching }}
        />
      </BesideSource>
      <CellFaults editable={editable} edited={edited} onOpen={editing.open} />
      {isBulkEditing && <BulkEditDialog editable={editable} editing={editing} onClose={() => setBulkEditing(false)} />}
    </>
  );
}

interface HiddenRowsProps {
  editable: EditableTable;
  isSearching: boolean;
  onShowAll: () => void;
}

/** A filter changes only the view, which someone who is about to approve must not have to guess. */
function HiddenRows({
  editable: { table, edits, shown, onChange },
  isSearching,
  onShowAll,
}: HiddenRowsProps): ReactNode {
  const counted = useDeferredValue(edits);
  const hidden = useMemo(() => hiddenKept(table, counted, shown).length, [table, counted, shown]);
  const count = `${shown.length.toLocaleString("en")} of ${formatCount(table.rows.length + edits.added, "row")} shown.`;
  return (
    <>
      <p role="status" className="text-muted text-sm tabular-nums">
        {isSearching ? "Searching…" : count}
        {!isSearching && hidden > 0 && ` Approving also sends ${formatCount(hidden, "hidden row")}.`}
      </p>
      <div className="ml-auto flex gap-1">
        {hidden > 0 && (
          <Button
            size="sm"
            variant="ghost"
            disabled={isSearching}
            onClick={() => onChange(withKept(edits, hiddenKept(table, edits, shown), false))}
          >
            Drop the hidden rows
          </Button>
        )}
        <Button size="sm" variant="ghost" onClick={onShowAll}>
          Show all
        </Button>
      </div>
    </>
  );
}

/** The first edit that its column would refuse, with the way back to it. */
function CellFaults({
  editable,
  edited,
  onOpen,
}: {
  editable: EditableTable;
  edited: CellText[];
  onOpen: (cursor: Cursor) => void;
}): ReactNode {
  const { table, columns, shown } = editable;
  const faulty = useMemo(() => edited.filter(({ text, column }) => faultOf(text, columns[column])), [edited, columns]);
  const [first] = faulty;
  if (!first) return null;
  const { row, column, text } = first;
  const position = shown.indexOf(row);
  return (
    <Notice tone="warning" className="mx-4 my-2 shrink-0">
      {table.columns[column]}: {faultOf(text, columns[column])}.{" "}
      {faulty.length > 1 && `${formatCount(faulty.length - 1, "more cell")} to mend. `}
      {position < 0 ? (
        "Clear the filter to see it."
      ) : (
        <button type="button" className="link" onClick={() => onOpen({ position, column })}>
          Go to the cell
        </button>
      )}
    </Notice>
  );
}

/** A row's cells above its source file, since the grid beside it has room for only a few columns. */
function RowSummary({ editable: { table, edits }, row }: { editable: EditableTable; row: number }): ReactNode {
  const looks = useMemo(() => columnLooks(table), [table]);
  return (
    <dl className="flex max-h-24 shrink-0 flex-wrap gap-x-3.5 gap-y-0.5 overflow-y-auto border-b px-3 py-1.5 text-sm">
      {looks.map((look, column) => {
        const text = cellAt(table, edits, { row, column });
        if (text === "" || look.name === SOURCE_FILE || look.name === FLAG) return null;
        return (
          <div key={look.name} className="flex max-w-full gap-1.5">
            <dt className="text-muted">{look.name}</dt>
            <dd className="truncate font-medium">
              {text}
              <Cents look={look} text={text} />
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

const MODES = [
  { value: "set", label: "Set every cell" },
  { value: "fill", label: "Fill the empty cells" },
  { value: "replace", label: "Find and replace" },
] as const;

interface BulkEdit {
  column: number;
  mode: (typeof MODES)[number]["value"];
  find: string;
  text: string;
}

function rewrite(cell: string, { mode, find, text }: BulkEdit): string {
  if (mode === "replace") return find === "" ? cell : cell.replaceAll(find, () => text);
  return mode === "set" || cell.trim() === "" ? text : cell;
}

interface BulkEditDialogProps {
  editable: EditableTable;
  editing: GridEditing;
  onClose: () => void;
}

/** Changes one column of the selected rows or, when no more than one is selected, of all that the filter shows. */
function BulkEditDialog({ editable, editing: { block }, onClose }: BulkEditDialogProps): ReactNode {
  const { table, columns, shown, edits } = editable;
  const isSelection = block.bottom > block.top;
  const isFiltered = shown.length < table.rows.length + edits.added;
  const [rows] = useState(() => (isSelection ? rowsOf(shown, block) : shown));
  const [edit, setEdit] = useState<BulkEdit>({ column: Math.max(0, block.left), mode: "set", find: "", text: "" });
  const { column, mode } = edit;
  const changes = useMemo(
    () =>
      rows.flatMap((row): CellText[] => {
        const cell = cellAt(table, edits, { row, column: edit.column });
        const text = rewrite(cell, edit);
        return text === cell ? [] : [{ row, column: edit.column, text }];
      }),
    [rows, table, edits, edit],
  );
  const fault = mode === "replace" ? undefined : faultOf(edit.text, columns[column]);
  const choices = mode === "replace" ? undefined : choicesOf(columns[column]);

  function apply(): void {
    editable.onChange(withCells(table, edits, changes));
    onClose();
  }

  return (
    <Dialog
      title="Edit many rows"
      description={`In the ${formatCount(rows.length, "row")} ${isSelection ? "that you selected" : isFiltered ? "that the filter shows. Hidden rows stay as they are" : "shown. Filter or select rows first to change fewer"}.`}
      onClose={onClose}
      onSubmit={apply}
      submit={{
        label: `Change ${formatCount(changes.length, "cell")}`,
        disabled: changes.length === 0 || fault !== undefined,
      }}
    >
      <div className="grid gap-3 sm:grid-cols-2">
        <Labelled label="Column">
          <Select
            value={column}
            options={table.columns.map((label, value) => ({ value, label }))}
            onChange={(chosen) => setEdit({ ...edit, column: chosen, text: "" })}
          />
        </Labelled>
        <Labelled label="What to do">
          <Select value={mode} options={MODES} onChange={(chosen) => setEdit({ ...edit, mode: chosen })} />
        </Labelled>
      </div>
      {mode === "replace" && (
        <Labelled label="Find" hint="Capitals count.">
          <Input value={edit.find} onChange={({ target }) => setEdit({ ...edit, find: target.value })} />
        </Labelled>
      )}
      <Labelled label="New text" error={fault && `This column ${fault}.`}>
        {choices ? (
          <Select
            value={edit.text}
            options={["", ...choices].map((value) => ({ value, label: value || "(empty)" }))}
            onChange={(text) => setEdit({ ...edit, text })}
          />
        ) : (
          <Input value={edit.text} onChange={({ target }) => setEdit({ ...edit, text: target.value })} />
        )}
      </Labelled>
    </Dialog>
  );
}
