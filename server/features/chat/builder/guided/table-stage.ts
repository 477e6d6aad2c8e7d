import { z } from "zod";
import { fieldName } from "../../../../../shared/app/field.ts";
import type { JsonObject } from "../../../../../shared/json.ts";
import { writeConditionPath } from "../../../../../shared/language/condition.ts";
import type { WrittenField } from "./fields.ts";
import { type Ask, type Question, words } from "./question.ts";
import { spelledIn } from "./request-wording.ts";

const TESTS = {
  is: "==",
  is_not: "!=",
  more_than: ">",
  at_least: ">=",
  less_than: "<",
  at_most: "<=",
} as const;

const column = words(40);
const operationSchema = z.union([
  z.strictObject({
    do: z.enum(["keep_rows", "drop_rows"]),
    column,
    test: z.keyof(z.object(TESTS)),
    value: words(40),
  }),
  z.strictObject({ do: z.literal("sort"), column, order: z.enum(["ascending", "descending"]) }),
  z.strictObject({ do: z.enum(["remove_duplicates", "keep_columns", "count"]), columns: z.array(column).max(8) }),
  z.strictObject({ do: z.enum(["sum", "average"]), column, per: z.array(column).max(3) }),
  z.strictObject({ do: z.literal("other") }),
]);
type Operation = z.output<typeof operationSchema>;

const OPERATION: Question<Operation> = {
  progress: "Choosing a table tool",
  instruction:
    "Say what one step does to a table: keep_rows, drop_rows, sort, remove_duplicates, keep_columns, count, sum, average or other.",
  examples: [
    [
      "App: A sheet of stock with name and count. Drop what is under a limit.\nInputs: Limit\nStep: Drop the rows under the limit.",
      { do: "drop_rows", column: "count", test: "less_than", value: "Limit" },
    ],
    ["Step: Order the rows by age, oldest first.", { do: "sort", column: "age", order: "descending" }],
    ["Step: Keep the rows with 3 stars or fewer.", { do: "keep_rows", column: "stars", test: "at_most", value: "3" }],
    ["Step: Remove rows with the same phone.", { do: "remove_duplicates", columns: ["phone"] }],
    ["Step: Add up the hours for each project.", { do: "sum", column: "hours", per: ["project"] }],
    ["Step: Count the rows for each team.", { do: "count", columns: ["team"] }],
    ["Step: Merge it with the price list.", { do: "other" }],
  ],
  answer: operationSchema,
};

interface TableWork {
  tool: string;
  arguments: JsonObject;
}

/** Undefined when no table tool does the task, or the model names a column that the user did not. */
export async function tableWorkFor(
  ask: Ask,
  { request, task, fields, columns }: { request: string; task: string; fields: WrittenField[]; columns: string[] },
): Promise<TableWork | undefined> {
  const values = fields.filter(({ type }) => type !== "file");
  const inputs = values.length > 0 ? `Inputs: ${values.map(fieldName).join(", ")}\n` : "";
  const operation = await ask(OPERATION, `App: ${request}\n${inputs}Step: ${task}`);
  const source = [...columns, request].join("\n");
  let isNamed = true;
  const named = (name: string): string => {
    const found = spelledIn(source, name);
    isNamed &&= found !== undefined;
    return found ?? name;
  };
  const work = workOf(operation, named, (value, isOrdered) => {
    const field = values.find((candidate) => isAlike(fieldName(candidate), value));
    if (field) return `input.${field.id}`;
    const literal = named(value);
    // A word has no order, so it stands for a figure that the form does not ask for by that name.
    if (isOrdered && !/\d/.test(literal)) {
      const [figure, ...others] = values.filter(({ type }) => type === "number" || type === "date");
      isNamed &&= figure !== undefined && others.length === 0;
      return `input.${figure?.id}`;
    }
    return /^-?\d+(\.\d+)?$/.test(literal) ? literal : JSON.stringify(literal);
  });
  return isNamed ? work : undefined;
}

function workOf(
  operation: Operation,
  named: (column: string) => string,
  operand: (value: string, isOrdered: boolean) => string,
): TableWork | undefined {
  switch (operation.do) {
    case "keep_rows":
    case "drop_rows": {
      const cell = writeConditionPath(["item", named(operation.column)]);
      const test = `${cell} ${TESTS[operation.test]} ${operand(operation.value, operation.test !== "is" && operation.test !== "is_not")}`;
      return { tool: "table_filter", arguments: { condition: operation.do === "keep_rows" ? test : `!(${test})` } };
    }
    case "sort": {
      const by = [{ column: named(operation.column), descending: operation.order === "descending" }];
      return { tool: "table_sort", arguments: { by } };
    }
    case "remove_duplicates":
      return { tool: "table_dedupe", arguments: { columns: operation.columns.map(named) } };
    case "keep_columns":
      return { tool: "table_pick", arguments: { columns: operation.columns.map((name) => ({ column: named(name) })) } };
    case "count":
      return { tool: "table_group", arguments: { by: operation.columns.map(named), measures: [{ kind: "count" }] } };
    case "sum":
    case "average": {
      const measures = [{ kind: operation.do === "sum" ? "sum" : "mean", column: named(operation.column) }];
      return { tool: "table_group", arguments: { by: operation.per.map(named), measures } };
    }
    case "other":
      return undefined;
  }
}

function isAlike(label: string, value: string): boolean {
  return spelledIn(label, value) !== undefined || spelledIn(value, label) !== undefined;
}
