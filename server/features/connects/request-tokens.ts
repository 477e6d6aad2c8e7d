import { z } from "zod";
import { isRecord } from "../../../shared/json.ts";
import { redact, sendGuarded } from "../../platform/outbound/index.ts";
import { type Client, endpointRules, type Integration } from "../../tools/index.ts";

export const tokensSchema = z.object({
  access: z.string(),
  refresh: z.string().optional(),
  /** In milliseconds since 1970. When it is not known, the token is used until it is refused. */
  expiresAt: z.number().optional(),
});
export type Tokens = z.output<typeof tokensSchema>;

/** Whatever the service gave, which may be only a part. */
export interface TokenReply extends Partial<Tokens> {
  scopes?: string[];
  /** OAuth's error code. */
  error?: string;
  /** Why there is no access token, in words. */
  reason: string;
}

const text = z.string().min(1).optional().catch(undefined);
const replySchema = z.object({
  access_token: text,
  refresh_token: text,
  expires_in: z.coerce.number().positive().optional().catch(undefined),
  scope: text,
  error: text,
  error_description: text,
});

const TIMEOUT_MS = 20_000;

/**
 * One request to a token endpoint. OAuth libraries refuse the whole of a reply that bends the standard, as Slack's
 * and GitHub's do, and a rotated refresh token in it would be lost. For the same reason it cannot be cancelled.
 */
export async function requestTokens(
  integration: Integration,
  client: Client,
  grant: Record<string, string>,
): Promise<TokenReply> {
  const fields = { ...grant, client_id: client.id, ...(client.secret && { client_secret: client.secret }) };
  const result = await sendGuarded(
    {
      method: "POST",
      url: new URL(integration.endpoints.token ?? ""),
      headers: {
        accept: "application/json",
        "content-type": "application/x-www-form-urlencoded",
        "user-agent": "Stagecraft",
      },
      body: new URLSearchParams(fields).toString(),
      signal: new AbortController().signal,
    },
    endpointRules(integration, TIMEOUT_MS),
  );
  if (result.kind !== "answered") return { reason: result.reason };

  const { status } = result.head;
  const reply = replySchema.parse(readBody(result.body.toString()));
  const said = [reply.error, reply.error_description].filter(Boolean).join(": ");
  const secrets = [client.secret, grant.code, grant.code_verifier, grant.refresh_token, reply.refresh_token];
  const reason = redact(
    said,
    secrets.filter((secret) => secret !== undefined),
  ).slice(0, 300);
  if (status >= 500 || status === 429) return { reason: `it answered ${status}` };
  if (status >= 300 || reply.error) return { error: reply.error, reason: reason || `it answered ${status}` };
  return {
    access: reply.access_token,
    refresh: reply.refresh_token,
    expiresAt: reply.expires_in && Date.now() + reply.expires_in * 1000,
    scopes: reply.scope?.split(/[\s,]+/).filter(Boolean),
    reason: "its answer held no token",
  };
}

function readBody(body: string): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(body);
    if (!isRecord(parsed)) return {};
    // Slack puts the person's token beside the bot's.
    return isRecord(parsed.authed_user) && parsed.authed_user.access_token ? parsed.authed_user : parsed;
  } catch {
    return Object.fromEntries(new URLSearchParams(body));
  }
}
