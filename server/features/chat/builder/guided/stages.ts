import { z } from "zod";
import type { Capabilities } from "../../../../../shared/app/capabilities.ts";
import { fieldName } from "../../../../../shared/app/field.ts";
import { deriveId, idAsWords } from "../../../../../shared/app/ids.ts";
import type { artifactDefSchema } from "../../../../../shared/app/stage.ts";
import type { JsonObject } from "../../../../../shared/json.ts";
import { writeConditionPath } from "../../../../../shared/language/condition.ts";
import { asText, distinct, goalWith, type WrittenField } from "./fields.ts";
import { type Ask, type Question, words } from "./question.ts";
import { spelledIn, withoutBuilding } from "./request-wording.ts";

/** Who does each action. A small model picks the verb that fits a task far more surely than a kind of stage. */
const ACTIONS = {
  write: "model",
  summarize: "model",
  translate: "model",
  extract: "model",
  classify: "model",
  plan: "model",
  "search the web": "model",
  "open a link": "model",
  "human review": "person",
  "filter rows": "table",
  "sort rows": "table",
  "group rows": "table",
  send: "sender",
  schedule: "schedule",
  upload: "form",
  enter: "form",
} as const;

const stepSchema = z.strictObject({ task: words(250), action: z.keyof(z.object(ACTIONS)) });
export type Step = z.output<typeof stepSchema>;

export function doerOf({ action }: Step): (typeof ACTIONS)[Step["action"]] {
  return ACTIONS[action];
}

const ACTION_LIST = `The actions are: ${Object.keys(ACTIONS).join(", ")}.`;
const step = (task: string, action: Step["action"]): Step => ({ task, action });
const plan = (inputs: string, format: string, ...[first, ...next]: Step[]): object => ({
  inputs,
  format,
  first: first ?? null,
  next,
});

/** `inputs` and `format` are not used. Without a place for them, a small model makes a task of each. */
const planSchema = z.strictObject({
  inputs: words(150),
  format: words(100),
  first: stepSchema.nullable(),
  next: z.array(stepSchema).max(5),
});

const STEPS: Question<z.output<typeof planSchema>> = {
  progress: "Planning the stages",
  instruction: `Give the App's inputs, its format, its first task with the details, and any other task that the request asks for. ${ACTION_LIST}`,
  examples: [
    [
      "A story in two steps, the plot and then the text.",
      plan(
        "none",
        "text",
        step("Plan the plot of the story.", "plan"),
        step("Write the story from the plot.", "write"),
      ),
    ],
    ["Save this as an App.", plan("none", "none")],
    [
      "Look online for news of a rival and post it to Teams each Monday.",
      plan(
        "rival",
        "text",
        step("Find news of the rival.", "search the web"),
        step("Post it to Teams.", "send"),
        step("Run each Monday.", "schedule"),
      ),
    ],
    [
      "Upload a sheet of stock with a count column. Drop what is under a limit that I give. No AI.",
      plan("sheet, limit", "table", step("Drop the rows whose count is under the limit.", "filter rows")),
    ],
    ["Hi, what can you do?", plan("none", "none")],
    [
      "Write a job ad of 120 words. I give a job title, a salary, and if it is remote.",
      plan("job title, salary, remote", "text", step("Write a job ad of 120 words.", "write")),
    ],
    [
      "Sum up a contract and have my boss approve it.",
      plan("contract", "text", step("Sum up the contract.", "summarize"), step("Approve the summary.", "human review")),
    ],
    [
      "Grade an essay that I paste. Return JSON with grade and feedback.",
      plan("essay", "JSON with grade and feedback", step("Grade the essay, and give feedback.", "classify")),
    ],
    [
      "Read a receipt: a table with item and price.",
      plan("receipt", "table with item and price", step("List the items of the receipt.", "extract")),
    ],
  ],
  answer: planSchema,
};

export const NEW_STEP: Question<Step> = {
  progress: "Planning the stage",
  instruction: `Give the task that is added to an App. ${ACTION_LIST}`,
  examples: [
    ["Then put it into Dutch.", step("Translate it to Dutch.", "translate")],
    ["Have my boss approve the ad first.", step("Approve the ad.", "human review")],
    ["Add a stage that orders the rows by age.", step("Sort the rows by age.", "sort rows")],
    ["After the draft, check the spelling.", step("Correct the spelling.", "write")],
    ["Someone should look it over.", step("Look it over.", "human review")],
  ],
  answer: stepSchema,
};

/** A small model may list building the App or filling in its form among the tasks. Those are left out. */
export async function stepsIn(ask: Ask, request: string): Promise<Step[]> {
  const { first, next } = await ask(STEPS, request);
  const steps = (first ? [first, ...next] : []).map((each) => ({ ...each, task: withoutBuilding(each.task) }));
  return distinct(steps, ({ task }) => task).filter((each) => doerOf(each) !== "form");
}

const partsSchema = z.array(z.strictObject({ name: words(40), type: z.enum(["string", "number", "boolean"]) }));
const resultSchema = z.union([
  z.strictObject({ format: z.literal("text") }),
  z.strictObject({ format: z.literal("table"), columns: partsSchema.min(1).max(10) }),
  z.strictObject({ format: z.literal("json"), keys: partsSchema.min(1).max(10) }),
]);

const RESULT: Question<z.output<typeof resultSchema>> = {
  progress: "Choosing the result",
  instruction: "Say which format the result has. It is text, unless the request asks for a table or for JSON.",
  examples: [
    ["Write a job ad. Inputs: a job title, a salary, and if it is remote.", { format: "text" }],
    [
      "Read a receipt and give a table of item and price.",
      {
        format: "table",
        columns: [
          { name: "item", type: "string" },
          { name: "price", type: "number" },
        ],
      },
    ],
    ["List five slogans for a brand, then pick the best.", { format: "text" }],
    [
      "Grade an essay. Return JSON with passed and feedback.",
      {
        format: "json",
        keys: [
          { name: "passed", type: "boolean" },
          { name: "feedback", type: "string" },
        ],
      },
    ],
    ["Make a quiz from a subject, a level and a number of questions.", { format: "text" }],
  ],
  answer: resultSchema,
};

type ResultType = Pick<z.output<typeof artifactDefSchema>, "format" | "columns" | "schema">;
export const TEXT: ResultType = { format: "markdown" };

export async function resultFor(ask: Ask, request: string): Promise<ResultType> {
  const result = await ask(RESULT, request);
  if (result.format === "text") return TEXT;
  const parts = distinct(result.format === "table" ? result.columns : result.keys, ({ name }) => name);
  if (result.format === "table") return { format: "csv", columns: parts };
  const properties = Object.fromEntries(parts.map(({ name, type }) => [name, { type }]));
  return { format: "json", schema: { type: "object", properties, required: Object.keys(properties) } };
}

interface Setting {
  ask: Ask;
  request: string;
  capabilities: Capabilities;
  fields: WrittenField[];
  /** The ids of the App's fields, stages and artifacts. */
  takenIds: string[];
  /** The columns of the table that the stage would take, as far as they are declared. Undefined with no table. */
  columns: string[] | undefined;
  result: ResultType;
}

export interface Made {
  stage?: { id: string; artifact_defs?: (ResultType & { id: string })[] } & Record<string, unknown>;
  /** What the user must be told that it lacks. */
  lacks?: string;
}

const SKILLS: Partial<Record<Step["action"], string[]>> = {
  "search the web": ["web-search", "web-fetch"],
  "open a link": ["web-fetch"],
};
const RESEARCH_TIMEOUT_MS = 600_000;

export function waitStage(wait_ms: number, takenIds: string[]): NonNullable<Made["stage"]> {
  const id = deriveId("wait", takenIds);
  return { id, name: idAsWords(id), stage_type: "wait", wait_ms };
}

/** The stage that does a step. It has no ports, and so takes from the stage before it. */
export async function stageFor(step: Step, setting: Setting): Promise<Made> {
  const { ask, request, capabilities, fields, takenIds, columns, result } = setting;
  const { task, action } = step;
  const by = doerOf(step);
  const id = deriveId(action, takenIds);
  const name = idAsWords(id);
  const producing = (type: ResultType): (ResultType & { id: string; title: string })[] => [
    { id: deriveId(`${id} result`, takenIds), title: name, ...type },
  ];
  if (by === "sender") return { lacks: `“${task}” Add a stage that sends it, on the canvas.` };
  if (by === "schedule") return { lacks: `“${task}” Add a schedule to the App.` };
  if (by === "person") return { stage: { id, name, stage_type: "human", human_message: asText(task) } };
  if (by === "table") {
    const work = columns && (await tableWorkFor(ask, { request, task, fields, columns }));
    if (!work) return { lacks: `“${task}” Name the table and its columns, or add a table tool on the canvas.` };
    return { stage: { id, name, stage_type: "tool", ...work, artifact_defs: producing({ format: "csv" }) } };
  }
  const wanted = SKILLS[action] ?? [];
  const skills = capabilities.skills
    .filter(
      (skill) => !skill.notReady && (wanted.includes(skill.id) || (skill.writers && spelledIn(request, skill.id))),
    )
    .map((skill) => skill.id);
  const research = skills.length > 0 && { skills, timeout_ms: RESEARCH_TIMEOUT_MS };
  const missing = wanted.find((skill) => !skills.includes(skill));
  return {
    stage: { id, name, goal: goalWith(task, fields), ...research, artifact_defs: producing(result) },
    lacks: missing && `The skill ${missing}, which is not set up here. Without it, “${name}” may make up its facts.`,
  };
}

export const TESTS = {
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
  z.strictObject({
    do: z.enum(["sum", "average", "minimum", "maximum", "count_distinct"]),
    column,
    per: z.array(column).max(3),
  }),
  z.strictObject({ do: z.literal("first_rows"), count: words(40) }),
  z.strictObject({ do: z.literal("other") }),
]);
type Operation = z.output<typeof operationSchema>;

const OPERATION: Question<Operation> = {
  progress: "Choosing a table tool",
  instruction:
    "Say what one step does to a table: keep_rows, drop_rows, sort, remove_duplicates, keep_columns, count, sum, average, minimum, maximum, count_distinct, first_rows or other.",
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
    ["Step: Keep only the first 20 rows.", { do: "first_rows", count: "20" }],
    ["Step: Merge it with the price list.", { do: "other" }],
  ],
  answer: operationSchema,
};

interface TableWork {
  tool: string;
  arguments: JsonObject;
}

/** Undefined when no table tool does the task, or the model names a column that the user did not. */
async function tableWorkFor(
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

const MEASURES = { sum: "sum", average: "mean", minimum: "min", maximum: "max", count_distinct: "distinct" };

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
    case "average":
    case "minimum":
    case "maximum":
    case "count_distinct": {
      const measures = [{ kind: MEASURES[operation.do], column: named(operation.column) }];
      return { tool: "table_group", arguments: { by: operation.per.map(named), measures } };
    }
    case "first_rows": {
      const count = operand(operation.count, true);
      if (/^\d+$/.test(count)) return { tool: "table_first", arguments: { count: Number(count) } };
      return count.startsWith("input.") ? { tool: "table_first", arguments: { count: `{{${count}}}` } } : undefined;
    }
    case "other":
      return undefined;
  }
}

function isAlike(label: string, value: string): boolean {
  return spelledIn(label, value) !== undefined || spelledIn(value, label) !== undefined;
}
