import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, type Page } from "@playwright/test";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";
import type { Environment } from "../../server/platform/config/settings.ts";
import { type BrowserServer, startBrowserServer } from "./browser-server.ts";
import { type StagecraftProcess, spawnStagecraft } from "./stagecraft-process.ts";

export interface ServerOptions {
  /** Settings for the server. Each distinct value costs a new Playwright worker and server. */
  serverEnv: Environment;
}

interface SignedInFixtures {
  /** A new admin for each test, whom `page` is signed in as. */
  user: TestUser;
  /** A second browser, signed in as someone else. */
  openAs(user: TestUser): Promise<Page>;
}

const configured = base.extend<object, ServerOptions>({ serverEnv: [{}, { option: true, scope: "worker" }] });

/** Tests share their worker's server. */
export const test = configured.extend<SignedInFixtures, { server: BrowserServer }>({
  server: [
    async ({ serverEnv }, use) => {
      const server = await startBrowserServer(serverEnv);
      await use(server);
      await server.close();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ server }, use) => use(server.url),
  user: async ({ server }, use) => use(await server.addUser("Admin", "admin")),
  async context({ context, server, user }, use, info) {
    await server.signIn(context, user);
    await use(context);
    if (info.status !== info.expectedStatus) await info.attach("server output", { body: server.output() });
  },
  async openAs({ browser, server }, use) {
    const pages: Page[] = [];
    await use(async (user) => {
      const context = await browser.newContext();
      await server.signIn(context, user);
      const page = await context.newPage();
      pages.push(page);
      return page;
    });
    for (const page of pages) await page.context().close();
  },
});

/** Each test gets a first start: an empty data folder, the embedded Postgres, and no account. */
export const newcomerTest = configured.extend<{ server: StagecraftProcess }>({
  server: [
    async ({ serverEnv }, use, info) => {
      const dataDir = await mkdtemp(join(tmpdir(), "stagecraft-newcomer-"));
      const server = await spawnStagecraft(["start"], { STAGECRAFT_DATA_DIR: dataDir, ...serverEnv });
      await use(server);
      await server.stop();
      if (info.status !== info.expectedStatus) await info.attach("server output", { body: server.output() });
      await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
    { timeout: 120_000 },
  ],
  baseURL: ({ server }, use) => use(server.url),
});
