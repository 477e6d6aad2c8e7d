import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { DOWNLOAD_CONFIG } from "../../platform/content/index.ts";
import { Refusal, type Services } from "../../platform/rpc/index.ts";
import { runDefinition } from "../apps/index.ts";
import { registerUploadRoute } from "../files/index.ts";
import { finalArtifacts, sendArtifact } from "../runs/index.ts";
import { spend } from "./link-limits.ts";
import { type OpenLink, openLink, visitorKey } from "./open-link.ts";
import { openShare, requireSharedArtifact } from "./open-share.ts";
import { requireVisit } from "./visits.ts";

interface DownloadRoute<Params> {
  Params: Params & { id: string; artifact: string };
  Querystring: { format?: string };
}

const byLink = z.object({ token: z.string() });

export function registerLinkRoutes(fastify: FastifyInstance, services: Services): void {
  const { db } = services;
  const open = ({ ip, headers }: FastifyRequest, token: string): Promise<OpenLink> =>
    openLink(db, token, visitorKey(services, ip, String(headers["x-forwarded-for"] ?? "")));

  registerUploadRoute(fastify, db, {
    path: "/api/public/:token/files",
    config: { public: true, summary: "Upload a file as a visitor, in the multipart field “file”" },
    async admit(request) {
      const { params, headers } = request;
      const link = await open(request, byLink.parse(params).token);
      await spend(db, link, "reads_a_minute");
      // Counted before the bytes arrive, so that uploads side by side cannot pass the limit together.
      await spend(db, link, "bytes_a_day", Number(headers["content-length"] ?? LIMITS.fileBytes));
      return { ownerId: link.owner.id, linkToken: link.token };
    },
  });

  fastify.get<DownloadRoute<{ token: string }>>(
    "/api/public/:token/runs/:id/artifacts/:artifact",
    { config: { ...DOWNLOAD_CONFIG, public: true, summary: "Download a result of a visitor's run" } },
    async (request, reply) => {
      const { params, query } = request;
      const run = await requireVisit(db, await open(request, params.token), params.id);
      const results = await finalArtifacts(db, run, await runDefinition(db, run));
      const result = results.find(({ artifact }) => artifact.id === params.artifact);
      if (!result) throw new Refusal("not_found", "This run has no such result.");
      return sendArtifact(reply, db, result.artifact, query.format);
    },
  );

  fastify.get<DownloadRoute<object>>(
    "/api/shares/:id/artifacts/:artifact",
    { config: { ...DOWNLOAD_CONFIG, public: true, summary: "Download an artifact that a link shares" } },
    async ({ params, query, actor }, reply) => {
      const share = await openShare(db, actor, params.id);
      return sendArtifact(reply, db, await requireSharedArtifact(db, share, params.artifact), query.format);
    },
  );
}
