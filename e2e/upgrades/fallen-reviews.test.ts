import { Logger, runMigrations } from "graphile-worker";
import { Migrator, sql } from "kysely";
import { expect, inject, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../migrations/index.ts";
import { startTestServer } from "../../server/entry/http/testing/test-server.ts";
import { requireReadable } from "../../server/features/apps/index.ts";
import { review } from "../../server/kernel/testing/stages.ts";
import { createLog } from "../../server/platform/config/log.ts";
import { connect } from "../../server/platform/db/connect.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import { outlineOf } from "../../shared/app/outline.ts";
import { NO_USAGE } from "../../shared/run/usage.ts";

test("a review that had fallen to its runner is taken from them and shown to nobody new, and the others stay", async () => {
  const env = { DATABASE_URL: await cloneDatabase(inject("postgresUrl"), "template0") };
  const { db, pool, close } = connect(env.DATABASE_URL, createLog("error"));
  onTestFinished(close);
  await runMigrations({ pgPool: pool, logger: new Logger(() => () => {}) });
  const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
  await migrator.migrateTo("034-cached-input-price");
  const app = requireReadable({
    name: "Old",
    stages: [
      review("fallen", { reviewers: ["gone@example.com"] }),
      review("chosen", { reviewers: ["gone@example.com", "Runner@example.com"] }),
      review("unnamed"),
      review("other", { reviewers: ["owner@example.com"] }),
    ],
  });
  for (const statement of [
    sql`insert into users (id, name, email) values ('usr_owner', 'Owner', 'owner@example.com'), ('usr_runner', 'Runner', 'runner@example.com')`,
    sql`insert into apps (id, owner_id, name, outline, current_version) values ('app_1', 'usr_owner', 'Old', ${JSON.stringify(outlineOf(app))}, 1)`,
    sql`insert into app_versions (app_id, version, definition, author_id, source, summary) values ('app_1', 1, ${JSON.stringify(app)}, 'usr_owner', 'api', '')`,
    sql`insert into runs (id, app_id, app_version, runner_id, status, input, is_test, dry_run, usage, root_run_id, app_lineage)
      values ('run_1', 'app_1', 1, 'usr_runner', 'running', '{}', false, false, ${JSON.stringify(NO_USAGE)}, 'run_1', '{app_1}')`,
    sql`insert into gates (id, run_id, root_run_id, stage_id, item, name, kind, message, reviewer_ids)
      select 'gate_' || id, 'run_1', 'run_1', id, -1, 'review', 'review', '', array[case id when 'other' then 'usr_owner' else 'usr_runner' end]
      from unnest(${app.stages.map(({ id }) => id)}::text[]) as id`,
  ])
    await statement.execute(db);
  expect((await migrator.migrateToLatest()).error).toBeUndefined();
  // The run has gates but no stages, so no worker must take it up.
  await sql`delete from leases`.execute(db);

  const server = await startTestServer(env);
  onTestFinished(server.close);
  const gates = db.selectFrom("gates").select(["stage_id", "reviewer_ids", "route_at"]).orderBy("stage_id");
  await expect
    .poll(() => gates.execute(), { timeout: 20_000 })
    .toEqual([
      { stage_id: "chosen", reviewer_ids: ["usr_runner"], route_at: null },
      { stage_id: "fallen", reviewer_ids: [], route_at: null },
      { stage_id: "other", reviewer_ids: ["usr_owner"], route_at: null },
      { stage_id: "unnamed", reviewer_ids: ["usr_runner"], route_at: null },
    ]);
  expect(await db.selectFrom("notices").select(["user_id", "path"]).execute()).toEqual([
    { user_id: "usr_runner", path: "/inbox/run_1/gate_fallen" },
  ]);
});
