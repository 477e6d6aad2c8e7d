import { type ReactNode, useMemo, useState } from "react";
import { Dialog } from "../../ui/dialog.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { rowsOf } from "./cell-block.ts";
import { choicesOf } from "./cell-editor.tsx";
import { type CellText, cellAt, faultOf, withCells } from "./table-edits.ts";
import type { EditableTable, GridEditing } from "./use-grid-editing.ts";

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
export function BulkEditDialog({ editable, editing: { block }, onClose }: BulkEditDialogProps): ReactNode {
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
