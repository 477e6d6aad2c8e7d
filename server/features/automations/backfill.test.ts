import { sql } from "kysely";
import { expect, test } from "vitest";
import { up } from "../../../migrations/047-alerts.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";

const { server, user, runner } = await startRig({}, { worker: false });
const { db } = server;

test("the upgrade links earlier runs as they would be linked now, and counts the month's cost", async () => {
  const app_id = await runner.save([script("one", "1")]);
  const schedule = await user.trpc.schedules.create.mutate({ app_id, every_minutes: 60 });
  const scheduled = await runner.cancel(await user.trpc.schedules.run.mutate({ id: schedule.id }));
  const again = await runner.cancel(await runner.start(app_id, { prior_execution_id: scheduled.id }));
  await runner.start(app_id, { prior_execution_id: again.id });
  await runner.start(app_id, { prior_execution_id: again.id, is_test: true });
  await server.anonymous.rest("POST", (await user.trpc.incoming.save.mutate({ app_id })).url ?? "", {});
  await user.trpc.apps.setAccess.mutate({ id: app_id, public_link: true });
  const { token } = await user.trpc.publicLinks.get.query({ id: app_id });
  await server.anonymous.rest("POST", `/api/public/${token}/runs`, { input: {} });
  await runner.start(app_id);
  const links = () => db.selectFrom("runs").select("automation_id").orderBy("created_at").execute();
  const linked = await links();
  const kinds = linked.map(({ automation_id }) => automation_id?.split("_")[0]);
  expect(kinds).toEqual(["sched", "sched", "sched", undefined, "trig", "link", undefined]);

  await sql`
    update runs set usage = '{ "input_tokens": 1, "output_tokens": 1, "cost_usd": 0.5 }';
    alter table runs drop automation_id;
    alter table notices drop resolved_at;
    drop table automation_standings, expected_runs, alert_settings, alerts;
  `.execute(db);
  await up(db);
  expect(await links()).toEqual(linked);
  expect(await runner.call("GET", "/api/automations?kind=schedule")).toMatchObject([{ cost_usd: 1.5 }]);
});
