import type { KyselyPlugin } from "kysely";
import { expect, test } from "vitest";
import type { Runner } from "../../kernel/testing/runner.ts";
import { review, script } from "../../kernel/testing/stages.ts";
import { recordSpending } from "../budgets/index.ts";
import { LIST_MAIL, startConnectRig } from "../connects/testing/connect-rig.ts";
import { requireRun } from "../runs/index.ts";
import { listOpenAutomations } from "./list-automations.ts";

const { server, outside, google, person } = await startConnectRig();
const { db, services } = server;

const FORM = { input_schema: [{ id: "note", type: "text" }] };
const FICKLE = [script("work", "ctx.input.note ? Promise.reject(new Error(ctx.input.note)) : 1")];

const list = (by: Runner, query = "") => by.call("GET", `/api/automations${query}`);
const names = async (by: Runner, query = "") => (await list(by, query)).map(({ name }: { name: string }) => name);
const schedule = (by: Runner, app_id: string, name: string, keys: object = {}) =>
  by.call("POST", "/api/scheduled-tasks", { app_id, name, every_minutes: 60, ...keys });
const runNow = (by: Runner, { id }: { id: string }) => by.call("POST", `/api/scheduled-tasks/${id}/run?wait=50`);

test("the list has one's own and those of the Apps that one edits, and none of a colleague's", async () => {
  const [owner, editor, member] = [await person(), await person(), await person()];
  const app_id = await owner.save(FICKLE, FORM);
  const access = { id: app_id, shared_with_team: true, public_link: true, editors: [editor.user.actor.email] };
  await owner.user.trpc.apps.setAccess.mutate(access);
  await schedule(owner, app_id, "Team’s", { belongs_to: "app" });
  await schedule(owner, app_id, "Owner’s", { enabled: false });
  await schedule(member, app_id, "Member’s");
  const hook = { app_id, kind: "webhook", config: { plain: true }, name: "Café orders", enabled: true };
  await editor.call("POST", "/api/triggers", hook);
  await editor.user.trpc.webhooks.create.mutate({ app_id, url: outside.url, belongs_to: "app" });

  expect(await list(editor)).toMatchObject([
    { kind: "trigger", belongs_to: "me", state: "active", version: 1, app_name: "Test App" },
    { kind: "public_link", belongs_to: "owner", can_change: false },
    { name: "Team’s", belongs_to: "app", can_change: true, next_at: expect.any(String) },
    { kind: "webhook", version: null },
  ]);
  expect(await names(member)).toEqual(["Member’s"]);
  expect(await names(owner, "?state=paused")).toEqual(["Owner’s"]);
  expect(await names(editor, "?q=CAFE%20test")).toEqual(["Café orders"]);
  expect(await names(owner, "?kind=schedule&limit=1&cursor=1")).toEqual(["Team’s"]);
});

test("a failure comes first, and a re-run counts for the schedule unless it is a test", async () => {
  const owner = await person();
  const app_id = await owner.save(FICKLE, FORM);
  await runNow(owner, await schedule(owner, app_id, "A sound one"));
  const broken = await schedule(owner, app_id, "Broken", { input: { note: "No room" } });
  const failed = await runNow(owner, broken);
  expect(await list(owner)).toMatchObject([
    { id: broken.id, needs_attention: true, failures: 1, problem: expect.stringContaining("No room") },
    { needs_attention: false, failures: 0, last_run: { status: "completed" } },
  ]);

  await owner.rerun(failed, { input: {}, is_test: true });
  const again = await owner.rerun(failed, { input: {} });
  expect((await list(owner))[1]).toMatchObject({ needs_attention: false, failures: 1, last_run: { id: again.id } });
  const runs = await owner.call("GET", `/api/app-executions?automation_id=${broken.id}`);
  expect(runs).toMatchObject([{ id: again.id }, { id: failed.id }]);
});

test("a child run's review and cost count, and the cost outlasts the runs", async () => {
  const owner = await person();
  const child = await owner.save([review("check")]);
  const app_id = await owner.save([{ id: "call", stage_type: "app", app_id: child }]);
  const run = await runNow(owner, await schedule(owner, app_id, "Parent"));
  const { id } = await db.selectFrom("runs").select("id").where("parent_run_id", "=", run.id).executeTakeFirstOrThrow();
  await recordSpending(services, await requireRun(db, id), 0.25);
  await recordSpending(services, await requireRun(db, run.id), 0.5);
  expect(await list(owner)).toMatchObject([
    { waiting_reviews: 1, cost_usd: 0.75, last_run: { id: run.id, waiting: true } },
  ]);
  await owner.cancel(run);
  await db.deleteFrom("runs").where("id", "=", run.id).execute();
  expect(await list(owner)).toMatchObject([{ waiting_reviews: 0, cost_usd: 0.75, last_run: null }]);
});

test("the state follows a connect, the live version and the App's form", async () => {
  const owner = await person();
  const app_id = await owner.save([LIST_MAIL]);
  await schedule(owner, app_id, "Mail");
  expect(await list(owner)).toMatchObject([{ state: "lacks_connect", problem: expect.stringContaining("Google") }]);
  await google.authorize(owner.user, ["mail_read"]);
  expect(await list(owner)).toMatchObject([{ state: "active", problem: null, is_stale: false }]);
  await owner.update(app_id, [LIST_MAIL], { input_schema: [{ id: "region", type: "text", required: true }] });
  expect(await list(owner)).toMatchObject([{ state: "problem", version: 2, needs_attention: true }]);
  await owner.call("PUT", `/api/apps/${app_id}/live`, { version: 1 });
  expect(await list(owner)).toMatchObject([{ state: "active", version: 1 }]);
});

test("the list takes as many statements for forty automations as for one", async () => {
  const owner = await person();
  const app_id = await owner.save(FICKLE, FORM);
  async function statements(): Promise<number> {
    let count = 0;
    const counter: KyselyPlugin = {
      transformQuery: ({ node }) => node,
      transformResult: async ({ result }) => {
        count++;
        return result;
      },
    };
    await expect.poll(() => list(owner)).not.toContainEqual(expect.objectContaining({ is_stale: true }));
    await listOpenAutomations({ ...services, db: db.withPlugin(counter) }, owner.user.actor);
    return count;
  }
  await schedule(owner, app_id, "First");
  const forOne = await statements();
  for (let made = 1; made < 40; made++) await schedule(owner, app_id, `Number ${made}`);
  expect(await statements()).toBe(forOne);
});
