import { z } from "zod";
import { checkSchema, type ExampleInput, exampleInputSchema } from "../../../shared/app/example.ts";
import { fieldValueSchema } from "../../../shared/app/field.ts";
import { visibleFields } from "../../../shared/app/form-input.ts";
import { newUid, uidSchema } from "../../../shared/app/ids.ts";
import { checkFindings } from "../../../shared/app/validation/examples.ts";
import { namingOf } from "../../../shared/change/carry-example.ts";
import { checkedEditionSchema } from "../../../shared/checks/check-run.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { deleteRun, findArtifacts } from "../../kernel/index.ts";
import { type Db, inBatches, newId, storableJson, storableText } from "../../platform/db/index.ts";
import { type Actor, aboutApp, byApp, memberRoute, Refusal, router, type Services } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import { type AppRow, editorsView, findApp, requireApp, rightsOver, runDefinition } from "../apps/index.ts";
import { requireOwnRun } from "../runs/index.ts";
import { enqueueCheckRun } from "./advance-check-run.ts";
import { exampleChoiceSchema, exampleChoices, fillForm, inputFromDraftForm } from "./example-form.ts";
import { approvalsIn } from "./recorded-reviews.ts";
import { entryOf, exampleFor, loadEdition } from "./suite.ts";
import type { SavedExampleRow } from "./tables.ts";

/** In the names of the App's draft. */
const savedExampleSchema = z.object({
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

interface Changes {
  id: string;
  name: string;
  checks: z.output<typeof checkSchema>[];
}

interface Request {
  execution_id: string;
  name: string;
  keep_reviews: boolean;
}

async function listSavedExamples(db: Db, actor: Actor, appId: string): Promise<SavedExample[]> {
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

/** The checks are in the names of the draft. */
async function updateSavedExample(db: Db, actor: Actor, { id, name, checks }: Changes): Promise<void> {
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
async function deleteSavedExample(
  { db, kernel }: Pick<Services, "db" | "kernel">,
  actor: Actor,
  id: string,
): Promise<void> {
  const { row } = await requireSavedExample(db, actor, id);
  await db.transaction().execute(async (trx) => {
    const cases = await trx
      .deleteFrom("check_cases")
      .where("saved_example_id", "=", row.id)
      .returning(["check_run_id", "run_id"])
      .execute();
    for (const { run_id } of cases) {
      if (run_id === null) continue;
      await kernel.cancel(trx, run_id);
      await deleteRun(trx, run_id);
    }
    await trx.deleteFrom("saved_examples").where("id", "=", row.id).execute();
    for (const checkRunId of new Set(cases.map((each) => each.check_run_id))) await enqueueCheckRun(trx, checkRunId);
  });
}

/** The names of those who see an App's saved examples. */
async function audienceOf(db: Db, actor: Actor, appId: string): Promise<string[]> {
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

/** Copies a run's answers, files and approved reviews, so that they outlast it. Returns the example's id. */
async function saveExample(db: Db, actor: Actor, { execution_id, name, keep_reviews }: Request): Promise<string> {
  const run = await requireOwnRun(db, actor, execution_id);
  const { app_id, is_public } = run;
  await requireApp(db, actor, app_id, "edit");
  if (!hasEnded(run.status))
    throw new Refusal("conflict", "This run has not ended. Save it as an example once it has.");
  const others = await db.selectFrom("saved_examples").select("id").where("app_id", "=", app_id).execute();
  if (others.length >= LIMITS.examples) {
    throw new Refusal("conflict", `An App keeps up to ${LIMITS.examples} examples from runs. Delete one first.`);
  }

  const definition = await runDefinition(db, run);
  const given = new Map(Object.entries(run.input));
  // A field that was shown and has no value was cleared, and must not take its default again.
  const input: ExampleInput = Object.fromEntries(
    visibleFields(definition.input_schema, run.input)
      .filter(({ type }) => type !== "file")
      .map(({ id }) => [id, given.get(id) ?? ""]),
  );
  const approvals = keep_reviews ? await approvalsIn(db, run.id, definition) : undefined;

  const id = newId("example");
  const files = (await findArtifacts(db, { run_id: run.id })).flatMap((artifact) => {
    const { role, def_uid, item, format, name, mime, size, rows, blob_hash, languages } = artifact;
    const stage_uid = approvals?.keyOf(artifact) ?? null;
    return stage_uid !== null || role === "input"
      ? [{ example_id: id, stage_uid, def_uid, item, format, name, mime, size, rows, blob_hash, languages }]
      : [];
  });
  await db.transaction().execute(async (trx) => {
    await trx
      .insertInto("saved_examples")
      .values({
        id,
        app_id,
        author_id: actor.id,
        name: storableText(name),
        input: storableJson(input),
        checks: "[]",
        naming: storableJson(namingOf(definition)),
        reviews: storableJson(approvals?.reviews ?? []),
        is_public,
      })
      .execute();
    const rows = files.map((file, position) => ({ ...file, position }));
    await inBatches(rows, (batch) => trx.insertInto("saved_example_files").values(batch).execute());
  });
  return id;
}

async function requireSavedExample(db: Db, actor: Actor, id: string): Promise<{ row: SavedExampleRow; app: AppRow }> {
  const row = await db.selectFrom("saved_examples").selectAll().where("id", "=", storableText(id)).executeTakeFirst();
  const app = row && (await findApp(db, actor, row.app_id));
  if (row && app && rightsOver(app, actor).edit) return { row, app };
  throw new Refusal("not_found", "There is no such example, or it is not yours to see.");
}

const OF_APP = "/api/apps/:app_id/examples";
const ofForm = byApp.extend({ version: checkedEditionSchema });
const nameSchema = z.string().trim().min(1).max(LIMITS.exampleName);
const formSchema = z.record(z.string(), fieldValueSchema);

export const examplesRouter = router({
  save: memberRoute("POST", "/api/app-executions/:execution_id/example", "Save a run as an example", { status: 201 })
    .input(z.strictObject({ execution_id: z.string(), name: nameSchema, keep_reviews: z.boolean().default(true) }))
    .output(z.object({ id: z.string() }))
    .mutation(async ({ ctx, input }) => ({ id: await saveExample(ctx.db, ctx.actor, input) })),

  saved: memberRoute("GET", `${OF_APP}/saved`, "List the examples that were saved from runs")
    .input(byApp)
    .output(z.array(savedExampleSchema))
    .query(({ ctx, input }) => listSavedExamples(ctx.db, ctx.actor, input.app_id)),

  audience: memberRoute("GET", `${OF_APP}/audience`, "Name those who see saved examples")
    .input(byApp)
    .output(z.array(z.string()))
    .query(({ ctx, input }) => audienceOf(ctx.db, ctx.actor, input.app_id)),

  update: memberRoute("PUT", "/api/examples/:id", "Set a saved example's name and checks")
    .input(
      z.strictObject({ id: z.string(), name: nameSchema, checks: z.array(checkSchema).max(LIMITS.checksInAnExample) }),
    )
    .output(z.void())
    .mutation(({ ctx, input }) => updateSavedExample(ctx.db, ctx.actor, input)),

  remove: memberRoute("DELETE", "/api/examples/:id", "Delete a saved example, and its check runs")
    .input(z.object({ id: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => deleteSavedExample(ctx, ctx.actor, input.id)),

  choices: memberRoute("GET", OF_APP, "List the examples that can fill a version's form", {
    token: ["read", aboutApp("app_id")],
  })
    .input(ofForm)
    .output(z.array(exampleChoiceSchema))
    .query(({ ctx, input }) => exampleChoices(ctx.db, ctx.actor, input)),

  fill: memberRoute("POST", `${OF_APP}/:uid/input`, "Turn an example into input for a run", {
    token: ["run", aboutApp("app_id")],
  })
    .input(ofForm.extend({ uid: z.string() }))
    .output(formSchema)
    .mutation(({ ctx, input }) => fillForm(ctx.db, ctx.actor, input)),

  fromForm: memberRoute("POST", `${OF_APP}/input`, "Turn input for the draft into an example's")
    .input(byApp.extend({ input: formSchema }))
    .output(exampleInputSchema)
    .mutation(({ ctx, input }) => inputFromDraftForm(ctx.db, ctx.actor, input.app_id, input.input)),
});
