import { z } from "zod";
import { checkFindings } from "../../../shared/app/checks/examples.ts";
import { checkSchema, exampleInputSchema } from "../../../shared/app/example.ts";
import { newUid, uidSchema } from "../../../shared/app/ids.ts";
import { namingOf } from "../../../shared/change/carry-example.ts";
import { cancelRun } from "../../kernel/end-run.ts";
import { deleteRun } from "../../kernel/queries/runs.ts";
import { type Db, storableJson, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { type AppRow, editorsView, findApp, requireApp, rightsOver } from "../apps/index.ts";
import { enqueueCheckRun } from "./check-queue.ts";
import { entryOf, exampleFor, loadEdition } from "./suite.ts";
import type { SavedExampleRow } from "./tables.ts";

/** In the names of the App's draft. */
export const savedExampleSchema = z.object({
  id: z.string(),
  name: z.string(),
  input: exampleInputSchema,
  files: z.array(z.string()).describe("The names of its files"),
  reviews: z.number().describe("How many decisions it has recorded"),
  checks: z.array(checkSchema.extend({ uid: uidSchema })),
  author: z.string(),
  created_at: z.string(),
});
type SavedExample = z.output<typeof savedExampleSchema>;

export async function listSavedExamples(db: Db, actor: Actor, appId: string): Promise<SavedExample[]> {
  const app = await requireApp(db, actor, appId, "edit");
  const draft = await loadEdition(db, actor, app, "draft");
  const rows = await db
    .selectFrom("saved_examples")
    .innerJoin(usersView, "users.id", "author_id")
    .selectAll("saved_examples")
    .select("users.name as author")
    .select((eb) =>
      eb
        .selectFrom("saved_example_files")
        .select(({ fn }) => fn.agg<string[] | null>("array_agg", ["saved_example_files.name"]).as("names"))
        .whereRef("example_id", "=", "saved_examples.id")
        .where("stage_uid", "is", null)
        .as("files"),
    )
    .where("app_id", "=", app.id)
    .orderBy("saved_examples.created_at")
    .execute();
  return rows.map(({ author, files, ...row }) => {
    const { input, checks } = exampleFor(entryOf(row), draft);
    const { id, name, reviews, created_at } = row;
    return {
      id,
      name,
      input,
      checks,
      author,
      files: files ?? [],
      reviews: reviews.length,
      created_at: created_at.toISOString(),
    };
  });
}

async function requireSavedExample(db: Db, actor: Actor, id: string): Promise<{ row: SavedExampleRow; app: AppRow }> {
  const row = await db.selectFrom("saved_examples").selectAll().where("id", "=", storableText(id)).executeTakeFirst();
  const app = row && (await findApp(db, actor, row.app_id));
  if (row && app && rightsOver(app, actor).edit) return { row, app };
  throw new Refusal("not_found", "There is no such example, or it is not yours to see.");
}

interface Changes {
  id: string;
  name: string;
  checks: z.output<typeof checkSchema>[];
}

/** The checks are in the names of the draft. */
export async function updateSavedExample(db: Db, actor: Actor, { id, name, checks }: Changes): Promise<void> {
  const { row, app } = await requireSavedExample(db, actor, id);
  const draft = await loadEdition(db, actor, app, "draft");
  const issues = checks.flatMap((check, index) =>
    Array.from(checkFindings(draft, check), ({ message }) => ({ path: `checks[${index}]`, message })),
  );
  if (issues.length > 0) throw new Refusal("invalid", "A check cannot be used, so nothing was changed.", issues);
  await db
    .updateTable("saved_examples")
    .set({
      name: storableText(name),
      input: storableJson(exampleFor(entryOf(row), draft).input),
      checks: storableJson(checks.map((check) => ({ ...check, uid: check.uid ?? newUid() }))),
      naming: storableJson(namingOf(draft)),
    })
    .where("id", "=", row.id)
    .execute();
}

/** Every check's run of it holds its inputs too, whoever started that, so those go with it. */
export async function deleteSavedExample(db: Db, actor: Actor, id: string): Promise<void> {
  const { row } = await requireSavedExample(db, actor, id);
  await db.transaction().execute(async (trx) => {
    const cases = await trx
      .deleteFrom("check_cases")
      .where("saved_example_id", "=", row.id)
      .returning(["check_run_id", "run_id"])
      .execute();
    for (const { run_id } of cases) {
      if (run_id === null) continue;
      await cancelRun(trx, run_id);
      await deleteRun(trx, run_id);
    }
    await trx.deleteFrom("saved_examples").where("id", "=", row.id).execute();
    for (const checkRunId of new Set(cases.map((each) => each.check_run_id))) await enqueueCheckRun(trx, checkRunId);
  });
}

/** The names of those who see an App's saved examples. */
export async function audienceOf(db: Db, actor: Actor, appId: string): Promise<string[]> {
  const app = await requireApp(db, actor, appId, "edit");
  const editors = await db
    .selectFrom(editorsView)
    .innerJoin(usersView, "users.id", "user_id")
    .select("name")
    .where("app_id", "=", app.id)
    .orderBy("name")
    .execute();
  return [app.owner_name, ...editors.map(({ name }) => name)];
}
