import type { OAuthDiscoveryState } from "@modelcontextprotocol/sdk/client/auth.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import { z } from "zod";
import { isRecord } from "../../../shared/json.ts";

/** One person's authorization at one MCP server. The SDK has checked its own parts before they are stored. */
export const grantSchema = z.object({
  url: z.string(),
  skillId: z.string(),
  redirectUrl: z.string(),
  state: z.string(),
  startedAt: z.number(),
  verifier: z.string().optional(),
  discovery: z.custom<OAuthDiscoveryState>(isRecord).optional(),
  client: z.custom<OAuthClientInformationMixed>(isRecord).optional(),
  tokens: z.custom<OAuthTokens>(isRecord).optional(),
  expiresAt: z.number().optional(),
});
export type Grant = z.output<typeof grantSchema>;

export function secretsIn({ client, tokens, verifier }: Grant): string[] {
  return [client?.client_secret, tokens?.access_token, tokens?.refresh_token, verifier].filter(
    (one) => one !== undefined,
  );
}
