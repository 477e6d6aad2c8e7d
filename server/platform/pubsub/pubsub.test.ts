import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { createLog } from "../config/log.ts";
import { createTestDatabase } from "../db/testing/test-database.ts";
import { openPubSub, publish } from "./pubsub.ts";

const { db, url, close } = await createTestDatabase();
const pubsub = await openPubSub(url, createLog("silent"));

afterAll(async () => {
  await pubsub.close();
  await close();
});

test("a listener hears what is committed on its own channel, and nothing else", async () => {
  const heard: string[] = [];
  const stop = pubsub.subscribe("runs", (payload) => heard.push(payload));
  const undone = await db.startTransaction().execute();
  await publish(undone, "runs", "rolled back");
  await undone.rollback().execute();
  await publish(db, "runs-other", "elsewhere");
  await db.transaction().execute((trx) => publish(trx, "runs", "two words 報告"));
  await expect.poll(() => heard).toEqual(["two words 報告"]);
  stop();
});

test("a listener that throws does not deafen the others", async () => {
  const heard: string[] = [];
  pubsub.subscribe("drafts", () => {
    throw new Error("broken listener");
  });
  pubsub.subscribe("drafts", (payload) => heard.push(payload));
  await publish(db, "drafts", "1");
  await expect.poll(() => heard).toEqual(["1"]);
});

test("after its connection is cut, the pubsub reconnects and says so once", async () => {
  const heard: string[] = [];
  pubsub.subscribe(
    "runs",
    (payload) => heard.push(payload),
    () => heard.push("reconnected"),
  );
  await sql`select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and application_name = 'stagecraft pubsub'`.execute(db);
  await expect.poll(() => heard).toEqual(["reconnected"]);
  await publish(db, "runs", "after");
  await expect.poll(() => heard).toEqual(["reconnected", "after"]);
});
