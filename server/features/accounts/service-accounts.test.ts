import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestServer, type TestServer } from "../../entry/http/testing/test-server.ts";
import { findApp, isOpenTo } from "../apps/index.ts";
import { describeTables } from "../stored-tables/index.ts";
import { findRunner, findUser, memberIdsOf, openServiceAccount } from "./index.ts";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

test("an App's account is no member, and has only the rights that all its editors have", async () => {
  const { db } = server;
  const [owner, editor] = [await server.addUser(), await server.addUser()];
  const app = (await owner.rest("POST", "/api/apps", { name: "Parent" })).body;
  const child = (await owner.rest("POST", "/api/apps", { name: "Child" })).body;
  const table = (await owner.rest("POST", "/api/tables", { name: "Seen", columns: [{ name: "id" }], key: ["id"] }))
    .body;
  const account = await openServiceAccount(db, app.id);
  const reach = async () => [
    (await findApp(db, account, app.id))?.id,
    (await findApp(db, account, child.id))?.id,
    (await describeTables(db, account))[0]?.id,
  ];
  expect(await findRunner(db, app.id)).toEqual(account);
  expect(await findUser(db, { id: app.id })).toBeUndefined();
  expect(await memberIdsOf(db, [app.id])).toEqual([undefined]);
  expect(await reach()).toEqual([app.id, child.id, table.id]);
  expect(await isOpenTo(db, editor.actor, app.id)).toBe(false);

  await owner.rest("PUT", `/api/apps/${app.id}/access`, { editors: [editor.actor.email] });
  expect(await reach()).toEqual([app.id, undefined, undefined]);
  expect(await isOpenTo(db, editor.actor, app.id)).toBe(true);

  await owner.rest("PUT", `/api/apps/${child.id}/access`, { editors: [editor.actor.email] });
  await owner.rest("PUT", `/api/tables/${table.id}/access`, { editors: [editor.actor.email] });
  expect(await reach()).toEqual([app.id, child.id, table.id]);
});
