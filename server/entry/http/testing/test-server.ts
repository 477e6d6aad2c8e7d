import { inject } from "vitest";
import { type Environment, readSettings } from "../../../platform/config/settings.ts";
import type { Db } from "../../../platform/db/database.ts";
import { cloneDatabase } from "../../../platform/db/testing/test-postgres.ts";
import type { Actor } from "../../../platform/rpc/context.ts";
import { type Stagecraft, startStagecraft } from "../../cli/compose.ts";
import { type ApiClient, createApiClient } from "./api-client.ts";
import { addTestUser, type TestUser } from "./test-user.ts";

export interface TestServer extends Stagecraft {
  url: string;
  db: Db;
  /** Its settings. Passed to `startTestServer`, they give a second server on the same database. */
  env: Environment;
  anonymous: ApiClient;
  addUser(name?: string, role?: Actor["role"]): Promise<TestUser>;
}

/** The whole product in this process, on a free port and a database of its own. Close it in `afterAll`. */
export async function startTestServer(
  overrides: Environment = {},
  { worker = true, now }: { worker?: boolean; now?: () => Date } = {},
): Promise<TestServer> {
  const env = {
    PORT: "0",
    STAGECRAFT_SECRET: "a secret for tests",
    STAGECRAFT_LOG_LEVEL: "error",
    DATABASE_URL: overrides.DATABASE_URL ?? (await cloneDatabase(inject("postgresUrl"))),
    ...overrides,
  };
  const stagecraft = await startStagecraft(readSettings(env), { web: true, worker }, now);
  const url = `http://127.0.0.1:${stagecraft.http?.port}`;
  const { db } = stagecraft.services;
  return {
    ...stagecraft,
    url,
    db,
    env,
    anonymous: createApiClient(url),
    addUser: (name, role) => addTestUser(db, url, name, role),
  };
}
