import { hash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import { type PubSub, publish } from "../../platform/pubsub/index.ts";
import type { Actor, Services, TokenLimits } from "../../platform/rpc/index.ts";

/** Who sent these headers. A token that is wrong never falls back to the cookie beside it. */
export async function identify(
  { db, sessions }: Pick<Services, "db" | "sessions">,
  { authorization, cookie }: IncomingHttpHeaders,
): Promise<{ actor: Actor | null; cookies: string[] }> {
  const token = bearerToken(authorization);
  if (token) return { actor: await tokenOwner(db, token), cookies: [] };
  return cookie ? sessions.read(new Headers({ cookie })) : { actor: null, cookies: [] };
}

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(.+)$/i.exec(authorization ?? "")?.[1];
}

/** Notes the use at most once a minute, so that a busy token costs one read and no write. */
async function tokenOwner(db: Db, token: string): Promise<Actor | null> {
  const digest = hash("sha256", token);
  // Written out, since every request pays for building it.
  const { rows } = await sql<Omit<Actor, "token"> & TokenLimits & { token_id: string; noted: boolean | null }>`
    select users.id, users.name, email, role, api_tokens.id as token_id, scope, app_id, expires_at,
      last_used_at > now() - interval '1 minute' as noted
    from api_tokens join users on users.id = user_id
    where hash = ${digest} and removed_at is null and (expires_at is null or expires_at > ${new Date()})
  `.execute(db);
  const [found] = rows;
  if (!found) return null;
  const { noted, token_id, scope, app_id, expires_at, ...owner } = found;
  if (!noted) await db.updateTable("api_tokens").set({ last_used_at: sql`now()` }).where("hash", "=", digest).execute();
  return { ...owner, token: { id: token_id, scope, app_id, expires_at } };
}

const RECHECK_MS = 60_000;

/** Calls `end` when the session or token behind a long reply is revoked, or within a minute of its expiry. */
export function whileSignedIn(
  services: Pick<Services, "db" | "sessions" | "pubsub">,
  actor: Actor,
  headers: IncomingHttpHeaders,
  end: () => void,
): () => void {
  async function recheck(userId: string = actor.id): Promise<void> {
    if (userId !== actor.id) return;
    const caller = await identify(services, headers).catch(() => undefined);
    if (!caller?.actor) end();
  }
  const timer = setInterval(recheck, RECHECK_MS);
  const stopListening = onSignOut(services.pubsub, recheck);
  return () => {
    clearInterval(timer);
    stopListening();
  };
}

const CHANNEL = "signed-out";

/** Tells every process that one of the user's sessions or tokens has ended, so that its sockets end with it. */
export function announceSignOut(db: Db, userId: string): Promise<void> {
  return publish(db, CHANNEL, userId);
}

/** With no user, announcements may have been missed, and anyone's could be among them. */
export function onSignOut(pubsub: PubSub, recheck: (userId?: string) => void): () => void {
  return pubsub.subscribe(CHANNEL, recheck, recheck);
}

export async function endAllSessions(db: Db): Promise<void> {
  await db.deleteFrom("sessions").execute();
}
