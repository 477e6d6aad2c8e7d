import { sql } from "kysely";
import { nameOfSchedule } from "../../../shared/schedules/preset.ts";
import { changesBetween } from "../../../shared/team/audit.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import { auditedApp, auditHandOver, fateOfAutomation, type Removal } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { notify } from "../notices/index.ts";
import { whyHeirMustLook } from "../runs/index.ts";
import { moveSchedule } from "./save-schedule.ts";
import type { ScheduleRow } from "./tables.ts";

/** The member's own, and those that email them. */
function schedulesAbout({ db, member }: Removal, { lock }: { lock: boolean }): Promise<ScheduleRow[]> {
  return db
    .selectFrom("schedules")
    .selectAll()
    .where(sql<boolean>`owner_id = ${member.id} or ${member.email} = any(email_to)`)
    .orderBy("seq")
    .$if(lock, (rows) => rows.forNoKeyUpdate())
    .execute();
}

const pathOf = ({ id }: ScheduleRow): string => `/schedules?schedule=${id}`;

function whyPaused(removal: Removal, { app_id, pinned_version }: ScheduleRow): Promise<string | undefined> {
  return whyHeirMustLook(removal, { app_id, pinned_version, trigger: "schedule" });
}

export async function schedulesOfMember(removal: Removal): Promise<Dependent[]> {
  const { member } = removal;
  const dependents: Dependent[] = [];
  for (const schedule of await schedulesAbout(removal, { lock: false })) {
    const { app_id, owner_id, email_to, next_run_at } = schedule;
    const named = { name: nameOfSchedule(schedule), app_id };
    if (owner_id !== member.id) {
      dependents.push({
        kind: "recipient",
        ...named,
        fate: "ends",
        note: "They are taken off it, and its owner is told.",
      });
      continue;
    }
    const recipients = recipientsAfter(removal, schedule);
    const note = email_to.length > 0 ? `It emails its results to ${recipients.join(", ")}.` : undefined;
    const fate = fateOfAutomation(next_run_at !== null, await whyPaused(removal, schedule), note);
    dependents.push({ kind: "schedule", ...named, ...fate, path: pathOf(schedule) });
  }
  return dependents;
}

/** Another person's results are not the heir's to get. */
function recipientsAfter({ member, heir }: Removal, { owner_id, email_to }: ScheduleRow): string[] {
  const instead = owner_id === member.id ? [heir.email] : [];
  return [...new Set(email_to.flatMap((to) => (to === member.email ? instead : to)))];
}

export async function handOverSchedules(trx: Db, removal: Removal): Promise<void> {
  const { actor, member, heir, now } = removal;
  for (const schedule of await schedulesAbout(removal, { lock: true })) {
    const { id, app_id, owner_id, next_run_at } = schedule;
    const email_to = recipientsAfter(removal, schedule);
    await trx.updateTable("schedules").set({ email_to, edits: sql`edits + 1` }).where("id", "=", id).execute();
    const changes = changesBetween({ recipients: schedule.email_to }, { recipients: email_to });
    if (owner_id !== member.id) {
      const detail = { schedule: nameOfSchedule(schedule), id };
      await recordAudit(trx, { actor, action: "sharing.schedule_changed", app: auditedApp(app_id), detail, changes });
      await notify(trx, {
        ...{ user_id: owner_id, app_id, topic: `recipient:${id}:${member.id}`, kind: "handover" },
        title: `The schedule “${nameOfSchedule(schedule)}” no longer emails ${member.email}`,
        body: `${member.name} was removed from the workspace. Add someone else if its results are still needed.`,
        path: pathOf(schedule),
      });
      continue;
    }
    const reason = next_run_at ? await whyPaused(removal, schedule) : undefined;
    const pause = reason !== undefined;
    await moveSchedule(trx, id, heir.id, { pause });
    await auditHandOver(removal, "sharing.schedule_handed_over", schedule, { pause, changes });
    if (!pause) continue;
    const message = `Paused when ${member.name} was removed. ${reason}`;
    await trx
      .insertInto("schedule_ticks")
      .values({ schedule_id: id, owner_id: heir.id, due_at: now(), outcome: "skipped", message })
      .execute();
  }
}
