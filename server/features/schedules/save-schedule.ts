import { sql } from "kysely";
import { type Answers, answersFor, answersOn, saveAnswers } from "../../../shared/schedules/saved-answers.ts";
import { dayIn, type Timing, timesAfter, timingIssue } from "../../../shared/schedules/timing.ts";
import { newId, storableJson } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import { loadDefinition, requireApp } from "../apps/index.ts";
import { prepareInput } from "../runs/index.ts";
import { setScheduleWebhook } from "../webhooks/index.ts";
import type { ScheduleEdit, ScheduleReply } from "./schedule-schemas.ts";
import { noSuchSchedule, readSchedule, requireSchedule } from "./schedules.ts";
import type { ScheduleRow } from "./tables.ts";

const MOST_FOR_AN_APP = 100;

export async function createSchedule(
  services: Services,
  actor: Actor,
  appId: string,
  edit: ScheduleEdit,
): Promise<ScheduleReply> {
  const { db } = services;
  const { name = "", pinned_version = null, allow_overlap = false, email_to = [], enabled = true } = edit;
  const keys = { id: newId("sched"), app_id: appId, owner_id: actor.id };
  const timezone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const timing = requireTiming(edit, { cron: null, every_minutes: null, timezone }, services.now());
  const answers = await checkAnswers(services, actor, { ...keys, ...timing, pinned_version, answers: [] }, edit.input);
  const next_run_at = enabled ? timesAfter(timing, services.now(), 1)[0] : null;
  const webhook_secret = await db.transaction().execute(async (trx) => {
    await holdMember(trx, actor.id);
    const others = await trx
      .selectFrom("schedules")
      .select("id")
      .where((eb) => eb.and({ app_id: appId, owner_id: actor.id }))
      .execute();
    if (others.length >= MOST_FOR_AN_APP) {
      throw new Refusal("invalid", `You have ${MOST_FOR_AN_APP} schedules of this App, which is the limit.`);
    }
    const settings = { name, pinned_version, allow_overlap, email_to: [...new Set(email_to)], next_run_at };
    await trx
      .insertInto("schedules")
      .values({ ...keys, ...timing, ...answers, ...settings })
      .execute();
    return setScheduleWebhook({ ...services, db: trx }, actor, keys, edit.webhook_url);
  });
  return { ...(await readSchedule(services, actor, keys.id)), webhook_secret };
}

/** Changes what `edit` names and no more. Pausing checks nothing, so that a broken schedule can always be paused. */
export async function updateSchedule(
  services: Services,
  actor: Actor,
  id: string,
  edit: ScheduleEdit,
): Promise<ScheduleReply> {
  const { db } = services;
  const { name, input, pinned_version, allow_overlap, email_to, enabled } = edit;
  const old = await requireSchedule(db, actor, id);
  const pinned = pinned_version === undefined ? old.pinned_version : pinned_version;
  const { timezone } = requireTiming(edit, old, services.now());
  const needsCheck = input !== undefined || pinned !== old.pinned_version || (enabled && !old.next_run_at);
  const answers = needsCheck
    ? await checkAnswers(services, actor, { ...old, timezone, pinned_version: pinned }, input)
    : undefined;

  const webhook_secret = await db.transaction().execute(async (trx) => {
    const held = await trx
      .selectFrom("schedules")
      .selectAll()
      .where("id", "=", id)
      .forNoKeyUpdate()
      .executeTakeFirstOrThrow(noSuchSchedule);
    const timing = requireTiming(edit, held, services.now());
    const isOn = enabled ?? held.next_run_at !== null;
    const kept = isSameTiming(timing, held) ? held.next_run_at : null;
    const next_run_at = isOn ? (kept ?? timesAfter(timing, services.now(), 1)[0]) : null;
    const settings = { name, pinned_version, allow_overlap, email_to: email_to && [...new Set(email_to)] };
    await trx
      .updateTable("schedules")
      .set({ ...timing, ...answers, ...settings, next_run_at, revision: sql`revision + 1` })
      .where("id", "=", id)
      .execute();
    return setScheduleWebhook({ ...services, db: trx }, actor, held, edit.webhook_url);
  });
  return { ...(await readSchedule(services, actor, id)), webhook_secret };
}

function isSameTiming(a: Timing, b: Timing): boolean {
  return a.cron === b.cron && a.every_minutes === b.every_minutes && (a.cron === null || a.timezone === b.timezone);
}

/** Naming one of `cron` and `every_minutes` clears the other. */
function requireTiming(edit: ScheduleEdit, old: Timing, now: Date): Timing {
  const { cron = null, every_minutes = null } =
    edit.cron === undefined && edit.every_minutes === undefined ? old : edit;
  const timing = { cron, every_minutes, timezone: edit.timezone ?? old.timezone };
  const issue = timingIssue(timing, now);
  if (issue) throw new Refusal("invalid", issue.message, [issue]);
  return timing;
}

/** Tries the answers as a run would. With no `input`, those are the ones that the schedule has. */
async function checkAnswers(
  { db, now }: Services,
  actor: Actor,
  schedule: Pick<ScheduleRow, "app_id" | "pinned_version" | "timezone" | "answers">,
  input: Answers | undefined,
): Promise<{ answers: string; upload_ids: string[] }> {
  const app = await requireApp(db, actor, schedule.app_id, "run");
  const version = schedule.pinned_version ?? app.current_version;
  if (version > app.current_version) {
    const message = `${app.name} has no version ${version}. Its latest is ${app.current_version}.`;
    throw new Refusal("invalid", message, [{ path: "pinned_version", message }]);
  }
  const definition = await loadDefinition(db, app.id, version);
  const fields = definition.input_schema;
  const given = input ?? answersFor(fields, schedule.answers);
  await prepareInput(db, actor, definition, answersOn(dayIn(schedule.timezone, now()), fields, given));
  const files = saveAnswers(
    fields.filter(({ type }) => type === "file"),
    given,
  );
  return {
    answers: storableJson(saveAnswers(fields, given)),
    upload_ids: files.flatMap(({ value }) => (Array.isArray(value) ? value : [value]).map(String)),
  };
}
