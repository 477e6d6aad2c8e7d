import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TableDescription } from "../../../../shared/app/capabilities.ts";
import type { Column } from "../../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import { formNames } from "../../../../shared/app/stage-scope.ts";
import { renamedColumn, renamedType } from "../../../../shared/change/data-rename.ts";
import { setArgument, takeTableColumns } from "../../../../shared/change/gestures/stored-tables.ts";
import { updateStage } from "../../../../shared/change/update.ts";
import { isRecord } from "../../../../shared/json.ts";
import { asGiven } from "../../../../shared/kinds/tool/store/given-rows.ts";
import { type StoreTool, storeArguments } from "../../../../shared/kinds/tool/store/store-tools.ts";
import type { StoredTableReply } from "../../../../shared/stored-tables/stored-table.ts";
import { useTRPC } from "../../../api/trpc.ts";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { ColumnsEditor } from "../../../editor/panels/data-type/columns-editor.tsx";
import { useEdit } from "../../../editor/panels/use-edit.ts";
import { Button } from "../../../ui/button.tsx";
import { Dialog } from "../../../ui/dialog.tsx";
import { ErrorNotice } from "../../../ui/error-notice.tsx";
import { Input } from "../../../ui/input.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { formatCount } from "../../../ui/quantities.ts";
import { Select } from "../../../ui/select.tsx";
import { ColumnList } from "../table/controls.tsx";
import { rowSources, takingRows, writingRow } from "./row-sources.ts";

interface TableChoiceProps {
  stage: StageOf<"tool">;
  tool: StoreTool;
  tables: StoredTableReply[];
}

export function TableChoice({ stage, tool, tables }: TableChoiceProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const [isCreating, setCreating] = useState(false);
  const { table: id, rows } = storeArguments(stage);
  const table = tables.find((each) => each.id === id);

  function choose(chosen: TableDescription): void {
    const [source] = rowSources(definition, stage);
    const start = source ? takingRows(source, chosen) : writingRow(definition, chosen);
    edit((current) => {
      if (tool.name === "store_upsert" && !rows)
        return updateStage(current, stage.uid, (present) => ({ ...present, arguments: start }));
      return takeTableColumns(stage.uid, chosen.columns)(setArgument(stage.uid, "table", chosen.id)(current));
    });
  }
  const hint = table && (
    <>
      It has {formatCount(table.row_count, "row")}.{" "}
      <a href={`/tables/${table.id}`} target="_blank" rel="noreferrer" className="link">
        Open it
      </a>
    </>
  );
  const isShared = (name: string): boolean => tables.filter((each) => each.name === name).length > 1;
  return (
    <>
      <Labelled label="Stored table" hint={hint}>
        <div className="flex gap-1.5">
          <Select
            value={table?.id}
            placeholder={id ? "One that you cannot open" : tables.length > 0 ? "Choose a table…" : "You have none yet"}
            options={tables.map(({ id, name, owner }) => ({
              value: id,
              label: isShared(name) ? `${name} (${owner.name})` : name,
            }))}
            onChange={(next) => tables.filter((each) => each.id === next).forEach(choose)}
            className="min-w-0 flex-1"
          />
          <Button icon={Plus} onClick={() => setCreating(true)}>
            New table
          </Button>
        </div>
      </Labelled>
      {isCreating && (
        <NewTable
          name={definition.name}
          suggested={columnsWanted(definition, stage)}
          onMade={choose}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}

/** Those that the stage already counts on, as in an App that was imported, or else those of what it takes, or of the form. */
function columnsWanted(definition: AppDefinition, stage: StageOf<"tool">): Column[] {
  const { rows, columns: mapping } = storeArguments(stage);
  const sources = rowSources(definition, stage);
  const given = (sources.find(({ template }) => template === rows) ?? sources[0])?.columns ?? [];
  const [written] = [rows].flat();
  const answers = formNames(definition.input_schema)
    .filter(({ kind, type }) => kind === "field" && type !== "file")
    .map((field) => ({ name: field.name, type: asGiven(field).type }));
  const choices: (Column[] | undefined)[] = [
    stage.artifact_defs[0]?.columns,
    Object.keys(isRecord(written) ? written : {}).map((name) => ({ name })),
    mapping?.map(({ column, as = column }) => ({ ...given.find(({ name }) => name === column), name: as })),
    given,
    answers,
  ];
  return choices.find((columns) => columns?.length) ?? [{ name: "id" }];
}

interface NewTableProps {
  name: string;
  suggested: Column[];
  onMade: (table: TableDescription) => void;
  onClose: () => void;
}

function NewTable({ name: suggestedName, suggested, onMade, onClose }: NewTableProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [name, setName] = useState(suggestedName);
  const [columns, setColumns] = useState(suggested);
  const likely = suggested.find((column) => /^(id|key|e-?mail|link|url)$/i.test(column.name)) ?? suggested[0];
  const [chosen, setKey] = useState(likely ? [likely.name] : []);
  const key = chosen.filter((each) => columns.some((column) => column.name === each));
  const create = useMutation(
    trpc.storedTables.create.mutationOptions({
      meta: { inline: true },
      async onSuccess(table): Promise<void> {
        await queryClient.invalidateQueries(trpc.storedTables.pathFilter());
        onMade(table);
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title="New stored table"
      description="It is private until you share it."
      submit={{ label: "Create table", busy: create.isPending }}
      onClose={onClose}
      onSubmit={() => create.mutate({ name, columns, key })}
    >
      <Labelled label="Name">
        <Input value={name} onChange={({ target }) => setName(target.value)} />
      </Labelled>
      <ColumnsEditor
        title="Columns"
        columns={columns}
        onChange={setColumns}
        onRename={(rename) => {
          setColumns(renamedType([rename], { columns }).columns);
          setKey(key.map((each) => renamedColumn([rename], each)));
        }}
      />
      <Labelled label="Key" hint="The columns that tell one row from another.">
        <ColumnList addLabel="Add a column" names={key} columns={columns} onChange={setKey} />
      </Labelled>
      <ErrorNotice error={create.error} />
    </Dialog>
  );
}
