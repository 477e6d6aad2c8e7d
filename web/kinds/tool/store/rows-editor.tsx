import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { setArgument } from "../../../../shared/change/gestures/stored-tables.ts";
import { isRecord, type Json, type JsonObject, own } from "../../../../shared/json.ts";
import { columnFor } from "../../../../shared/kinds/tool/store/given-rows.ts";
import { type Mapping, storeArguments } from "../../../../shared/kinds/tool/store/store-tools.ts";
import { valueAsText } from "../../../../shared/language/values.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { TextInput } from "../../../editor/panels/controls/text-input.tsx";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { orNothing, useEdit, useStageEdit } from "../../../editor/panels/use-edit.ts";
import { withEntry } from "../../../editor/panels/values/value-editor.tsx";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { type RowSource, rowSources, takingRows, writingRow } from "./row-sources.ts";
import type { StoreProps } from "./store-panel.tsx";

const WRITTEN = "written";

export function RowsEditor({ stage, table }: StoreProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const change = useStageEdit(stage);
  const { rows } = storeArguments(stage);
  const known = rowSources(definition, stage);
  const isOther = typeof rows === "string" && rows !== "" && !known.some(({ template }) => template === rows);
  const sources = isOther ? [...known, { label: rows, template: rows, columns: [] }] : known;
  const source = sources.find(({ template }) => template === rows);
  const written = typeof rows === "object" && rows !== null ? [rows].flat() : undefined;
  function choose(value: string): void {
    const chosen = sources.find(({ template }) => template === value);
    change({ arguments: chosen ? takingRows(chosen, table) : writingRow(definition, table) });
  }
  return (
    <>
      <Labelled label="Rows" hint={`A row with the same ${table.key.join(" and ")} is updated. Any other is added.`}>
        <Select
          value={written ? WRITTEN : source?.template}
          placeholder="Choose where they come from…"
          options={[
            ...sources.map(({ label, template }) => ({ value: template, label: `From ${label}` })),
            { value: WRITTEN, label: "Filled in here" },
          ]}
          onChange={choose}
        />
      </Labelled>
      {source && <ColumnMapping stage={stage} table={table} source={source} />}
      {written && <WrittenRows stage={stage} table={table} rows={written} />}
    </>
  );
}

function columnLabel({ key }: StoreProps["table"], name: string): string {
  return key.includes(name) ? `${name} (key)` : name;
}

function ColumnMapping({ stage, table, source }: StoreProps & { source: RowSource }): ReactNode {
  const edit = useEdit();
  const isDeclared = source.columns.length > 0;
  const lines: Mapping =
    storeArguments(stage).columns ?? (isDeclared ? source : table).columns.map(({ name }) => ({ column: name }));
  const targetOf = ({ column, as = column }: Mapping[number]): string | undefined => columnFor(table.columns, as)?.name;
  function fill(target: string, column: string): void {
    const others = lines.filter((line) => ![target, undefined].includes(targetOf(line)));
    const line = column === target ? { column } : { column, as: target };
    edit(setArgument(stage.uid, "columns", column ? [...others, line] : others));
  }
  const options = [
    { value: "", label: "Leave as it is" },
    ...source.columns.map(({ name }) => ({ value: name, label: name })),
  ];
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Fill each column from</legend>
      {table.columns.map(({ name }) => {
        const value = lines.find((line) => targetOf(line) === name)?.column ?? "";
        const control = { "aria-label": `Fill ${name} from`, value, onChange: (column: string) => fill(name, column) };
        return (
          <div key={name} className="grid grid-cols-2 items-center gap-1.5">
            <span className="truncate">{columnLabel(table, name)}</span>
            {isDeclared ? (
              <Select {...control} placeholder={`${value} (missing)`} options={options} />
            ) : (
              <TextInput {...control} placeholder="Leave as it is" />
            )}
          </div>
        );
      })}
    </fieldset>
  );
}

function WrittenRows({ stage, table, rows }: StoreProps & { rows: Json[] }): ReactNode {
  const edit = useEdit();
  const change = (next: Json[]): void =>
    edit(setArgument(stage.uid, "rows", next.length === 1 && isRecord(next[0]) ? next[0] : next));
  const cellsOf = (row: JsonObject, index: number): ReactNode =>
    table.columns.map(({ name }) => {
      const key = Object.keys(row).find((each) => columnFor(table.columns, each)?.name === name) ?? name;
      return (
        <Labelled key={name} label={columnLabel(table, name)}>
          <TemplateBox
            stage={stage}
            value={valueAsText(own(row, key))}
            placeholder={table.key.includes(name) ? "Type {{ to use an answer" : "Leave as it is"}
            onChange={(text) => change(rows.with(index, withEntry(row, key, orNothing(text))))}
          />
        </Labelled>
      );
    });
  return (
    <>
      {rows.map((row, index) => (
        <fieldset
          key={index}
          aria-label={`Row ${index + 1}`}
          className="flex min-w-0 items-start gap-1 rounded-md border bg-subtle p-1.5"
        >
          <div className="flex min-w-0 flex-1 flex-col gap-2">
            {isRecord(row) ? cellsOf(row, index) : <Hint>{valueAsText(row)}</Hint>}
          </div>
          {rows.length > 1 && (
            <IconButton
              icon={X}
              size="sm"
              label={`Remove row ${index + 1}`}
              onClick={() => change(rows.toSpliced(index, 1))}
            />
          )}
        </fieldset>
      ))}
      <Button size="sm" icon={Plus} className="self-start" onClick={() => change([...rows, {}])}>
        Add a row
      </Button>
    </>
  );
}
