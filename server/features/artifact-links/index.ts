import { createHmac, timingSafeEqual } from "node:crypto";
import type { FastifyInstance } from "fastify";
import { type Expression, sql } from "kysely";
import { z } from "zod";
import { type ArtifactRow, findArtifact, type RunRow } from "../../kernel/index.ts";
import { DOWNLOAD_CONFIG } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Feature, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findAnyApp, runDefinition } from "../apps/index.ts";
import { finalArtifacts, sendArtifact } from "../runs/index.ts";

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** Selects the `id` and the `app_id` of all its things that give out links. */
    linkGrantors?(db: Db): Expression<unknown>;
  }
}

export const resultSchema = z.object({
  title: z.string(),
  stage_id: z.string(),
  def_id: z.string(),
  name: z.string(),
  format: z.string(),
  size: z.number(),
  url: z.string().describe("Downloads it with no token, until it expires"),
  expires_at: z.string(),
});

export const LINK_PATH = "/api/artifact-links/";
const LIFETIME_SECONDS = 7 * 24 * 60 * 60;

/** A link lasts no longer than the webhook, outgoing or incoming, that gave it out. */
export interface LinkGrant {
  origin: string;
  webhookId: string;
  from: Date;
}

type Signer = Pick<Services, "secrets">;

const expiryOf = ({ from }: LinkGrant): number => Math.floor(from.getTime() / 1000) + LIFETIME_SECONDS;

export function artifactLink(signer: Signer, grant: LinkGrant, artifactId: string): string {
  const claim = `${artifactId}.${grant.webhookId}.${expiryOf(grant)}`;
  return `${grant.origin}${LINK_PATH}${claim}.${sign(signer, claim)}`;
}

/** A run's final artifacts, each with a link. */
export async function linkedResults(
  services: Services,
  grant: LinkGrant,
  run: RunRow,
): Promise<z.output<typeof resultSchema>[]> {
  const results = await finalArtifacts(services.db, run, await runDefinition(services.db, run));
  const expires_at = new Date(expiryOf(grant) * 1000).toISOString();
  return results.map(({ title, artifact: { id, stage_id, def_id, name, format, size } }) => {
    return { title, stage_id, def_id, name, format, size, url: artifactLink(services, grant, id), expires_at };
  });
}

export function isOurLink(signer: Signer, token: string): boolean {
  const cut = token.lastIndexOf(".");
  const [given, right] = [Buffer.from(token.slice(cut + 1)), Buffer.from(sign(signer, token.slice(0, cut)))];
  return given.length === right.length && timingSafeEqual(given, right);
}

export async function openArtifactLink(services: Services, token: string): Promise<ArtifactRow> {
  const { db, now } = services;
  const [artifactId = "", webhookId = "", expiry] = token.split(".");
  if (!isOurLink(services, token)) throw new Refusal("not_found", "There is no such link. Its address is mistyped.");
  if (Number(expiry) * 1000 < now().getTime()) throw new Refusal("not_found", "This link has expired.");
  const grantors = services.features.flatMap((feature) => feature.linkGrantors?.(db) ?? []);
  const { rows } = await sql<{ app_id: string }>`
    select app_id from (${sql.join(grantors, sql` union all `)}) as grantor where id = ${webhookId}
  `.execute(db);
  const [grantor] = rows;
  const app = grantor && (await findAnyApp(db, grantor.app_id));
  const artifact = app && !app.archived_at && (await findArtifact(db, artifactId));
  if (!artifact) throw new Refusal("not_found", "This link has ended: its run or its webhook is gone.");
  return artifact;
}

function registerArtifactLinkRoute(fastify: FastifyInstance, services: Services): void {
  fastify.get<{ Params: { token: string }; Querystring: { format?: string } }>(
    `${LINK_PATH}:token`,
    {
      config: { ...DOWNLOAD_CONFIG, public: true, summary: "Download an artifact by the link that a webhook gave out" },
    },
    async ({ params, query }, reply) =>
      sendArtifact(reply, services.db, await openArtifactLink(services, params.token), query.format),
  );
}

function sign({ secrets }: Signer, claim: string): string {
  return createHmac("sha256", secrets.derive("artifact links")).update(claim).digest("base64url");
}

export const artifactLinksFeature = {
  topic: "Files and artifacts",
  routes: registerArtifactLinkRoute,
} satisfies Feature;
