import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import type { ScheduleRow } from "./tables.ts";

/** A schedule holds its owner's answers and starts their runs, so nobody else sees it. */
export function requireSchedule(db: Db, actor: Actor, id: string): Promise<ScheduleRow> {
  return db
    .selectFrom("schedules")
    .selectAll()
    .where((eb) => eb.and({ id, owner_id: actor.id }))
    .executeTakeFirstOrThrow(noSuchSchedule);
}

export function noSuchSchedule(): Refusal {
  return new Refusal("not_found", "There is no such schedule, or it is not yours.");
}

/** Its runs stay. */
export async function deleteSchedule(db: Db, actor: Actor, id: string): Promise<{ id: string }> {
  await requireSchedule(db, actor, id);
  await db.deleteFrom("schedules").where("id", "=", id).execute();
  return { id };
}

export async function dropSchedules(db: Db, ownerId: string): Promise<void> {
  await db.deleteFrom("schedules").where("owner_id", "=", ownerId).execute();
}
