import { z } from "zod";
import type { Field } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import { jsonValue } from "../../../shared/json.ts";
import { asleepSchema, leftOutSchema, runStatusSchema, unmetSchema } from "../../../shared/run/run.ts";
import { describeTiming, nameOfSchedule } from "../../../shared/schedules/preset.ts";
import { answersFor, answersOn, comingFields } from "../../../shared/schedules/saved-answers.ts";
import { dayIn, timesAfter } from "../../../shared/schedules/timing.ts";
import type { Automation } from "../../../shared/team/automation.ts";
import { IS_ASLEEP, runsView, UNMET } from "../../kernel/index.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, type Page, Refusal, type Services, timestampSchema, toPage } from "../../platform/rpc/index.ts";
import { emailSchema } from "../accounts/index.ts";
import {
  type AppRow,
  type AutomationFilter,
  belongingEditShape,
  belongingOf,
  belongingShape,
  findApp,
  loadDefinition,
  ownerIdsOpenTo,
  ownerOf,
  requireControl,
  runningVersion,
} from "../apps/index.ts";
import { IS_WAITING, unattendedSource } from "../runs/index.ts";
import { scheduleWebhookUrl, webhookUrlSchema } from "../webhooks/index.ts";
import { emailProblems, holdResultEmails, resultEmailSchema, TICK_EMAILS } from "./result-emails.ts";
import { type ScheduleRow, TICK_OUTCOMES } from "./tables.ts";

const answersSchema = z
  .record(z.string(), jsonValue)
  .describe('The form\'s answers, by field id. A date or a range may be like { "dynamic": "yesterday" }');

export const tickSchema = z.object({
  seq: z.int(),
  due_at: timestampSchema,
  outcome: z.enum(TICK_OUTCOMES),
  message: z.string().nullable().describe("Why it started no run, or why its run failed"),
  execution_id: z.string().nullable(),
  run_title: z.string().nullable(),
  status: runStatusSchema.nullable(),
  left_out: leftOutSchema,
  waiting: z.boolean(),
  asleep: asleepSchema,
  unmet: unmetSchema.nullable(),
  app_version: z.int().nullable(),
  emails: z.array(resultEmailSchema).describe("What became of its results, for each recipient"),
});

const factsSchema = z.object({
  id: z.string(),
  app_id: z.string(),
  app_name: z.string().nullable().describe("Null when the App is no longer shared with you"),
  description: z.string().describe("When it runs, in words"),
  next_runs: z.array(timestampSchema).describe("The next five times; none while it is paused"),
  version: z.int().nullable().describe("The version that its next run would use"),
  problem: z.string().nullable().describe("Why its next run could not start"),
  email_problems: z.array(z.string()).describe("Why some or all of email_to would get nothing"),
  last_tick: tickSchema.nullable(),
  webhook_secret: z.string().optional().describe("Signs its webhook. Only in the reply that first sets webhook_url"),
  created_at: timestampSchema,
  revision: belongingShape.revision,
});

export const scheduleSchema = factsSchema.extend({
  belongs_to: belongingShape.belongs_to,
  name: z.string(),
  input: answersSchema,
  cron: z.string().nullable(),
  every_minutes: z.int().nullable(),
  timezone: z.string(),
  pinned_version: z.int().nullable(),
  enabled: z.boolean(),
  allow_overlap: z.boolean(),
  email_to: z.array(z.string()),
  webhook_url: z.string().nullable(),
});
export type ScheduleReply = z.input<typeof scheduleSchema>;

/** A reply's facts are taken back and ignored, so that read, edit, write works. Any other unknown key is refused. */
const ignoredFacts = Object.fromEntries(Object.keys(factsSchema.shape).map((key) => [key, z.unknown().optional()]));

export const scheduleEditSchema = z
  .strictObject({
    ...ignoredFacts,
    ...belongingEditShape,
    name: z.string().trim().max(100, "Use at most 100 characters.").transform(storableText),
    input: answersSchema,
    cron: z.string().trim().max(200).nullable().describe("Five parts, like 0 6 * * 1-5"),
    every_minutes: z.int().nullable().describe("A true interval, counted from when it is set"),
    timezone: z.string().trim().max(100).describe("An IANA name. The server's own by default"),
    pinned_version: z.int32().min(1).nullable(),
    enabled: z.boolean(),
    allow_overlap: z.boolean().describe("Start a run even while the last one is still going"),
    email_to: z
      .array(emailSchema)
      .max(20, "Use at most 20 addresses.")
      .describe("Who gets each completed run's results"),
    webhook_url: webhookUrlSchema.nullable(),
  })
  .partial();
export type ScheduleEdit = z.output<typeof scheduleEditSchema>;

/** What a schedule's App is to its owner today. */
type Standing = { app_name: string | null } & (
  | { refusal: string }
  /** `form` is what its answers are edited against, and `runs` what its next run would fill in. */
  | { version: number; form: Field[]; runs: Field[]; barred?: string }
);

export async function readSchedule(services: Services, actor: Actor, id: string): Promise<ScheduleReply> {
  const row = await requireSchedule(services.db, actor, id);
  return toReply(services, actor, row, await standingOf(services, actor, row));
}

export async function listSchedules(
  services: Services,
  actor: Actor,
  { app_id, limit, cursor }: { app_id?: string; limit: number; cursor?: string | null },
): Promise<Page<ScheduleReply>> {
  const rows = await services.db
    .selectFrom("schedules")
    .selectAll()
    .where((eb) => eb.and({ app_id }))
    .where("owner_id", "in", ownerIdsOpenTo(services.db, actor))
    .where("seq", ">", Number.parseInt(cursor ?? "", 10) || 0)
    .orderBy("seq")
    .limit(limit + 1)
    .execute();
  const page = toPage(rows, limit, ({ seq }) => String(seq));
  const standings = new Map<string, Standing>();
  const items: ScheduleReply[] = [];
  for (const row of page.items) {
    const key = `${row.app_id} ${row.owner_id} ${row.pinned_version}`;
    const standing = standings.get(key) ?? (await standingOf(services, actor, row));
    standings.set(key, standing);
    items.push(await toReply(services, actor, row, standing));
  }
  return { ...page, items };
}

export async function scheduleAutomations(
  { db }: Pick<Services, "db">,
  filter: AutomationFilter,
): Promise<Automation[]> {
  const rows = await db
    .selectFrom("schedules")
    .selectAll()
    .where((eb) => eb.and(filter))
    .orderBy("seq")
    .execute();
  return rows.map(toAutomation);
}

export function toAutomation(row: ScheduleRow): Automation {
  const { id, app_id, owner_id, next_run_at } = row;
  const [name, path] = [nameOfSchedule(row), `/apps/${app_id}/schedules?schedule=${id}`];
  return { kind: "schedule", id, app_id, owner_id, name, enabled: next_run_at !== null, path };
}

/** A schedule holds its owner's answers and starts their runs, so only those to whom that owner is open see it. */
export function requireSchedule(db: Db, actor: Actor, id: string): Promise<ScheduleRow> {
  return db
    .selectFrom("schedules")
    .selectAll()
    .where("id", "=", id)
    .where("owner_id", "in", ownerIdsOpenTo(db, actor))
    .executeTakeFirstOrThrow(noSuchSchedule);
}

/** For changing it or starting its run. */
export async function controlSchedule(db: Db, actor: Actor, id: string): Promise<ScheduleRow> {
  const schedule = await requireSchedule(db, actor, id);
  await requireControl(db, actor, schedule);
  return schedule;
}

export function noSuchSchedule(): Refusal {
  return new Refusal("not_found", "There is no such schedule, or it is not yours.");
}

/** As much of a schedule's history as is open to `actor`, newest first. */
export async function listTicks(
  db: Db,
  actor: Actor,
  scheduleId: string,
  { limit, cursor }: { limit: number; cursor?: string | null },
): Promise<Page<z.input<typeof tickSchema>>> {
  const rows = await db
    .selectFrom("schedule_ticks as ticks")
    .leftJoin(runsView, "runs.id", "ticks.run_id")
    .select(["ticks.seq", "ticks.due_at", "outcome", "message", "run_id as execution_id"])
    .select(["runs.status", "runs.left_out", "runs.error", "runs.app_version", IS_WAITING.as("waiting")])
    .select(["runs.title as run_title", IS_ASLEEP.as("asleep"), UNMET.as("unmet"), TICK_EMAILS.as("emails")])
    .where("schedule_id", "=", scheduleId)
    .where("ticks.owner_id", "in", ownerIdsOpenTo(db, actor))
    .where("ticks.seq", "<", Number.parseInt(cursor ?? "", 10) || Number.MAX_SAFE_INTEGER)
    .orderBy("ticks.seq", "desc")
    .limit(limit + 1)
    .execute();
  const ticks = rows.map(({ error, left_out, ...tick }) => ({
    ...tick,
    left_out: left_out ?? 0,
    message: error?.message ?? tick.message,
  }));
  return toPage(ticks, limit, ({ seq }) => String(seq));
}

async function standingOf(services: Services, actor: Actor, row: ScheduleRow): Promise<Standing> {
  const { app_id, pinned_version } = row;
  const owner = await ownerOf(services.db, actor, row);
  const app = await findApp(services.db, actor, app_id);
  const app_name = app?.name ?? null;
  try {
    const { version, definition, barred } = await unattendedSource(services, owner, app_id, pinned_version);
    const edited = pinned_version ?? (app ? runningVersion(app) : version);
    const { input_schema: form } = edited === version ? definition : await loadDefinition(services.db, app_id, edited);
    const coming = app ? await fieldsToCome(services.db, app, pinned_version, form) : [];
    return { app_name, version, form: [...form, ...coming], runs: definition.input_schema, barred };
  } catch (error) {
    if (error instanceof Refusal) return { app_name, refusal: error.message };
    throw error;
  }
}

/** `form` is that of the version that the schedule follows or is pinned to. */
export async function fieldsToCome(db: Db, app: AppRow, pinned: number | null, form: Field[]): Promise<Field[]> {
  if (pinned !== null || runningVersion(app) === app.current_version) return [];
  return comingFields(form, (await loadDefinition(db, app.id, app.current_version)).input_schema);
}

async function toReply(
  { db, secrets, now }: Services,
  actor: Actor,
  row: ScheduleRow,
  standing: Standing,
): Promise<ScheduleReply> {
  const { id, answers, next_run_at } = row;

  const reply = {
    ...row,
    belongs_to: belongingOf(row),
    revision: row.edits,
    app_name: standing.app_name,
    description: describeTiming(row),
    enabled: next_run_at !== null,
    next_runs: next_run_at ? [next_run_at, ...timesAfter(row, next_run_at, 4)] : [],
    webhook_url: await scheduleWebhookUrl({ db, secrets }, id),
    email_problems: await emailProblems(db, row.email_to),
    last_tick: (await listTicks(db, actor, id, { limit: 1 })).items[0] ?? null,
  };
  if ("refusal" in standing) {
    const input = Object.fromEntries(answers.map((answer) => [answer.id, answer.value]));
    return { ...reply, input, version: null, problem: standing.refusal };
  }
  const { version, form, runs, barred } = standing;
  const problem = barred ?? misfitOf(row, version, runs, now());
  return { ...reply, input: answersFor(form, answers), version, problem };
}

export function misfitOf(
  { timezone, answers }: ScheduleRow,
  version: number,
  fields: Field[],
  now: Date,
): string | null {
  const today = dayIn(timezone, now);
  const filled = resolveInput(fields, answersOn(today, fields, answersFor(fields, answers)), { today });
  return filled.ok ? null : `Its answers do not fit v${version}. ${filled.issues[0]?.message}`;
}

/** The original may have run what was due since the backup, and sent the results that were still to be sent. */
export async function distrustSchedules(db: Db): Promise<void> {
  await skipCatchUps(db, new Date());
  await holdResultEmails(db);
}

async function skipCatchUps(db: Db, now: Date): Promise<void> {
  const overdue = await db
    .selectFrom("schedules")
    .selectAll()
    .where("next_run_at", "<=", now)
    .$narrowType<{ next_run_at: Date }>()
    .execute();
  for (const schedule of overdue) {
    const { id, owner_id, next_run_at: due_at } = schedule;
    const [next_run_at = null] = timesAfter(schedule, now, 1, due_at);
    const message = "The workspace was restored from an earlier backup. Runs from this time until then are not known.";
    await db.updateTable("schedules").set({ next_run_at }).where("id", "=", id).execute();
    await db
      .insertInto("schedule_ticks")
      .values({ schedule_id: id, owner_id, due_at, outcome: "missed", message })
      .execute();
  }
}
