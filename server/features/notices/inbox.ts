import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/pubsub.ts";
import { type Actor, Refusal, timestampSchema } from "../../platform/rpc/index.ts";
import { NOTICES_CHANNEL } from "./notify.ts";
import { NOTICE_KINDS } from "./tables.ts";

export const noticeSchema = z.object({
  id: z.string(),
  app_id: z.string(),
  kind: z.enum(NOTICE_KINDS),
  title: z.string(),
  body: z.string(),
  run_title: z.string().nullable().describe("Of the run that it is about"),
  path: z.string().describe("The page of the web app that it is about"),
  times: z.int().describe("How often it happened since it was last read"),
  raised_at: timestampSchema,
  read_at: timestampSchema.nullable(),
});

/** Read from the run, and never copied into the notice, so that it goes when the run does. */
export const RUN_TITLE = sql<string | null>`(
  select runs.title from runs
  where runs.id = substring(notices.path from '[/=](run_[0-9a-z]+)$') and runs.runner_id = notices.user_id
)`.as("run_title");

const MOST_LISTED = 200;

/** Unread ones first, so that the limit never hides one behind those that were read. */
export function listNotices(db: Db, actor: Actor): Promise<z.input<typeof noticeSchema>[]> {
  return db
    .selectFrom("notices")
    .selectAll()
    .select(RUN_TITLE)
    .where("user_id", "=", actor.id)
    .orderBy((eb) => eb("read_at", "is not", null))
    .orderBy("raised_at", "desc")
    .limit(MOST_LISTED)
    .execute();
}

/** With no `id`, all of them. */
export async function markRead(db: Db, actor: Actor, id: string | undefined): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("notices")
    .set((eb) => ({ read_at: eb.fn.coalesce("read_at", eb.fn<Date>("now")) }))
    .where((eb) => eb.and({ user_id: actor.id, id }))
    .executeTakeFirst();
  if (id !== undefined && numUpdatedRows === 0n) throw new Refusal("not_found", "There is no such notice.");
  await publish(db, NOTICES_CHANNEL, actor.id);
}
