import { sql } from "kysely";
import { afterAll, expect, inject, test } from "vitest";
import { MIGRATIONS } from "../../../migrations/index.ts";
import { createLog } from "../config/log.ts";
import { connect } from "./connect.ts";
import { migrate } from "./migrate.ts";
import { cloneDatabase } from "./testing/test-postgres.ts";

const url = await cloneDatabase(inject("postgresUrl"), "template0");
const first = connect(url, createLog("silent"));
const second = connect(url, createLog("silent"));
afterAll(() => Promise.all([first.close(), second.close()]));

test("two processes may migrate an empty database at once", async () => {
  await Promise.all([migrate(first), migrate(second)]);
  const { rows } = await sql`select name from kysely_migration order by name`.execute(first.db);
  expect(rows).toEqual(
    Object.keys(MIGRATIONS)
      .sort()
      .map((name) => ({ name })),
  );
  await sql`select from graphile_worker.jobs`.execute(first.db);
});

test("a database from a newer version is refused", async () => {
  await migrate(first);
  await sql`insert into kysely_migration values ('999-future', now())`.execute(first.db);
  await expect(migrate(second)).rejects.toThrow(/newer version of Stagecraft.*999-future/);
});
