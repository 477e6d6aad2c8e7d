import { useQueryClient } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Column } from "../../../../shared/app/data-type.ts";
import type { DataRename } from "../../../../shared/change/data-rename.ts";
import type { Artifact } from "../../../../shared/run/run.ts";
import type { Table } from "../../../../shared/table/table.ts";
import { useTRPCClient } from "../../../api/trpc.ts";
import { tableQuery } from "../../../artifacts/artifact-queries.ts";
import { uploadFile } from "../../../form/upload.ts";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { AddInput } from "../controls/add-input.tsx";
import { NameInput, useRowKeys } from "../controls/name-input.tsx";
import { Pills } from "../controls/pill.tsx";
import { orNothing } from "../use-edit.ts";
import { ColumnTypeSelect } from "./column-type-select.tsx";
import { inferColumns } from "./infer-type.ts";
import { PartOptions } from "./part-options.tsx";
import { SampleGroup } from "./sample-group.tsx";

interface ColumnsEditorProps {
  title: string;
  columns: Column[];
  /** Offered with one click, as a source's columns are to a port. */
  suggested?: Column[];
  lastOutput?: Artifact;
  onChange: (columns: Column[]) => void;
  onRename: (rename: DataRename) => void;
}

export function ColumnsEditor({
  title,
  columns,
  suggested = [],
  lastOutput,
  onChange,
  onRename,
}: ColumnsEditorProps): ReactNode {
  const readTable = useReadTable();
  const names = columns.map(({ name }) => name);
  const keys = useRowKeys(names);
  const offered = new Map(suggested.filter(({ name }) => !names.includes(name)).map((column) => [column.name, column]));
  return (
    <SampleGroup
      title={title}
      accept=".csv,.tsv,.txt,.xlsx"
      lastOutput={lastOutput}
      read={readTable}
      onRead={(table) => onChange(inferColumns(table, columns))}
    >
      {columns.map((column, index) => (
        <ColumnRow
          key={keys[index]}
          column={column}
          number={index + 1}
          taken={names}
          onRename={(rename) =>
            // Nothing can go by a name that two columns share.
            rename.value === undefined && names.filter((name) => name === column.name).length > 1
              ? onChange(columns.with(index, { ...column, name: rename.to }))
              : onRename(rename)
          }
          onChange={(changes) => onChange(columns.with(index, { ...column, ...changes }))}
          onRemove={() => onChange(columns.toSpliced(index, 1))}
        />
      ))}
      <AddInput
        label="Add a column"
        present={names}
        onAdd={(added) => onChange([...columns, ...added.map((name) => offered.get(name) ?? { name })])}
      />
      <Pills>
        {[...offered].map(([name, column]) => (
          <Button
            key={name}
            size="sm"
            icon={Plus}
            className="max-w-full"
            onClick={() => onChange([...columns, column])}
          >
            <span className="truncate">{name}</span>
          </Button>
        ))}
      </Pills>
    </SampleGroup>
  );
}

interface ColumnRowProps {
  column: Column;
  number: number;
  taken: string[];
  onRename: (rename: DataRename) => void;
  onChange: (changes: Partial<Column>) => void;
  onRemove: () => void;
}

function ColumnRow({ column, number, taken, onRename, onChange, onRemove }: ColumnRowProps): ReactNode {
  const name = column.name || `column ${number}`;
  return (
    <div className="flex items-center gap-1">
      <NameInput
        aria-label={`Column ${number}`}
        value={column.name}
        taken={taken}
        onChange={(to) => onRename({ path: [column.name], to })}
      />
      <ColumnTypeSelect name={name} column={column} onChange={onChange} />
      <PartOptions
        name={name}
        isRequired={column.required !== false}
        onRequired={(isRequired) => onChange({ required: isRequired ? undefined : false })}
        allowed={column.options ?? []}
        onReword={(value, to) => onRename({ path: [column.name], value, to })}
        onAllowed={(options) => onChange({ options: orNothing(options) })}
      />
      <IconButton icon={X} size="sm" label={`Remove ${name}`} onClick={onRemove} className="-mx-1" />
    </div>
  );
}

/** A file is read by the server, just as a run would read it. */
function useReadTable(): (sample: File | Artifact) => Promise<Table> {
  const client = useTRPCClient();
  const queries = useQueryClient();
  return async (sample) => {
    if (!(sample instanceof File)) return queries.fetchQuery(tableQuery(sample));
    const { found, issues } = await client.files.preview.mutate({ id: await uploadFile(sample), format: "csv" });
    if (!found?.table.columns.length) throw new Error(issues[0]?.message ?? `${sample.name} has no columns.`);
    return found.table;
  };
}
