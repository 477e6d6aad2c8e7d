import Big from "big.js";
import { z } from "zod";
import type { ColumnType } from "../../app/data-type.ts";
import { ARITHMETIC } from "../../language/operators.ts";
import { type Condition, parseCondition } from "../../language/parse-condition.ts";
import type { Scope } from "../../language/values.ts";
import { valueAsText } from "../../language/values.ts";
import { mapLazily, type Steps } from "../steps.ts";
import { expressionForRows, templateForRows } from "./for-rows.ts";
import { type Columns, type Operation, type RowStream, withColumn } from "./operation.ts";
import { decimalCell, sizeLimit, type TypedRows } from "./typed-table.ts";

export const decimalsSchema = z.int().min(0).max(12).optional().describe("Rounds to this many decimal places.");

const schema = z.strictObject({
  name: z.string().default("").describe("The new column. One of that name is replaced."),
  formula: z
    .string()
    .optional()
    .describe("Arithmetic, a function or a test. The row is `item`: item.price * item.quantity."),
  text: z.string().optional().describe("In place of a formula: {{item.city}}, {{item.country}}."),
  decimals: decimalsSchema,
});
type Arguments = z.output<typeof schema>;

export const compute: Operation<Arguments> = {
  arguments: schema,
  gap({ name, formula, text }): string | undefined {
    if (!name.trim()) return "a name for the column";
    if (formula !== undefined && text !== undefined) return "a formula or a text, not both";
    return (formula ?? text)?.trim() ? undefined : "a formula or a text";
  },
  renamed: ({ name }, rename) => ({ name: rename(name) }),
  summary: ({ name, formula, text }) => `${name} = ${formula ?? text}`,
  columns({ name, formula }, [input]): Columns {
    return name.trim() ? withColumn(input, { name, type: formula ? typeOfFormula(formula, input) : "string" }) : input;
  },
  *stream(args, input, { scope }): Steps<RowStream> {
    const cellFor =
      args.text === undefined
        ? yield* formulaCells(args, input, scope)
        : yield* templateForRows(args.text, input, scope);
    const columns = input.columns.includes(args.name) ? input.columns : [...input.columns, args.name];
    const at = columns.indexOf(args.name);
    const count = sizeLimit("Put less into each cell, or filter the rows first.");
    const rows = mapLazily(input.rows, (row, index) => {
      const cell = cellFor(row, index);
      count(cell.length);
      return row.toSpliced(at, 1, cell);
    });
    return { columns, rows };
  },
};

function typeOfFormula(formula: string, input: Columns): ColumnType {
  const parsed = parseCondition(formula);
  return parsed.ok ? typeOf(parsed.value, input) : "string";
}

function typeOf(root: Condition, input: Columns): ColumnType {
  if (root.kind === "call") {
    const { returns } = root.function;
    if (root.members.length > 0) return root.members.at(-1) === "length" ? "number" : "string";
    if (returns !== "either") return returns === "text" || returns === "list" ? "string" : returns;
    const [first = "string", second] = root.operands.map((operand) => typeOf(operand, input));
    return first === second ? first : "string";
  }
  if (root.kind === "name") {
    const [owner, column, ...rest] = root.reference.path;
    if (rest.at(-1) === "length") return "number";
    return (owner === "item" && input?.find(({ name }) => name === column)?.type) || "string";
  }
  if (root.kind !== "literal") return Object.hasOwn(ARITHMETIC, root.operator) ? "number" : "boolean";
  const type = typeof root.value;
  return type === "number" || type === "boolean" ? type : "string";
}

/** An empty operand or a division by zero leaves the cell empty. */
function* formulaCells(
  { formula = "", decimals }: Arguments,
  input: TypedRows,
  scope: Scope,
): Steps<(row: string[], index: number) => string> {
  const resultFor = yield* expressionForRows(formula, input, scope);
  return (row, index) => {
    const value = resultFor(row, index);
    if (typeof value !== "number") return valueAsText(value);
    return Number.isFinite(value) ? decimalCell(new Big(value), decimals) : "";
  };
}
