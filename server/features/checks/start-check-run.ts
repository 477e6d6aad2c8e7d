import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { checkedEditionSchema, MOST_REPEATS } from "../../../shared/checks/check-run.ts";
import { NO_USAGE } from "../../../shared/run/usage.ts";
import { type Db, inBatches, newId, storableJson } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { type AppRow, requireApp, rightsOver, runningVersion } from "../apps/index.ts";
import { requireRunnable } from "../runs/index.ts";
import { enqueueCheckRun } from "./advance-check-run.ts";
import { requireCheckRun } from "./check-results.ts";
import { behaviourHash, exampleFor, examplesHash, loadEdition, loadSuite } from "./suite.ts";

export const checkRequestSchema = z.strictObject({
  id: z.string(),
  version: checkedEditionSchema
    .optional()
    .describe("When absent, the latest for an editor, and the live one for anyone else"),
  examples_from: checkedEditionSchema
    .optional()
    .describe("Whose examples to run. By default the checked version's own or, if it has none, the current one's"),
  repeats: z.int().min(1).max(MOST_REPEATS).default(1),
  reuse: z.boolean().default(true).describe("Reuse the results of unchanged stages. Always off for repeats"),
  compared_with: z
    .string()
    .optional()
    .describe("The check run of the other side of a comparison. Unchanged stages share what they read from outside"),
});
type CheckRequest = z.output<typeof checkRequestSchema>;

/** Stores the check run with all its cases, and returns its id. A job starts them. */
export async function startCheckRun(
  { db, capabilities }: Services,
  actor: Actor,
  request: CheckRequest,
): Promise<string> {
  const app = await requireApp(db, actor, request.id, request.version === "draft" ? "edit" : "run");
  const { version = defaultVersion(app, actor), repeats } = request;
  const definition = await loadEdition(db, actor, app, version);
  if (version === "draft") requireRunnable(definition, capabilities, () => true);
  const suite = await loadSuite(db, actor, app, await examplesSource(db, actor, app, definition, request));
  if (suite.length === 0) {
    throw new Refusal(
      "conflict",
      `${app.name} has no examples to check. Add one in its Checks tab, or under \`examples\`.`,
    );
  }

  if (request.compared_with !== undefined) await requireCheckRun(db, actor, request.compared_with);

  const id = newId("check");
  const entries = suite.map((entry) => ({ example: exampleFor(entry, definition), savedId: entry.saved?.id }));
  const cases = entries.flatMap(({ example, savedId }, index) =>
    Array.from({ length: repeats }, (_, turn) => ({
      id: newId("case"),
      check_run_id: id,
      position: index * repeats + turn,
      repeat: turn + 1,
      example: storableJson(example),
      saved_example_id: savedId,
      grading_usage: JSON.stringify(NO_USAGE),
    })),
  );
  await db.transaction().execute(async (trx) => {
    await trx
      .insertInto("check_runs")
      .values({
        id,
        app_id: app.id,
        app_version: version === "draft" ? null : version,
        draft: version === "draft" ? storableJson({ ...definition, examples: [] }) : null,
        behaviour_hash: behaviourHash(definition),
        examples_hash: examplesHash(entries.map(({ example }) => example)),
        runner_id: actor.id,
        by_editor: rightsOver(app, actor).edit,
        repeats,
        reuse: request.reuse && repeats === 1,
        compared_with: request.compared_with,
      })
      .execute();
    await inBatches(cases, (rows) => trx.insertInto("check_cases").values(rows).execute());
    await enqueueCheckRun(trx, id);
  });
  return id;
}

/** An editor checks what they have saved, to learn whether it may go live. */
function defaultVersion(app: AppRow, actor: Actor): number {
  return rightsOver(app, actor).edit ? app.current_version : runningVersion(app);
}

async function examplesSource(
  db: Db,
  actor: Actor,
  app: AppRow,
  checked: AppDefinition,
  { examples_from, version }: CheckRequest,
): Promise<AppDefinition> {
  const hasOwn = version === "draft" || checked.examples.length > 0;
  return examples_from === undefined && hasOwn
    ? checked
    : loadEdition(db, actor, app, examples_from ?? defaultVersion(app, actor));
}
