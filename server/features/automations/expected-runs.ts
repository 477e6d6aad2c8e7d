import { sql } from "kysely";
import { describeMinutes } from "../../../shared/team/alert.ts";
import { changesBetween } from "../../../shared/team/audit.ts";
import type { Automation } from "../../../shared/team/automation.ts";
import { runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { findRunner } from "../accounts/index.ts";
import { clearAlert, dropAlert, openAlerts, raiseAlert } from "../alerts/index.ts";
import { appsView, auditedApp, findApp, lockApp } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { controlTrigger } from "../triggers/index.ts";

const PREFIX = "quiet:";

/** The time counts from now. Null expects nothing. */
export async function expectRuns(services: Services, actor: Actor, id: string, minutes: number | null): Promise<void> {
  const { id: automation_id, app_id } = await controlTrigger(services.db, actor, id);
  await services.db.transaction().execute(async (trx) => {
    await lockApp(trx, app_id);
    const rule = trx.selectFrom("expected_runs").select("minutes").where("automation_id", "=", automation_id);
    const old = (await rule.executeTakeFirst())?.minutes ?? null;
    if (old === minutes) return;
    await trx.deleteFrom("expected_runs").where("automation_id", "=", automation_id).execute();
    if (minutes !== null)
      await trx.insertInto("expected_runs").values({ automation_id, app_id, minutes, since: services.now() }).execute();
    await dropAlert(trx, PREFIX + automation_id, app_id);
    await recordAudit(trx, {
      ...{ actor, action: "app.alerts_changed", app: auditedApp(app_id), detail: { trigger: automation_id } },
      changes: changesBetween({ expect_every_minutes: old }, { expect_every_minutes: minutes }),
    });
  });
}

/** Time does not count while a trigger is paused, or its App is archived. */
export async function watchExpectedRuns(trx: Db, automations: Map<string, Automation>, now: Date): Promise<void> {
  const running = [...automations.values()].flatMap(({ id, enabled }) => (enabled ? id : []));
  const { rows } = await sql<{
    id: string;
    app_id: string;
    minutes: number;
    is_on: boolean;
    since: Date;
  }>`
    with watched as (
      select automation_id as id, automation_id = any(${running}) and archived_at is null as is_on, (
        select runs.created_at from ${runsView}
        where runs.automation_id = expected_runs.automation_id and parent_run_id is null and prior_run_id is null
        order by runs.created_at desc limit 1
      ) as ran_at
      from expected_runs join ${appsView} on apps.id = app_id
    )
    update expected_runs set since = greatest(since, case when is_on then ran_at else ${now} end)
    from watched where watched.id = automation_id returning id, app_id, minutes, is_on, since
  `.execute(trx);
  const open = await openAlerts(trx, PREFIX);
  for (const { id, app_id, minutes, is_on, since } of rows) {
    const topic = PREFIX + id;
    const trigger = automations.get(id);
    if (now.getTime() - since.getTime() <= minutes * 60_000) {
      if (open.has(topic)) await (is_on ? clearAlert : dropAlert)(trx, topic, app_id);
    } else if (trigger && !open.has(topic)) {
      // Someone who can no longer see an App does not learn its new name.
      const owner = await findRunner(trx, trigger.owner_id);
      const app = owner && (await findApp(trx, owner, app_id));
      await raiseAlert(trx, {
        ...{ kind: "nothing_ran", topic, app_id, owner_id: trigger.owner_id, automation_id: id, path: trigger.path },
        title: `The trigger “${trigger.name}”${app ? ` of ${app.name}` : ""} has started no run for over ${describeMinutes(minutes)}`,
        body: "Its log shows whether events have arrived, and what became of them.",
      });
    }
  }
}
