import { type Expression, sql } from "kysely";
import { ALERT_WORDS, type AlertKind } from "../../../shared/team/alert.ts";
import { runsView } from "../../kernel/index.ts";
import { type Db, inTransaction, storableText, view } from "../../platform/db/index.ts";
import { usersView } from "../accounts/index.ts";
import { editorIdsOf, loadApp } from "../apps/index.ts";
import { findPeople } from "../groups/index.ts";
import { type News, notify, resolveNotices, retractNotices } from "../notices/index.ts";
import { findSettings } from "./settings.ts";
import type { AlertRow } from "./tables.ts";

interface Message extends Pick<News, "topic" | "body" | "path"> {
  kind: AlertKind;
  /** Never data of a run: for what belongs to the App, Slack gets it. */
  title: string;
  /** How its notice looks, if not as a failure. */
  look?: News["kind"];
  /** While it is open, it is raised again only with a stamp that sorts later. */
  stamp?: string;
}

export interface Alert extends Message {
  app_id: string;
  /** Whose trouble it is: a member's id, or `app_id`. Only those to whom that is open get the body and the path. */
  owner_id: string;
  automation_id?: string | null;
  /** It is resolved by the next run of the automation that starts, or that completes. */
  ends_with?: NonNullable<AlertRow["ends_with"]>;
  /** Those who have been told in another way. */
  except?: string[];
}

/** Trouble that comes back this soon after it cleared is not emailed or posted until it has lasted as long. */
export const FLAPPING_MS = 15 * 60_000;

/** An App's editors see these of everyone's runs. Of the rest they learn only what an editor's own set-up has met. */
const SEEN_IN_OUTLINE: AlertKind[] = ["run_failed", "review_waiting"];
const RUN_STATUS: Partial<Record<AlertKind, string>> = { run_failed: "failed", review_waiting: "waiting" };

const NOW = sql<Date>`statement_timestamp()`;

export const alertsView = view("alerts", [
  "topic",
  "kind",
  "owner_id",
  "automation_id",
  "title",
  "is_open",
  "raised_at",
]);

/** Call it in the transaction that makes it true. Repeats on one topic are counted in one alert. */
export function raiseAlert(db: Db, alert: Alert): Promise<void> {
  return inTransaction(db, async (trx) => {
    const { kind, app_id, owner_id, automation_id = null, ends_with = null, except = [] } = alert;
    const app = await loadApp(trx, app_id);
    const settings = await findSettings(trx, app_id);
    const editors = await editorIdsOf(trx, app_id);
    const isApps = owner_id === app_id;
    const isPassedOn =
      settings.kinds.includes(kind) && (isApps || SEEN_IN_OUTLINE.includes(kind) || editors.includes(owner_id));
    const bare = `${app.name}: ${ALERT_WORDS[kind]}`;
    const titled = alert.title.includes(app.name) ? alert.title : `${app.name}: ${alert.title}`;
    const outline_path = outlinePath(alert);
    const raised = await store(trx, alert, {
      ...{ app_id, owner_id, automation_id, ends_with, outline_path },
      outline: storableText(isApps ? titled : bare),
      has_news: isPassedOn && settings.slack_channel !== null,
    });
    if (!raised) return;

    const found = isPassedOn && settings.people.length > 0 ? await findPeople(trx, settings.people) : [];
    const named = found.map(({ id }) => id).filter((id) => app.shared_with_team || editors.includes(id));
    const goesNowhereElse = named.length === 0 && settings.slack_channel === null;
    const byDefault = isPassedOn && (settings.editors || goesNowhereElse) ? editors : [];
    for (const user_id of new Set([...(isApps ? byDefault : [owner_id]), ...named].sort())) {
      if (except.includes(user_id)) continue;
      const isEditor = editors.includes(user_id);
      const seesAll = isApps ? isEditor : user_id === owner_id;
      const outline = {
        title: bare,
        body: isApps
          ? "The App’s editors can see the details."
          : "It is personal, so only its owner can see the details.",
        path: isEditor ? outline_path : `/apps/${app_id}/run`,
      };
      await tell(trx, { ...alert, ...(!seesAll && outline) }, { user_id, app_id }, raised);
    }
  });
}

/** For what only an admin can mend. Returns who they are. */
export function alertAdmins(db: Db, message: Message): Promise<string[]> {
  return inTransaction(db, async (trx) => {
    const admins = await trx
      .selectFrom(usersView)
      .select("id")
      .where((eb) => eb.and({ role: "admin", removed_at: null }))
      .orderBy("id")
      .execute();
    const raised = await store(trx, message, {
      ...{ app_id: null, owner_id: null, automation_id: null, ends_with: null },
      ...{ outline: "", outline_path: "", has_news: false },
    });
    if (raised) for (const { id } of admins) await tell(trx, message, { user_id: id, app_id: null }, raised);
    return admins.map(({ id }) => id);
  });
}

/** A page that opens for anyone who can see the App, and shows them as much as they may see. */
function outlinePath({ kind, app_id, owner_id, automation_id, look }: Alert): string {
  const status = RUN_STATUS[kind];
  if (!status && owner_id === app_id) return `/automations?app=${app_id}`;
  const search = new URLSearchParams({
    ...(status && { status: look === "left_out" || look === "unmet" ? "completed" : status }),
    ...(automation_id && owner_id === app_id && { automation: automation_id }),
  });
  return `/apps/${app_id}/runs${search.size > 0 ? `?${search}` : ""}`;
}

type Placing = Pick<
  AlertRow,
  "app_id" | "owner_id" | "automation_id" | "ends_with" | "outline" | "outline_path" | "has_news"
>;

/** Undefined if it is no news. The row's lock makes servers take turns over a topic. */
function store(trx: Db, message: Message, placing: Placing): Promise<{ is_flapping: boolean } | undefined> {
  const { topic, kind, title, stamp = null } = message;
  const row = { ...placing, topic, kind, title: storableText(title), stamp, is_open: true, raised_at: NOW };
  const goesOn = sql`alerts.is_open and alerts.owner_id is not distinct from excluded.owner_id`;
  return trx
    .insertInto("alerts")
    .values(row)
    .onConflict((conflict) =>
      conflict
        .column("topic")
        .doUpdateSet({ ...row, times: sql`case when ${goesOn} then alerts.times + 1 else 1 end` })
        .where(sql<boolean>`not (${goesOn}) or coalesce(excluded.stamp > alerts.stamp, true)`),
    )
    .returning(sql<boolean>`coalesce(cleared_at > ${NOW} - ${FLAPPING_MS} * interval '1 ms', false)`.as("is_flapping"))
    .executeTakeFirst();
}

function tell(
  trx: Db,
  { topic, title, body, path, look = "failure" }: Message,
  to: Pick<News, "user_id" | "app_id">,
  { is_flapping }: { is_flapping: boolean },
): Promise<void> {
  return notify(trx, { ...to, topic, kind: look, title, body, path, emailDelayMs: is_flapping ? FLAPPING_MS : 0 });
}

const CLEARED = { is_open: false, cleared_at: NOW, has_news: sql<boolean>`has_news or posted_open is true` };

/** It is mended, and nothing is left to do: its notices go, and Slack is told. */
export function clearAlert(db: Db, topic: string, appId: string | null): Promise<void> {
  return inTransaction(db, async (trx) => {
    await trx
      .updateTable("alerts")
      .set(CLEARED)
      .where((eb) => eb.and({ topic, is_open: true }))
      .execute();
    await retractNotices(trx, topic, appId);
  });
}

/** It works again, though what failed may still need doing: its notices stay and say so, and Slack is told. */
export async function resolveAlert(trx: Db, topic: string): Promise<void> {
  await resolve(trx, sql`(${topic})`);
}

async function resolve(trx: Db, topics: Expression<unknown>): Promise<void> {
  const rows = await trx
    .updateTable("alerts")
    .set(CLEARED)
    .where(sql<boolean>`is_open and topic in ${topics}`)
    .returning(["topic", "app_id"])
    .execute();
  for (const { topic, app_id } of rows) await resolveNotices(trx, topic, app_id);
}

/** It no longer applies, though nothing was mended: it goes without a word. */
export function dropAlert(db: Db, topic: string, appId: string | null): Promise<void> {
  return inTransaction(db, async (trx) => {
    await trx.deleteFrom("alerts").where("topic", "=", topic).execute();
    await retractNotices(trx, topic, appId);
  });
}

/** Those that are open, of the topics that begin with `prefix`. */
export async function openAlerts(db: Db, prefix: string): Promise<Map<string, Pick<AlertRow, "app_id" | "stamp">>> {
  const rows = await db
    .selectFrom("alerts")
    .select(["topic", "app_id", "stamp"])
    .where(sql<boolean>`is_open and starts_with(topic, ${prefix})`)
    .execute();
  return new Map(rows.map((row) => [row.topic, row]));
}

/** For a sweep that compares alerts with how things stand. It is skipped while another server is at it. */
export function watching(db: Db, name: string, work: (trx: Db) => Promise<void>): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const { rows } = await sql<{ is_mine: boolean }>`
      select pg_try_advisory_xact_lock(hashtextextended(${`alerts ${name}`}, 0)) as is_mine
    `.execute(trx);
    if (rows[0]?.is_mine) await work(trx);
  });
}

/** Resolves those that a later run has ended. A sweep does it, so that a run which goes well pays nothing. */
export function resolveAlerts(db: Db): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const ended = trx
      .selectFrom("alerts")
      .select("topic")
      .where(sql<boolean>`is_open and ends_with is not null and (
        select true from ${runsView}
        where runs.automation_id = alerts.automation_id and parent_run_id is null and runs.created_at > alerts.raised_at
          and case ends_with when 'start' then prior_run_id is null else status = 'completed' end
        limit 1
      )`)
      .forUpdate()
      .skipLocked();
    await resolve(trx, ended);
  });
}

/** Of automations that are gone or have changed hands. Their notices stay, since the runs do. */
export async function forgetAlerts(db: Db, topics: string[]): Promise<void> {
  if (topics.length > 0) await db.deleteFrom("alerts").where(sql<boolean>`topic = any(${topics})`).execute();
}
