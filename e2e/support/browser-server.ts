import type { BrowserContext } from "@playwright/test";
import { z } from "zod";
import { addTestUser, type TestUser } from "../../server/entry/http/testing/test-user.ts";
import { createSessions } from "../../server/features/accounts/sessions.ts";
import { createLog } from "../../server/platform/config/log.ts";
import { createSecrets } from "../../server/platform/config/secrets.ts";
import { type Environment, readSettings } from "../../server/platform/config/settings.ts";
import { connect } from "../../server/platform/db/connect.ts";
import type { Db } from "../../server/platform/db/database.ts";
import { cloneDatabase } from "../../server/platform/db/testing/test-postgres.ts";
import type { Actor } from "../../server/platform/rpc/context.ts";
import { spawnStagecraft } from "./stagecraft-process.ts";

export const PASSWORD = "a password for tests";

export interface BrowserServer {
  url: string;
  db: Db;
  addUser(name?: string, role?: Actor["role"]): Promise<TestUser>;
  /** Without a password, since hashing one takes longer than most pages. */
  signIn(context: BrowserContext, user: TestUser): Promise<void>;
  /** Gives the user `PASSWORD`, which ends their sessions. */
  setPassword(user: TestUser): Promise<void>;
  /** Kills the process, runs `meanwhile`, and starts another at the same address. */
  restart(meanwhile?: () => Promise<void>): Promise<void>;
  pid(): number | undefined;
  output(): string;
  close(): Promise<void>;
}

/** The built product as a process, on a database of its own. */
export async function startBrowserServer(overrides: Environment): Promise<BrowserServer> {
  const DATABASE_URL = await cloneDatabase(z.string().parse(process.env.TEST_POSTGRES_URL));
  const env = { DATABASE_URL, STAGECRAFT_SECRET: "a secret for tests", ...overrides };
  let running = await spawnStagecraft(["start"], env);
  const { url } = running;
  const log = createLog("error");
  const { db, close } = connect(DATABASE_URL, log);
  const sessions = createSessions({
    db,
    log,
    settings: readSettings(env),
    secrets: createSecrets(env.STAGECRAFT_SECRET),
  });
  return {
    url,
    db,
    addUser: (name, role) => addTestUser(db, url, name, role),
    async signIn(context, user) {
      const cookies = (await sessions.start(user.actor.id, "password")).map((header) => {
        const [, name = "", value = ""] = /^(.+?)=([^;]*)/.exec(header) ?? [];
        return { name, value, url, httpOnly: true, sameSite: "Lax" as const };
      });
      await context.addCookies(cookies);
    },
    async setPassword(user) {
      const token = new URL(await sessions.passwordLink(user.actor.id, url)).searchParams.get("token");
      await sessions.setPassword(token ?? "", PASSWORD);
    },
    async restart(meanwhile) {
      await running.stop("SIGKILL");
      try {
        await meanwhile?.();
      } finally {
        running = await spawnStagecraft(["start"], { ...env, PORT: new URL(url).port });
      }
    },
    pid: () => running.pid,
    output: () => running.output(),
    async close() {
      await running.stop();
      await close();
    },
  };
}
