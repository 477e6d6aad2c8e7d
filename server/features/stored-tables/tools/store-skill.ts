import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { tablesReachedBy } from "../../../../shared/app/reach.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { type JsonObject, jsonValue } from "../../../../shared/json.ts";
import { modelCallOf } from "../../../../shared/kinds/registry.ts";
import { STORE, sortSchema } from "../../../../shared/kinds/tool/store/store-tools.ts";
import { recordReader } from "../../../../shared/table/records.ts";
import { mapInSteps } from "../../../../shared/table/steps.ts";
import type { RunRow, Skill, Tool, ToolCall, ToolOutcome } from "../../../kernel/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import { inTurns } from "../../../platform/json/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { defineTool, succeeded } from "../../../tools/index.ts";
import { readableTables, requireTable, type StoredTable, type TableUser } from "../access.ts";
import type { RowFilter } from "../conditions.ts";
import { findRows } from "../find-rows.ts";
import { rowsFromRecords } from "../fit-rows.ts";
import { deleteRows, upsertRows } from "../write-rows.ts";
import { type BoundCondition, bindCondition } from "./bind-condition.ts";

/** The tables that one stage names, and whose rights it has over them. */
interface Access {
  user: TableUser;
  ids: string[];
}

const record = z.record(z.string(), jsonValue);
const table = z.string().describe("The table's id.");
const condition = z.string().describe('Names columns bare: status == "open" && total > 100, or row["Order No"] == 7.');
const values = record.default({}).describe("Values that the condition names, so that they need no quoting.");

const findSchema = z.strictObject({
  table,
  condition: condition.default(""),
  values,
  sort: sortSchema.optional(),
  limit: z
    .union([
      z.int().min(1),
      z
        .string()
        .regex(/^\s*[1-9]\d*\s*$/)
        .transform(Number),
    ])
    .optional(),
});
const upsertSchema = z.strictObject({
  table,
  rows: z.union([z.array(record), record]).describe("Objects of { column: value }, each with the key."),
});
const deleteSchema = z.strictObject({ table, condition, values });

/** Without `given`, as the catalogue has it, only a person who calls it outside a run, as a poll does, can read with it. */
export function storeSkill(pool: Db, given?: Access): Skill {
  async function onTable(
    id: string,
    right: "read" | "write",
    { transaction, principal: { runId, userId } }: ToolCall,
    work: (db: Db, table: StoredTable) => Promise<JsonObject>,
  ): Promise<ToolOutcome> {
    const access = given ?? (right === "read" && userId && !runId ? { user: { id: userId }, ids: [id] } : undefined);
    if (!access?.ids.includes(id)) {
      const has = access?.ids.length ? `It has: ${access.ids.join(", ")}.` : "Add one to it, under Stored tables.";
      return { status: "failed", message: `This stage has not been given that table. ${has}` };
    }
    const db = transaction ?? pool;
    try {
      return succeeded(await work(db, await requireTable(db, access.user, id, right)));
    } catch (error) {
      if (error instanceof Refusal) return { status: "failed", message: error.message };
      throw error;
    }
  }

  const find = defineTool({
    name: "store_find",
    description:
      "Reads the rows of a stored table that meet a condition, or all. Returns { row_count, has_more, columns, rows }.",
    effect: "read",
    parameters: findSchema,
    call: (args, call) => onTable(args.table, "read", call, (db, table) => findIn(db, table, args, call.signal)),
  });
  const upsert = defineTool({
    name: "store_upsert",
    description:
      "Adds rows to a stored table, or updates those with the same key. A column that a row leaves out stays as it is. Returns { added, changed, unchanged }.",
    inDatabase: true,
    parameters: upsertSchema,
    call: (args, call) =>
      onTable(args.table, "write", call, async (db, table) => ({
        // As they came, since zod drops a column that is called `__proto__`.
        ...(await upsertRows(db, table, rowsFromRecords([call.arguments.rows].flat()))),
      })),
  });
  const remove = defineTool({
    name: "store_delete",
    description: "Deletes the rows of a stored table that meet a condition. Returns { deleted }.",
    inDatabase: true,
    parameters: deleteSchema,
    call: (args, call) =>
      onTable(args.table, "write", call, (db, table) =>
        withCondition(bindCondition(table, args.condition, args.values), async (filter) => ({
          deleted: filter ? await deleteSome(db, table, filter) : 0,
        })),
      ),
  });
  return {
    id: STORE,
    description: "Find, add, update and delete the rows of the stored tables that a stage names.",
    tools: [find, upsert, remove].map((tool) => ({ ...tool, onlyInRuns: true })),
  };
}

/** The skills as one stage of a run has them. A model is told the columns of its tables. */
export async function withStageTables(
  db: Db,
  skills: Skill[],
  { run, definition, stage }: { run: RunRow; definition: AppDefinition; stage: Stage },
): Promise<Skill[]> {
  const ids = tablesReachedBy(definition, stage).map(({ id }) => id);
  if (ids.length === 0) return skills;
  const user = { id: run.runner_id, isVisitor: run.is_public };
  const own = storeSkill(db, { user, ids });
  const tables = modelCallOf(stage) ? await readableTables(db, user) : [];
  const told = tables.filter(({ id, visitors }) => ids.includes(id) && !(user.isVisitor && visitors === "none"));
  const described = (tool: Tool): Tool => ({
    ...tool,
    description: [tool.description, ...told.map(inWords)].join("\n"),
  });
  const bound = new Map(own.tools.map((tool) => [tool.name, described(tool)]));
  // A skill of the workspace's own may have had this id first.
  const isOurs = ({ id, revision }: Skill): boolean => id === STORE && revision === undefined;
  return skills.map((skill) =>
    isOurs(skill) ? { ...skill, tools: skill.tools.map((tool) => bound.get(tool.name) ?? tool) } : skill,
  );
}

function inWords({ id, name, columns, key }: StoredTable): string {
  const listed = columns.map(({ name, type = "string", options }) => [name, options ?? type]);
  return `Table ${id}: ${JSON.stringify({ name, key, columns: Object.fromEntries(listed) })}`;
}

function findIn(
  db: Db,
  table: StoredTable,
  args: z.output<typeof findSchema>,
  signal: AbortSignal,
): Promise<JsonObject> {
  const { sort, limit = Infinity } = args;
  return withCondition(bindCondition(table, args.condition, args.values), async (filter) => {
    const columns = table.columns.map(({ name }) => name);
    // One more, to tell whether the limit has cut anything off.
    const found = filter ? (await findRows(db, table, { ...filter, sort, limit: limit + 1, signal })).rows : [];
    const rows = await inTurns(mapInSteps(found.slice(0, limit), recordReader(columns, table.columns)));
    return { row_count: rows.length, has_more: found.length > limit, columns, rows };
  });
}

function deleteSome(db: Db, table: StoredTable, filter: RowFilter): Promise<number> {
  if (filter.condition) return deleteRows(db, table, filter);
  throw new Refusal("invalid", "With a value empty, the condition holds for every row, so nothing was deleted.");
}

async function withCondition(
  { filter, blanks, inWords }: BoundCondition,
  work: (filter: BoundCondition["filter"]) => Promise<JsonObject>,
): Promise<JsonObject> {
  const warning = `A test against an empty value matches no row. Empty: ${blanks.join(", ")}.`;
  try {
    return { ...(blanks.length > 0 && { warning }), ...(await work(filter)) };
  } catch (error) {
    throw error instanceof Refusal ? new Refusal("invalid", inWords(error.message)) : error;
  }
}
