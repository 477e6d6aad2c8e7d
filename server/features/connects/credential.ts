import { z } from "zod";
import { type Login, serverSchema } from "../../../shared/connects/login.ts";
import { isRecord } from "../../../shared/json.ts";
import type { Db } from "../../platform/db/index.ts";
import { redact, sendGuarded } from "../../platform/outbound/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import {
  type Bearer,
  type Client,
  ConnectFault,
  endpointRules,
  type Integration,
  type Slot,
  secretKeysOf,
  type TokenStore,
} from "../../tools/index.ts";
import { loadClient } from "./integrations.ts";
import { type Holder, lapse } from "./lapse.ts";

export interface Vault extends Pick<Services, "db" | "secrets" | "features"> {
  store: TokenStore;
}

const EXPIRY_MARGIN_MS = 30_000;
/** How the standard, GitHub and Slack say that a refresh token is dead. */
const DEAD_GRANT = new Set(["invalid_grant", "bad_refresh_token", "invalid_refresh_token", "token_revoked"]);

export function connectKey(integrationId: string): string {
  return `connect:${integrationId}`;
}

/** One holder's tokens for one service, for the length of one tool call. */
export class Credential implements Bearer {
  readonly secrets: string[] = [];
  readonly holder: Holder;
  readonly #vault: Vault;
  readonly #integration: Integration;
  readonly #slot: Slot;
  readonly #replacements = new Set<string>();

  constructor(vault: Vault, integration: Integration, holder: Holder) {
    this.holder = holder;
    this.#vault = vault;
    this.#integration = integration;
    this.#slot = { userId: holder.id, key: connectKey(integration.id) };
  }

  async token(): Promise<string> {
    const tokens = this.#note(await this.#vault.store.read(this.#slot, tokensSchema));
    if (!tokens) throw await this.#missing();
    const isStale = tokens.refresh !== undefined && (tokens.expiresAt ?? Infinity) < Date.now() + EXPIRY_MARGIN_MS;
    return isStale ? this.#renew(tokens) : tokens.access;
  }

  async replace(refused: string, why: string): Promise<string> {
    const tokens = this.#note(await this.#vault.store.read(this.#slot, tokensSchema));
    if (!tokens) throw this.#unauthorized();
    if (tokens.access !== refused) return tokens.access;
    if (tokens.refresh === undefined || this.#replacements.has(refused)) {
      await this.#lapse(this.#vault.db);
      throw this.#unauthorized(why);
    }
    const token = await this.#renew(tokens);
    this.#replacements.add(token);
    return token;
  }

  async login(): Promise<Login> {
    const tokens = this.#note(await this.#vault.store.read(this.#slot, tokensSchema));
    if (!tokens?.server) throw await this.#missing();
    return { ...tokens.server, password: tokens.access };
  }

  async canRenew(): Promise<boolean> {
    return (await this.#vault.store.read(this.#slot, tokensSchema))?.refresh !== undefined;
  }

  /** Whoever waited for the lock finds other tokens than `stale`, and takes those. */
  async #renew(stale: Tokens): Promise<string> {
    let fault: ConnectFault | undefined;
    const tokens = await this.#vault.store.update(this.#slot, tokensSchema, async (current, db) => {
      if (!current?.refresh || current.access !== stale.access || current.expiresAt !== stale.expiresAt) return current;
      const client = await loadClient({ db, secrets: this.#vault.secrets }, this.#integration.id);
      const reply = await requestTokens(this.#integration, client, {
        grant_type: "refresh_token",
        refresh_token: current.refresh,
      });
      const refresh = reply.refresh ?? current.refresh;
      if (reply.access) return { access: reply.access, refresh, expiresAt: reply.expiresAt };
      if (DEAD_GRANT.has(reply.error ?? "")) {
        await this.#lapse(db);
        return undefined;
      }
      const whose = this.holder.sharedName ? `the shared connect “${this.holder.sharedName}”` : "your authorization";
      fault = new ConnectFault(`${this.#integration.name} did not renew ${whose}: ${reply.reason}.`, {
        passing: reply.error === undefined,
      });
      return refresh === current.refresh ? current : { ...current, refresh };
    });
    if (fault) throw fault;
    if (!tokens) throw this.#unauthorized();
    this.#note(tokens);
    return tokens.access;
  }

  #lapse(db: Db): Promise<void> {
    return lapse({ ...this.#vault, db }, this.holder, this.#integration);
  }

  #note(tokens: Tokens | undefined): Tokens | undefined {
    for (const secret of [tokens?.access, tokens?.refresh]) {
      if (secret && !this.secrets.includes(secret)) this.secrets.push(secret);
    }
    return tokens;
  }

  async #missing(): Promise<ConnectFault> {
    const { id, name } = this.#integration;
    const isLost = !this.holder.sharedName && (await lostConnects(this.#vault.db, this.#slot.userId)).includes(id);
    return isLost ? new ConnectFault(describeLost(name), { unauthorized: true }) : this.#unauthorized();
  }

  #unauthorized(why?: string): ConnectFault {
    const { name } = this.#integration;
    const { sharedName } = this.holder;
    const message = sharedName
      ? describeSharedLapse(sharedName, why)
      : `Your ${name} connect has expired or was revoked${why ? ` (${why})` : ""}. Authorize ${name} again, then retry.`;
    return new ConnectFault(message, { unauthorized: true });
  }
}

/** The services for which a restore has lost this person's tokens. */
export async function lostConnects(db: Db, userId: string): Promise<string[]> {
  const lost = (await secretKeysOf(db, userId)).filter(({ key, isLost }) => isLost && key.startsWith(connectKey("")));
  return lost.map(({ key }) => key.slice(connectKey("").length));
}

export function describeLost(name: string): string {
  return `Your ${name} connect was not restored from the backup. Connect ${name} again, then retry.`;
}

export function describeSharedLapse(name: string, why?: string): string {
  return `The shared connect “${name}” no longer works${why ? ` (${why})` : ""}. An admin can reconnect it in Settings → Connects.`;
}

export const tokensSchema = z.object({
  access: z.string(),
  refresh: z.string().optional(),
  /** In milliseconds since 1970. When it is not known, the token is used until it is refused. */
  expiresAt: z.number().optional(),
  /** Of a login, whose password is `access`. They are kept as one, so that it never goes to another server. */
  server: serverSchema.optional(),
});
export type Tokens = z.output<typeof tokensSchema>;

/** Whatever the service gave, which may be only a part. */
interface TokenReply extends Partial<Tokens> {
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
