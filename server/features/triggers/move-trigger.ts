import { sql } from "kysely";
import { type Db, storableJson } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { moveStandingRead } from "../connects/index.ts";
import { moveUploads, withOwnFiles } from "../files/index.ts";
import { look } from "./looks.ts";
import type { TriggerRow } from "./tables.ts";
import { dropNews, hasKept, noSuchTrigger, selectTriggers, tellOwner } from "./triggers.ts";

/**
 * Gives a trigger to a member or to an App's open account. Its address, its secret, its cursor and what it has seen
 * stay. Its files and its kept events go along, and the rest of its log stays its former owner's. Checks no rights,
 * and records nothing in the audit log.
 */
export async function moveTrigger(trx: Db, id: string, owner_id: string, { pause = false } = {}): Promise<void> {
  const held = await selectTriggers(trx).where("id", "=", id).forNoKeyUpdate().executeTakeFirstOrThrow(noSuchTrigger);
  const { answers, upload_ids } = await withOwnFiles(trx, owner_id, held.mapping ?? [], held.upload_ids);
  await trx
    .updateTable("triggers")
    .set({
      ...{ owner_id, mapping: held.mapping && storableJson(answers), upload_ids, revision: held.revision + 1 },
      ...{ failures: 0, error: null, listening_until: null, held_from: null },
      ...(pause && { enabled: false, next_look_at: null }),
    })
    .where("id", "=", id)
    .execute();
  await trx
    .updateTable("trigger_events")
    .set({ owner_id })
    .where((eb) => eb.and({ trigger_id: id, outcome: "kept" }))
    .execute();
  const files = sql`select unnest(upload_ids) from trigger_events where trigger_id = ${id} and outcome = 'kept'`;
  await moveUploads(trx, owner_id, files);
  await moveStandingRead(trx, id, owner_id);

  await dropNews(trx, held);
  if (await hasKept(trx, id)) {
    const body = "It was handed over with kept events, which start by themselves once they can. Its log says why not.";
    await tellOwner(trx, { ...held, owner_id }, "kept", "has an event that cannot start", body);
  }
}

/** Before a trigger reads as another account, it takes what has arrived for the old one, which nobody will ask again. */
export async function takeLastLook(services: Services, trigger: TriggerRow, signal: AbortSignal): Promise<void> {
  if (trigger.kind !== "mail" && trigger.kind !== "poll") return;
  if (trigger.enabled && trigger.looked_at) await look(services, trigger, signal);
}

export async function leaveSharedConnect(services: Services, app_id: string, signal: AbortSignal): Promise<void> {
  const own = selectTriggers(services.db).where((eb) => eb.and({ app_id, owner_id: app_id }));
  for (const trigger of await own.execute()) await takeLastLook(services, trigger, signal);
}

/** What arrives before a first look never starts, so one that has waited for a grant must not wait out its pause. */
export async function lookSoon({ db, now }: Pick<Services, "db" | "now">, app_id: string): Promise<void> {
  await db
    .updateTable("triggers")
    .set({ next_look_at: now() })
    .where((eb) => eb.and({ app_id, owner_id: app_id }).and("next_look_at", ">", now()))
    .execute();
}
