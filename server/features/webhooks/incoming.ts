import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { type Db, newId } from "../../platform/db/index.ts";
import { type Actor, type Context, type Services, timestampSchema } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import { auditedApp, requireApp } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import type { IncomingRow } from "./tables.ts";

export const INCOMING_PATH = "/api/hooks/";

export const incomingSchema = z.object({
  url: z.string().nullable().describe("Whoever has it can start runs as you. Null while it is off, or hidden"),
  is_hidden: z.boolean().describe("It works, but a restore without the secret left no way to show its address"),
  ignore_unknown_keys: z.boolean(),
  last_called_at: timestampSchema.nullable(),
  last_refusal: z.string().nullable().describe("Why the last call started no run"),
});

export function findIncoming(db: Db, token: string): Promise<IncomingRow | undefined> {
  return db
    .selectFrom("incoming_webhooks")
    .selectAll()
    .where("token_hash", "=", hash("sha256", token))
    .executeTakeFirst();
}

/** The incoming webhook of this server that `url` names. With no public address, a server has any number of names. */
export async function incomingAt({ db, settings }: Services, url: URL): Promise<IncomingRow | undefined> {
  const isHere = url.origin === (settings.publicUrl ?? url.origin) && url.pathname.startsWith(INCOMING_PATH);
  return isHere ? findIncoming(db, url.pathname.slice(INCOMING_PATH.length)) : undefined;
}

export async function readIncoming(
  { db, secrets, http }: Context,
  actor: Actor,
  appId: string,
): Promise<z.input<typeof incomingSchema>> {
  await requireApp(db, actor, appId, "read");
  const row = await db
    .selectFrom("incoming_webhooks")
    .selectAll()
    .where((eb) => eb.and({ app_id: appId, owner_id: actor.id }))
    .executeTakeFirst();
  if (!row)
    return { url: null, is_hidden: false, ignore_unknown_keys: false, last_called_at: null, last_refusal: null };
  const token = secrets.decrypt(row.sealed_token);
  return { ...row, url: token ? `${http.origin}${INCOMING_PATH}${token}` : null, is_hidden: !token };
}

/** Turns it on if it is off. `replace` gives it a new address, which also ends the links that the old one gave out. */
export async function saveIncoming(
  { db, secrets }: Services,
  actor: Actor,
  { app_id, ignore_unknown_keys, replace }: { app_id: string; ignore_unknown_keys?: boolean; replace?: boolean },
): Promise<void> {
  await requireApp(db, actor, app_id, "run");
  const token = randomBytes(24).toString("hex");
  const address = { id: newId("inhook"), token_hash: hash("sha256", token), sealed_token: secrets.encrypt(token) };
  await audited(
    db,
    { actor, action: "sharing.incoming_saved", app: auditedApp(app_id), detail: { replace } },
    async (trx) => {
      await holdMember(trx, actor.id);
      await trx
        .insertInto("incoming_webhooks")
        .values({ ...address, app_id, owner_id: actor.id, ignore_unknown_keys })
        .onConflict((conflict) =>
          conflict
            .columns(["app_id", "owner_id"])
            .doUpdateSet({ app_id, ignore_unknown_keys, ...(replace && address) }),
        )
        .execute();
    },
  );
}

export async function removeIncoming(db: Db, actor: Actor, app_id: string): Promise<void> {
  await requireApp(db, actor, app_id, "read");
  await audited(db, { actor, action: "sharing.incoming_removed", app: auditedApp(app_id) }, (trx) =>
    trx
      .deleteFrom("incoming_webhooks")
      .where((eb) => eb.and({ app_id, owner_id: actor.id }))
      .execute(),
  );
}
