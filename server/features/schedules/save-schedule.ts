import { sql } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { fieldName } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { describeTiming, nameOfSchedule } from "../../../shared/schedules/preset.ts";
import { type Answers, answersFor, answersOn, saveAnswers } from "../../../shared/schedules/saved-answers.ts";
import { dayIn, type Timing, timesAfter, timingIssue } from "../../../shared/schedules/timing.ts";
import { type AuditAction, type AuditChanges, type AuditDetail, changesBetween } from "../../../shared/team/audit.ts";
import { runsView } from "../../kernel/index.ts";
import { type Db, newId, storableJson } from "../../platform/db/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember, usersView } from "../accounts/index.ts";
import {
  auditedApp,
  auditedOwner,
  belongingOf,
  type Caller,
  changedMeanwhile,
  chooseOwner,
  loadDefinition,
  overLimit,
  ownerOf,
  requireApp,
  runningVersion,
} from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { findUploads, storeUpload, withOwnFiles } from "../files/index.ts";
import { noticeTaking, retractNotices } from "../notices/index.ts";
import { prepareInput, requireReviewsKept, schemaIssues } from "../runs/index.ts";
import { moveScheduleWebhook, setScheduleWebhook } from "../webhooks/index.ts";
import { settleEmailAlert } from "./result-emails.ts";
import {
  controlSchedule,
  fieldsToCome,
  noSuchSchedule,
  readSchedule,
  type ScheduleEdit,
  type ScheduleReply,
} from "./schedules.ts";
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
  const owner = await chooseOwner(db, actor, appId, edit.belongs_to);
  const keys = { id: newId("sched"), app_id: appId, owner_id: owner.id };
  const timezone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const timing = requireTiming(edit, { cron: null, every_minutes: null, timezone }, services.now());
  const answers = await checkAnswers(services, actor, { ...keys, ...timing, pinned_version, answers: [] }, edit.input);
  const next_run_at = enabled ? timesAfter(timing, services.now(), 1)[0] : null;
  const webhook_secret = await db.transaction().execute(async (trx) => {
    await holdMember(trx, actor.id);
    await requireRoom(trx, keys);
    const settings = { name, pinned_version, allow_overlap, email_to: [...new Set(email_to)], next_run_at };
    const made = await trx
      .insertInto("schedules")
      .values({ ...keys, ...timing, ...answers, ...settings })
      .returningAll()
      .executeTakeFirstOrThrow();
    await audit(trx, actor, "sharing.schedule_made", made, {
      changes: changesBetween(undefined, audited(made, owner)),
    });
    return setScheduleWebhook({ ...services, db: trx }, actor, keys, edit.webhook_url);
  });
  return { ...(await readSchedule(services, actor, keys.id)), webhook_secret };
}

async function requireRoom(trx: Db, { app_id, owner_id }: Pick<ScheduleRow, "app_id" | "owner_id">): Promise<void> {
  const others = await trx
    .selectFrom("schedules")
    .select("id")
    .where((eb) => eb.and({ app_id, owner_id }))
    .execute();
  if (others.length >= MOST_FOR_AN_APP) throw overLimit({ owner_id }, MOST_FOR_AN_APP, "schedules");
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
  const old = await controlSchedule(db, actor, id);
  const owner = await chooseOwner(db, actor, old.app_id, edit.belongs_to ?? belongingOf(old));
  const pinned = pinned_version === undefined ? old.pinned_version : pinned_version;
  const { timezone } = requireTiming(edit, old, services.now());
  const needsCheck = input !== undefined || pinned !== old.pinned_version || (enabled && !old.next_run_at);
  const answers = needsCheck
    ? await checkAnswers(services, actor, { ...old, owner_id: owner.id, timezone, pinned_version: pinned }, input)
    : undefined;

  const webhook_secret = await db.transaction().execute(async (trx) => {
    const isMoved = owner.id !== old.owner_id;
    if (isMoved) await holdMember(trx, actor.id);
    const held = await lockSchedule(trx, id);
    // Answers that were only checked again must not put back what another edit has replaced.
    const expected = edit.expected_revision ?? (answers && !input ? old.edits : held.edits);
    if (held.owner_id !== old.owner_id || held.edits !== expected) throw changedMeanwhile("schedule");
    if (isMoved) {
      await requireRoom(trx, { ...held, owner_id: owner.id });
      await moveSchedule(trx, id, owner.id);
      await noticeTaking(trx, actor, { ...held, kind: "schedule", name: nameOfSchedule(held) });
    }
    const timing = requireTiming(edit, held, services.now());
    const isOn = enabled ?? held.next_run_at !== null;
    const kept = isSameTiming(timing, held) ? held.next_run_at : null;
    const next_run_at = isOn ? (kept ?? timesAfter(timing, services.now(), 1)[0]) : null;
    const settings = { name, pinned_version, allow_overlap, email_to: email_to && [...new Set(email_to)] };
    const saved = await trx
      .updateTable("schedules")
      .set({ ...timing, ...answers, ...settings, next_run_at, revision: sql`revision + 1`, edits: held.edits + 1 })
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirstOrThrow();
    if (held.email_to.some((to) => !saved.email_to.includes(to))) await settleEmailAlert(trx, saved);
    const changes = changesBetween(audited(held, await ownerOf(trx, actor, held)), audited(saved, owner));
    const hasNewAnswers = !isMoved && storableJson(held.answers) !== storableJson(saved.answers);
    if (hasNewAnswers || Object.keys(changes).length > 0)
      await audit(trx, actor, actionFor(changes), saved, { changes, hasNewAnswers });
    return setScheduleWebhook({ ...services, db: trx }, actor, saved, edit.webhook_url);
  });
  return { ...(await readSchedule(services, actor, id)), webhook_secret };
}

function lockSchedule(trx: Db, id: string): Promise<ScheduleRow> {
  return trx
    .selectFrom("schedules")
    .selectAll()
    .where("id", "=", id)
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow(noSuchSchedule);
}

/**
 * Gives a schedule, with its files and its webhook, to a member or to an App's open account. Its next time stays, and
 * its history stays its former owner's. Checks no rights, and records nothing in the audit log.
 */
export async function moveSchedule(trx: Db, id: string, owner_id: string, { pause = false } = {}): Promise<void> {
  const held = await lockSchedule(trx, id);
  const { answers, upload_ids } = await withOwnFiles(trx, owner_id, held.answers, held.upload_ids);
  await trx
    .updateTable("schedules")
    .set({ owner_id, answers: storableJson(answers), upload_ids, revision: held.revision + 1, edits: held.edits + 1 })
    .$if(pause, (update) => update.set({ next_run_at: null }))
    .where("id", "=", id)
    .execute();
  const going = trx
    .selectFrom(runsView)
    .select("runs.id")
    .where((eb) => eb.and({ runner_id: held.owner_id, trigger: "schedule", ended_at: null }));
  await trx
    .updateTable("schedule_ticks")
    .set({ recipients: held.email_to })
    .where((eb) => eb.and({ schedule_id: id, recipients: null }).and("run_id", "in", going))
    .execute();
  await moveScheduleWebhook(trx, id, owner_id);
  await retractNews(trx, held);
}

async function retractNews(trx: Db, { id, app_id }: ScheduleRow): Promise<void> {
  await retractNotices(trx, `schedule:${id}`, app_id);
}

/** Its runs stay. */
export async function deleteSchedule(db: Db, actor: Actor, id: string): Promise<{ id: string }> {
  const schedule = await controlSchedule(db, actor, id);
  await db.transaction().execute(async (trx) => {
    if ((await lockSchedule(trx, id)).owner_id !== schedule.owner_id) throw changedMeanwhile("schedule");
    await trx.deleteFrom("schedules").where("id", "=", id).execute();
    await retractNews(trx, schedule);
    await audit(trx, actor, "sharing.schedule_removed", schedule, {});
  });
  return { id };
}

/** Never its answers, which admins may not read. */
function audited(schedule: ScheduleRow, owner: Actor): AuditDetail {
  const { name, timezone, pinned_version, allow_overlap, email_to, next_run_at } = schedule;
  return {
    ...{ name: name || null, belongs_to: auditedOwner(owner), timing: describeTiming(schedule), timezone },
    ...{
      pinned_version,
      allow_overlap,
      recipients: email_to.length > 0 ? email_to : null,
      enabled: next_run_at !== null,
    },
  };
}

function actionFor({ belongs_to, enabled }: AuditChanges): AuditAction {
  if (belongs_to) return "sharing.schedule_handed_over";
  if (enabled) return enabled.to ? "sharing.schedule_resumed" : "sharing.schedule_paused";
  return "sharing.schedule_changed";
}

function audit(
  trx: Db,
  actor: Actor,
  action: AuditAction,
  schedule: ScheduleRow,
  { changes, hasNewAnswers }: { changes?: AuditChanges; hasNewAnswers?: boolean },
): Promise<void> {
  const detail = {
    schedule: nameOfSchedule(schedule),
    id: schedule.id,
    ...(hasNewAnswers && { answers: "changed" }),
  };
  return recordAudit(trx, { actor, action, app: auditedApp(schedule.app_id), detail, changes });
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
  { db, now, skills }: Services,
  actor: Actor,
  schedule: Pick<ScheduleRow, "app_id" | "owner_id" | "pinned_version" | "timezone" | "answers">,
  input: Answers | undefined,
): Promise<{ answers: string; upload_ids: string[] }> {
  const app = await requireApp(db, actor, schedule.app_id, "run");
  const version = schedule.pinned_version ?? runningVersion(app);
  if (version > app.current_version) {
    throw invalidAt("pinned_version", `${app.name} has no version ${version}. Its latest is ${app.current_version}.`);
  }
  const definition = await loadDefinition(db, app.id, version);
  if (schedule.pinned_version !== null) await requireReviewsKept({ db, skills }, actor, app.id, { definition });
  const form = definition.input_schema;
  const coming = await fieldsToCome(db, app, schedule.pinned_version, form);
  const fields = [...form, ...coming];
  const given = input ?? answersFor(fields, schedule.answers);
  // Going live tries the answers that are given ahead.
  const due = Object.fromEntries(Object.entries(given).filter(([id]) => !coming.some((field) => field.id === id)));
  await prepareInput(db, actor, definition, answersOn(dayIn(schedule.timezone, now()), form, due));
  const files = saveAnswers(
    fields.filter(({ type }) => type === "file"),
    given,
  );
  const named = files.flatMap(({ value }) => (Array.isArray(value) ? value : [value]).map(String));
  // The file of a field that is hidden has not been looked up yet.
  const ids = (await findUploads(db, actor.id, named)).map(({ id }) => id);
  const { answers, upload_ids } = await withOwnFiles(db, schedule.owner_id, saveAnswers(fields, given), ids);
  return { answers: storableJson(answers), upload_ids };
}

/**
 * A warning for each schedule that follows the App and could not fill in this form. Other people's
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
    .where((eb) => eb("next_run_at", "is not", null).or("owner_id", "in", [actor.id, appId]))
    .orderBy("seq")
    .execute();
  const warnings: Problem[] = [];
  for (const schedule of schedules) {
    const misfit = await firstMisfit(db, schedule, form);
    if (!misfit) continue;
    const subject = [actor.id, appId].includes(schedule.owner_id)
      ? `${schedule.owner_id === appId ? "The App’s" : "Your"} ${schedule.next_run_at ? "" : "paused "}schedule “${nameOfSchedule(schedule)}”`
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
