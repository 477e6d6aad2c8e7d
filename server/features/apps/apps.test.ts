import { afterAll, describe, expect, test } from "vitest";
import outreach from "../../../e2e/fixtures/apps/outreach.json" with { type: "json" };
import { agent, review, table } from "../../../shared/app/testing/documents.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { pruneExpired } from "../retention/index.ts";

const server = await startTestServer({}, { worker: false });
afterAll(() => server.close());
const owner = await server.addUser("Owner", "member");
const teammate = await server.addUser("Teammate", "member");
const admin = await server.addUser("Admin", "admin");

async function create(document: object = outreach): Promise<{ id: string; path: string }> {
  const { status, body } = await owner.rest("POST", "/api/apps", document);
  expect(status, JSON.stringify(body)).toBe(201);
  return { id: body.id, path: `/api/apps/${body.id}` };
}

async function refusedPaths(stages: unknown[]): Promise<string[]> {
  const { status, body } = await owner.rest("POST", "/api/apps", { name: "Parent", stages });
  expect(status).toBe(422);
  return body.issues.map(({ path }: { path: string }) => path);
}

describe("creating", () => {
  test("answers with the stored definition and the facts about the App", async () => {
    const { body } = await owner.rest("GET", (await create()).path);
    expect(body).toMatchObject({ version: 1, visibility: "private", owner: { name: "Owner" }, warnings: [] });
    expect(body.stages[3]).toMatchObject({
      goal: "Write one short email to each company in {{ enriched }}",
      artifact_inputs: [{ id: "enriched", from: "review.enriched" }],
    });
  });

  test("needs only a name, and warns that there are no stages", async () => {
    const { body } = await owner.rest("POST", "/api/apps", { name: "Blank" });
    expect(body.warnings).toMatchObject([{ path: "stages", code: "no_stages" }]);
  });

  test("refuses a broken App with every problem, and stores nothing", async () => {
    const stages = [agent("a", { goal: "Use {{nothing}}" }), agent("a", { artifact_inputs: [] })];
    const { status, body } = await teammate.rest("POST", "/api/apps", { name: "Broken", stages });
    expect([status, body.code]).toEqual([422, "invalid"]);
    expect(body.issues).toEqual([
      { path: "stages[1].id", message: expect.any(String) },
      { path: "stages[0].goal", message: expect.stringContaining("`nothing`") },
    ]);
    expect((await teammate.rest("GET", "/api/apps")).body).toEqual([]);
  });

  test("takes text that Postgres refuses, and sees no change when it comes again", async () => {
    const document = { name: "a\0b", description: "half \ud800" };
    const { path } = await create(document);
    expect((await owner.rest("PUT", path, document)).body).toMatchObject({ name: "a\ufffdb", version: 1 });
  });

  test("checks reviewers against the members, and JSON Schemas for sense", async () => {
    const reviewers = [teammate.actor.email.toUpperCase(), "nobody@example.com"];
    const artifact_defs = [{ id: "out", format: "json", schema: { type: "integr" } }];
    expect(await refusedPaths([agent("a", { artifact_defs }), review("b", { reviewers })])).toEqual([
      "stages[1].reviewers[1]",
      "stages[0].artifact_defs[0].schema",
    ]);
  });
});

describe("an app stage", () => {
  const running = (app_id: string, settings: object = {}): object => ({
    id: "child",
    stage_type: "app",
    app_id,
    input: { icp: "Bakeries" },
    ...settings,
  });

  test("must fill in the child's form and declare what the child produces", async () => {
    const { id } = await create();
    await create({ name: "Parent", stages: [running(id, { artifact_defs: [table("leads", ["company"])] })] });
    const artifact_defs = [table("leads", ["email"]), table("gone")];
    expect(await refusedPaths([running(id, { input: { ipc: "x", target_count: 0 }, artifact_defs })])).toEqual([
      "stages[0].input.ipc",
      "stages[0].input.icp",
      "stages[0].input.target_count",
      "stages[0].artifact_defs[0]",
      "stages[0].artifact_defs[1].id",
    ]);
    expect(await refusedPaths([running(id, { app_version: 2 })])).toEqual(["stages[0].app_version"]);
  });

  test("cannot name an App that its author cannot see, nor the App itself", async () => {
    const hidden = (await admin.rest("POST", "/api/apps", outreach)).body.id;
    expect(await refusedPaths([running(hidden)])).toEqual(["stages[0].app_id"]);
    const { id, path } = await create();
    const { body } = await owner.rest("PUT", path, { name: "Loop", stages: [running(id)] });
    expect(body.issues).toMatchObject([{ message: expect.stringContaining("recursion") }]);
  });

  test("does not stop an editor who cannot see the child from saving other changes", async () => {
    const document = { name: "Parent", stages: [running((await create()).id)] };
    const { path } = await create(document);
    await owner.rest("PUT", `${path}/access`, { editors: [teammate.actor.email] });
    expect((await teammate.rest("PUT", path, { ...document, name: "Renamed" })).body.version).toBe(2);
  });
});

describe("access", () => {
  const reads: [string, string, object?][] = [
    ["GET", ""],
    ["GET", "/versions"],
    ["GET", "/versions/1"],
    ["GET", "/diff?from=1&to=1"],
    ["POST", "/fork"],
  ];
  const edits: typeof reads = [
    ["PUT", "", outreach],
    ["POST", "/rollback", { version: 1 }],
  ];
  const ownerOnly: typeof reads = [
    ["PUT", "/access", { visibility: "team" }],
    ["POST", "/restore"],
    ["DELETE", ""],
  ];

  async function statuses(user: typeof owner, path: string, calls: typeof reads): Promise<number[]> {
    const replies = await Promise.all(calls.map(([method, tail, body]) => user.rest(method, path + tail, body)));
    return [...new Set(replies.map(({ status }) => status))];
  }

  test("a private App does not exist for anyone else, an admin included", async () => {
    const { path } = await create();
    expect(await statuses(admin, path, [...reads, ...edits, ...ownerOnly, ["POST", "/pull"]])).toEqual([404]);
    expect((await server.anonymous.rest("GET", path)).status).toBe(401);
    expect((await owner.rest("GET", "/api/apps/a%00b")).status).toBe(404);
  });

  test("the team may read and fork, an editor may also save, and only the owner may share or archive", async () => {
    const { path } = await create();
    await owner.rest("PUT", `${path}/access`, { visibility: "team" });
    expect(await statuses(teammate, path, reads)).toEqual([200, 201]);
    expect(await statuses(teammate, path, [...edits, ...ownerOnly, ["POST", "/pull"]])).toEqual([403]);
    await owner.rest("PUT", `${path}/access`, { visibility: "private", editors: [teammate.actor.email] });
    expect(await statuses(teammate, path, edits)).toEqual([200]);
    expect(await statuses(teammate, path, ownerOnly)).toEqual([403]);
    await owner.rest("PUT", `${path}/access`, { editors: [] });
    expect(await statuses(teammate, path, reads)).toEqual([404]);
  });

  test.each([
    ["everyone", [true, true, true]],
    ["admins", [true, false, true]],
    ["members", [true, true, false]],
  ])("the run role %s binds everyone but the owner", async (run_role, expected) => {
    const { path } = await create();
    await owner.rest("PUT", `${path}/access`, { visibility: "team", run_role });
    const replies = await Promise.all([owner, teammate, admin].map((user) => user.rest("GET", path)));
    expect(replies.map(({ body }) => body.can.run)).toEqual(expected);
  });

  test.each([
    [{ visibility: "everyone" }, "visibility"],
    [{ visibility: "team", editors: ["nobody@example.com"] }, "editors[0]"],
  ])("%j is refused whole", async (sharing, at) => {
    const { path } = await create();
    expect((await owner.rest("PUT", `${path}/access`, sharing)).body.issues).toMatchObject([{ path: at }]);
    expect((await owner.rest("GET", path)).body.visibility).toBe("private");
  });
});

describe("the library", () => {
  test("lists the last saved first, in pages", async () => {
    const user = await server.addUser("Lister", "member");
    const ids: string[] = [];
    for (const name of ["A", "B", "C"]) ids.push((await user.rest("POST", "/api/apps", { name })).body.id);
    await user.rest("PUT", `/api/apps/${ids[0]}`, outreach);
    const first = await user.rest("GET", "/api/apps?limit=2");
    const second = await user.rest("GET", /<(.*)>/.exec(first.headers.get("link") ?? "")?.[1] ?? "");
    expect([...first.body, second.body[0]]).toMatchObject([
      { name: "Outreach Pipeline", version: 2, icon: "🎯", stage_types: ["agent", "agent", "human", "agent"] },
      { name: "C" },
      { name: "B" },
    ]);
    expect((await user.rest("GET", "/api/apps?cursor=x")).status).toBe(400);
  });

  test("keeps an archived App for its owner to restore", async () => {
    const { id, path } = await create();
    await owner.rest("PUT", `${path}/access`, { visibility: "team" });
    await owner.rest("DELETE", path);
    expect((await owner.rest("GET", "/api/apps")).body).not.toContainEqual(expect.objectContaining({ id }));
    expect((await owner.rest("GET", "/api/apps?archived=true")).body).toMatchObject([{ id }]);
    expect((await teammate.rest("GET", "/api/apps?archived=true")).body).toEqual([]);
    expect((await owner.rest("PUT", path, outreach)).body.message).toContain("is archived");
    expect((await owner.rest("POST", `${path}/restore`)).body).toMatchObject({ id, archived_at: null });
  });

  test("deletes an App after 30 days in the archive, and spares its forks", async () => {
    const [recent, old] = [await create(), await create()];
    const fork = (await owner.rest("POST", `${old.path}/fork`)).body;
    for (const [{ id }, days] of [
      [recent, 29],
      [old, 31],
    ] as const) {
      await server.db
        .updateTable("apps")
        .set({ archived_at: new Date(Date.now() - days * 86_400_000) })
        .where("id", "=", id)
        .execute();
    }
    await pruneExpired(server.services, new AbortController().signal);
    expect((await owner.rest("POST", `${recent.path}/restore`)).status).toBe(200);
    expect((await owner.rest("POST", `${old.path}/restore`)).status).toBe(404);
    expect((await owner.rest("GET", `/api/apps/${fork.id}`)).body.forked_from).toBeNull();
  });
});

test("an export whose script reads a lost field is imported and restored, but not saved anew", async () => {
  const script_code = 'export default (ctx) => ({ text: ctx.input.name ?? "you" });';
  const greet = { id: "greet", stage_type: "script", script_code, artifact_defs: [{ id: "text", format: "markdown" }] };
  const document = { name: "Greeting", stages: [greet] };
  expect(await refusedPaths([greet])).toEqual(["stages[0].script_code"]);
  expect((await owner.rest("POST", "/api/apps/check", document)).body).toMatchObject({
    problems: [],
    warnings: [{ path: "stages[0].script_code" }],
  });
  const { id } = (await owner.rest("POST", "/api/apps/import", document)).body;
  expect((await owner.rest("PUT", `/api/apps/${id}`, { ...document, name: "Hello" })).status).toBe(422);
  const mended = await owner.rest("PUT", `/api/apps/${id}`, {
    ...document,
    input_schema: [{ id: "name", type: "text" }],
  });
  expect(mended.body.version).toBe(2);
  expect((await owner.rest("POST", `/api/apps/${id}/rollback`, { version: 1 })).body.version).toBe(3);
});
