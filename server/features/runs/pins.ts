import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf, passedPorts } from "../../../shared/app/port-types.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { artifactSchema } from "../../../shared/run/run.ts";
import { copyArtifact, findArtifacts, type NewArtifact, newArtifact } from "../../kernel/index.ts";
import {
  conform,
  DOWNLOAD_CONFIG,
  loadContent,
  type StoredContent,
  sendDownload,
} from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import {
  type Actor,
  aboutApp,
  memberRoute,
  Refusal,
  requestActor,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import { loadDraft, requireApp, runDefinition } from "../apps/index.ts";
import { requireRevisions } from "./artifacts.ts";
import { requireOwnRun } from "./run-access.ts";
import type { PinRow } from "./tables.ts";

/** A pin stands in for a stage's artifact in one person's test runs. It is never forked or exported. */
const pinSchema = artifactSchema.pick({ format: true, name: true, size: true, rows: true }).extend({
  stage_uid: z.string(),
  def_uid: z.string(),
  model_written_sample: z.boolean(),
  pinned_at: z.string(),
});
type Pin = z.output<typeof pinSchema>;

interface PinOwner {
  app_id: string;
  user_id: string;
}

interface PinnedStage extends PinOwner {
  stage_uid: string;
}

export function findPins(db: Db, owner: PinOwner): Promise<PinRow[]> {
  return db
    .selectFrom("pins")
    .selectAll()
    .where((eb) => eb.and({ ...owner }))
    .execute();
}

async function listPins(db: Db, owner: PinOwner): Promise<Pin[]> {
  return (await findPins(db, owner)).map((row) => {
    const { stage_uid, def_uid, format, name, size, rows, model_written_sample, created_at } = row;
    return { stage_uid, def_uid, format, name, size, rows, model_written_sample, pinned_at: created_at.toISOString() };
  });
}

async function removePins(db: Db, stage: PinnedStage): Promise<void> {
  await db
    .deleteFrom("pins")
    .where((eb) => eb.and({ ...stage }))
    .execute();
}

export async function replacePins(
  db: Db,
  stage: PinnedStage,
  contents: (StoredContent & { def_uid: string })[],
  origin: Pick<Pin, "model_written_sample">,
): Promise<void> {
  const rows = contents.map(({ def_uid, format, name, mime, size, rows, blob_hash, languages }) => ({
    ...stage,
    ...origin,
    def_uid,
    format,
    name,
    mime,
    size,
    rows,
    blob_hash,
    languages,
  }));
  await db.transaction().execute(async (trx) => {
    await removePins(trx, stage);
    await trx
      .insertInto("pins")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
}

/**
 * Offers pinned content as a stage's artifacts of today. It is matched by uid, and read
 * only where the stage now declares something that it could break. The issues are reasons, as phrases.
 */
export async function refit(
  db: Db,
  definition: AppDefinition,
  stage: Stage,
  stored: (StoredContent & { def_uid: string })[],
): Promise<Result<NewArtifact[], string>> {
  const newArtifacts: NewArtifact[] = [];
  const reasons: string[] = [];
  for (const def of outputsOf(definition, stage)) {
    const found = stored.find(({ def_uid }) => def_uid === def.uid);
    if (!found) {
      const mayBeAbsent = passedPorts(stage).some(({ uid }) => uid === def.uid);
      if (!mayBeAbsent) reasons.push(`It now produces the artifact "${def.id}", which it did not then.`);
    } else if (found.format === def.format && !def.columns && !def.schema) {
      newArtifacts.push(copyArtifact(found, def));
    } else {
      const checked = await conform(await loadContent(db, found), def);
      if (checked.ok) newArtifacts.push(await newArtifact(db, def, checked.value));
      else
        reasons.push(
          `The artifact "${def.id}" does not match what the stage now declares.`,
          ...checked.issues.map(({ message }) => message),
        );
    }
  }
  return reasons.length > 0 ? refused(...reasons) : ok(newArtifacts);
}

export const pinsRouter = router({
  list: memberRoute("GET", "/api/apps/:app_id/pins", "List your pins", { token: ["read", aboutApp("app_id")] })
    .input(z.object({ app_id: z.string() }))
    .output(z.array(pinSchema))
    .query(async ({ ctx: { db, actor }, input }) => {
      await requireApp(db, actor, input.app_id, "read");
      return listPins(db, { app_id: input.app_id, user_id: actor.id });
    }),

  set: memberRoute("POST", "/api/app-executions/:id/stages/:stage_id/pin", "Pin a stage's artifacts, for test runs")
    .input(
      z.object({
        id: z.string(),
        stage_id: z.string(),
        revisions: z
          .array(z.string())
          .max(100)
          .optional()
          .describe("Ids of revisions, to pin in place of their originals"),
      }),
    )
    .output(z.void())
    .mutation(({ ctx, input }) => pinStage(ctx.db, ctx.actor, input.id, input.stage_id, input.revisions)),

  remove: memberRoute("DELETE", "/api/apps/:app_id/pins/:stage_uid", "Unpin a stage")
    .input(z.object({ app_id: z.string(), stage_uid: z.string() }))
    .output(z.void())
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await requireApp(db, actor, input.app_id, "read");
      const draft = await loadDraft(db, input.app_id);
      const stage = graphOf(draft).byUid.get(input.stage_uid);
      for (const { uid } of stage ? pinnedTogether(draft, stage) : [{ uid: input.stage_uid }])
        await removePins(db, { app_id: input.app_id, stage_uid: uid, user_id: actor.id });
    }),
});

/** A stage's artifacts are pinned together, since a pinned stage does not run. */
async function pinStage(
  db: Db,
  actor: Actor,
  run_id: string,
  stage_id: string,
  revisionIds: string[] = [],
): Promise<void> {
  const run = await requireOwnRun(db, actor, run_id);
  const { app_id } = run;
  await requireApp(db, actor, app_id, "edit");
  const definition = await runDefinition(db, run);
  const stage = graphOf(definition).byId.get(stage_id);
  const outputs = await findArtifacts(db, { run_id, role: "output" });
  if (!stage || !outputs.some((output) => output.stage_id === stage_id))
    throw new Refusal("conflict", "That stage has no output in this run, so there is nothing to pin.");
  const revisions = await requireRevisions(db, run_id, revisionIds);
  for (const { id, uid } of pinnedTogether(definition, stage)) {
    const pins = outputs
      .filter((output) => output.stage_id === id)
      .map((artifact) =>
        copyArtifact(revisions.find(({ revision_of }) => revision_of === artifact.id) ?? artifact, {
          id: artifact.def_id,
          uid: artifact.def_uid,
        }),
      );
    if (pins.length > 0)
      await replacePins(db, { app_id, user_id: actor.id, stage_uid: uid }, pins, { model_written_sample: false });
  }
}

/** A pin holds what all the items made, so the stages of a group are pinned and unpinned as one. */
export function pinnedTogether(definition: AppDefinition, stage: Stage): Stage[] {
  const group = framesOf(definition)
    .around(stage)
    .findLast(({ kind }) => kind === "group");
  return [...(group?.stages ?? [stage])];
}

export function registerPinRoutes(fastify: FastifyInstance, { db }: Services): void {
  fastify.get<{ Params: { id: string; stage_uid: string; def_uid: string }; Querystring: { format?: string } }>(
    "/api/apps/:id/pins/:stage_uid/:def_uid/download",
    { config: { ...DOWNLOAD_CONFIG, token: ["read", aboutApp("id")], summary: "Download one of your pins" } },
    async (request, reply) => {
      const { id, stage_uid, def_uid } = request.params;
      const actor = requestActor(request);
      await requireApp(db, actor, id, "read");
      const pins = await findPins(db, { app_id: id, user_id: actor.id });
      const pin = pins.find((each) => each.stage_uid === stage_uid && each.def_uid === def_uid);
      if (!pin) throw new Refusal("not_found", "You have no such pin. It may have been unpinned.");
      return sendDownload(reply, db, pin, request.query.format);
    },
  );
}
