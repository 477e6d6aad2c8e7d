import type { AppDefinition } from "../../../shared/app/definition.ts";
import { fieldName } from "../../../shared/app/field.ts";
import { resolveInput } from "../../../shared/app/form-input.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { describeTiming } from "../../../shared/schedules/preset.ts";
import { answersFor, answersOn } from "../../../shared/schedules/saved-answers.ts";
import { dayIn } from "../../../shared/schedules/timing.ts";
import { storeUpload } from "../files/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { usersView } from "../accounts/index.ts";
import type { Caller } from "../apps/index.ts";
import type { ScheduleRow } from "./tables.ts";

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
    // A field for several files may hold a zip, and its files are read one by one in the run.
    if (field.type !== "file" || field.multiple || !Object.hasOwn(input.value, field.id)) continue;
    for (const uploadId of [input.value[field.id]].flat()) {
      const read = await storeUpload(db, owner_id, String(uploadId), field);
      if (!read.ok) return `Its saved file does not fit ${fieldName(field)}.`;
    }
  }
  return undefined;
}
