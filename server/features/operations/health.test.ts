import { spawnSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer, type TestServer } from "../../entry/http/testing/test-server.ts";
import { Runner } from "../../kernel/testing/runner.ts";
import { review, script } from "../../kernel/testing/stages.ts";

const QUIET = { STAGECRAFT_LOG_LEVEL: "silent" };
const PATIENT = { timeout: 50_000, interval: 200 };

async function expectBoth({ anonymous }: TestServer, expected: object): Promise<void> {
  const ask = () => Promise.all(["/api/health", "/api/ready"].map((path) => anonymous.rest("GET", path)));
  await expect.poll(ask, PATIENT).toMatchObject([expected, expected]);
}

test("health and readiness say 503 while the database is read-only, and 200 again afterwards", async () => {
  const server = await startTestServer(QUIET, { worker: false });
  onTestFinished(server.close);
  const name = sql.id(new URL(server.services.databaseUrl).pathname.slice(1));
  await expectBoth(server, { status: 200 });
  await server.db.connection().execute(async (admin) => {
    await sql`alter database ${name} set default_transaction_read_only = on`.execute(admin);
    await sql`
      select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and pid <> pg_backend_pid()
    `.execute(admin);
    await expectBoth(server, { status: 503, body: { message: "The database is read-only." } });
    await sql`alter database ${name} reset default_transaction_read_only`.execute(admin);
    await expectBoth(server, { status: 200 });
  });
});

test("requests that come together share one write", async () => {
  const server = await startTestServer({}, { worker: false });
  onTestFinished(server.close);
  await sql`
    create table probes (at timestamptz default clock_timestamp());
    create rule counted as on update to workspace do also insert into probes default values
  `.execute(server.db);
  await Promise.all(Array.from({ length: 30 }, () => server.anonymous.rest("GET", "/api/health")));
  const { rows } = await sql<{ spaced: boolean }>`
    select coalesce(at - lag(at) over (order by at) > interval '0.9 seconds', true) as spaced from probes
  `.execute(server.db);
  expect(new Set(rows.map(({ spaced }) => spaced))).toEqual(new Set([true]));
});

// Only root may mount a disk.
test("on a full disk they say 503, and with room again they say 200 and a run goes on", async ({ skip }) => {
  const disk = await mkdtemp(join(tmpdir(), "stagecraft-disk-"));
  onTestFinished(() => rm(disk, { recursive: true }));
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=128m", "tmpfs", disk]).status !== 0) skip();
  onTestFinished(() => void spawnSync("umount", ["--lazy", disk]));
  const server = await startTestServer({ ...QUIET, DATABASE_URL: "", STAGECRAFT_DATA_DIR: join(disk, "data") });
  onTestFinished(server.close);
  const runner = new Runner(await server.addUser());
  const noise = "Array.from({ length: 30_000 }, Math.random)";
  const waiting = await runner.saveAndRun([review("look"), script("write", noise, { after: ["look"] })]);

  const filler = join(disk, "filler");
  await server.db.transaction().execute(async (trx) => {
    // Holds the script's result back until the disk is full.
    await sql`lock table blobs`.execute(trx);
    await runner.call("POST", `/api/app-executions/${waiting.id}/gates/${waiting.gates[0]?.id}`, {
      action: "approved",
    });
    await expect(writeFile(filler, Buffer.alloc(128 * 2 ** 20))).rejects.toThrow("ENOSPC");
  });
  await expectBoth(server, { status: 503, body: { message: "The database's disk is full." } });
  await rm(filler);
  await expectBoth(server, { status: 200 });
  expect(await runner.output(await runner.wait(waiting), "write")).toHaveLength(30_000);
});
