import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { pendingGatePath, Runner } from "../../kernel/testing/runner.ts";
import { numbers, review } from "../../kernel/testing/stages.ts";
import { addUser } from "../accounts/users.ts";
import { routeDueReviews } from "./reassign.ts";
import { sendReminders } from "./review-notices.ts";

const { server, user: admin } = await startRig();
const { db } = server;
const { groups, team } = admin.trpc;
type Member = typeof admin;

const HOUR = 3_600_000;
const SOON = { timeout: 20_000 };

const person = (name: string) => server.addUser(name);
const at = (...people: Member[]) => people.map(({ actor }) => actor.email);
const group = async (...people: Member[]) =>
  (await groups.create.mutate({ name: `Group ${crypto.randomUUID()}`, members: at(...people) })).id;
const remove = (leaver: Member, heir: Member) => team.remove.mutate({ id: leaver.actor.id, heir_id: heir.actor.id });
const approve = async (who: Member, run: Run) =>
  (await who.rest("POST", pendingGatePath(run), { action: "approved" })).status;
const passOn = (who: Member, run: Run, body: object) => who.rest("POST", `${pendingGatePath(run)}/pass-on`, body);
const warnings = async (who: Member, run: Run) =>
  (await who.trpc.apps.get.query({ id: run.app_id })).warnings.filter(({ place }) => place.key === "reviewers");
const notices = async (who: Member) => (await who.trpc.notices.list.query()).filter(({ kind }) => kind === "review");

/** The names of those among `people` whose Inbox has the run. */
async function inboxes(run: Run, ...people: Member[]): Promise<string[]> {
  const names: string[] = [];
  for (const { trpc, actor } of people) {
    const { items } = await trpc.gates.pending.query({});
    if (items.some(({ execution_id }) => execution_id === run.id)) names.push(actor.name);
  }
  return names;
}

async function teamApp(owner: Member, stages: Record<string, unknown>[]): Promise<string> {
  const id = await new Runner(owner).save(stages);
  await owner.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  return id;
}

/** Olga owns the App, and Rui runs it. */
async function scene() {
  const [olga, rui, ana, ben] = [await person("Olga"), await person("Rui"), await person("Ana"), await person("Ben")];
  const start = async (keys: Record<string, unknown>) =>
    new Runner(rui).run(await teamApp(olga, [review("check", keys)]));
  return { olga, rui, ana, ben, start, all: [olga, rui, ana, ben, admin] };
}

describe("groups", () => {
  test("whoever is in one now has its waiting reviews, whatever it is called", async () => {
    const { ana, ben, start, all } = await scene();
    const id = await group(ana);
    const run = await start({ reviewers: [id] });
    expect(await inboxes(run, ...all)).toEqual(["Ana"]);

    await groups.update.mutate({ id, name: "Finance", members: at(ben) });
    expect(await inboxes(run, ...all)).toEqual(["Ben"]);
    expect([await approve(ana, run), await approve(ben, run)]).toEqual([404, 200]);
    const entry = await db.selectFrom("audit_log").selectAll().where("action", "=", "team.group_changed").execute();
    expect(entry).toMatchObject([{ changes: { name: { to: "Finance" }, members: { from: at(ana), to: at(ben) } } }]);
  });

  test("a taken name and a stranger are refused", async () => {
    await groups.create.mutate({ name: "Legal" });
    expect((await admin.rest("POST", "/api/groups", { name: " legal " })).status).toBe(409);
    const { body } = await admin.rest("POST", "/api/groups", { name: "Sales", members: ["x@example.com"] });
    expect(body.issues).toMatchObject([{ path: "members[0]" }]);
  });

  test("deleting one says which Apps name it, but no private one, and its reviews go to the App's owner", async () => {
    const { olga, ana, start, all } = await scene();
    const id = await group(ana);
    const run = await start({ reviewers: [id] });
    await new Runner(olga).save([review("check", { pass_on_to: [id], pass_on_after_ms: HOUR })]);
    expect(await groups.remove.mutate({ id })).toEqual({
      apps: [{ id: run.app_id, name: "Test App" }],
      hidden_apps: 1,
      waiting_reviews: 1,
    });
    expect(await inboxes(run, ...all)).toEqual(["Olga"]);
    expect(await warnings(olga, run)).toMatchObject([{ code: "deleted_group" }]);
  });

  test.each([
    [{ reviewers: ["group_none"] }, "reviewers[0]"],
    [{ pass_on_after_ms: HOUR, pass_on_to: ["nobody@example.com"] }, "pass_on_to[0]"],
    [{ pass_on_after_ms: HOUR }, "pass_on_to"],
    [{ pass_on_to: at(admin) }, "pass_on_after_ms"],
    [{ pass_on_after_ms: HOUR, gate_timeout_ms: HOUR, pass_on_to: at(admin) }, "pass_on_after_ms"],
  ])("%j is not saved", async (keys, path) => {
    const { body } = await admin.rest("POST", "/api/apps", { name: "Bad", stages: [review("check", keys)] });
    expect(body.issues).toMatchObject([{ path: `stages[0].${path}` }]);
  });
});

describe("the runner", () => {
  test("reviews where the author chose that, and not by being in the group", async () => {
    const { rui, ana, start, all } = await scene();
    const both = await group(rui, ana);
    const reviewersOf = async (keys: Record<string, unknown>) => inboxes(await start(keys), ...all);
    expect(await reviewersOf({ reviewers: [] })).toEqual(["Rui"]);
    expect(await reviewersOf({ reviewers: at(rui) })).toEqual(["Rui"]);
    expect(await reviewersOf({ reviewers: [both], runner_may_review: true })).toEqual(["Rui", "Ana"]);
    expect(await reviewersOf({ reviewers: [both] })).toEqual(["Ana"]);
    expect(await reviewersOf({ reviewers: [await group(rui)] })).toEqual(["Olga"]);
  });

  test("who owns the App is stood in for by the admins, and the only admin by nobody until the group has someone", async () => {
    const [olga, ana] = [await person("Olga"), await person("Ana")];
    const id = await group();
    const stages = [review("check", { reviewers: [id] })];
    expect(await inboxes(await new Runner(olga).saveAndRun(stages), olga, admin)).toEqual(["Runner"]);

    const run = await new Runner(admin).saveAndRun(stages);
    expect(await approve(admin, run)).toBe(403);
    expect((await admin.rest("GET", pendingGatePath(run))).body.reviewers).toEqual([]);
    await expect.poll(() => notices(admin), SOON).toContainEqual(expect.objectContaining({ app_id: run.app_id }));
    await groups.update.mutate({ id, members: at(ana) });
    expect(await notices(admin)).not.toContainEqual(expect.objectContaining({ app_id: run.app_id }));
    expect(await approve(ana, run)).toBe(200);
  });
});

test("those who stand in follow the App's editors and the admins", async () => {
  const { olga, ana, ben, start, all } = await scene();
  const stages = [review("check", { reviewers: [await group()] })];
  const [others, own] = [await start({ reviewers: [await group()] }), await new Runner(ben).saveAndRun(stages)];
  const due = db.selectFrom("gates").select("id").where("run_id", "in", [others.id, own.id]);
  await expect.poll(() => due.where("route_at", "is not", null).execute(), SOON).toEqual([]);

  await olga.trpc.apps.setAccess.mutate({ id: others.app_id, editors: at(ana) });
  await expect.poll(() => inboxes(others, ...all), SOON).toEqual(["Olga", "Ana"]);
  for (const [role, names] of [
    ["admin", ["Ana"]],
    ["member", []],
  ] as const) {
    await team.setRole.mutate({ id: ana.actor.id, role });
    await expect.poll(() => inboxes(own, ana), SOON).toEqual(names);
  }
});

test("the App's own run goes to its group, but not to the editor who started it by hand", async () => {
  const { olga, ana, ben } = await scene();
  const app_id = await teamApp(olga, [review("check", { reviewers: [await group(olga, ana)] })]);
  const { id } = await olga.trpc.schedules.create.mutate({ app_id, every_minutes: 10_080, belongs_to: "app" });
  await olga.trpc.schedules.run.mutate({ id, wait: 50 });
  const [gate] = (await ana.trpc.gates.pending.query({})).items;
  const run = await new Runner(olga).read({ id: gate?.execution_id ?? "" });
  expect(await inboxes(run, olga, ana)).toEqual(["Ana"]);
  await passOn(olga, run, { to: at(ben) });
  expect(await inboxes(run, olga, ana, ben)).toEqual(["Ben"]);
});

test("a visitor's request goes to its reviewer's heir, though they own the link", async () => {
  const { olga, ana } = await scene();
  const run = await new Runner(ana).run(await teamApp(ana, [review("check", { reviewers: at(olga) })]));
  await sql`update runs set is_public = true where id = ${run.id}`.execute(db);
  await remove(olga, ana);
  expect(await inboxes(run, ana, admin)).toEqual(["Ana"]);
});

describe("a removed reviewer", () => {
  test("is stood in for by their heir and that one's, now and in later runs, until they are invited again", async () => {
    const { olga, rui, ana, ben, start } = await scene();
    const cleo = await person("Cleo");
    const run = await start({ reviewers: at(ana) });
    await remove(ana, ben);
    expect(await inboxes(run, olga, rui, ben)).toEqual(["Ben"]);
    expect(await notices(ben)).toMatchObject([{ body: expect.stringContaining("You stand in") }]);
    await remove(ben, cleo);
    const later = await new Runner(rui).run(run.app_id);
    for (const each of [run, later]) expect(await inboxes(each, olga, rui, cleo)).toEqual(["Cleo"]);

    await new Runner(olga).update(run.app_id, [review("check", { reviewers: at(ana), human_message: "Look again" })]);
    expect(await warnings(olga, run)).toMatchObject([
      { code: "removed_reviewer", fix: { kind: "replace_reviewer", to: at(cleo) } },
    ]);

    const again = await addUser(db, { email: ana.actor.email, role: "member" });
    const newest = await new Runner(rui).run(run.app_id);
    const reviewers = ({ id }: Run) => db.selectFrom("gates").select("reviewer_ids").where("run_id", "=", id).execute();
    for (const each of [newest, run])
      await expect.poll(() => reviewers(each), SOON).toEqual([{ reviewer_ids: [again.id] }]);
  });

  test("is removed all the same when handing over their reviews meets a deadlock", async () => {
    const { ana, ben, start } = await scene();
    const runs = [await start({ reviewers: at(ana) }), await start({ reviewers: at(ana) })];
    await sql`
      create sequence hand_overs;
      create function deadlock_once() returns trigger language plpgsql as $$ begin
        if nextval('hand_overs') = 1 then raise deadlock_detected; end if;
        return new;
      end $$;
      create trigger deadlock_once before update on gates for each row
      when (${sql.lit(ben.actor.id)} = any(new.reviewer_ids)) execute function deadlock_once()
    `.execute(db);
    await remove(ana, ben);
    for (const run of runs) expect(await inboxes(run, ben)).toEqual(["Ben"]);
  });

  test("whose heir is the runner leaves the review to the App's owner", async () => {
    const { olga, rui, ana, start } = await scene();
    const run = await start({ reviewers: at(ana) });
    await remove(ana, rui);
    for (const each of [run, await new Runner(rui).run(run.app_id)])
      expect(await inboxes(each, olga, rui, admin)).toEqual(["Olga"]);
  });
});

describe("in time", () => {
  test("a review is passed on once, to others than its runner, and the first reviewer keeps it", async () => {
    const { rui, ana, ben, start, all } = await scene();
    const run = await start({ reviewers: at(ana), pass_on_after_ms: 1, pass_on_to: at(ben, rui) });
    await Promise.all([routeDueReviews(db), routeDueReviews(db)]);
    await expect.poll(() => inboxes(run, ...all), SOON).toEqual(["Ana", "Ben"]);
    expect(await notices(ben)).toMatchObject([{ times: 1, body: expect.stringContaining("not answered in time") }]);
    expect((await ben.rest("GET", `${pendingGatePath(run)}/reviewers`)).body).toMatchObject({
      passes: [{ by: null }],
      next_pass: null,
    });

    await approve(ana, run);
    expect((await new Runner(rui).trace(run)).filter(({ kind }) => kind === "notice")).toMatchObject([
      { stage_id: "check", text: expect.stringContaining("passed on to Ben") },
    ]);
    await expect.poll(() => notices(ben), SOON).toEqual([]);
  });

  test("a list has one reminder at a time, and none once it is answered", async () => {
    const { olga, rui, ana } = await scene();
    const keys = { reviewers: at(ana), remind_every_ms: HOUR, for_each: { over: "out" } };
    const started = await new Runner(rui).run(await teamApp(olga, [numbers("load", 3), review("check", keys)]));
    const read = () => new Runner(rui).read(started);
    await expect.poll(async () => (await read()).gates.length, SOON).toBe(3);
    const fallDue = async () => {
      await sql`update gates set remind_at = now() where run_id = ${started.id} and item = 2`.execute(db);
      await Promise.all([sendReminders(db), sendReminders(db)]);
    };
    expect(await notices(ana)).toEqual([]);

    await fallDue();
    const reminder = (count: number) => [{ times: 1, body: expect.stringContaining(`${count} items of`) }];
    await expect.poll(() => notices(ana), SOON).toMatchObject(reminder(3));
    await approve(ana, await read());
    await fallDue();
    await expect.poll(() => notices(ana), SOON).toMatchObject(reminder(2));

    await approve(ana, await read());
    await approve(ana, await read());
    await expect.poll(() => notices(ana), SOON).toEqual([]);
    await fallDue();
    expect(await notices(ana)).toEqual([]);
  });
});

describe("by hand", () => {
  test("a reviewer passes a review to anyone but its runner, and then no longer has it", async () => {
    const { rui, ana, ben, start, all } = await scene();
    const run = await start({ reviewers: at(ana) });
    for (const to of [at(rui), [await group(rui)], [await group()], ["nobody@example.com"], []])
      expect((await passOn(ana, run, { to })).status).toBe(422);
    expect((await passOn(ana, run, { to: at(ben) })).status).toBe(200);
    expect(await inboxes(run, ...all)).toEqual(["Ben"]);
    await passOn(ben, run, { to: [await group(ana, rui)], keep: true });
    expect(await inboxes(run, ...all)).toEqual(["Ana", "Ben"]);
    await approve(ben, run);
    expect((await passOn(ben, run, { to: at(ana) })).status).toBe(409);
  });

  test("a runner cannot pick their own reviewer, but can bring in the App's owner", async () => {
    const { olga, rui, ana, ben, start, all } = await scene();
    const run = await start({ reviewers: at(ana) });
    expect((await passOn(rui, run, { to: at(ben) })).status).toBe(403);
    await passOn(rui, run, { to: at(olga) });
    expect(await inboxes(run, ...all)).toEqual(["Olga", "Ana"]);
  });

  test("all the items of a list go together", async () => {
    const [ana, ben] = [await person("Ana"), await person("Ben")];
    const runner = new Runner(ana);
    const run = await runner.saveAndRun([numbers("load", 3), review("check", { for_each: { over: "out" } })]);
    await expect.poll(async () => (await runner.read(run)).gates.length, SOON).toBe(3);
    expect((await passOn(ana, run, { to: at(ben), all: true })).body.passed).toHaveLength(3);
    expect([await inboxes(run, ana, ben), (await notices(ben)).length]).toEqual([["Ben"], 1]);
  });
});
