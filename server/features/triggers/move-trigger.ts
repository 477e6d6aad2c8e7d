import { sql } from "kysely";
import { type Db, storableJson } from "../../platform/db/index.ts";
import { moveStandingRead } from "../connects/index.ts";
import { moveUploads, withOwnFiles } from "../files/index.ts";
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
