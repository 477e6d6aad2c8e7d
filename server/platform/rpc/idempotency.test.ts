import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import type { ApiClient } from "../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { script } from "../../kernel/testing/stages.ts";
import { forgetOldRequests } from "./idempotency.ts";

const server = await startTestServer();
const other = await startTestServer({ DATABASE_URL: server.env.DATABASE_URL }, { worker: false });
afterAll(() => Promise.all([server.close(), other.close()]));

const post = (client: ApiClient, procedure: string, input: object, key: string, url = "") =>
  client.rest("POST", `${url}/trpc/${procedure}`, input, { "Idempotency-Key": key });
const app = (name: string) => ({ definition: { name, stages: [script("one", "1")] } });
const named = (name: string) => server.db.selectFrom("apps").select("id").where("name", "=", name).execute();

test("ten copies of a request, sent at once to two processes, act once and get one reply", async () => {
  const user = await server.addUser();
  const replies = await Promise.all(
    Array.from({ length: 10 }, (_, index) => post(user, "apps.create", app("Once"), "a", index % 2 ? other.url : "")),
  );
  const made = await named("Once");
  expect(made).toHaveLength(1);
  for (const { body } of replies) expect(body.result.data.id).toBe(made[0]?.id);
});

test("another key, person or request acts again", async () => {
  const [first, second] = [await server.addUser(), await server.addUser()];
  await post(first, "apps.create", app("Again"), "b");
  await post(first, "apps.create", app("Again"), "c");
  await post(second, "apps.create", app("Again"), "b");
  await post(first, "apps.create", app("Other"), "b");
  expect(await named("Again")).toHaveLength(3);
  expect(await named("Other")).toHaveLength(1);
});

test("a refused request can be sent again with its key", async () => {
  const user = await server.addUser();
  const { id } = await user.trpc.apps.create.mutate(app("Archived"));
  const chat = () => post(user, "chats.create", { app_id: id }, "d");
  await user.trpc.apps.archive.mutate({ id });
  expect((await chat()).status).toBeGreaterThanOrEqual(400);
  await user.trpc.apps.restore.mutate({ id });
  expect((await chat()).status).toBe(200);
});

test("a run keeps its key itself, so it is found even after the replies are forgotten", async () => {
  const user = await server.addUser();
  const { id: app_id } = await user.trpc.apps.create.mutate(app("Runs"));
  const first = await post(user, "runs.start", { app_id }, "e");
  await server.db.deleteFrom("idempotent_requests").execute();
  const second = await post(user, "runs.start", { app_id }, "e");
  expect(second.body.result.data.id).toBe(first.body.result.data.id);
  expect((await user.trpc.runs.list.query({ app_id })).items).toHaveLength(1);
});

test("a repeat gets the first one's cookies, which the database does not show", async () => {
  const admin = await server.addUser("Admin", "admin");
  const { link } = await admin.trpc.invitations.create.mutate({ role: "member" });
  const person = {
    token: link.split(/[/=#]/).at(-1),
    name: "New",
    email: "new@example.com",
    password: "a long password",
  };
  const join = () => post(server.anonymous, "invitations.accept", person, "f");
  const [first, second] = [await join(), await join()];
  const cookies = first.headers.getSetCookie();
  expect(cookies).not.toHaveLength(0);
  expect([second.status, second.headers.getSetCookie()]).toEqual([200, cookies]);
  const rows = await server.db.selectFrom("idempotent_requests").selectAll().execute();
  expect(JSON.stringify(rows)).not.toContain(cookies[0]?.split(/[=.]/).at(-2));
});

test("a request that a crash cut off is not repeated, and is forgotten after an hour", async () => {
  const user = await server.addUser();
  const create = () => post(user, "apps.create", app("Cut off"), "g");
  const age = (minutes: number) =>
    server.db
      .updateTable("idempotent_requests")
      .set({ encrypted_reply: null, created_at: sql`now() - make_interval(mins => ${minutes})` })
      .execute();
  await create();
  await age(59);
  await forgetOldRequests(server.db);
  expect((await create()).body.error.message).toContain("Check whether it took effect");
  expect(await named("Cut off")).toHaveLength(1);
  await age(61);
  await forgetOldRequests(server.db);
  expect(await server.db.selectFrom("idempotent_requests").selectAll().execute()).toEqual([]);
});
