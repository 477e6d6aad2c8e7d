import type { Column, ColumnType } from "../../../app/data-type.ts";
import type { AppDefinition } from "../../../app/definition.ts";
import type { Stage } from "../../../app/stage.ts";
import { nameAt, namesInScope, type ScopeName } from "../../../app/stage-scope.ts";
import type { Json } from "../../../json.ts";
import { soleReference } from "../../../language/template.ts";
import { foldName } from "../../../table/column-names.ts";

/** A column of the rows that go into a table. Its type is absent where it is not declared. */
export type GivenColumn = Pick<Column, "name" | "type" | "options">;

const TYPES: Partial<Record<string, ColumnType>> = {
  number: "number",
  integer: "number",
  slider: "number",
  boolean: "boolean",
  date: "date",
};

/** Text has no type here, since it may hold a number or a date. */
export function asGiven({ name, type, options }: ScopeName): GivenColumn {
  return { name, type: TYPES[type.replace(" or null", "")], ...(options?.length && { options: [...options] }) };
}

/** What a template that is one name stands for. */
export function namedBy(definition: AppDefinition, stage: Stage, template: Json | undefined): ScopeName | undefined {
  const path = typeof template === "string" ? soleReference(template) : undefined;
  return path && nameAt(namesInScope(definition, stage, "arguments"), path);
}

/** One of the rows that a name stands for, unless it cannot hold rows. */
export function rowIn(name: ScopeName): ScopeName | undefined {
  const row = name.element ?? name;
  return row.open || ["row", "json", "object"].includes(row.type.replace(" or null", "")) ? row : undefined;
}

/** As the table matches them: ` Order No ` stands for `order_no`. */
export function columnFor<Each extends { name: string }>(columns: readonly Each[], name: string): Each | undefined {
  return columns.find((each) => each.name === name) ?? columns.find((each) => foldName(each.name) === foldName(name));
}
