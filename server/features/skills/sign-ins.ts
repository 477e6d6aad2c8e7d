import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { CALLBACK_PATH } from "../../../shared/connects/integration.ts";
import { CLIENT_SECRET, MCP_CALLBACK_PATH } from "../../../shared/skills/own-skill.ts";
import { Refusal, requestActor, type Services } from "../../platform/rpc/index.ts";
import type { Grant } from "../../tools/index.ts";
import { recordAudit } from "../audit/index.ts";
import { requireEditions, type SkillCaller, secretsOf, usedBy } from "./editions.ts";

/** The server of the edition that the caller's runs use. */
async function oauthServer(caller: SkillCaller, id: string): Promise<Pick<Grant, "url" | "client">> {
  const row = usedBy(caller.actor, await requireEditions(caller, id));
  const server = row?.definition.server;
  if (!row || server?.transport !== "http" || server.auth !== "oauth") {
    throw new Refusal("invalid", "This skill does not use your own sign-in.");
  }
  const { url, client_id } = server;
  return {
    url,
    client: client_id ? { client_id, client_secret: secretsOf(row, caller.secrets)[CLIENT_SECRET] } : undefined,
  };
}

export async function startAuthorizing(caller: SkillCaller, id: string, origin: string): Promise<{ url: string }> {
  const asked = { ...(await oauthServer(caller, id)), skillId: id, redirectUrl: `${origin}${MCP_CALLBACK_PATH}` };
  return { url: await caller.skills.runtime.mcp.signIns.start(caller.actor.id, asked) };
}

export async function revokeAuthorization(caller: SkillCaller, id: string): Promise<void> {
  const { url } = await oauthServer(caller, id);
  await caller.skills.runtime.mcp.signIns.revoke(caller.actor.id, url);
  await recordAudit(caller.db, { actor: caller.actor, action: "skill.revoked", detail: { skill: id } });
}

/** The ids of the skills at whose server the caller is signed in. */
export async function authorizedSkills({ actor, skills }: SkillCaller): Promise<string[]> {
  const found = (await skills.list(actor.id)).map(async ({ id, signInKey: key }) =>
    key && (await skills.runtime.mcp.signIns.has({ userId: actor.id, key })) ? [id] : [],
  );
  return (await Promise.all(found)).flat();
}

const callbackSchema = z.object({ state: z.string().catch(""), code: z.string().optional().catch(undefined) });

export function registerMcpCallback(
  fastify: FastifyInstance,
  { db, log, skills }: Pick<Services, "db" | "log" | "skills">,
): void {
  const summary = "Where an MCP server sends a person back to after they have signed in";
  const redirect = [{ status: 302, description: "A redirect" }];
  fastify.get(MCP_CALLBACK_PATH, { config: { summary, reply: redirect } }, async (request, reply) => {
    const actor = requestActor(request);
    const { state, code } = callbackSchema.parse(request.query);
    const { signIns } = skills.runtime.mcp;
    const grant = await signIns.takePending(actor.id, state);
    if (!grant) return reply.redirect("/settings/skills?signed=expired");
    const page = `/settings/skills?skill=${grant.skillId}`;
    if (!code) return reply.redirect(`${page}&signed=denied`);
    try {
      await signIns.finish(actor.id, grant, code);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      log.warn({ skill: grant.skillId, reason: error.message }, "An MCP server gave no token for a sign-in");
      return reply.redirect(`${page}&signed=failed`);
    }
    const detail = { skill: grant.skillId, host: new URL(grant.url).host };
    await recordAudit(db, { actor, action: "skill.authorized", detail });
    return reply.redirect(`${CALLBACK_PATH}?skill=${grant.skillId}`);
  });
}
