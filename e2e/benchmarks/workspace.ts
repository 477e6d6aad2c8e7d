import assert from "node:assert/strict";
import type { BrowserContext } from "@playwright/test";
import { z } from "zod";
import { type ApiClient, createApiClient } from "../../server/entry/http/testing/api-client.ts";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";
import { Runner } from "../../server/kernel/testing/runner.ts";
import { createLog } from "../../server/platform/config/log.ts";
import type { Environment } from "../../server/platform/config/settings.ts";
import { connect } from "../../server/platform/db/connect.ts";
import type { Db } from "../../server/platform/db/database.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import type { Actor } from "../../server/platform/rpc/context.ts";
import { type ScriptedModel, startScriptedModel } from "../scripted-model/scripted-model.ts";
import { type LoopbackService, startLoopbackService } from "../support/loopback-service.ts";
import { spawnStagecraft } from "../support/stagecraft-process.ts";

export interface Workspace {
  server: Server;
  user: Member;
  runner: Runner;
  model: ScriptedModel;
  service: LoopbackService;
}

export interface Member extends TestUser {
  signIn(context: BrowserContext): Promise<void>;
}

interface Server {
  url: string;
  /** Its tables are those of the build under test, which may be another commit's. */
  db: Db;
  addUser(name?: string, role?: Actor["role"]): Promise<Member>;
  pid(): number | undefined;
  output(): string;
  close(): Promise<void>;
}

/** A new `stagecraft start` on an empty database, with a scripted model and a service for its tools to call. */
export async function inWorkspace<T>(env: Environment, measure: (workspace: Workspace) => Promise<T>): Promise<T> {
  const [model, service] = await Promise.all([startScriptedModel(), startLoopbackService()]);
  let server: Server | undefined;
  try {
    server = await startServer({
      OPENAI_BASE_URL: model.url,
      OPENAI_MODEL: "scripted",
      STAGECRAFT_ALLOW_HOSTS: service.host,
      STAGECRAFT_RATE_LIMIT: "0",
      ...env,
    });
    const user = await server.addUser();
    return await measure({ server, user, model, service, runner: new Runner(user) });
  } finally {
    await Promise.all([server?.close(), model.close(), service.close()]);
  }
}

/** The server makes its own tables and accounts, so that any commit's will do. */
async function startServer(env: Environment): Promise<Server> {
  const DATABASE_URL = await cloneDatabase(z.string().parse(process.env.TEST_POSTGRES_URL), "template0");
  const running = await spawnStagecraft(["start"], { DATABASE_URL, STAGECRAFT_SECRET: "a secret for tests", ...env });
  const { url } = running;
  const { db, close } = connect(DATABASE_URL, createLog("error"));
  let accounts = 0;
  let admin: ApiClient | undefined;

  async function join(procedure: string, name: string, token?: string): Promise<Member> {
    const account = { name, token, email: `user${++accounts}@example.com`, password: "a password for tests" };
    const reply = await createApiClient(url).rest("POST", `/trpc/${procedure}`, account);
    assert.equal(reply.status, 200, JSON.stringify(reply.body));
    const cookies = reply.headers.getSetCookie().map((header) => header.replace(/;.*/, ""));
    const { trpc } = createApiClient(url, { cookie: cookies.join("; "), origin: url });
    const issued = await trpc.tokens.create.mutate({ name: "Benchmarks" });
    return {
      ...createApiClient(url, { authorization: `Bearer ${issued.token}` }),
      actor: (await trpc.accounts.session.query()).actor ?? assert.fail(),
      token: issued.token,
      signIn: (context) =>
        context.addCookies(
          cookies.map((pair) => ({ url, name: pair.replace(/=.*/, ""), value: pair.replace(/.*?=/, "") })),
        ),
    };
  }

  return {
    url,
    db,
    async addUser(name = "Member", role = "member") {
      admin ??= await join("accounts.setUp", "Admin");
      const { link } = await admin.trpc.invitations.create.mutate({ role });
      return join("invitations.accept", name, link.replace(/.*=/, ""));
    },
    pid: () => running.pid,
    output: running.output,
    async close() {
      await running.stop();
      await close();
    },
  };
}
