import { createHash } from "node:crypto";
import type { OAuthDiscoveryState } from "@modelcontextprotocol/sdk/client/auth.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import { z } from "zod";
import { isRecord } from "../../../shared/json.ts";
import { reasonOf } from "../../../shared/result.ts";
import { withoutErrorPage } from "../../../shared/service-reply.ts";
import { newId } from "../../platform/db/index.ts";
import { type Fetch, guardedFetch, type OutboundRules, redact, Unsent } from "../../platform/outbound/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { Slot, TokenStore } from "../token-store.ts";

/** One person's authorization at one MCP server. The SDK has checked its own parts before they are stored. */
const grantSchema = z.object({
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

function secretsIn({ client, tokens, verifier }: Grant): string[] {
  return [client?.client_secret, tokens?.access_token, tokens?.refresh_token, verifier].filter(
    (one) => one !== undefined,
  );
}

export const NOT_AUTHORIZED = "you have not authorized it, or that has lapsed. Authorize it in Settings → Skills.";
const PENDING_MS = 15 * 60_000;
const EARLY_MS = 30_000;

/** Each person's OAuth at MCP servers. A grant is kept by the server's address, so no edit can send it elsewhere. */
export class McpSignIns {
  readonly #store: TokenStore;
  readonly #fetch: Fetch;

  constructor(store: TokenStore, allowHosts: OutboundRules["allowHosts"]) {
    this.#store = store;
    this.#fetch = guardedFetch({ allowHosts, maxBodyMb: 1, timeoutMs: 20_000 });
  }

  async has(slot: Slot): Promise<boolean> {
    return (await this.#store.read(slot, grantSchema)) !== undefined;
  }

  /** The address to send the person to. */
  async start(userId: string, asked: Pick<Grant, "url" | "skillId" | "redirectUrl" | "client">): Promise<string> {
    const { startGrant } = await import("./oauth.ts");
    const grant: Grant = { ...asked, state: newId("state"), startedAt: Date.now() };
    const address = await startGrant(grant, this.#fetch).catch((error: unknown) => {
      throw new Refusal("invalid", `Signing in at this server could not start: ${quote(error, grant)}`);
    });
    await this.#store.write(pendingOf(userId), grant);
    return address;
  }

  /** Takes the authorization that this person began with `state`. It can be taken once. */
  async takePending(userId: string, state: string): Promise<Grant | undefined> {
    let taken: Grant | undefined;
    await this.#store.update(pendingOf(userId), grantSchema, async (pending) => {
      if (pending?.state !== state) return pending;
      if (Date.now() - pending.startedAt < PENDING_MS) taken = pending;
      return undefined;
    });
    return taken;
  }

  async finish(userId: string, grant: Grant, code: string): Promise<void> {
    const { finishGrant } = await import("./oauth.ts");
    await finishGrant(grant, code, this.#fetch).catch((error: unknown) => {
      throw new Refusal("invalid", quote(error, grant));
    });
    await this.#store.write(slotOf(userId, grant.url), grant);
  }

  /** It is forgotten here even if the server cannot be told. */
  async revoke(userId: string, url: string): Promise<void> {
    const grant = await this.#store.read(slotOf(userId, url), grantSchema);
    await this.#store.remove(slotOf(userId, url));
    const { revokeGrant } = await import("./oauth.ts");
    if (grant) await revokeGrant(grant, this.#fetch).catch(() => {});
  }

  /** Reads the token for each request, so that revoking takes effect in a session that is open. */
  fetchAs(userId: string | null, url: string, fetch: Fetch, onToken: (token: string) => void): Fetch {
    return async (address, init) => {
      if (userId === null) throw new Unsent("it needs a person's own sign-in, which a public link never has.");
      const send = (token: string): Promise<Response> => {
        onToken(token);
        const headers = new Headers(init?.headers);
        headers.set("authorization", `Bearer ${token}`);
        return fetch(address, { ...init, headers });
      };
      const token = await this.#token(slotOf(userId, url));
      const response = await send(token);
      if (response.status !== 401) return response;
      await response.body?.cancel();
      return send(await this.#token(slotOf(userId, url), token));
    };
  }

  /** Of all the calls that find a token stale, on any worker, one refreshes it. */
  async #token(slot: Slot, refused?: string): Promise<string> {
    const isStale = ({ tokens, expiresAt = Number.POSITIVE_INFINITY }: Grant): boolean =>
      tokens?.access_token === refused || (!!tokens?.refresh_token && expiresAt - EARLY_MS < Date.now());
    const read = await this.#store.read(slot, grantSchema);
    let grant = read;
    if (read && isStale(read)) {
      const { refreshGrant } = await import("./oauth.ts");
      grant = await this.#store.update(slot, grantSchema, async (current) => {
        if (!current || current.tokens?.access_token !== read.tokens?.access_token) return current;
        return refreshGrant(current, this.#fetch).catch((error: unknown) => {
          throw new Unsent(`your sign-in could not be renewed just now: ${quote(error, current)}`);
        });
      });
    }
    if (!grant?.tokens) throw new Unsent(NOT_AUTHORIZED);
    return grant.tokens.access_token;
  }
}

export function signInKey(url: string): string {
  return `mcp:${createHash("sha256").update(url).digest("hex")}`;
}

function slotOf(userId: string, url: string): Slot {
  return { userId, key: signInKey(url) };
}

function pendingOf(userId: string): Slot {
  return { userId, key: "mcp:pending" };
}

function quote(error: unknown, grant: Grant): string {
  return redact(withoutErrorPage(reasonOf(error)), secretsIn(grant)).slice(0, 400);
}
