import { createHash } from "node:crypto";
import { portType } from "../../../shared/app/port-types.ts";
import { type StageOf, stageName } from "../../../shared/app/stage.ts";
import { ownArguments, tablePorts } from "../../../shared/kinds/tool/data-tools.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { keepNew, rowIdentity } from "../../../shared/table/operations/keep-new.ts";
import { TableFault, type TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { forEachInSteps, type Steps } from "../../../shared/table/steps.ts";
import { requireFit, type StageContext, type StageResults } from "../../kernel/index.ts";
import { type Content, conform } from "../../platform/content/index.ts";
import { inTurns } from "../../platform/json/index.ts";

/** Gives those of the keys that no other run has, and the same ones each time that the stage asks. */
export type ClaimRows = (keys: string[]) => Promise<string[]>;

export async function runKeepNew(context: StageContext<StageOf<"tool">>, claim: ClaimRows): Promise<StageResults> {
  const { definition, stage, isRehearsal } = context;
  const started = performance.now();
  const [port] = tablePorts(stage, (each) => portType(definition, each));
  const given = port && new Map(Object.entries(context.ports)).get(port.id);
  if (given?.content.format !== "csv")
    throw new StageFailure("tool_error", `${stageName(stage)} has no table to work on: \`${port?.id}\` was not given.`);
  const table = { ...given.content.table, declared: given.type.columns };
  const byKey = await inTurns(distinctRows(table, keepNew.arguments.parse(ownArguments(stage)).columns));
  const claimed = new Set<string>();
  await inTurns(forEachInSteps(await claim([...byKey.keys()]), (key) => claimed.add(key)));
  const rows: string[][] = [];
  await inTurns(forEachInSteps(byKey, ([key, row]) => claimed.has(key) && rows.push(row)));

  const count = (rows: number): string => `${rows.toLocaleString("en")} row${rows === 1 ? "" : "s"}`;
  const note = isRehearsal && rows.length > 0 ? " A real run would remember them. This one does not." : "";
  context.trace({
    kind: "tool",
    tool: stage.tool,
    arguments: stage.arguments,
    result: `${count(table.rows.length)} in, ${rows.length.toLocaleString("en")} new.${note}`,
    outcome: "ok",
    duration_ms: Math.round(performance.now() - started),
  });
  const [def] = stage.artifact_defs;
  if (!def) return {};
  const content: Content = { format: "csv", table: { columns: table.columns, rows } };
  // Columns that an author declares count only where none can be worked out.
  if (table.declared?.length) return { [def.id]: content };
  return { [def.id]: requireFit(await conform(content, def), `The result does not fit ${def.id}.`) };
}

function* distinctRows(table: TypedTable, columns: string[]): Steps<Map<string, string[]>> {
  const byKey = new Map<string, string[]>();
  // A list with nothing in it makes a table with no columns either.
  if (table.rows.length === 0) return byKey;
  try {
    const identify = rowIdentity(table, columns);
    yield* forEachInSteps(table.rows, (row) => {
      const key = createHash("sha256").update(identify(row)).digest().toString("hex", 0, 16);
      if (!byKey.has(key)) byKey.set(key, row);
    });
  } catch (error) {
    throw error instanceof TableFault ? new StageFailure("tool_error", error.message) : error;
  }
  return byKey;
}
