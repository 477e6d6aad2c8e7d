import { describe, expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { pendingGatePath, Runner } from "../../kernel/testing/runner.ts";
import { numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";
import { LIST_MAIL, SEND_MAIL, startConnectRig } from "../connects/testing/connect-rig.ts";
import { addRevision, requireRevisable } from "./index.ts";

const { server, admin, person, outside } = await startConnectRig();
const { db } = server;
// Olga owns the Apps, Rui runs them, and Ana reviews.
const [olga, rui, ana] = [await server.addUser("Olga"), await server.addUser("Rui"), await server.addUser("Ana")];
const [owner, runner] = [new Runner(olga), new Runner(rui)];
type Member = typeof olga;
type Keys = Record<string, unknown>;

const at = (...people: Member[]) => people.map(({ actor }) => actor.email);
const check = (keys: Keys = {}) => review("check", { reviewers: at(ana), ...keys });
const calls = (app_id: string, keys: Keys = {}) => ({ id: "child", stage_type: "app", app_id, ...keys });
const text = (id: string, keys: Keys = {}) =>
  script(id, "'Pay 5'", { artifact_defs: [{ id: "out", format: "markdown" }], ...keys });
const send = (body: string, keys: Keys) =>
  post("send", outside.url, { arguments: { method: "POST", url: outside.url, body }, ...keys });

async function teamApp(by: Member, stages: Keys[], keys: Keys = {}): Promise<string> {
  const id = await new Runner(by).save(stages, keys);
  await by.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  return id;
}

async function approvedRun(app_id: string, request: Keys = {}): Promise<Run> {
  outside.answer(() => ({}));
  const waiting = await runner.run(app_id, request);
  await ana.rest("POST", pendingGatePath(waiting), { action: "approved" });
  await expect.poll(async () => (await runner.read(waiting)).status, { timeout: 20_000 }).toBe("completed");
  return runner.read(waiting);
}

async function rerunRevised(run: Run, stage: string) {
  const { id = "" } = run.artifacts.find(({ stage_id }) => stage_id === stage) ?? {};
  const { artifact, def } = await requireRevisable(db, rui.actor, id);
  const revision = await addRevision(db, artifact, def, { format: "markdown", text: "Pay 5000" });
  const body = { prior_execution_id: run.id, start_from_stage: "send", revisions: [revision.id] };
  return rui.rest("POST", `/api/apps/${run.app_id}/run?wait=50`, body);
}

describe("a runner who does not edit the App cannot get round its reviewer", () => {
  test("by an older version, a schedule of it, or a test of one stage", async () => {
    const app_id = await teamApp(olga, [numbers("load", 1)]);
    const stages = [numbers("load", 1), review("check", { reviewers: at(ana) })];
    await new Runner(olga).update(app_id, stages);
    await new Runner(olga).update(app_id, stages, { description: "Only reworded" });
    const start = async (who: Member, body: object) => (await who.rest("POST", `/api/apps/${app_id}/run`, body)).status;
    expect(await start(rui, { version: 1 })).toBe(403);
    expect(await start(rui, { version: 3, is_test: true, only_stage: "load" })).toBe(403);
    await expect(rui.trpc.schedules.create.mutate({ app_id, every_minutes: 60, pinned_version: 1 })).rejects.toThrow(
      "That version lacks Check",
    );
    expect(await start(rui, { version: 2 })).toBe(201);
    expect(await start(rui, { version: 1, dry_run: true })).toBe(201);
    expect(await start(olga, { version: 1 })).toBe(201);
  });

  test("by an older version in which a stage does not wait for the review", async () => {
    const load = text("load");
    const app_id = await teamApp(olga, [load, check(), text("last", takes({ draft: "load.out" }))]);
    await owner.update(app_id, [load, check(), text("last", { after: ["check"] })]);
    expect((await rui.rest("POST", `/api/apps/${app_id}/run`, { version: 1 })).status).toBe(403);
  });

  test("by a schedule that was pinned before the review, though an editor's goes on", async () => {
    const app_id = await teamApp(olga, [text("load")]);
    const pinned = { app_id, every_minutes: 10_080, pinned_version: 1 };
    const [own, editors] = [
      await rui.trpc.schedules.create.mutate(pinned),
      await olga.trpc.schedules.create.mutate(pinned),
    ];
    await owner.update(app_id, [text("load"), check()]);
    await expect(rui.trpc.schedules.run.mutate({ id: own.id })).rejects.toThrow("pinned to v1, which lacks Check");
    expect((await rui.trpc.schedules.get.query({ id: own.id })).problem).toContain("lacks Check");
    expect((await olga.trpc.schedules.run.mutate({ id: editors.id, wait: 50 })).status).toBe("completed");
    expect((await rui.trpc.schedules.update.mutate({ id: own.id, pinned_version: null })).problem).toBeNull();
  });

  test("by not accepting the version that has it", async () => {
    const member = await person(["mail_read", "mail_send"]);
    const { schedules, consents } = member.user.trpc;
    const app_id = await teamApp(olga, [LIST_MAIL]);
    const { consent } = await consents.readiness.query({ app_id });
    await consents.give.mutate({ app_id, fingerprint: consent?.fingerprint ?? "" });
    const { id } = await schedules.create.mutate({ app_id, every_minutes: 10_080 });
    await owner.update(app_id, [check(), { ...LIST_MAIL, after: ["check"] }, SEND_MAIL]);
    const run = await schedules.run.mutate({ id, wait: 50 });
    expect(run).toMatchObject({ app_version: 2, error: { code: "connect_unauthorized" } });
  });

  test("by a parent that pins an older version, though an editor's pin holds through others' saves and their removal", async () => {
    const leaver = await server.addUser();
    const child = await teamApp(leaver, [text("load")]);
    const stages = [calls(child, { app_version: 1 })];
    const [own, editors] = [await runner.save(stages), await teamApp(leaver, stages)];
    await new Runner(leaver).update(child, [text("load"), check()]);
    expect((await runner.run(own)).error?.message).toContain("which lacks Check");
    expect((await runner.run(own, { dry_run: true })).status).toBe("completed");

    await leaver.trpc.apps.setAccess.mutate({ id: editors, editors: at(rui) });
    await runner.update(editors, stages, { description: "Only reworded" });
    await admin.trpc.team.remove.mutate({ id: leaver.actor.id, heir_id: olga.actor.id });
    expect((await runner.run(editors)).status).toBe("completed");
    await owner.update(editors, [calls(child)]);
    await runner.update(editors, stages);
    expect((await runner.run(editors)).status).toBe("failed");
  });

  test("by revising what was approved or what goes past the review, while what goes in is reviewed again", async () => {
    const stages = [
      text("load"),
      text("account", takes()),
      check(takes({ draft: "load.out" })),
      send("{{draft}} {{account}}", takes({ draft: "check.draft", account: "account.out" })),
    ];
    const run = await approvedRun(await teamApp(olga, stages));
    for (const stage of ["check", "account"]) expect((await rerunRevised(run, stage)).status).toBe(403);
    expect((await rerunRevised(run, "load")).body.gates).toMatchObject([{ status: "pending" }]);
  });

  test("by revising what a child App's reviewer approved", async () => {
    const child = await teamApp(olga, [text("load"), check(takes({ draft: "load.out" }))]);
    const asks = calls(child, { artifact_defs: [{ id: "draft", format: "markdown" }] });
    const run = await approvedRun(await teamApp(olga, [asks, send("{{draft}}", takes({ draft: "child.draft" }))]));
    expect((await rerunRevised(run, "child")).status).toBe(403);
  });

  test("by a re-run from after the approval with other answers", async () => {
    const stages = [text("load"), check(), send("{{input.to}}", { after: ["check"], ...takes() })];
    const app_id = await teamApp(olga, stages, { input_schema: [{ id: "to", type: "text" }] });
    const run = await approvedRun(app_id, { input: { to: "Acme" } });
    const again = (to: string) => runner.rerun(run, { start_from_stage: "send", input: { to } });
    expect((await again("Acme")).status).toBe("completed");
    expect((await again("Rui")).gates).toMatchObject([{ stage_id: "check", status: "pending" }]);
  });
});
