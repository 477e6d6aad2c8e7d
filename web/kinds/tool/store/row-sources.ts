import type { TableDescription } from "../../../../shared/app/capabilities.ts";
import type { Column } from "../../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { namesInScope, scopePaths } from "../../../../shared/app/stage-scope.ts";
import type { JsonObject } from "../../../../shared/json.ts";
import { asGiven, columnFor, rowIn } from "../../../../shared/kinds/tool/store/given-rows.ts";
import type { Mapping } from "../../../../shared/kinds/tool/store/store-tools.ts";
import { writeTemplatePath } from "../../../../shared/language/template.ts";

/** Something that a stage has, and that holds rows. */
export interface RowSource {
  label: string;
  template: string;
  /** None where they are not declared. */
  columns: Column[];
}

export function rowSources(definition: AppDefinition, stage: Stage): RowSource[] {
  const names = namesInScope(definition, stage, "arguments").filter(
    ({ kind, name, type }) => (kind === "item" || kind === "port" || type === "json") && name !== stage.for_each?.over,
  );
  return scopePaths(names).flatMap(({ path, name }) => {
    const row = (path.length === 1 || name.element) && rowIn(name);
    if (!row) return [];
    const columns = row.members().map((member): Column => {
      const { type } = asGiven(member);
      return { name: member.name, ...(type && { type }) };
    });
    return { label: path.join("."), template: `{{${writeTemplatePath(path)}}}`, columns };
  });
}

/** For each column of the table that the source has a namesake of. */
function matchingColumns({ columns }: RowSource, table: TableDescription): Mapping {
  return columns.filter(({ name }) => columnFor(table.columns, name)).map(({ name }) => ({ column: name }));
}

/** The arguments that take rows from a source, less the columns that the table lacks. */
export function takingRows(source: RowSource, table: TableDescription): JsonObject {
  const columns = matchingColumns(source, table);
  return { table: table.id, rows: source.template, ...(columns.length < source.columns.length && { columns }) };
}

/** The arguments that write one row, from the answers that have a column's name as their id or their label. */
export function writingRow({ input_schema }: AppDefinition, table: TableDescription): JsonObject {
  const names = [
    ...input_schema.map(({ id }) => ({ id, name: id })),
    ...input_schema.map(({ id, label }) => ({ id, name: label ?? id })),
  ];
  const cells = table.columns.flatMap(({ name }) => {
    const field = columnFor(names, name);
    return field ? [[name, `{{${field.id}}}`]] : [];
  });
  return { table: table.id, rows: Object.fromEntries(cells) };
}
