import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { exportText } from "../../../shared/app/export-text.ts";
import { aboutApp, Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import { requireApp } from "./access.ts";
import { storedDefinitionSchema } from "./reply-schemas.ts";
import { loadDefinition } from "./versions/load-definition.ts";

/** A plain route, because its bytes are the contract. */
export function registerExportRoutes(fastify: FastifyInstance, { db }: Services): void {
  fastify.get<{ Params: { id: string }; Querystring: { version?: string } }>(
    "/api/apps/:id/export",
    {
      config: {
        token: ["read", aboutApp("id")],
        summary: "Export an App as a file that diffs well",
        query: z.object({ version: z.int32().min(1).optional().describe("The current one when left out") }),
        reply: [{ status: 200, description: "The definition", schema: storedDefinitionSchema }],
      },
    },
    async (request, reply) => {
      const app = await requireApp(db, requestActor(request), request.params.id, "read");
      const version = Number(request.query.version || app.current_version);
      if (!Number.isInteger(version)) throw new Refusal("bad_request", "`version` must be a whole number.");
      return reply.type("application/json").send(exportText(await loadDefinition(db, app.id, version)));
    },
  );
}
