import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Generated, sql } from "kysely";
import { z } from "zod";
import { stringifyJson } from "../../../shared/json.ts";
import { createSecrets } from "../config/index.ts";
import type { Db } from "../db/index.ts";
import type { Context } from "./context.ts";
import { Refusal } from "./refusal.ts";

declare module "../db/database.ts" {
  interface Database {
    idempotent_requests: {
      /** Of the caller, the key and the request. The key itself is stored nowhere. */
      hash: string;
      /** Under the caller's key, since it may hold a token. Null while the request is under way. */
      encrypted_reply: string | null;
      created_at: Generated<Date>;
    };
  }
}

const POLL_MS = 100;
const PATIENCE = sql<Date>`now() - interval '30 seconds'`;
const KEPT_SINCE = sql<Date>`now() - interval '1 hour'`;

const keptReplySchema = z.object({ body: z.string(), cookies: z.array(z.string()) });

/**
 * Carries out a caller's request once for each key, in whichever process, and gives any repeat the first reply. A
 * request that fails leaves nothing behind, so it can be sent again.
 */
export async function actOnce(
  ctx: Context,
  key: string,
  request: unknown,
  act: (ctx: Context) => Promise<string>,
): Promise<string> {
  const { db, http } = ctx;
  const hash = createHmac("sha256", key)
    .update(stringifyJson([ctx.actor?.id ?? null, request]))
    .digest("base64url");
  const cipher = createSecrets(key);
  const first = await claimOrAwait(ctx, hash);
  if (first !== undefined) {
    const { body, cookies } = keptReplySchema.parse(JSON.parse(cipher.decrypt(first)));
    http.setCookies(cookies);
    return body;
  }

  const cookies: string[] = [];
  const body = await act({ ...ctx, http: { ...http, setCookies: (set) => void cookies.push(...set) } }).catch(
    async (error: unknown) => {
      await db.deleteFrom("idempotent_requests").where("hash", "=", hash).execute();
      throw error;
    },
  );
  http.setCookies(cookies);
  await db
    .updateTable("idempotent_requests")
    .set({ encrypted_reply: cipher.encrypt(JSON.stringify({ body, cookies })) })
    .where("hash", "=", hash)
    .execute()
    // It has taken effect, and an error would invite a second try.
    .catch((error: unknown) => ctx.log.error({ err: error }, "A reply could not be kept"));
  return body;
}

/** The reply to the first such request, or undefined if this one is now the first. */
async function claimOrAwait({ db, http }: Context, hash: string): Promise<string | undefined> {
  for (;;) {
    const claimed = await db
      .insertInto("idempotent_requests")
      .values({ hash })
      .onConflict((conflict) => conflict.doNothing())
      .returning("hash")
      .executeTakeFirst();
    if (claimed) return undefined;
    const first = await db
      .selectFrom("idempotent_requests")
      .select((eb) => ["encrypted_reply", eb("created_at", "<", PATIENCE).as("is_overdue")])
      .where("hash", "=", hash)
      .executeTakeFirst();
    if (first?.encrypted_reply) return first.encrypted_reply;
    // Its process may have died before or after the commit, so only a person can tell.
    if (first?.is_overdue || http.signal.aborted)
      throw new Refusal(
        "conflict",
        "Your first try reached the server, but did not finish. Check whether it took effect before you try again.",
      );
    await sleep(POLL_MS);
  }
}

export async function forgetOldRequests(db: Db): Promise<void> {
  await db.deleteFrom("idempotent_requests").where("created_at", "<", KEPT_SINCE).execute();
}
