import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { MIGRATIONS } from "../../../migrations/index.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { pendingGatePath, Runner } from "../../kernel/testing/runner.ts";
import { agent, review, script } from "../../kernel/testing/stages.ts";
import { createLeads, find, upsert } from "../stored-tables/testing/stages.ts";

const { server, service } = await startRig();

async function addMember(name: string) {
  const user = await server.addUser(name, "member");
  return Object.assign(new Runner(user), { user });
}
type Member = Awaited<ReturnType<typeof addMember>>;

const [owner, bob, cy] = [await addMember("Olga"), await addMember("Bob"), await addMember("Cy")];
const emailOf = ({ user }: Member): string => user.actor.email;

const ONE = [script("one", "1")];
const TEAM = { shared_with_team: true };
const calling = (app_id: string) => [
  { id: "child", stage_type: "app", app_id, artifact_defs: [{ id: "out", format: "json" }] },
];
const share = (id: string, access: object) => owner.call("PUT", `/api/apps/${id}/access`, access);
const warningsOf = async (id: string, reader = owner): Promise<Problem[]> =>
  (await reader.call("GET", `/api/apps/${id}`)).warnings;
const schedule = (by: Member, app_id: string, keys = {}) =>
  by.user.trpc.schedules.create.mutate({ app_id, every_minutes: 60, ...keys });
const stopsOf = async (reader: Member, id: string) =>
  (await reader.user.trpc.notices.list.query()).filter(
    ({ app_id, title, resolved_at }) => app_id === id && !resolved_at && title.endsWith("stopped"),
  );

async function save(name: string, access: object = {}, stages: Record<string, unknown>[] = ONE): Promise<string> {
  const id = await owner.save(stages, { name });
  await share(id, access);
  return id;
}

async function lossesOf(id: string, planned: object): Promise<string[]> {
  const { losses } = await owner.user.trpc.apps.checkAccess.mutate({ id, ...planned });
  return losses.map(({ message }) => message);
}

async function mend(id: string): Promise<string[]> {
  const labels: string[] = [];
  for (const { fix } of await warningsOf(id)) {
    if (fix?.kind !== "share") continue;
    if (fix.app) await owner.user.trpc.apps.setAccess.mutate(fix.app);
    if (fix.table) await owner.user.trpc.storedTables.setAccess.mutate(fix.table);
    labels.push(fix.label);
  }
  expect(await warningsOf(id)).toEqual([]);
  return labels;
}

describe("the two switches", () => {
  test("do not touch each other, and each change is audited from and to", async () => {
    const id = await save("Both", TEAM);
    expect(await share(id, { public_link: true })).toMatchObject({ ...TEAM, public_link: true, visibility: "public" });
    expect((await bob.run(id)).status).toBe("completed");
    expect(await share(id, { visibility: "public" })).toMatchObject(TEAM);
    expect(await share(id, { public_link: false })).toMatchObject({ ...TEAM, visibility: "team" });
    const entries = await server.db
      .selectFrom("audit_log")
      .select("changes")
      .where("app_id", "=", id)
      .orderBy("id")
      .execute();
    expect(entries.at(-1)?.changes).toEqual({ public_link: { from: true, to: false } });
  });

  test("are both set by a visibility, which may not contradict them", async () => {
    const id = await save("Old way", TEAM);
    expect(await share(id, { visibility: "public" })).toMatchObject({ shared_with_team: false, public_link: true });
    const refused = await owner.user.rest("PUT", `/api/apps/${id}/access`, { visibility: "private", ...TEAM });
    expect(refused.body.issues).toMatchObject([{ path: "visibility" }]);
  });

  test("let a link be replaced while it is off, so that its old address never opens again", async () => {
    const id = await save("Leaked", { public_link: true });
    const { token } = await owner.call("GET", `/api/apps/${id}/public-link`);
    await share(id, { public_link: false });
    expect(await owner.call("POST", `/api/apps/${id}/public-link/replace`)).toMatchObject({ enabled: false });
    await share(id, { public_link: true });
    expect((await server.anonymous.rest("GET", `/api/public/${token}`)).status).toBe(404);
  });

  test("are migrated to show nobody more than before", async () => {
    const trx = await server.db.startTransaction().execute();
    onTestFinished(() => trx.rollback().execute());
    await sql`
      create temporary table apps (visibility text, published_at timestamptz) on commit drop;
      insert into apps values ('private', null), ('team', null), ('public', null), ('public', now());
    `.execute(trx);
    await MIGRATIONS["050-sharing-switches"]?.up(trx);
    const rows = await trx.selectFrom("apps").select(["shared_with_team", "public_link"]).execute();
    expect(rows.map(Object.values)).toEqual([
      [false, false],
      [true, false],
      [false, true],
      [true, true],
    ]);
  });
});

describe("what would break", () => {
  test("is nothing for a change that takes nothing away", async () => {
    const id = await save("Quiet", { public_link: true });
    const changes = [TEAM, { public_link: false }, { editors: [emailOf(bob)] }, { owner_id: bob.user.actor.id }];
    for (const planned of changes) expect(await lossesOf(id, planned)).toEqual([]);
    expect(await owner.call("GET", `/api/apps/${id}`)).toMatchObject({
      public_link: true,
      editors: [],
      can: { own: true },
    });
  });

  test("names people and counts their automations, who are then told until it is undone", async () => {
    const id = await save("Digest", TEAM);
    await owner.call("POST", `/api/apps/${id}/publish`);
    await schedule(bob, id, { name: "Job hunt" });
    await schedule(bob, id, { enabled: false });
    await bob.user.trpc.triggers.create.mutate({ app_id: id, kind: "webhook", input: {} });
    await cy.user.trpc.webhooks.create.mutate({ app_id: id, url: service.url });
    await schedule(owner, id);
    await bob.call("POST", "/api/shares", { execution_id: (await bob.run(id)).id });
    await cy.call("POST", `/api/apps/${id}/fork`);
    await save("Weekly", TEAM, calling(id));
    const hidden = await cy.save(calling(id), { name: "Cy’s secret" });
    await schedule(cy, hidden);
    expect(await lossesOf(id, { shared_with_team: false })).toEqual([
      "Bob, Cy, and Runner can no longer open it. Their own runs still open.",
      "1 schedule and 1 trigger of Bob will stop. They will be told.",
      "1 webhook and 1 schedule of Cy will stop. They will be told.",
      "The App Weekly runs this one, and will fail for Bob, Cy, and Runner.",
      "This one is run by 1 App that you cannot see, which will fail for Cy.",
      "1 fork will still run, but cannot pull or propose.",
      "It leaves the team’s gallery of templates.",
      "1 link to a run or an artifact will no longer open.",
    ]);
    expect(await lossesOf(id, { archive: true })).toContain("1 schedule of yours will stop.");
    expect(await stopsOf(bob, id)).toEqual([]);

    await share(id, { shared_with_team: false });
    expect(await stopsOf(bob, id)).toContainEqual(
      expect.objectContaining({
        title: "The schedule “Job hunt” has stopped",
        body: "Olga changed who may use Digest.",
      }),
    );
    expect([(await stopsOf(bob, id)).length, (await stopsOf(cy, hidden)).length]).toEqual([2, 1]);
    await share(id, TEAM);
    expect([await stopsOf(bob, id), await stopsOf(cy, hidden)]).toEqual([[], []]);
    await owner.call("DELETE", `/api/apps/${id}`);
    expect((await stopsOf(cy, id))[0]?.body).toBe("Olga archived Digest.");
  });

  test("includes the people whom its alerts name", async () => {
    const id = await save("Watched", TEAM);
    await owner.call("PUT", `/api/apps/${id}/alerts`, { people: [emailOf(bob)] });
    expect(await lossesOf(id, { shared_with_team: false })).toContain("Its alerts will no longer reach Bob.");
  });

  test("includes visitors' runs, whether the link is turned off, replaced or closed by a role", async () => {
    const id = await save("Form", { public_link: true }, [review("wait")]);
    const { token } = await owner.call("GET", `/api/apps/${id}/public-link`);
    await server.anonymous.rest("POST", `/api/public/${token}/runs`, { input: {} });
    const underWay = expect.stringContaining("1 run is still under way");
    expect(await lossesOf(id, { public_link: false })).toEqual([
      expect.stringContaining("until the link opens"),
      underWay,
    ]);
    expect(await lossesOf(id, { replace_link: true })).toEqual([expect.stringContaining("for good"), underWay]);
    expect(await lossesOf(id, { run_role: "admins" })).toContain(
      "The public link closes, since a visitor has no role.",
    );
  });

  test("includes what belongs to an App, when it gains an editor or its child loses one", async () => {
    const child = await save("Child", { editors: [emailOf(bob)] });
    const parent = await save("Parent", { editors: [emailOf(bob)] }, calling(child));
    await schedule(owner, parent, { belongs_to: "app" });
    const stops = expect.stringMatching(/^1 schedule of the team will stop/);
    expect(await lossesOf(parent, { editors: [emailOf(bob), emailOf(cy)] })).toEqual([
      stops,
      expect.stringContaining("runs the private App Child, so it will fail for Cy and the App’s own automations"),
    ]);
    expect(await lossesOf(parent, { owner_id: cy.user.actor.id })).toContainEqual(stops);
    expect(await lossesOf(child, { editors: [] })).toContainEqual(stops);
    await share(child, { editors: [] });
    expect([(await stopsOf(bob, parent)).length, await stopsOf(owner, parent)]).toEqual([1, []]);
  });

  test("includes what belongs to a parent, when its child gains an editor who may not use the child's table", async () => {
    const child = await save("Lookup", {}, [find("look", await createLeads(owner))]);
    await schedule(owner, await save("Nightly", {}, calling(child)), { belongs_to: "app" });
    expect(await lossesOf(child, { editors: [emailOf(bob)] })).toEqual([
      expect.stringMatching(/^1 schedule of the team will stop/),
      expect.stringContaining("reads the private table Leads, so it will fail for Bob"),
    ]);
  });
});

describe("an App that uses what its runners may not", () => {
  test("warns its owner of a private App at any depth, and tells a teammate before a run", async () => {
    const deep = await save("Deep");
    const middle = await save("Middle", {}, calling(deep));
    const id = await save("Top", {}, [agent("ask", { apps: [middle] })]);
    expect(await warningsOf(id)).toEqual([]);
    expect(await lossesOf(id, TEAM)).toEqual([
      expect.stringContaining("runs the private App Middle, so it will fail for others in the team"),
      expect.stringContaining("runs the private App Deep, by way of Middle"),
    ]);
    await share(id, TEAM);
    expect(await owner.user.trpc.apps.gaps.query({ id })).toHaveLength(2);
    const theirs = await warningsOf(id, bob);
    expect(theirs).toMatchObject([{ code: "not_shared_with_you", path: "stages[0].apps" }]);
    expect(JSON.stringify(theirs)).not.toMatch(/Middle|Deep/);
    expect(await mend(id)).toEqual(["Share Middle with the team", "Share Deep with the team"]);
    expect(await warningsOf(id, bob)).toEqual([]);
  });

  test.each<[string, object, object]>([
    ["Make Bob an editor of Part", { editors: [emailOf(bob)] }, {}],
    ["Let the whole team run Part", TEAM, { ...TEAM, run_role: "admins" }],
  ])("runs for a teammate after the fix “%s”", async (label, access, ofChild) => {
    const id = await save("Whole", access, calling(await save("Part", ofChild)));
    expect((await bob.run(id)).status).toBe("failed");
    expect(await mend(id)).toEqual([label]);
    expect((await bob.run(id)).status).toBe("completed");
  });

  test("warns of a table for the team and for visitors apart, even in a child App", async () => {
    const table = await createLeads(owner);
    const child = await save("Store", TEAM, [upsert("put", table, { email: "a@example.com" })]);
    expect(await mend(await save("Sign up", { public_link: true }, calling(child)))).toEqual([
      "Let visitors change Leads",
    ]);
    const reader = await save("Look up", TEAM, [find("look", table)]);
    expect(await warningsOf(reader, bob)).toMatchObject([{ code: "unknown_table" }]);
    expect([await mend(reader), await mend(child)]).toEqual([
      ["Let the team read Leads"],
      ["Let the team change Leads"],
    ]);
  });
});

test.each([
  [
    "is no longer shared",
    (id: string) =>
      share(id, { shared_with_team: false }).then(() => owner.update(id, [script("secret", "2")], { name: "Layoffs" })),
  ],
  ["is archived", (id: string) => owner.call("DELETE", `/api/apps/${id}`)],
])("a member's own run opens when its App %s, and shows nothing saved since", async (_how, close) => {
  const id = await save("Plans", TEAM, [script("one", "'\\u0000'.length"), review("wait", { after: ["one"] })]);
  const run = await bob.run(id);
  await close(id);
  const path = `/api/app-executions/${run.id}`;
  const lists = [
    `/api/app-executions?app_id=${id}`,
    "/api/app-executions",
    "/api/app-executions/pending-gates",
    pendingGatePath(run),
  ];
  const seen = [await bob.user.trpc.runs.app.query({ id: run.id })];
  for (const door of [path, ...lists]) seen.push(await bob.call("GET", door));
  for (const reply of seen) expect(JSON.stringify(reply)).toContain('"Plans"');
  expect(JSON.stringify(seen)).not.toMatch(/Layoffs|"secret"/);
  expect((await bob.user.fetch(`/api/artifacts/${run.artifacts[0]?.id}/download`)).status).toBe(200);
});
