import { sql } from "kysely";
import { z } from "zod";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import { runsView } from "../../kernel/index.ts";
import { type Database, type Db, newId, storableText } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import { type Actor, Refusal, timestampSchema, type WorkerServices } from "../../platform/rpc/index.ts";
import { accountsHeldBy } from "../accounts/index.ts";
import { peopleBehind } from "../apps/index.ts";
import { EMAIL_TASKS, emailMember, queueEmail } from "../mail/index.ts";
import { NOTICE_KINDS } from "./tables.ts";

/** Carries the id of the person whose notices have changed. */
export const NOTICES_CHANNEL = "notices";

const LONGEST_BODY = 2000;

export type News = Pick<Database["notices"], "user_id" | "app_id" | "topic" | "kind" | "title" | "body" | "path"> & {
  /** No email is sent if the notice is read or taken back within this time. */
  emailDelayMs?: number;
};

export const noticeSchema = z.object({
  id: z.string(),
  app_id: z.string().nullable(),
  kind: z.enum(NOTICE_KINDS),
  title: z.string(),
  body: z.string(),
  run_title: z.string().nullable().describe("Of the run that it is about"),
  path: z.string().describe("The page of the web app that it is about"),
  times: z.int().describe("How often it happened since it was last read"),
  raised_at: timestampSchema,
  read_at: timestampSchema.nullable(),
  resolved_at: timestampSchema.nullable().describe("When things were seen to work again"),
});

/** Read from the run, and never copied into the notice, so that it goes when the run does. */
const RUN_TITLE = sql<string | null>`(
  select runs.title from ${runsView}
  where runs.id = substring(notices.path from '[/=](run_[0-9a-z]+)$')
    and (runs.runner_id = notices.user_id or runs.runner_id in ${accountsHeldBy(sql.ref("notices.user_id"))})
)`.as("run_title");

const MOST_LISTED = 200;

/**
 * Tells someone, in their Inbox and by email. Call it in the transaction that makes it true. News on a topic that is
 * still unread joins that notice, and is emailed at most every six hours. An App's own account stands for its editors.
 */
export async function notify(db: Db, news: News): Promise<void> {
  for (const user_id of (await peopleBehind(db, news.user_id)).sort()) await notifyPerson(db, { ...news, user_id });
}

async function notifyPerson(db: Db, { title, body, emailDelayMs = 0, ...rest }: News): Promise<void> {
  const news = {
    ...rest,
    title: storableText(title),
    body: storableText(withPicturesNamed(body).slice(0, LONGEST_BODY)),
  };
  const now = sql<Date>`statement_timestamp()`;
  const { id, isFresh } = await db
    .insertInto("notices")
    .values({ id: newId("notice"), ...news, raised_at: now, announced_at: now })
    .onConflict((conflict) =>
      conflict.columns(["user_id", "topic"]).doUpdateSet({
        ...news,
        raised_at: now,
        read_at: null,
        resolved_at: null,
        times: sql`case when notices.read_at is null then notices.times + 1 else 1 end`,
        announced_at: sql`case
          when notices.read_at is null and notices.announced_at > ${now} - interval '6 hours' then notices.announced_at
          else ${now}
        end`,
      }),
    )
    .returning(["id", sql<boolean>`announced_at = raised_at`.as("isFresh")])
    .executeTakeFirstOrThrow();
  await publish(db, NOTICES_CHANNEL, news.user_id);
  const email = sql`select json_build_object('id', ${id}::text) as payload, ${emailDelayMs} * interval '1 ms' as delay`;
  if (isFresh) await queueEmail(db, EMAIL_TASKS.notice, email);
}

/** Takes back everyone's notices on a topic that needs them no more. False if there were none. */
export async function retractNotices(
  db: Db,
  topic: string,
  appId: string | null,
  exceptFor: string[] = [],
): Promise<boolean> {
  const gone = await db
    .deleteFrom("notices")
    .where((eb) => eb.and({ topic, app_id: appId }))
    .where(sql<boolean>`user_id <> all(${exceptFor})`)
    .returning("user_id")
    .execute();
  for (const { user_id } of gone) await publish(db, NOTICES_CHANNEL, user_id);
  return gone.length > 0;
}

/** Everyone's notices on a topic stay, and say that it is over. */
export async function resolveNotices(db: Db, topic: string, appId: string | null): Promise<void> {
  const rows = await db
    .updateTable("notices")
    .set({ resolved_at: sql`now()` })
    .where((eb) => eb.and({ topic, app_id: appId, resolved_at: null }))
    .returning("user_id")
    .execute();
  for (const { user_id } of rows) await publish(db, NOTICES_CHANNEL, user_id);
}

/** A notice that has been read meanwhile is not sent. */
export async function emailNotice(services: WorkerServices, payload: unknown, signal: AbortSignal): Promise<void> {
  const { id } = z.object({ id: z.string() }).parse(payload);
  const notice = await services.db
    .selectFrom("notices")
    .selectAll()
    .select(RUN_TITLE)
    .where("id", "=", id)
    .where("read_at", "is", null)
    .executeTakeFirst();
  if (!notice) return;
  const times = notice.times > 1 ? `\n\nThis has happened ${notice.times} times.` : "";
  const since = notice.resolved_at ? "\n\nIt has worked again since." : "";
  const about = notice.run_title === null ? "" : `${notice.run_title}\n\n`;
  const text = `${about}${notice.body}${times}${since}\n\n${services.origin}${notice.path}`;
  await emailMember(services, notice.user_id, { subject: notice.title, text }, signal);
}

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
