import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { createTestDatabase } from "./testing/test-database.ts";

const { db, close } = await createTestDatabase();
afterAll(close);

test("losing a connection in the middle of a transaction fails that transaction and nothing else", async () => {
  const interrupted = db.transaction().execute(async (trx) => {
    const { rows } = await sql<{ pid: number }>`select pg_backend_pid() as pid`.execute(trx);
    await sql`select pg_terminate_backend(${rows[0]?.pid}, 30000)`.execute(db);
    await sql`select 1`.execute(trx);
  });
  await expect(interrupted).rejects.toThrow();
  expect((await sql`select count(*) as n`.execute(db)).rows).toEqual([{ n: 1 }]);
});

test("Postgres ends a transaction that a frozen process leaves open", async () => {
  const { rows } = await sql`select current_setting('idle_in_transaction_session_timeout') as limit`.execute(db);
  expect(rows).toEqual([{ limit: "15s" }]);
});

test("a connection plans a statement once, and a page of a list each time", async () => {
  const prepared = await db.connection().execute(async (one) => {
    for (const id of ["a", "b"]) {
      await one.selectFrom("users").select("name").where("id", "=", id).execute();
      await one.selectFrom("users").select("email").where("id", ">", id).limit(50).execute();
    }
    return sql`select statement, generic_plans + custom_plans as uses from pg_prepared_statements
      where statement like '%"users"%'`.execute(one);
  });
  expect(prepared.rows).toEqual([{ statement: 'select "name" from "users" where "id" = $1', uses: 2 }]);
});

test("a connection that Postgres has ended is not given to the next query", async () => {
  for (let round = 0; round < 20; round++) {
    await expect(sql`select pg_terminate_backend(pg_backend_pid())`.execute(db)).rejects.toMatchObject({
      code: "57P01",
    });
    expect((await sql`select 1 as n`.execute(db)).rows).toEqual([{ n: 1 }]);
  }
});
