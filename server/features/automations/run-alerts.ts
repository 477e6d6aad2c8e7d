import { sql } from "kysely";
import { describeLeftOut, describeUnmet } from "../../../shared/run/run.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { DEFAULT_REVIEW_MINUTES, describeMinutes } from "../../../shared/team/alert.ts";
import { gatesView, type RunRow, runDuration, runsView, unmetIn } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { alertSettingsView, clearAlert, openAlerts, raiseAlert } from "../alerts/index.ts";
import { appsView, runDefinition } from "../apps/index.ts";
import { WATCHED_MS } from "../mail/index.ts";
import { notify } from "../notices/index.ts";
import { scheduleName } from "../schedules/index.ts";
import { triggerName } from "../triggers/index.ts";

/** A run that nobody was there for raises an alert. Of any other, its runner is told unless they are taken to have seen it. */
export async function reportTrouble(db: Db, run: RunRow): Promise<void> {
  const { app_id, runner_id, automation_id } = run;
  const isUnattended = TRIGGERS[run.trigger].isUnattended ?? run.trigger === "public_link";
  if (run.is_test || run.parent_run_id || (!isUnattended && runDuration(run) <= WATCHED_MS)) return;
  const trouble = await troubleOf(db, run);
  if (!trouble) return;
  const { look, ending, body } = trouble;
  // Its runner may have lost the App since, and then learns nothing of a new name.
  const app = await runDefinition(db, run);
  const name = isUnattended && (await nameOf(db, automation_id));
  const news = {
    ...{ app_id, body, path: `/apps/${app_id}/runs/${run.id}` },
    title: `${app.name} ${ending}, started ${TRIGGERS[run.trigger].phrase}${name ? `: ${name}` : ""}`,
  };
  if (!isUnattended)
    return notify(db, { ...news, user_id: runner_id, kind: look, topic: `${look}:${app_id}:${run.trigger}` });
  await raiseAlert(db, {
    ...{ ...news, kind: "run_failed", look, owner_id: runner_id, automation_id, ends_with: "completion" },
    topic: `${look}:${automation_id ?? `${app_id}:${runner_id}`}`,
  });
}

async function troubleOf(
  db: Db,
  run: RunRow,
): Promise<{ look: "failure" | "left_out" | "unmet"; ending: string; body: string } | undefined> {
  if (run.status === "failed") return { look: "failure", ending: "failed", body: run.error?.message ?? "" };
  if (run.status !== "completed") return undefined;
  if (run.left_out > 0) {
    const body = `The run completed, but ${describeLeftOut(run.left_out)}. Open it to see what failed, and to try again.`;
    return { look: "left_out", ending: "left items out", body };
  }
  const unmet = await unmetIn(db, run.id);
  if (!unmet) return undefined;
  return {
    look: "unmet",
    ending: "went on at a loop’s limit",
    body: `The run completed, but ${describeUnmet(unmet)}.`,
  };
}

/** Undefined for a public link, for a trigger with no name, and for what has been deleted. */
async function nameOf(db: Db, automationId: string | null): Promise<string | undefined> {
  if (automationId === null) return undefined;
  return (await scheduleName(db, automationId)) ?? triggerName(db, automationId);
}

const REVIEWS = "overdue:";

interface Overdue extends Pick<RunRow, "app_id" | "runner_id" | "automation_id"> {
  app_name: string;
  minutes: number;
  count: number;
  newest: Date;
}

/**
 * One alert for the overdue reviews of each automation, raised again when another joins them. Runs that people start
 * themselves count once the App's alerts have been set up.
 */
export async function watchReviews(trx: Db, now: Date): Promise<void> {
  const minutes = sql`coalesce(review_minutes, ${sql.lit(DEFAULT_REVIEW_MINUTES)})`;
  const { rows } = await sql<Overdue>`
    select runs.app_id, runner_id, automation_id, apps.name as app_name, ${minutes} as minutes,
      count(*)::int, max(gates.created_at) as newest
    from ${gatesView} join ${runsView} on runs.id = gates.root_run_id join ${appsView} on apps.id = runs.app_id
    left join ${alertSettingsView} on alert_settings.app_id = runs.app_id
    where gates.status = 'pending' and gates.created_at < ${now}::timestamptz - ${minutes} * interval '1 minute'
      and not is_test and archived_at is null and (automation_id is not null or review_minutes is not null)
    group by 1, 2, 3, 4, 5 order by 1, 2, 3
  `.execute(trx);
  const open = await openAlerts(trx, REVIEWS);
  for (const { app_id, app_name, runner_id, automation_id, minutes, count, newest } of rows) {
    const topic = `${REVIEWS}${automation_id ?? app_id}:${runner_id}`;
    const stamp = newest.toISOString();
    const isTold = stamp <= (open.get(topic)?.stamp ?? "");
    open.delete(topic);
    if (isTold) continue;
    const name = await nameOf(trx, automation_id);
    const reviews = count === 1 ? "A review" : `${count.toLocaleString("en")} reviews`;
    await raiseAlert(trx, {
      ...{ kind: "review_waiting", look: "warning", topic, stamp, app_id, owner_id: runner_id, automation_id },
      title: `${reviews} of ${app_name} ${count === 1 ? "has" : "have"} waited for over ${describeMinutes(minutes)}`,
      body: `${name ? `“${name}” asked for it. ` : ""}The work is held up until someone answers.`,
      path: `/apps/${app_id}/runs?status=waiting${automation_id ? `&automation=${automation_id}` : ""}`,
    });
  }
  for (const [topic, { app_id }] of open) await clearAlert(trx, topic, app_id);
}
