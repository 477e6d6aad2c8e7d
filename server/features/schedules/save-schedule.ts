import { sql } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { fieldName } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { describeTiming } from "../../../shared/schedules/preset.ts";
import { type Answers, answersFor, answersOn, saveAnswers } from "../../../shared/schedules/saved-answers.ts";
import { dayIn, type Timing, timesAfter, timingIssue } from "../../../shared/schedules/timing.ts";
import { type Db, newId, storableJson } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember, usersView } from "../accounts/index.ts";
import { type Caller, loadDefinition, requireApp } from "../apps/index.ts";
import { storeUpload } from "../files/index.ts";
import { prepareInput, schemaIssues } from "../runs/index.ts";
import { setScheduleWebhook } from "../webhooks/index.ts";
import { noSuchSchedule, readSchedule, requireSchedule, type ScheduleEdit, type ScheduleReply } from "./schedules.ts";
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
    throw invalidAt("pinned_version", `${app.name} has no version ${version}. Its latest is ${app.current_version}.`);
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

/**
 * A warning for each schedule that follows the App's current version and could not fill in this form. Other people's
 * paused schedules are left out, since the caller could never be rid of their warnings.
 */
export async function brokenSchedules(
  { db, actor }: Caller,
  appId: string,
  form: Pick<AppDefinition, "input_schema">,
): Promise<Problem[]> {
  const schedules = await db
    .selectFrom("schedules")
    .innerJoin(usersView, "users.id", "owner_id")
    .selectAll("schedules")
    .select("users.name as owner_name")
    .where("app_id", "=", appId)
    .where("pinned_version", "is", null)
    .where((eb) => eb("next_run_at", "is not", null).or("owner_id", "=", actor.id))
    .orderBy("seq")
    .execute();
  const warnings: Problem[] = [];
  for (const schedule of schedules) {
    const misfit = await firstMisfit(db, schedule, form);
    if (!misfit) continue;
    const subject =
      schedule.owner_id === actor.id
        ? `Your ${schedule.next_run_at ? "" : "paused "}schedule “${schedule.name || describeTiming(schedule)}”`
        : `A schedule of ${schedule.owner_name}`;
    const message = `${subject} cannot run this version. ${misfit}`;
    warnings.push({ severity: "warning", code: "breaks_schedule", path: "input_schema", place: {}, message });
  }
  return warnings;
}

/** It never quotes an answer or a file, which may be someone else's. */
async function firstMisfit(
  db: Db,
  { answers, timezone, owner_id }: ScheduleRow,
  { input_schema: fields }: Pick<AppDefinition, "input_schema">,
): Promise<string | undefined> {
  const today = dayIn(timezone, new Date());
  const input = resolveInput(fields, answersOn(today, fields, answersFor(fields, answers)), { today });
  if (!input.ok) return input.issues[0]?.message;
  for (const field of fields) {
    if ((await schemaIssues([field], input.value)).length > 0)
      return `Its saved answer does not fit ${fieldName(field)}.`;
    // A field for several files may hold a zip, and its files are read one by one in the run.
    if (field.type !== "file" || field.multiple || !Object.hasOwn(input.value, field.id)) continue;
    for (const uploadId of [input.value[field.id]].flat()) {
      const read = await storeUpload(db, owner_id, String(uploadId), field);
      if (!read.ok) return `Its saved file does not fit ${fieldName(field)}.`;
    }
  }
  return undefined;
}
