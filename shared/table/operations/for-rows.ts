import { compileExpression, conditionReferences, writeConditionPath } from "../../language/condition.ts";
import { OperandFault } from "../../language/operators.ts";
import type { Reference } from "../../language/syntax.ts";
import { compileTemplate, TemplateFailure, templateReferences } from "../../language/template.ts";
import type { Scope } from "../../language/values.ts";
import type { Result } from "../../result.ts";
import type { ColumnReading } from "../cell-value.ts";
import { recordReader } from "../records.ts";
import type { Steps } from "../steps.ts";
import { cellFault, columnIndex, readNamedColumn, TableFault, type TypedRows } from "./typed-table.ts";

/** `index` counts rows from 0. A cell that cannot be used is a `TableFault`. */
type OfRow<Value> = (row: string[], index: number) => Value;

export function* expressionForRows(source: string, table: TypedRows, scope: Scope): Steps<OfRow<unknown>> {
  const references = requireColumns(conditionReferences(source), table);
  const columnOf = yield* readNamedColumns(references, "item", table);
  return forRows(compileExpression(source), source, table, { ...scope, columnOf });
}

export function* templateForRows(source: string, table: TypedRows, scope: Scope): Steps<OfRow<string>> {
  // A cell that is only inserted is not read, so its column need not be gone through.
  const operands = requireColumns(templateReferences(source), table).filter(({ isOperand }) => isOperand);
  const columnOf = yield* readNamedColumns(operands, "item", table);
  return forRows(compileTemplate(source), source, table, { ...scope, columnOf });
}

/** How each column that is named as `row.column` is read. */
export function* readNamedColumns(references: Reference[], row: string, table: TypedRows): Steps<Scope["columnOf"]> {
  const readings = new Map<string | undefined, ColumnReading>();
  for (const name of columnsNamed(references, row)) {
    if (table.columns.includes(name)) readings.set(name, yield* readNamedColumn(table, name));
  }
  return (path) => (path[0] === row && path.length === 2 ? readings.get(path[1]) : undefined);
}

function columnsNamed(references: Reference[], row: string): Set<string> {
  return new Set(references.flatMap(({ path }) => (path[0] === row && path[1]) || []));
}

/** A column that is not there would otherwise read as empty in every row. */
function requireColumns(references: Result<Reference[]>, table: TypedRows): Reference[] {
  if (!references.ok) throw new TableFault(references.issues.map(({ message }) => message).join(" "));
  for (const name of columnsNamed(references.value, "item")) columnIndex(table, name);
  return references.value;
}

/** The row is `item`. The other names are copied as descriptors, so that a port is converted only if it is named. */
function forRows<Value>(
  evaluate: (scope: Scope) => Value,
  source: string,
  table: TypedRows,
  scope: Scope,
): OfRow<Value> {
  const toRecord = recordReader(table.columns, table.declared);
  const values: Scope["values"] = Object.defineProperties(
    {},
    { ...Object.getOwnPropertyDescriptors(scope.values), item: { writable: true } },
  );
  const rowScope = { ...scope, values, now: scope.now ?? Date.now() };
  return (row, index) => {
    values.item = toRecord(row);
    try {
      return evaluate(rowScope);
    } catch (error) {
      const fault = error instanceof TemplateFailure ? error.fault : error;
      if (!(fault instanceof OperandFault)) throw error;
      const { path, message } = fault;
      if (path?.[0] === "item" && path[1] !== undefined) throw cellFault(index, path[1], message);
      throw new TableFault(`${path ? writeConditionPath(path) : source}: ${message}.`);
    }
  };
}
