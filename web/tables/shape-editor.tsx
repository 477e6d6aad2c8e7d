import { ArrowDown, ArrowUp, X } from "lucide-react";
import { nanoid } from "nanoid";
import type { KeyboardEvent, ReactNode } from "react";
import type { Column } from "../../shared/app/data-type.ts";
import { shapeIssues, type TableShape } from "../../shared/stored-tables/stored-table.ts";
import { AddInput } from "../editor/panels/controls/add-input.tsx";
import { ColumnTypeSelect } from "../editor/panels/data-type/column-type-select.tsx";
import { PartOptions } from "../editor/panels/data-type/part-options.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Input } from "../ui/input.tsx";

export interface DraftColumn {
  uid: string;
  column: Column;
  /** Its name in the table as that is stored. */
  was: string | null;
  isKey: boolean;
}

export function draftOf({ columns, key }: TableShape, isStored: boolean): DraftColumn[] {
  return columns.map((column) => ({
    uid: nanoid(),
    column,
    was: isStored ? column.name : null,
    isKey: key.includes(column.name),
  }));
}

export function shapeOf(draft: DraftColumn[]): TableShape {
  const columns = draft.map(({ column }) => ({ ...column, name: column.name.trim() }));
  return { columns, key: columns.flatMap(({ name }, at) => (draft[at]?.isKey ? name : [])) };
}

export function isSound(draft: DraftColumn[]): boolean {
  const shape = shapeOf(draft);
  return shape.key.length > 0 && shapeIssues(shape).length === 0;
}

interface ShapeEditorProps {
  draft: DraftColumn[];
  onChange: (draft: DraftColumn[]) => void;
  /** A file's headings, by which its cells find their columns. */
  fixedNames?: string[];
}

export function ShapeEditor({ draft, onChange, fixedNames = [] }: ShapeEditorProps): ReactNode {
  const shape = shapeOf(draft);
  const issues = shapeIssues(shape);
  const swap = (at: number, moved: DraftColumn, by: number): void =>
    onChange(draft.toSpliced(at, 1).toSpliced(at + by, 0, moved));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Columns</legend>
      {draft.map((each, at) => {
        const { uid, column, isKey } = each;
        const name = column.name.trim() || `column ${at + 1}`;
        const change = (changes: Partial<Column>): void =>
          onChange(draft.with(at, { ...each, column: { ...column, ...changes } }));
        const issue = issues.find(({ path }) => path.startsWith(`columns[${at}]`));
        return (
          <div key={uid} className="max-sm:border-b max-sm:pb-1.5">
            <div className="flex flex-wrap items-center gap-1">
              <Input
                aria-label={`Column ${at + 1}`}
                aria-invalid={issue ? true : undefined}
                autoComplete="off"
                readOnly={!issue && fixedNames.includes(column.name)}
                value={column.name}
                onChange={({ target }) => change({ name: target.value })}
                className="flex-1 basis-32"
              />
              <ColumnTypeSelect name={name} column={column} onChange={change} />
              <Checkbox
                label="Key"
                aria-label={`Key: ${name}`}
                checked={isKey}
                onChange={(checked) => onChange(draft.with(at, { ...each, isKey: checked }))}
                className="px-2"
              />
              <div className="flex">
                <PartOptions
                  name={name}
                  allowed={column.options ?? []}
                  onReword={(value, to) =>
                    change({ options: column.options?.map((option) => (option === value ? to : option)) })
                  }
                  onAllowed={(options) => change({ options: options.length > 0 ? options : undefined })}
                />
                <IconButton
                  icon={ArrowUp}
                  size="sm"
                  label={`Move ${name} up`}
                  disabled={at === 0}
                  onClick={() => swap(at, each, -1)}
                />
                <IconButton
                  icon={ArrowDown}
                  size="sm"
                  label={`Move ${name} down`}
                  disabled={at === draft.length - 1}
                  onClick={() => swap(at, each, 1)}
                />
                <IconButton
                  icon={X}
                  size="sm"
                  label={`Remove ${name}`}
                  onClick={() => onChange(draft.toSpliced(at, 1))}
                />
              </div>
            </div>
            {issue && (
              <p role="alert" className="mt-1 text-danger text-sm">
                {issue.message}
              </p>
            )}
          </div>
        );
      })}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: Enter adds the column, and must not submit the dialog too */}
      <div onKeyDown={keepEnter}>
        <AddInput
          label="Add a column"
          present={shape.columns.map(({ name }) => name)}
          onAdd={(names) => {
            const key = draft.length === 0 ? names.slice(0, 1) : [];
            onChange([...draft, ...draftOf({ columns: names.map((name) => ({ name })), key }, false)]);
          }}
        />
      </div>
      <p className={draft.length > 0 && shape.key.length === 0 ? "text-danger text-sm" : "text-muted text-sm"}>
        The key tells the rows apart, as an order’s number does. Tick one column, or several that do so together.
      </p>
    </fieldset>
  );
}

function keepEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
}
