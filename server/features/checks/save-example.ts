import type { ExampleInput } from "../../../shared/app/example.ts";
import { visibleFields } from "../../../shared/app/form-input.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { namingOf } from "../../../shared/change/carry-example.ts";
import { reviewOf } from "../../../shared/kinds/registry.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { findArtifacts } from "../../kernel/run-artifacts.ts";
import { loadStages } from "../../kernel/run-change.ts";
import { runDefinition } from "../../kernel/run-definition.ts";
import { type Db, inBatches, newId, storableJson, storableText } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { requireOwnRun } from "../runs/run-access.ts";

interface Request {
  execution_id: string;
  name: string;
  keep_reviews: boolean;
}

/** Copies a run's answers, files and approved reviews, so that they outlast it. Returns the example's id. */
export async function saveExample(
  db: Db,
  actor: Actor,
  { execution_id, name, keep_reviews }: Request,
): Promise<string> {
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
  const { byId } = graphOf(definition);
  const reviews = (keep_reviews ? await loadStages(db, run.id) : [])
    .filter(({ stage_id, status }) => reviewOf(byId.get(stage_id)) && /completed|reused/.test(status))
    .map(({ stage_id, stage_uid, status, response }) => ({ stage_id, stage_uid, status, response }));

  const id = newId("example");
  const files = (await findArtifacts(db, { run_id: run.id })).flatMap((artifact) => {
    const { role, stage_id, def_uid, item, format, name, mime, size, rows, blob_hash, languages } = artifact;
    const review = reviews.find((each) => each.stage_id === stage_id);
    // A re-run that reused a review has only its outcome.
    const isKept = review ? role === (review.status === "reused" ? "output" : "edit") : role === "input";
    const stage_uid = review?.stage_uid ?? null;
    return isKept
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
        reviews: storableJson(reviews.map(({ stage_uid, response }) => ({ stage_uid, response }))),
        is_public,
      })
      .execute();
    const rows = files.map((file, position) => ({ ...file, position }));
    await inBatches(rows, (batch) => trx.insertInto("saved_example_files").values(batch).execute());
  });
  return id;
}
