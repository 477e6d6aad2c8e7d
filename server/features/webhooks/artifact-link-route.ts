import type { FastifyInstance } from "fastify";
import { DOWNLOAD_CONFIG } from "../../platform/content/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { sendArtifact } from "../runs/send-artifact.ts";
import { LINK_PATH, openArtifactLink } from "./artifact-links.ts";

export function registerArtifactLinkRoute(fastify: FastifyInstance, services: Services): void {
  fastify.get<{ Params: { token: string }; Querystring: { format?: string } }>(
    `${LINK_PATH}:token`,
    {
      config: { ...DOWNLOAD_CONFIG, public: true, summary: "Download an artifact by the link that a webhook gave out" },
    },
    async ({ params, query }, reply) =>
      sendArtifact(reply, services.db, await openArtifactLink(services, params.token), query.format),
  );
}
