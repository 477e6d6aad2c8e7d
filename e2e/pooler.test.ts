import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { createApiClient } from "../server/entry/http/testing/api-client.ts";
import { addTestUser } from "../server/entry/http/testing/test-user.ts";
import { Runner } from "../server/kernel/testing/runner.ts";
import { agent, post, review } from "../server/kernel/testing/stages.ts";
import { createLog } from "../server/platform/config/log.ts";
import { connect } from "../server/platform/db/connect.ts";
import { cloneDatabase } from "../server/platform/db/testing/test-postgres.ts";
import { RUN_NAMESPACE, type RunEvent } from "../shared/run/events.ts";
import { Hold } from "./scripted-model/hold.ts";
import { startScriptedModel } from "./scripted-model/scripted-model.ts";
import { startLoopbackService } from "./support/loopback-service.ts";
import { runStagecraft, spawnStagecraft } from "./support/stagecraft-process.ts";

const PGBOUNCER = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "pgbouncer"))
  .find(existsSync);

describe.skipIf(!PGBOUNCER)("through PgBouncer with its default settings", () => {
  const postgres = new URL(inject("postgresUrl"));
  let folder: string;
  let port: number;
  let pooler: ChildProcess;

  beforeAll(async () => {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    ({ port } = z.object({ port: z.number() }).parse(probe.address()));
    await once(probe.close(), "close");

    folder = await mkdtemp(join(tmpdir(), "stagecraft-pooler-"));
    await chmod(folder, 0o755);
    await writeFile(join(folder, "users"), `"${postgres.username}" "${postgres.password}"\n`);
    const settings = [
      "[databases]",
      `* = host=${postgres.hostname} port=${postgres.port}`,
      "[pgbouncer]",
      "listen_addr = 127.0.0.1",
      `listen_port = ${port}`,
      "unix_socket_dir =",
      `auth_file = ${join(folder, "users")}`,
    ];
    await writeFile(join(folder, "pgbouncer.ini"), `${settings.join("\n")}\n`);
    // It refuses to run as root.
    const account = process.getuid?.() === 0 ? ["--user", "nobody"] : [];
    pooler = spawn(PGBOUNCER ?? "", [...account, join(folder, "pgbouncer.ini")]);
    let log = "";
    pooler.stderr?.on("data", (chunk) => {
      log += chunk;
    });
    await vi.waitFor(() => expect(log).toContain("process up"), 30_000);
  });

  afterAll(async () => {
    if (pooler.kill("SIGKILL")) await once(pooler, "exit");
    await rm(folder, { recursive: true });
  });

  /** An empty database, as the pooler serves it. */
  async function pooledDatabase(): Promise<string> {
    const url = new URL(await cloneDatabase(postgres.href, "template0"));
    url.port = String(port);
    return url.href;
  }

  async function start(env: Record<string, string>) {
    const server = await spawnStagecraft(["start"], env);
    onTestFinished(async () => void (await server.stop("SIGKILL")));
    return server;
  }

  test("Postgres still ends a transaction that a frozen process leaves open", async () => {
    const { db, close } = connect(await pooledDatabase(), createLog("error"));
    onTestFinished(close);
    expect((await sql`show idle_in_transaction_session_timeout`.execute(db)).rows).toEqual([
      { idle_in_transaction_session_timeout: "15s" },
    ]);
  });

  test("a workspace is migrated, streams a run, takes a burst, outlives kill -9, and is backed up and restored", async () => {
    const [model, service] = await Promise.all([startScriptedModel(), startLoopbackService()]);
    onTestFinished(async () => void (await Promise.all([model.close(), service.close()])));
    const env = {
      DATABASE_URL: await pooledDatabase(),
      STAGECRAFT_SECRET: "a secret for tests",
      STAGECRAFT_ALLOW_HOSTS: service.host,
      STAGECRAFT_RATE_LIMIT: "0",
      OPENAI_BASE_URL: model.url,
    };
    const first = await start(env);
    const { db, close } = connect(env.DATABASE_URL, createLog("error"));
    const user = await addTestUser(db, first.url).finally(close);
    const runnerAt = ({ url }: { url: string }) =>
      new Runner(createApiClient(url, { authorization: `Bearer ${user.token}` }));
    const runner = runnerAt(first);

    const [opening, endless, route] = [new Hold(), new Hold(), service.route()];
    model.script([{ text: [opening, "Sunny ", endless] }, "Sunny all day."]);
    const run = await runner.start(await runner.save([post("send", route.url), agent("write"), review("look")]));
    const socket = await user.socket(RUN_NAMESPACE);
    onTestFinished(() => void socket.close());
    const heard: RunEvent[] = [];
    socket.on("events", ({ events }) => heard.push(...events));
    await socket.emitWithAck("watch", { run_id: run.id, after: 0 });
    opening.release();
    await expect.poll(() => JSON.stringify(heard)).toContain("Sunny");

    const app = await runner.save([post("send", service.route().url)]);
    const burst = await Promise.all(Array.from({ length: 60 }, () => runner.run(app)));
    expect(new Set(burst.map(({ status }) => status))).toEqual(new Set(["completed"]));
    // While the server's own pool is at its fullest.
    expect(await runStagecraft(["backup", join(folder, "busy.backup")], env)).toMatchObject({ code: 0, stderr: "" });
    const rotation = { ...env, STAGECRAFT_NEW_SECRET: "a later secret for tests" };
    expect((await runStagecraft(["secret", "rotate"], rotation)).stderr).toContain("Stagecraft is running");
    expect((await first.stop("SIGKILL")).stderr).toBe("");

    const second = await start(env);
    const waiting = await runnerAt(second).wait(run);
    expect(waiting.gates).toMatchObject([{ kind: "review" }]);
    expect((await second.stop()).code).toBe(0);

    const [backup, copy] = [join(folder, "last.backup"), { ...env, DATABASE_URL: await pooledDatabase() }];
    expect(await runStagecraft(["backup", backup], env)).toMatchObject({ code: 0, stderr: "" });
    // The pooler still holds the connections that the server had, which must not pass for a running server.
    expect(await runStagecraft(["secret", "rotate"], rotation)).toMatchObject({ code: 0 });
    expect(await runStagecraft(["restore", backup, "--final"], copy)).toMatchObject({ code: 0, stderr: "" });
    const restored = runnerAt(await start(copy));
    expect(await restored.output(await restored.answer(waiting, "approved"), "write")).toBe("Sunny all day.");
    expect(route.received).toHaveLength(1);
  }, 180_000);
});
