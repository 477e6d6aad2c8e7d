import { afterAll, describe, expect, test } from "vitest";
import outreach from "../../../../e2e/fixtures/apps/outreach.json" with { type: "json" };
import type { RestReply } from "../../../entry/http/testing/api-client.ts";
import { startTestServer } from "../../../entry/http/testing/test-server.ts";
import type { AppReply } from "../app-reply.ts";
import { loadDefinition } from "./load-definition.ts";
import { saveVersion } from "./save-version.ts";

const server = await startTestServer({}, { worker: false });
afterAll(() => server.close());
const author = await server.addUser("Author");
const forker = await server.addUser("Forker");

async function create(): Promise<AppReply> {
  return (await author.rest("POST", "/api/apps", outreach)).body;
}

/** Writes back what was read, with the App's settings and those of the stages at the given indexes changed. */
function save(app: AppReply, settings: object, stages: Record<number, object> = {}, user = author): Promise<RestReply> {
  const edited = app.stages.map((stage, index) => ({ ...stage, ...stages[index] }));
  return user.rest("PUT", `/api/apps/${app.id}`, { ...app, stages: edited, ...settings });
}

test("an unchanged definition makes no version, whether read back or in its plain form", async () => {
  const app = await create();
  expect((await save(app, {})).body).toEqual(app);
  expect((await author.rest("PUT", `/api/apps/${app.id}`, outreach)).body).toEqual(app);
});

test("each save is a version with its author, source and summary, and old ones stay as they were", async () => {
  const app = await create();
  const path = `/api/apps/${app.id}`;
  await save(app, {}, { 1: { retries: 2 } });
  expect((await author.rest("GET", `${path}/versions/1`)).body.stages).toEqual(app.stages);
  expect((await author.rest("GET", `${path}/diff?from=1&to=2`)).body.changes).toMatchObject([
    { kind: "changed", path: "stages.enrich.retries", before: null, after: 2 },
  ]);
  expect((await author.rest("POST", `${path}/rollback`, { version: 1 })).body).toMatchObject({
    version: 3,
    stages: app.stages,
  });
  expect((await author.rest("GET", `${path}/versions`)).body).toMatchObject([
    { version: 3, source: "rollback", summary: "Restored v1" },
    { version: 2, source: "api", summary: expect.stringContaining("Enrich"), author: { name: "Author" } },
    { version: 1, source: "new" },
  ]);
  expect((await author.rest("GET", `${path}/versions?limit=1&cursor=3`)).body).toMatchObject([{ version: 2 }]);
});

test("the author's own summary takes the place of the one written from the diff", async () => {
  const app = await create();
  expect((await save(app, { summary: 7 })).body.issues).toMatchObject([{ path: "summary" }]);
  await save(app, { summary: "Try harder" }, { 1: { retries: 2 } });
  expect((await author.rest("GET", `/api/apps/${app.id}/versions`)).body[0].summary).toBe("Try harder");
});

test("a rename is one change, and a move is none", async () => {
  const app = await create();
  await save(app, {}, { 3: { id: "write" }, 0: { position: { x: 7, y: 7 } } });
  expect((await author.rest("GET", `/api/apps/${app.id}/diff`)).body.changes).toMatchObject([
    { kind: "renamed", before: app.stages[3]?.id, after: "write" },
  ]);
});

test.each([0, 2, 99_999_999_999])("version %d does not exist", async (version) => {
  const app = await create();
  expect((await author.rest("GET", `/api/apps/${app.id}/versions/${version}`)).status).toBe(404);
  expect((await author.rest("POST", `/api/apps/${app.id}/rollback`, { version })).status).toBe(404);
  expect((await save(app, { version })).body.issues).toMatchObject([{ path: "version" }]);
});

test("a broken edit leaves the App as it was", async () => {
  const app = await create();
  expect((await save(app, {}, { 0: { goal: "{{nothing}}" } })).status).toBe(422);
  expect((await author.rest("GET", `/api/apps/${app.id}`)).body).toEqual(app);
});

describe("an edit that is based on an older version", () => {
  test("is merged, even when several arrive together", async () => {
    const app = await create();
    const replies = await Promise.all([0, 1, 3].map((index) => save(app, {}, { [index]: { retries: index + 1 } })));
    expect(replies.map(({ body }) => body.version).sort()).toEqual([2, 3, 4]);
    const { body } = await author.rest("GET", `/api/apps/${app.id}`);
    expect(body.stages).toMatchObject([{ retries: 1 }, { retries: 2 }, {}, { retries: 4 }]);
  });

  test("is refused with its clashes, until `resolutions` settles them", async () => {
    const app = await create();
    await save(app, {}, { 0: { retries: 1 } });
    const { status, body } = await save(app, {}, { 0: { retries: 2 } });
    expect(status).toBe(409);
    expect(body.issues).toMatchObject([{ path: "stages.find.retries", setting: { mine: 2, theirs: 1 } }]);
    const settle = (resolution: unknown): Promise<RestReply> =>
      save(app, { resolutions: { "stages.find.retries": resolution } }, { 0: { retries: 2 } });
    expect((await settle("both")).body.issues).toMatchObject([{ path: "resolutions.stages.find.retries" }]);
    expect((await settle({ value: 3 })).body.stages[0].retries).toBe(3);
  });

  test("is refused when the two edits make a broken App together, until one gives way", async () => {
    const app = await create();
    await save(app, { input_schema: app.input_schema.slice(0, 1) }, { 0: { goal: "List companies like {{icp}}" } });
    const edit = { 3: { goal: "Write {{target_count}} short emails" } };
    const { status, body } = await save(app, {}, edit);
    expect(status).toBe(409);
    expect(body.issues).toMatchObject([{ path: "stages[3].goal" }]);
    expect((await save(app, { resolutions: { "stages[3].goal": "mine" } }, edit)).body).toMatchObject({
      input_schema: app.input_schema,
      stages: [{ goal: "List companies like {{icp}}" }, {}, {}, edit[3]],
    });
  });
});

describe("a fork", () => {
  async function forked(): Promise<{ upstream: AppReply; fork: AppReply; pull(body?: object): Promise<RestReply> }> {
    const upstream = await create();
    await author.rest("PUT", `/api/apps/${upstream.id}/access`, { visibility: "team" });
    const fork = (await forker.rest("POST", `/api/apps/${upstream.id}/fork`)).body;
    return { upstream, fork, pull: (body) => forker.rest("POST", `/api/apps/${fork.id}/pull`, body) };
  }

  test("is a private App of its own, with the same uids", async () => {
    const { upstream, fork } = await forked();
    expect(fork).toMatchObject({
      version: 1,
      visibility: "private",
      owner: { name: "Forker" },
      forked_from: { id: upstream.id, version: 1 },
      stages: upstream.stages,
    });
  });

  test("pulls what changed upstream and keeps its own changes", async () => {
    const { upstream, fork, pull } = await forked();
    await save(upstream, {}, { 0: { retries: 1 } });
    await save(fork, { name: "Mine" }, {}, forker);
    expect((await pull()).body).toMatchObject({ version: 3, name: "Mine", stages: [{ retries: 1 }, {}, {}, {}] });
    expect((await pull()).body.version).toBe(3);
  });

  test.each([
    ["mine", 2],
    ["theirs", 1],
  ])("settles a clash for %s, and is not asked again", async (side, retries) => {
    const { upstream, fork, pull } = await forked();
    await save(upstream, {}, { 0: { retries: 1 } });
    await save(fork, {}, { 0: { retries: 2 } }, forker);
    const clash = await pull();
    expect(clash.status).toBe(409);
    await pull({ resolutions: { [clash.body.issues[0].path]: side } });
    expect((await pull()).body.stages[0].retries).toBe(retries);
  });

  test("cannot pull from an App that is no longer shared, and an original has nothing to pull", async () => {
    const { upstream, pull } = await forked();
    await author.rest("PUT", `/api/apps/${upstream.id}/access`, { visibility: "private" });
    expect((await pull()).status).toBe(404);
    expect((await author.rest("POST", `/api/apps/${upstream.id}/pull`)).status).toBe(400);
  });
});

test("a version is read once and cannot be changed by a reader, and one that was rolled back is not remembered", async () => {
  const { id, version } = await create();
  const first = await loadDefinition(server.db, id, version);
  expect(await loadDefinition(server.db, id, version)).toBe(first);
  expect(() => first.stages.pop()).toThrow(TypeError);

  const trx = await server.db.startTransaction().execute();
  const { capabilities } = server.services;
  const definition = { ...first, name: "Never saved" };
  await saveVersion(trx, { appId: id, actor: author.actor, definition, source: "api", capabilities });
  expect((await loadDefinition(trx, id, version + 1)).name).toBe("Never saved");
  await trx.rollback().execute();
  await expect(loadDefinition(server.db, id, version + 1)).rejects.toThrow("has no version");
});
