import { hash } from "node:crypto";
import { Logger, runMigrations } from "graphile-worker";
import { Migrator, sql } from "kysely";
import { expect, inject, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../migrations/index.ts";
import { startTestServer } from "../../server/entry/http/testing/test-server.ts";
import { requireReadable } from "../../server/features/apps/index.ts";
import { send } from "../../server/features/triggers/testing/senders.ts";
import { script } from "../../server/kernel/testing/stages.ts";
import { createLog } from "../../server/platform/config/log.ts";
import { createSecrets } from "../../server/platform/config/secrets.ts";
import { connect } from "../../server/platform/db/connect.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import { fingerprint } from "../../server/platform/json/index.ts";
import { outlineOf } from "../../shared/app/outline.ts";
import { NO_USAGE } from "../../shared/run/usage.ts";

test("an incoming webhook becomes a plain trigger, with its address, its settings, its keys and its last refusal", async () => {
  const env = {
    DATABASE_URL: await cloneDatabase(inject("postgresUrl"), "template0"),
    STAGECRAFT_SECRET: "an old secret",
  };
  const { db, pool, close } = connect(env.DATABASE_URL, createLog("error"));
  onTestFinished(close);
  await runMigrations({ pgPool: pool, logger: new Logger(() => () => {}) });
  await new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } }).migrateTo("037-app-calls");
  const app = requireReadable({
    name: "Old",
    input_schema: [{ id: "note", type: "text" }],
    stages: [script("one", "1")],
  });
  const body = { note: "Zürich", other: 1 };
  for (const statement of [
    sql`insert into users (id, name, email) values ('usr_1', 'Owner', 'owner@example.com')`,
    sql`insert into apps (id, owner_id, name, outline, current_version) values ('app_1', 'usr_1', 'Old', ${JSON.stringify(outlineOf(app))}, 1)`,
    sql`insert into app_versions (app_id, version, definition, author_id, source, summary) values ('app_1', 1, ${JSON.stringify(app)}, 'usr_1', 'api', '')`,
    sql`insert into incoming_webhooks values (
      'inhook_1', 'app_1', 'usr_1', ${hash("sha256", "token")}, ${createSecrets(env.STAGECRAFT_SECRET).encrypt("token")}, true, now(), 'Note must be text.'
    )`,
    sql`insert into runs (
      id, app_id, app_version, runner_id, trigger, status, input, is_test, dry_run, usage, root_run_id, app_lineage, ended_at, idempotency_key, request_hash
    ) values (
      'run_1', 'app_1', 1, 'usr_1', 'webhook', 'completed', '{}', false, false, ${JSON.stringify(NO_USAGE)}, 'run_1', '{app_1}', now(), 'inhook_1 order 7', ${fingerprint(body)}
    )`,
  ])
    await statement.execute(db);

  const server = await startTestServer(env);
  onTestFinished(server.close);
  expect(await db.selectFrom("trigger_events").selectAll().execute()).toMatchObject([
    { outcome: "refused", reason: "Note must be text." },
  ]);
  const call = (sent: object, key: string) =>
    send(`${server.url}/api/hooks/token?wait=50`, JSON.stringify(sent), { "idempotency-key": key });
  expect(await call(body, "order 7")).toMatchObject({ status: 201, body: { id: "run_1" } });
  expect((await call({ note: "other" }, "order 7")).status).toBe(409);
  expect(await call(body, "order 8")).toMatchObject({
    status: 201,
    body: { status: "completed", input: { note: "Zürich" }, results: [{ stage_id: "one" }] },
  });
});
