import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { review } from "../../kernel/testing/stages.ts";
import { readSettings } from "../../platform/config/settings.ts";

const { server, user, runner } = await startRig({}, { worker: false });

test("status and metrics show a queue that no worker serves, and then the worker that does", async () => {
  const { token } = await user.trpc.tokens.create.mutate({ name: "Prometheus", scope: "read" });
  const scraper = createApiClient(server.url, { authorization: `Bearer ${token}` });
  const scrape = async (): Promise<string[]> => (await scraper.rest("GET", "/api/metrics")).body.split("\n");
  const run = await runner.start(await runner.save([review("look")]));
  expect(await user.trpc.operations.status.query()).toMatchObject({
    workers: [],
    queue: [{ task: "advance_run", due: 1, running: 0 }, { task: "wake" }],
  });
  const waiting = ["stagecraft_workers 0", 'stagecraft_jobs{task="advance_run",state="due"} 1'];
  expect(await scrape()).toEqual(expect.arrayContaining(waiting));

  const second = await startTestServer({ ...server.env, STAGECRAFT_CONCURRENCY: "3" });
  onTestFinished(second.close);
  await runner.wait(run);
  expect(await user.trpc.operations.status.query()).toMatchObject({
    workers: [
      { pid: process.pid, concurrency: 3, is_answering: true, sandbox: second.services.sandbox.status.backend },
    ],
    pending_gates: 1,
  });
  await runner.cancel(run);
  await expect.poll(async () => (await scrape()).filter((line) => line.startsWith("stagecraft_jobs"))).toEqual([]);
  const lines = await scrape();
  expect(lines).toContain('stagecraft_runs_ended_5m{status="cancelled"} 1');
  expect(lines.join("\n")).toMatch(
    /request_seconds_count\{method="POST",route="\/api\/apps\/:\w+\/run",status="201"\} 1/,
  );
  expect(lines.join("\n")).not.toContain(run.id);
});

test("a process stops being ready when a newer release migrates its database", async () => {
  expect((await server.anonymous.rest("GET", "/api/ready")).status).toBe(200);
  await sql`insert into kysely_migration values ('999-later', '')`.execute(server.db);
  const { status, body } = await server.anonymous.rest("GET", "/api/ready");
  await sql`delete from kysely_migration where name = '999-later'`.execute(server.db);
  expect([status, body.message]).toEqual([503, "A newer release has migrated the database."]);
});

test.each([
  ["a trusted proxy tells callers apart by the address that it adds", "loopback", [200, 200, 429]],
  ["anyone else's X-Forwarded-For is ignored", "192.0.2.0/24", [200, 429, 429]],
])("%s", async (_name, STAGECRAFT_TRUST_PROXY, expected) => {
  const proxied = {
    STAGECRAFT_TRUST_PROXY,
    STAGECRAFT_URL: "https://stagecraft.example.com",
    STAGECRAFT_RATE_LIMIT: "1",
  };
  const { anonymous, close } = await startTestServer({ ...server.env, ...proxied }, { worker: false });
  onTestFinished(close);
  const statuses = [];
  for (const chain of ["203.0.113.1", "203.0.113.2", "198.51.100.9, 203.0.113.1"]) {
    statuses.push((await anonymous.rest("GET", "/api/health", undefined, { "x-forwarded-for": chain })).status);
  }
  expect(statuses).toEqual(expected);
});

test.each([
  ["true", /must list the addresses/],
  ["0.0.0.0/0", /must list the addresses/],
  ["loopback", /needs STAGECRAFT_URL/],
])("STAGECRAFT_TRUST_PROXY=%s stops the start", (STAGECRAFT_TRUST_PROXY, message) => {
  expect(() => readSettings({ STAGECRAFT_TRUST_PROXY })).toThrow(message);
});
