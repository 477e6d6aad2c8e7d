import { randomBytes } from "node:crypto";
import { mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { Logger, runMigrations } from "graphile-worker";
import { Migrator, sql } from "kysely";
import { afterAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { runStagecraft } from "../../../../e2e/support/stagecraft-process.ts";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { FEATURES } from "../../../entry/http/features.ts";
import { createApiClient } from "../../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../../entry/http/testing/test-server.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { post, review, script, wait } from "../../../kernel/testing/stages.ts";
import { createLog } from "../../../platform/config/log.ts";
import { createSecrets, fingerprintOf } from "../../../platform/config/secrets.ts";
import { type Connection, connect } from "../../../platform/db/connect.ts";
import { createTestDatabase } from "../../../platform/db/testing/test-database.ts";
import { cloneDatabase } from "../../../platform/db/testing/test-postgres.ts";
import { findRows, requireTable, upsertRows } from "../../stored-tables/index.ts";
import { inspectBackup } from "./backup-format.ts";
import { restoreBackup } from "./restore-backup.ts";
import { writeBackup } from "./write-backup.ts";

const folder = await mkdtemp(join(tmpdir(), "stagecraft-backup-"));
afterAll(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
const EMBEDDED = { DATABASE_URL: "", STAGECRAFT_SECRET: "", STAGECRAFT_DATA_DIR: join(folder, "data") };
const { server, user, runner, service, model } = await startRig(EMBEDDED);
const secret = await readFile(join(folder, "data", "secret"), "utf8");
const path = join(folder, "workspace.backup");

// A run whose first write is done and whose second waits behind a review, and one whose write has no answer yet.
const [before, after, hung] = [service.route(), service.route(), service.route(() => "hang")];
const stages = [
  post("one", before.url),
  review("look", { after: ["one"] }),
  post("two", after.url, { after: ["look"] }),
];
const reviewed = await runner.saveAndRun(stages);
const called = await runner.saveAndRun([
  script("ask", "ctx.callbacks.hold"),
  wait("hold", { callback: true, wait_ms: 3_600_000 }),
  review("look", { artifact_inputs: [], after: ["ask"] }),
]);
const hanging = await runner.start(await runner.save([post("send", hung.url)]));
const receiver = service.route((_request, count) => (count === 1 ? "hang" : undefined));
const ended = await runner.saveAndRun([post("send", service.route().url)]);
const webhook = await user.trpc.webhooks.create.mutate({ app_id: ended.app_id, url: receiver.url });
await user.trpc.webhooks.send.mutate({ id: webhook.id, execution_id: ended.id });
model.script(() => new Promise(() => {}));
const chat = await user.trpc.chats.send.mutate({ id: (await user.trpc.chats.create.mutate({})).id, text: "Hello" });
const form = new FormData();
form.set("file", new File([randomBytes(3_000_000)], "noise.bin"));
await runner.call("POST", "/api/files", form);
const columns = [{ name: "id", type: "number" as const }, { name: "note" }];
const table = await user.trpc.storedTables.create.mutate({ name: "Leads", columns, key: ["id"] });
await user.trpc.storedTables.upsert.mutate({ id: table.id, rows: [{ id: 2, note: "\\N\t東京" }, { id: 1 }] });
await user.trpc.accounts.rename.mutate({ name: "Ünï 東京 \\. \\N\t\\" });
await vi.waitUntil(() => hung.received[0] && receiver.received[0] && model.requests[0], { timeout: 60_000 });
const unindexed = server.db.selectFrom("unindexed_runs").select("seq");
await vi.waitUntil(async () => !(await unindexed.executeTakeFirst()), { timeout: 60_000 });
await sql`create table another_programs (id integer)`.execute(server.db);

const backedUp = await runStagecraft(["backup", path], EMBEDDED);
const original = await contentsOf(server.services);

async function contentsOf({ db }: Pick<Connection, "db">) {
  const changing = ["workers", "audit_log", "api_tokens", "another_programs"];
  const tables = (await db.introspection.getTables()).filter(
    ({ schema, name }) => schema === "public" && !changing.includes(name),
  );
  const hashes = tables.map(async ({ name }) => {
    const hash = sql`select md5(string_agg(md5(t::text), '' order by t::text)) from ${sql.id(name)} t`;
    return [name, (await hash.execute(db)).rows[0]];
  });
  return Object.fromEntries(await Promise.all(hashes));
}

async function emptyDatabase() {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  return database;
}

async function restore(into: Connection, file = path, isFinal = true) {
  await restoreBackup(into, {
    features: FEATURES,
    path: file,
    header: await inspectBackup(file),
    secrets: createSecrets(secret),
    isFinal,
  });
}

async function serve(DATABASE_URL: string) {
  const restored = await startTestServer({ ...server.env, DATABASE_URL, STAGECRAFT_SECRET: secret });
  onTestFinished(restored.close);
  return new Runner(createApiClient(restored.url, { authorization: `Bearer ${user.token}` }));
}

test("a backup of the running embedded database is private, and leaves out the secret", async () => {
  expect(backedUp).toMatchObject({ code: 0, stdout: expect.stringContaining(join(folder, "data", "secret")) });
  expect((await stat(path)).mode & 0o777).toBe(0o600);
  const text = gunzipSync(await readFile(path)).toString();
  expect([text.includes(secret), text.includes("another_programs")]).toEqual([false, false]);
});

test("a stored table comes back whole, and its keys still find its rows", async () => {
  const database = await emptyDatabase();
  await restore(database);
  const restored = await requireTable(database.db, user.actor, table.id, "write");
  const written = await upsertRows(database.db, restored, { columns: ["id"], rows: [["1.0"], ["0"]] });
  expect(written).toEqual({ added: 1, changed: 0, unchanged: 1 });
  const { rows } = await findRows(database.db, restored, { condition: "id == 0 || id == 2" });
  expect(rows).toEqual([
    ["2", "\\N\t東京"],
    ["0", ""],
  ]);
});

test("in an external database, unfinished work goes on, and no write is repeated unasked", async () => {
  // The original goes on after its backup.
  await runner.answer(reviewed, "approved");
  const DATABASE_URL = await cloneDatabase(inject("postgresUrl"), "template0");
  const done = await runStagecraft(["restore", path], { DATABASE_URL, STAGECRAFT_SECRET: secret });
  expect(done).toMatchObject({ code: 0, stdout: expect.stringContaining("Unfinished runs: 3.") });
  model.script(["Hello again."]);
  const restored = await serve(DATABASE_URL);

  const asking = await restored.answer(reviewed, "approved");
  expect(asking.gates.at(-1)).toMatchObject({ kind: "unknown_outcome", message: expect.stringContaining("restored") });
  expect((await restored.answer(asking, "done")).status).toBe("completed");
  const unanswered = await restored.wait(hanging);
  expect(unanswered.gates).toMatchObject([{ kind: "unknown_outcome", status: "pending" }]);
  expect([before, after, hung].map(({ received }) => received.length)).toEqual([1, 1, 1]);

  const address = new URL(await restored.output(called, "ask"));
  await restored.call("POST", address.pathname, { paid: true });
  expect(await restored.output(await restored.answer(called, "approved"), "hold")).toEqual({ paid: true });

  const { messages } = await restored.client.trpc.chats.get.query({ id: chat.id, wait: 50 });
  expect(messages.at(-1)?.text).toBe("Hello again.");
  const deliveries = async () => (await restored.client.trpc.webhooks.deliveries.query({ id: webhook.id })).items;
  await expect.poll(deliveries).toMatchObject([{ status: "delivered" }]);
  const ids = receiver.received.map((request) => service.headersOf(request)["webhook-id"]);
  // The original may have given up waiting and tried again by now.
  expect(ids.length).toBeGreaterThanOrEqual(2);
  expect([...new Set(ids)]).toEqual([expect.stringMatching(/^msg_/)]);
  expect((await restored.run(ended.app_id)).status).toBe("completed");
});

test("a final backup comes back row for row, beside another program's table, and its runs need not ask", async () => {
  const database = await emptyDatabase();
  await sql`create table another_programs as select 1 as id`.execute(database.db);
  await restore(database);
  const { kysely_migration, ...tables } = await contentsOf(database);
  expect(original).toMatchObject(tables);
  expect((await sql`select id from another_programs`.execute(database.db)).rows).toEqual([{ id: 1 }]);
  await expect(restore(database)).rejects.toThrow("already has accounts");
  expect((await (await serve(database.url)).answer(reviewed, "approved")).status).toBe("completed");
});

test("a schedule's time that passed after the backup is not made up for", async () => {
  const { id } = await user.trpc.schedules.create.mutate({ app_id: ended.app_id, every_minutes: 600 });
  const [source, target, file] = [await emptyDatabase(), await emptyDatabase(), join(folder, "schedule.backup")];
  await writeBackup(server.services, file);
  await restore(source, file);
  await source.db
    .updateTable("schedules")
    .set({ next_run_at: new Date(0) })
    .execute();
  await writeBackup(source, file);
  await restore(target, file, false);
  const { next_run_at } = await target.db.selectFrom("schedules").selectAll().executeTakeFirstOrThrow();
  expect(Number(next_run_at)).toBeGreaterThan(Date.now());
  const ticks = await target.db.selectFrom("schedule_ticks").selectAll().execute();
  expect(ticks).toMatchObject([{ schedule_id: id, outcome: "missed" }]);
});

test("an older release's database is backed up as it is, and restored up to date", async () => {
  const old = connect(await cloneDatabase(inject("postgresUrl"), "template0"), createLog("error"));
  onTestFinished(old.close);
  await runMigrations({ pgPool: old.pool, logger: new Logger(() => () => {}) });
  await new Migrator({ db: old.db, provider: { getMigrations: async () => MIGRATIONS } }).migrateTo("006-runs");
  await sql`insert into workspace values (true, ${fingerprintOf(createSecrets(secret))})`.execute(old.db);
  await sql`insert into users (id, name, email) values ('usr_1', 'Owner', 'owner@example.com')`.execute(old.db);
  const [file, database] = [join(folder, "old.backup"), await emptyDatabase()];
  await writeBackup(old, file);
  await restore(database, file, false);
  const users = await database.db.selectFrom("users").selectAll().execute();
  expect(users).toMatchObject([{ name: "Owner", wants_email: true }]);
});

const rewrite = (from: string | RegExp, to: string) => (bytes: Buffer) =>
  gzipSync(gunzipSync(bytes).toString().replace(from, to), { level: 0 });

test.each<[string, (bytes: Buffer) => Buffer | string, RegExp]>([
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2), /cut short or damaged/],
  ["missing its last byte", (bytes) => bytes.subarray(0, -1), /cut short or damaged/],
  ["altered", (bytes) => bytes.fill(7, 1_000_000, 1_000_010), /cut short or damaged/],
  ["empty", () => "", /cut short or damaged/],
  ["an App's export", () => '{"name":"App"}\n', /is not a backup/],
  ["another gzip file", () => gzipSync("-- PostgreSQL database dump\n"), /is not a backup/],
  ["of a newer format", rewrite('"stagecraft_backup":1', '"stagecraft_backup":2'), /newer Stagecraft/],
  ["of a newer schema", rewrite('"migrations":[', '"migrations":["999-later",'), /newer Stagecraft/],
  ["without its last section", rewrite(/\{"table":"queued_jobs".*/s, ""), /cut short or damaged/],
])("a file that is %s is refused, and leaves the workspace empty", async (_name, spoil, message) => {
  const [file, database] = [join(folder, "spoilt.backup"), await emptyDatabase()];
  await writeFile(file, spoil(await readFile(path)));
  await expect(restore(database, file)).rejects.toThrow(message);
  expect(await database.db.selectFrom("users").selectAll().execute()).toEqual([]);
});

test("nothing is restored under a running server, and a failed backup leaves no file", async () => {
  const running = await startTestServer({}, { worker: false });
  onTestFinished(running.close);
  await expect(restore({ ...running.services, close: running.close })).rejects.toThrow("Stop every server");
  await expect(writeBackup(server.services, join(folder, "absent", "file"))).rejects.toThrow("Cannot write");
  await expect(writeBackup(server.services, folder)).rejects.toThrow("is not a file");
  expect((await readdir(folder)).filter((name) => name.endsWith(".partial"))).toEqual([]);
});
