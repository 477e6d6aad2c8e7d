import { expect } from "@playwright/test";
import { Runner } from "../server/kernel/testing/runner.ts";
import { numbers, post, review, script, takes } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { panel, pick, saveVersion, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, trace } from "./support/run-screen.ts";

test("“is not empty” holds the mail back for a table of no rows, and the test says why", async ({
  page,
  user,
  service,
}) => {
  const mail = post("mail", service.route().url, takes({ rows: "load.out" }));
  await openDesign(page, user, { name: "Late orders", stages: [numbers("load", 0), mail] });
  await selectCard(page, "Mail");
  const condition = await unfold(page, "Run only if");
  await condition.getByRole("button", { name: "Add a rule" }).click();
  await pick(condition, "Name", "rows");
  await expect(condition).toContainText("is not empty");
  await panel(page).getByRole("button", { name: "Test stage", exact: true }).click();
  await expect(trace(page)).toHaveText(/^Skipped: its condition was false\s*rows != null\s*rows is empty$/);
  await expectAccessible(page);
});

test("a review opens for the one branch that ran, and a stage behind another says what it lacked", async ({
  page,
  user,
}) => {
  const branch = (id: string, run_if: string) => ({ ...numbers(id, 2), ...takes(), run_if });
  const stages = [
    branch("small", "false"),
    branch("large", "true"),
    review("check", takes({ small: "small.out", large: "large.out" })),
    script("ship", "1", takes({ rows: "check.small" })),
  ];
  const { appId, runId } = await openRun(page, user, { name: "Orders", stages });
  await expect(progress(page)).toContainText("Waiting for you");
  await page.getByRole("button", { name: /^Approve 2 rows/ }).click();
  await expect(progress(page)).toContainText("Completed");
  await page.goto(`/apps/${appId}/runs/${runId}?stage=ship`);
  await expect(trace(page)).toContainText("Check got nothing from small.out to pass on");
});

test("a run whose child left items out says so on its page, in lists, in the Inbox and to outsiders", async ({
  page,
  user,
}) => {
  const each = { ...takes({ rows: "load.out" }), for_each: { over: "rows", on_error: "skip" } };
  const send = script("send", "ctx.item.n % 2 ? ctx.item.n : ctx.item.no.such", each);
  const child = await user.trpc.apps.create.mutate({
    definition: { name: "Send", stages: [numbers("load", 5), send] },
  });
  const call = { id: "call", stage_type: "app", app_id: child.id, artifact_defs: [{ id: "out", format: "json" }] };
  const { id: app_id } = await user.trpc.apps.create.mutate({ definition: { name: "Reminders", stages: [call] } });
  const schedule = await user.trpc.schedules.create.mutate({ app_id, name: "Weekly", every_minutes: 10_080 });
  const run = await user.trpc.schedules.run.mutate({ id: schedule.id, wait: 50 });
  const SAID = "Completed, 2 left out";

  await page.goto("/inbox");
  await page.getByRole("link", { name: /^Reminders left items out/ }).click();
  await expect(progress(page)).toContainText(SAID);
  const notice = page.getByRole("status").filter({ hasText: "2 items were left out" });
  await expect(notice.getByRole("link", { name: "Open the run of Send" })).toBeVisible();
  await expectAccessible(page);

  await page.goto(`/apps/${app_id}/runs`);
  await expect(page.getByRole("table", { name: "Runs" })).toContainText(SAID);
  await page.goto(`/schedules?schedule=${schedule.id}`);
  await expect(page.getByRole("listitem").filter({ hasText: "Open the run" })).toContainText(SAID);
  await page.goto("/");
  await expect(page.getByRole("link", { name: /^Ran .*, 2 left out$/ }).first()).toBeVisible();

  await user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
  const share = await user.trpc.shares.create.mutate({ execution_id: run.id });
  await page.goto(`/s/${share.id}`);
  await expect(progress(page)).toContainText(SAID);
  await expect(page.getByText("2 items were left out")).toBeVisible();
});

test("“is on or before” a day keeps that day's afternoon, whose time goes only when the column asks", async ({
  page,
  user,
}) => {
  const load = {
    id: "load",
    stage_type: "script",
    script_code: 'export default () => ({ rows: [{ day: "2027-03-31 14:00" }, { day: "2027-04-01 09:00" }] })',
    artifact_defs: [{ id: "rows", format: "csv", columns: [{ name: "day", type: "date" }] }],
  };
  const march = {
    id: "march",
    stage_type: "tool",
    tool: "table_filter",
    artifact_defs: [{ id: "kept", format: "csv" }],
  };
  const stages = [load, { ...march, arguments: { condition: 'item.day == "2027-03-31"' } }];
  const appId = await openDesign(page, user, { name: "Orders", stages });
  const runner = new Runner(user);
  await selectCard(page, "March");
  await pick(panel(page), "Test", "is on or before");
  await saveVersion(page, 2);
  expect(await runner.output(await runner.run(appId), "march")).toBe("day\r\n2027-03-31 14:00\r\n");

  await selectCard(page, "Load");
  await pick(await unfold(page, "Produces rows"), "Type of day", "Date, no time");
  await saveVersion(page, 3);
  expect(await runner.output(await runner.run(appId), "march")).toBe("day\r\n2027-03-31\r\n");
});
