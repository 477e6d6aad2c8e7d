import { type RawBuilder, sql } from "kysely";
import type { ToolOutcome } from "../../kernel/index.ts";
import { type Db, isConnectionLoss, storableText } from "../../platform/db/index.ts";
import type { Services, WorkerServices } from "../../platform/rpc/index.ts";
import { postToSlack } from "../connects/index.ts";
import { notify, retractNotices } from "../notices/index.ts";
import { FLAPPING_MS } from "./alerts.ts";
import { findSettings, settingsPath, slackTopic } from "./settings.ts";
import type { AlertRow } from "./tables.ts";

// Slack takes no idempotency key. So a message is marked as sent before it leaves, and one whose fate is unknown is
// reported and never sent again.

type Post = AlertRow & { app_id: string };

const PATIENCE_MS = 30_000;
const RATE_LIMIT_MS = 30_000;
const NOW = sql<Date>`now()`;
const after = (ms: number): RawBuilder<Date> => sql<Date>`now() + ${ms} * interval '1 ms'`;

/** The first of a kind and a recovery go at once. A repeat waits six hours, and a relapse until it is no flapping. */
const IS_DUE = sql<boolean>`has_news and posting_since is null and coalesce(retry_at <= now(), true) and case
  when posted_open is null then true
  when posted_open then not is_open or posted_at < now() - interval '6 hours'
  else posted_at < ${after(-FLAPPING_MS)}
end`;

const IN_DOUBT = "It is not sent again, since it may have arrived.";

/** Posts what is due, oldest first. Any number of servers may, and each message has one sender. */
export async function postAlerts(services: WorkerServices, stopping?: AbortSignal): Promise<void> {
  const due = services.db.selectFrom("alerts").select("topic").where(IS_DUE).limit(1);
  while (!stopping?.aborted && (await due.executeTakeFirst())) {
    const post = await claim(services.db);
    if (!post) return;
    const { slack_channel } = await findSettings(services.db, post.app_id);
    const text = textOf(post, services.origin);
    const outcome = slack_channel === null ? undefined : await send(services, post.app_id, slack_channel, text);
    await services.db.transaction().execute((trx) => settle(trx, post, outcome));
  }
}

/** Returns the alert as it was before. */
function claim(db: Db): Promise<Post | undefined> {
  return db.transaction().execute(async (trx) => {
    const post = await trx
      .selectFrom("alerts")
      .selectAll()
      .where(IS_DUE)
      .$narrowType<{ app_id: string }>()
      .orderBy("raised_at")
      .limit(1)
      .forUpdate()
      .skipLocked()
      .executeTakeFirst();
    if (!post) return undefined;
    const sent = { has_news: false, posted_open: post.is_open, posted_at: NOW, posting_since: NOW, retry_at: null };
    await trx.updateTable("alerts").set(sent).where("topic", "=", post.topic).execute();
    return post;
  });
}

/** People's names for things stay text. An address in one is broken up, or Slack would make a link of it. */
export function asMarkdown(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>~|&]/g, "\\$&")
    .replaceAll("://", ":\u200b//");
}

function textOf({ outline, outline_path, is_open, posted_open, times, kind }: Post, origin: string): string {
  const isCounted = times > 1 && kind !== "review_waiting";
  const lines = [
    `**${is_open || !posted_open ? "Alert" : "Resolved"}:** ${asMarkdown(outline)}`,
    isCounted && `It happened ${times.toLocaleString("en")} times.`,
    !is_open && !posted_open && "It has been resolved since.",
    `[Open it in Stagecraft](${origin}${outline_path})`,
  ];
  return lines.filter(Boolean).join("\n");
}

export async function send(services: Services, appId: string, channel: string, text: string): Promise<ToolOutcome> {
  try {
    // Not the worker's signal: a stop waits for the answer, so that the message is not left in doubt.
    return await postToSlack(services, appId, { channel, text }, AbortSignal.timeout(PATIENCE_MS));
  } catch (error) {
    if (!isConnectionLoss(error)) services.log.warn({ err: error, app: appId }, "An alert could not be posted");
    return { status: "unknown", message: "Slack did not answer." };
  }
}

async function settle(trx: Db, post: Post, outcome: ToolOutcome | undefined): Promise<void> {
  const { topic, app_id, posted_open, posted_at } = post;
  const alert = trx.updateTable("alerts").set({ posting_since: null }).where("topic", "=", topic);
  if (outcome?.status !== "failed" || outcome.mayHaveHappened) {
    await alert.execute();
    if (outcome?.status === "ok") await noteSlackWorks(trx, app_id);
    else if (outcome) await reportFailure(trx, post, `${outcome.message} ${IN_DOUBT}`);
    return;
  }
  // It is tried until it goes through or is resolved, and a failure is reported once.
  const { rateLimit } = outcome;
  const retry_at = after(rateLimit ? (rateLimit.waitMs ?? RATE_LIMIT_MS) : FLAPPING_MS);
  await alert.set({ posted_open, posted_at, retry_at, has_news: rateLimit ? true : sql`is_open` }).execute();
  if (!rateLimit && (post.retry_at === null || (await findSettings(trx, app_id)).slack_error === null))
    await reportFailure(trx, post, outcome.message);
}

export async function noteSlackWorks(db: Db, appId: string): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("alert_settings")
    .set({ slack_error: null })
    .where("app_id", "=", appId)
    .where("slack_error", "is not", null)
    .executeTakeFirst();
  if (numUpdatedRows > 0n) await retractNotices(db, slackTopic(appId), appId);
}

/** To the editors, who can mend it, with what the channel has missed. */
async function reportFailure(trx: Db, { app_id, outline }: Post, reason: string): Promise<void> {
  const settings = await trx
    .updateTable("alert_settings")
    .set({ slack_error: storableText(reason) })
    .where("app_id", "=", app_id)
    .returning("slack_channel")
    .executeTakeFirst();
  await notify(trx, {
    ...{ user_id: app_id, app_id, topic: slackTopic(app_id), kind: "failure", path: settingsPath(app_id) },
    title: `An alert could not be posted to ${settings?.slack_channel ?? "Slack"}`,
    body: `${reason}\nThe alert was: ${outline}`,
  });
}

/** Reports the messages whose server died while they were on their way. */
export function reportCutOffPosts(db: Db): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const cutOff = await trx
      .updateTable("alerts")
      .set({ posting_since: null })
      .where("posting_since", "<", after(-3 * PATIENCE_MS))
      .returningAll()
      .$narrowType<{ app_id: string }>()
      .execute();
    for (const post of cutOff) await reportFailure(trx, post, `The server stopped while posting it. ${IN_DOUBT}`);
  });
}
