import { inject } from "vitest";
import { createLog } from "../../config/log.ts";
import type { Actor } from "../../rpc/context.ts";
import { newId } from "../column-values.ts";
import { type Connection, connect } from "../connect.ts";
import { cloneDatabase } from "./test-postgres.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

export interface TestDatabase extends Connection {
  url: string;
  addUser(name?: string, role?: Actor["role"]): Promise<Actor>;
}

/** A migrated database of the caller's own. Make one for a test file, and close it in `afterAll`. */
export async function createTestDatabase(): Promise<TestDatabase> {
  const url = await cloneDatabase(inject("postgresUrl"));
  const connection = connect(url, createLog("error"));
  return {
    ...connection,
    url,
    async addUser(name = "Member", role = "member") {
      const id = newId("usr");
      const actor = { id, name, role, email: `${id}@example.com` };
      await connection.db.insertInto("users").values(actor).execute();
      return actor;
    },
  };
}
