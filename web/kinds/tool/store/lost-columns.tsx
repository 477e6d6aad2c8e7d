import type { ReactNode } from "react";
import { takeTableColumns } from "../../../../shared/change/gestures/stored-tables.ts";
import { updateStage } from "../../../../shared/change/update.ts";
import { isRecord, type Json, type JsonObject } from "../../../../shared/json.ts";
import { columnFor } from "../../../../shared/kinds/tool/store/given-rows.ts";
import { storeArguments } from "../../../../shared/kinds/tool/store/store-tools.ts";
import {
  parseStoredCondition,
  rewriteStoredCondition,
  STORED_ROW,
} from "../../../../shared/kinds/tool/store/stored-condition.ts";
import { useEdit } from "../../../editor/panels/use-edit.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import type { StoreProps } from "./store-panel.tsx";

/** After a column was renamed, one choice mends every place in the stage that names it. */
export function LostColumns({ stage, table }: StoreProps): ReactNode {
  const edit = useEdit();
  const { read, written } = columnsNamed(stage);
  const lost = new Set([
    ...read.filter((name) => !table.columns.some((column) => column.name === name)),
    ...written.filter((name) => !columnFor(table.columns, name)),
  ]);
  const free = table.columns.filter((column) => !written.some((name) => columnFor(table.columns, name) === column));
  if (free.length === 0) return null;

  function replace(from: string, to: string): void {
    edit((current) =>
      takeTableColumns(
        stage.uid,
        table.columns,
      )(updateStage(current, stage.uid, (present) => ({ ...present, arguments: renamedIn(stage, from, to) }))),
    );
  }
  return [...lost].map((name) => (
    <Labelled key={name} label={`In place of ${name}, use`} hint={`${table.name} has no column of that name.`}>
      <Select<string>
        value={undefined}
        placeholder="Choose a column…"
        options={free.map((column) => ({ value: column.name, label: column.name }))}
        onChange={(to) => replace(name, to)}
      />
    </Labelled>
  ));
}

function columnsNamed(stage: StoreProps["stage"]): Record<"read" | "written", string[]> {
  const { condition, sort, rows, columns } = storeArguments(stage);
  const parsed = parseStoredCondition(condition);
  const tested = parsed.ok ? parsed.value.names.filter(({ path }) => path[0] === STORED_ROW) : [];
  return {
    read: [...tested.flatMap(({ path }) => path[1] ?? []), ...sort.map(({ column }) => column)],
    written:
      columns?.map(({ column, as = column }) => as) ??
      [rows].flat().flatMap((row) => (isRecord(row) ? Object.keys(row) : [])),
  };
}

function renamedIn(stage: StoreProps["stage"], from: string, to: string): JsonObject {
  const { condition, sort, rows, columns } = storeArguments(stage);
  const renamed = (name: string): string => (name === from ? to : name);
  const inRow = (row: Json): Json =>
    isRecord(row) ? Object.fromEntries(Object.entries<Json>(row).map(([name, cell]) => [renamed(name), cell])) : row;
  return {
    ...stage.arguments,
    ...(condition && {
      condition: rewriteStoredCondition(condition, (path) =>
        path[0] === STORED_ROW && path[1] === from ? path.with(1, to) : undefined,
      ),
    }),
    ...(sort.length > 0 && { sort: sort.map((line) => ({ ...line, column: renamed(line.column) })) }),
    ...(columns
      ? { columns: columns.map((line) => ((line.as ?? line.column) === from ? { ...line, as: to } : line)) }
      : rows !== undefined && { rows: Array.isArray(rows) ? rows.map(inRow) : inRow(rows) }),
  };
}
