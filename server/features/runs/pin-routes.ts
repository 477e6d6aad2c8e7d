import type { FastifyInstance } from "fastify";
import { DOWNLOAD_CONFIG, sendDownload } from "../../platform/content/index.ts";
import { aboutApp, Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/index.ts";
import { findPins } from "./pins.ts";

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
