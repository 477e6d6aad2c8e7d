import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { copyArtifact, findArtifacts, loadStages } from "../../kernel/index.ts";
import { DOWNLOAD_CONFIG, sendDownload } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import {
  type Actor,
  aboutApp,
  memberProcedure,
  Refusal,
  requestActor,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { findPins, listPins, pinSchema, removePins, replacePins } from "./pins.ts";
import { requireRevisions } from "./revisions.ts";
import { requireOwnRun } from "./run-access.ts";

export const pinsRouter = router({
  list: memberProcedure
    .meta({
      token: ["read", aboutApp("app_id")],
      rest: { method: "GET", path: "/api/apps/:app_id/pins", summary: "List your pins" },
    })
    .input(z.object({ app_id: z.string() }))
    .output(z.array(pinSchema))
    .query(async ({ ctx: { db, actor }, input }) => {
      await requireApp(db, actor, input.app_id, "read");
      return listPins(db, { app_id: input.app_id, user_id: actor.id });
    }),

  set: memberProcedure
    .meta({
      rest: {
        method: "POST",
        path: "/api/app-executions/:id/stages/:stage_id/pin",
        summary: "Pin a stage's artifacts, for test runs",
      },
    })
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

  remove: memberProcedure
    .meta({ rest: { method: "DELETE", path: "/api/apps/:app_id/pins/:stage_uid", summary: "Unpin a stage" } })
    .input(z.object({ app_id: z.string(), stage_uid: z.string() }))
    .output(z.void())
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await requireApp(db, actor, input.app_id, "read");
      await removePins(db, { ...input, user_id: actor.id });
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
  const { app_id } = await requireOwnRun(db, actor, run_id);
  await requireApp(db, actor, app_id, "edit");
  const stage = (await loadStages(db, run_id)).find((row) => row.stage_id === stage_id);
  const artifacts = stage ? await findArtifacts(db, { run_id, stage_id, role: "output" }) : [];
  if (!stage || artifacts.length === 0)
    throw new Refusal("conflict", "That stage has no output in this run, so there is nothing to pin.");
  const revisions = await requireRevisions(db, run_id, revisionIds);
  const pins = artifacts.map((artifact) =>
    copyArtifact(revisions.find(({ revision_of }) => revision_of === artifact.id) ?? artifact, {
      id: artifact.def_id,
      uid: artifact.def_uid,
    }),
  );
  await replacePins(db, { app_id, user_id: actor.id, stage_uid: stage.stage_uid }, pins, {
    model_written_sample: false,
  });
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
