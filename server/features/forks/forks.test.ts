import { afterAll, describe, expect, test } from "vitest";
import { agent } from "../../../shared/app/testing/documents.ts";
import { setStage, stageOf, WRITTEN_SAMPLE } from "../../../shared/change/testing/sample-app.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";

const server = await startTestServer({}, { worker: false });
afterAll(() => server.close());
const owner = await server.addUser("Owner", "member");
const forker = await server.addUser("Forker", "member");
const bystander = await server.addUser("Bystander", "admin");

function handle(user: typeof owner, id: string) {
  const path = `/api/apps/${id}`;
  const read = async (tail = "") => (await user.rest("GET", path + tail)).body;
  return {
    id,
    path,
    read,
    post: (tail: string, body?: object) => user.rest("POST", path + tail, body),
    /** Saves a version in which the stage `find` has these settings. */
    async set(settings: object, app: object = {}) {
      expect((await user.rest("PUT", path, { ...setStage("find", settings)(await read()), ...app })).status).toBe(200);
    },
    find: async () => stageOf(await read(), "find"),
  };
}

async function forked() {
  const upstream = handle(owner, (await owner.rest("POST", "/api/apps", WRITTEN_SAMPLE)).body.id);
  await upstream.post("/publish");
  const fork = handle(forker, (await forker.rest("POST", `/api/templates/${upstream.id}/fork`)).body.id);
  const propose = async (note?: string) => `/api/proposals/${(await fork.post("/proposals", { note })).body.id}`;
  const updates = async () => (await fork.read("/upstream")).updates;
  return { upstream, fork, propose, updates };
}

describe("pulling", () => {
  test("goes on through rounds of accepted proposals, with no clash and no edit lost", async () => {
    const { upstream, fork, propose, updates } = await forked();
    for (const round of [1, 2, 3]) {
      await fork.set({ retries: round }, { name: "Mine" });
      expect((await owner.rest("POST", `${await propose()}/accept`)).body.status).toBe("accepted");
      expect(await updates()).toBe(0);
      expect((await fork.post("/proposals")).status).toBe(422);
      await fork.set({ retries: 0 });
      await upstream.set({ timeout_ms: round * 1000 });
      expect(await updates()).toBe(1);
      expect((await fork.post("/pull")).body.name).toBe("Mine");
      expect(await fork.find()).toMatchObject({ retries: 0, timeout_ms: round * 1000 });
      expect(await upstream.find()).toMatchObject({ retries: round });
    }
    expect((await upstream.read()).name).toBe("Outreach");
  });

  test("does not replay a pull made while a proposal was open", async () => {
    const { upstream, fork, propose } = await forked();
    await fork.set({ retries: 1 });
    const proposal = await propose();
    await upstream.set({ timeout_ms: 1000 });
    await fork.post("/pull");
    await owner.rest("POST", `${proposal}/accept`);
    await fork.set({ retries: 2, timeout_ms: 2000 });
    expect((await fork.post("/pull")).status).toBe(200);
    expect(await fork.find()).toMatchObject({ retries: 2, timeout_ms: 2000 });
  });

  test("stops at the version that was looked at", async () => {
    const { upstream, fork, updates } = await forked();
    await upstream.set({ retries: 1 });
    await upstream.set({ retries: 2 });
    expect(await updates()).toBe(2);
    await fork.post("/pull", { upstream_version: 2 });
    expect([await fork.find(), await updates()]).toMatchObject([{ retries: 1 }, 1]);
    expect((await fork.post("/pull", { upstream_version: 9 })).status).toBe(404);
  });
});

describe("a proposal", () => {
  test("is a snapshot for the two sides alone, and shows nothing of the fork", async () => {
    const { upstream, fork, propose } = await forked();
    await fork.set({ retries: 1 });
    const proposal = await propose("Fails less often.");
    await fork.set({ retries: 2 });
    const { body } = await owner.rest("GET", proposal);
    expect(body).toMatchObject({ note: "Fails less often.", author: { name: "Forker" }, onto_version: 1 });
    expect(stageOf(body.after, "find").retries).toBe(1);
    expect(JSON.stringify(body)).not.toContain(fork.id);
    expect((await owner.rest("GET", "/api/proposals")).body).toContainEqual(expect.objectContaining({ id: body.id }));
    expect((await bystander.rest("GET", proposal)).status).toBe(404);
    expect((await bystander.rest("GET", `${upstream.path}/proposals`)).body).toEqual([]);
    expect((await forker.rest("POST", `${proposal}/accept`)).status).toBe(403);
    expect((await owner.rest("POST", `${proposal}/withdraw`)).status).toBe(403);
  });

  test("that clashes saves nothing until settled, and upstream's own value clashes in the fork's next pull", async () => {
    const { upstream, fork, propose, updates } = await forked();
    await fork.set({ retries: 1, timeout_ms: 1000 });
    const accept = `${await propose()}/accept`;
    await upstream.set({ retries: 2 });
    const refused = await owner.rest("POST", accept);
    expect(refused).toMatchObject({ status: 409, body: { issues: [{ path: "stages.find.retries" }] } });
    const resolutions = { "stages.find.retries": { value: 3 } };
    expect((await owner.rest("POST", accept, { resolutions, onto_version: 1 })).status).toBe(409);
    expect((await owner.rest("POST", accept, { resolutions, onto_version: 2 })).body.merged_version).toBe(3);
    expect(await updates()).toBe(2);
    expect((await fork.post("/pull")).body.issues).toMatchObject([{ path: "stages.find.retries" }]);
    await fork.post("/pull", { resolutions: { "stages.find.retries": "theirs" } });
    expect(await fork.find()).toMatchObject({ retries: 3, timeout_ms: 1000 });
  });

  test("can be replaced, declined, withdrawn and sent again, and is answered once", async () => {
    const { upstream, fork, propose } = await forked();
    await fork.set({ retries: 1 });
    const [replaced, declined] = [await propose(), await propose()];
    expect((await owner.rest("POST", `${replaced}/accept`)).status).toBe(409);
    await owner.rest("POST", `${declined}/decline`, { note: "Not now." });
    await forker.rest("POST", `${await propose()}/withdraw`);
    const accept = `${await propose()}/accept`;
    const answers = await Promise.all([owner.rest("POST", accept), owner.rest("POST", accept)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(await fork.read("/proposals")).toMatchObject([
      { status: "accepted", merged_version: 2 },
      { status: "withdrawn" },
      { status: "declined", closed: { by: "Owner", note: "Not now." } },
    ]);
    const audit = await server.db.selectFrom("audit_log").select("action").where("app_id", "=", upstream.id).execute();
    expect(audit.map(({ action }) => action)).toEqual(
      expect.arrayContaining(["sent", "declined", "withdrawn", "accepted"].map((deed) => `app.proposal_${deed}`)),
    );
    expect((await upstream.read("/versions"))[0].summary).toMatch(/^Proposed by Forker: /);
  });
});

describe("a proposal settled with Keep mine", () => {
  const resolutions = { "stages.find.retries": "mine" };
  const noticeOf = async (appId: string) =>
    (await forker.trpc.notices.list.query()).find(({ app_id }) => app_id === appId);

  test("tells what was taken and what was not, and the rest clashes in the next pull", async () => {
    const { upstream, fork, propose, updates } = await forked();
    await fork.set({ retries: 1, timeout_ms: 1000 });
    const proposal = await propose();
    await upstream.set({ retries: 2 });
    await owner.rest("POST", `${proposal}/accept`, { resolutions });
    expect((await forker.rest("GET", proposal)).body.in_part).toEqual({
      taken: [expect.stringMatching(/^Timeout of/)],
      not_taken: [expect.stringMatching(/^Retries of/)],
    });
    expect(await noticeOf(upstream.id)).toMatchObject({
      title: "Owner took some of your changes to Outreach",
      body: expect.stringMatching(/^Not taken: Retries.*\nTaken: Timeout/),
    });
    expect((await upstream.read("/versions"))[0].summary).not.toContain("Retries");
    expect(await updates()).toBe(2);
    expect((await fork.post("/pull")).body.issues).toMatchObject([{ path: "stages.find.retries" }]);
    await fork.post("/pull", { resolutions });
    expect([await fork.find(), await updates()]).toMatchObject([{ retries: 1 }, 0]);
    expect((await fork.read("/upstream")).changes.list).toMatchObject([
      { path: "stages.find.retries", by_default: true },
    ]);
  });

  test("throughout is declined", async () => {
    const { upstream, fork, propose } = await forked();
    await fork.set({ retries: 1 });
    const proposal = await propose();
    await upstream.set({ retries: 2 });
    const { body } = await owner.rest("POST", `${proposal}/accept`, { resolutions });
    expect(body).toMatchObject({ status: "declined", merged_version: null });
    expect((await noticeOf(upstream.id))?.title).toBe("Owner declined your changes to Outreach");
    expect((await fork.post("/pull")).status).toBe(409);
  });

  test("or with theirs is an update to a fork that has meanwhile taken upstream's side", async () => {
    const { upstream, fork, propose, updates } = await forked();
    await fork.set({ retries: 1 });
    const proposal = await propose();
    await upstream.set({ retries: 2 });
    await fork.post("/pull", { resolutions: { "stages.find.retries": "theirs" } });
    await owner.rest("POST", `${proposal}/accept`, { resolutions: { "stages.find.retries": "theirs" } });
    expect([await upstream.find(), await fork.find(), await updates()]).toMatchObject([
      { retries: 1 },
      { retries: 2 },
      1,
    ]);
  });
});

describe("choosing what to propose", () => {
  test("sends only the chosen changes, and keeps the others for later", async () => {
    const { upstream, fork, propose, updates } = await forked();
    await fork.set({ retries: 1, timeout_ms: 1000 });
    expect((await fork.post("/proposals", { changes: ["stages.nowhere"] })).body.issues).toMatchObject([
      { path: "changes[0]" },
    ]);
    const { body } = await fork.post("/proposals", { changes: ["stages.find.retries"] });
    await owner.rest("POST", `/api/proposals/${body.id}/accept`);
    expect([(await upstream.find()).timeout_ms === 1000, await updates()]).toEqual([false, 0]);
    await owner.rest("POST", `${await propose()}/accept`);
    expect(await upstream.find()).toMatchObject({ retries: 1, timeout_ms: 1000 });
  });

  test("remembers what the open proposal left out, and tells it from a newer change", async () => {
    const { fork } = await forked();
    await fork.set({ retries: 1, timeout_ms: 1000 });
    const { body } = await fork.post("/proposals", { changes: ["stages.find.retries"] });
    await fork.set({ retries: 2, goal: "Find more." });
    const listed = async () => (await fork.read("/upstream")).changes.list;
    const isHeld = ({ held_back }: { held_back: boolean }) => held_back;
    expect(await listed()).toHaveLength(3);
    expect((await listed()).filter(isHeld)).toMatchObject([{ path: "stages.find.timeout_ms" }]);
    await forker.trpc.proposals.withdraw.mutate({ id: body.id });
    expect((await listed()).filter(isHeld)).toEqual([]);
  });

  test("refuses a change without the one that it needs, and names that", async () => {
    const { fork } = await forked();
    const { input_schema } = await fork.read();
    await fork.set({ goal: "Find {{city}}" }, { input_schema: [...input_schema, { id: "city", type: "text" }] });
    const { body } = await fork.post("/proposals", { changes: ["stages.find.goal"] });
    expect(body.issues).toEqual([{ path: "input_schema.city", message: "Added field city" }]);
  });

  test("leaves out the removal of a stage that the fork could not take", async () => {
    const { upstream, fork, propose } = await forked();
    const child = (await owner.rest("POST", "/api/apps", { name: "Private", stages: [agent("a")] })).body;
    const stage = { uid: "secret", id: "secret", stage_type: "app", app_id: child.id };
    await owner.rest("PUT", upstream.path, {
      ...(await upstream.read()),
      stages: [...(await upstream.read()).stages, stage],
    });
    const [clash] = (await fork.post("/pull")).body.issues;
    await fork.set({ retries: 1 });
    await upstream.set({ timeout_ms: 1000 });
    expect((await fork.post("/pull", { resolutions: { [clash.path]: "mine" } })).status).toBe(200);
    expect((await fork.read("/upstream")).changes.list).toMatchObject([
      { path: "stages.secret", by_default: false },
      { path: "stages.find.retries", by_default: true },
    ]);
    await owner.rest("POST", `${await propose()}/accept`);
    expect([stageOf(await upstream.read(), "secret"), await upstream.find()]).toMatchObject([stage, { retries: 1 }]);
  });

  test("leaves out the edges to and from such a stage too", async () => {
    const { upstream, fork, propose } = await forked();
    const artifact_defs = stageOf(await upstream.read(), "find").artifact_defs.map(({ uid: _, ...def }) => def);
    const child = { name: "Private", stages: [agent("a", { artifact_defs })] };
    const app_id = (await owner.rest("POST", "/api/apps", child)).body.id;
    const app = await upstream.read();
    const rewired = JSON.parse(JSON.stringify(app.stages).replace('"from":"find.leads"', '"from":"secret.leads"'));
    const stages = [...rewired, { id: "secret", stage_type: "app", app_id, artifact_defs }];
    expect((await owner.rest("PUT", upstream.path, { ...app, stages })).status).toBe(200);
    const [clash] = (await fork.post("/pull")).body.issues;
    await fork.post("/pull", { resolutions: { [clash.path]: "mine" } });
    expect((await fork.read("/upstream")).changes.list).toMatchObject([{ by_default: false }, { by_default: false }]);
    expect((await fork.post("/proposals")).status).toBe(422);
    await fork.set({ retries: 1 });
    await owner.rest("POST", `${await propose()}/accept`);
    expect(stageOf(await upstream.read(), "review").artifact_inputs).toMatchObject([{ from: "secret.leads" }]);
  });
});

test("a fork has a name that none of its owner's Apps has, and keeps it when upstream is renamed", async () => {
  const upstream = handle(owner, (await owner.rest("POST", "/api/apps", { ...WRITTEN_SAMPLE, name: "Leads" })).body.id);
  await upstream.post("/publish");
  const fork = async (body?: object, path = upstream.path) => (await forker.rest("POST", `${path}/fork`, body)).body;
  const first = await fork();
  const later = [await fork(), await fork({}, `/api/apps/${first.id}`), await fork({ name: " Mine too " })];
  expect([first, ...later].map(({ name }) => name)).toEqual([
    "Leads (fork)",
    "Leads (fork 2)",
    "Leads (fork 3)",
    "Mine too",
  ]);
  expect((await fork({ name: "mine TOO" })).issues).toMatchObject([{ path: "name" }]);
  await upstream.set({ retries: 1 }, { name: "Prospects" });
  expect((await handle(forker, first.id).post("/pull")).body).toMatchObject({ name: "Leads (fork)", version: 2 });
});

test("the gallery holds an App while it is published, shared and not archived", async () => {
  const { upstream, fork } = await forked();
  const listed = async () => (await bystander.trpc.templates.list.query()).find(({ id }) => id === upstream.id);
  expect(await listed()).toMatchObject({ owner: { name: "Owner" }, forks: 1, sketch: { tiles: { length: 4 } } });
  await owner.rest("DELETE", upstream.path);
  expect([await listed(), (await fork.post("/pull")).status]).toEqual([undefined, 404]);
  await upstream.post("/restore");
  expect(await listed()).toBeDefined();
  await owner.rest("DELETE", `${upstream.path}/publish`);
  expect([await listed(), (await fork.post("/pull")).status]).toEqual([undefined, 200]);
  await upstream.post("/publish");
  await owner.rest("PUT", `${upstream.path}/access`, { visibility: "private" });
  expect([await listed(), (await fork.post("/pull")).status]).toEqual([undefined, 404]);
});

test("an export comes back from an import byte for byte, and one setting is one line", async () => {
  const { upstream } = await forked();
  const exported = async (path: string) => (await owner.fetch(`${path}/export`)).text();
  const first = await exported(upstream.path);
  const copy = handle(owner, (await owner.rest("POST", "/api/apps", JSON.parse(first))).body.id);
  expect(await exported(copy.path)).toBe(first);
  await copy.set({ retries: 2 });
  expect((await exported(copy.path)).replace('      "retries": 2,\n', "")).toBe(first);
});

test("an import's check lists the skills needed and every problem", async () => {
  const stages = [agent("a", { goal: "Use {{one}} and {{two}}", skills: ["http", "absent"] })];
  const { body } = await owner.rest("POST", "/api/apps/check", { name: "Checked", stages });
  expect(body.skills).toEqual([
    { id: "absent", installed: false },
    { id: "http", installed: true },
  ]);
  expect(JSON.stringify(body.problems)).toMatch(/`one`.*`two`/);
  expect((await owner.rest("POST", "/api/apps/check", { nmae: "x" })).body.app).toBeNull();
});
