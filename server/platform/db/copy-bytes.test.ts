import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { isConnectionLoss } from "./connection-loss.ts";
import { copyBytes } from "./copy-bytes.ts";
import { createTestDatabase } from "./testing/test-database.ts";

const { db, close } = await createTestDatabase();
afterAll(close);

test("bytes come back whole, and stay so while their connection reads more", async () => {
  const values = [0, 1, 1024 * 1024, 70_000, 1024 * 1024].map((size) => randomBytes(size));
  const read = await db.transaction().execute(async (trx) => {
    await sql`create temporary table kept (id integer, bytes bytea) on commit drop`.execute(trx);
    for (const [id, bytes] of values.entries()) await sql`insert into kept values (${id}, ${bytes})`.execute(trx);
    const copies = [];
    for (const id of values.keys())
      copies.push(await copyBytes(trx, sql`select bytes from kept where id = ${sql.lit(id)}`));
    return copies;
  });
  expect(read.map((bytes, id) => bytes.equals(values[id]))).toEqual(values.map(() => true));
});

test.each([
  ["no row", sql`select 'a'::bytea where false`],
  ["a null", sql`select null::bytea`],
])("%s is an error, and never empty bytes", async (_, select) => {
  await expect(copyBytes(db, select)).rejects.toThrow("not in the database");
});

test("a connection that is cut during a copy counts as lost, and the next copy works", async () => {
  const cut = sql`select 'a'::bytea where case when pg_terminate_backend(pg_backend_pid()) then pg_sleep(5) is null end`;
  await expect(copyBytes(db, cut)).rejects.toSatisfy(isConnectionLoss);
  expect(String(await copyBytes(db, sql`select 'next'::bytea`))).toBe("next");
});
