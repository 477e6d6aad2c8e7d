import { sql } from "kysely";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import { type Database, type Db, newId, storableText } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/pubsub.ts";
import { EMAIL_TASKS, queueEmail } from "./queue-email.ts";

/** Carries the id of the person whose notices have changed. */
export const NOTICES_CHANNEL = "notices";

const LONGEST_BODY = 2000;

type News = Pick<Database["notices"], "user_id" | "app_id" | "topic" | "kind" | "title" | "body" | "path">;

/**
 * Tells someone, in their Inbox and by email. Call it in the transaction that makes it true. News on a topic that is
 * still unread joins that notice, and is emailed at most every six hours.
 */
export async function notify(db: Db, { title, body, ...rest }: News): Promise<void> {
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
  if (isFresh) await queueEmail(db, EMAIL_TASKS.notice, sql`select json_build_object('id', ${id}::text) as payload`);
}

/** Takes back everyone's notices on a topic that needs them no more. */
export async function retractNotices(db: Db, topic: string, appId: string): Promise<void> {
  const gone = await db
    .deleteFrom("notices")
    .where((eb) => eb.and({ topic, app_id: appId }))
    .returning("user_id")
    .execute();
  for (const { user_id } of gone) await publish(db, NOTICES_CHANNEL, user_id);
}
