import { expect } from "@playwright/test";
import { review, script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

const ORDERS = {
  name: "Order intake",
  input_schema: [{ id: "fault", label: "Fault", type: "text" }],
  stages: [script("file", "ctx.input.fault ? Promise.reject(new Error(ctx.input.fault)) : 1")],
};

test("the Automations page shows a failure first as it happens, and leads to the runs behind it", async ({
  page,
  user,
}) => {
  await page.goto("/schedules");
  await expect(page.getByText("Nothing runs by itself yet")).toBeVisible();
  await expect(page).toHaveURL(/\/automations\?kind=schedule$/);

  const { schedules, apps } = user.trpc;
  const app_id = (await user.rest("POST", "/api/apps", ORDERS)).body.id;
  const refunds = (await user.rest("POST", "/api/apps", { name: "Refunds", stages: [review("check")] })).body.id;
  await schedules.create.mutate({ app_id, name: "Mornings", cron: "0 6 * * 1-5", belongs_to: "app" });
  const input = { fault: "The warehouse is closed." };
  const nights = await schedules.create.mutate({ app_id, name: "Nights", every_minutes: 1440, input });
  await schedules.create.mutate({ app_id: refunds, name: "Weekly check", cron: "0 9 * * 1" });
  await apps.setAccess.mutate({ id: refunds, public_link: true });
  const hook = { app_id, kind: "webhook", config: { plain: true }, name: "Shop", enabled: true, belongs_to: "app" };
  await user.rest("POST", "/api/triggers", hook);

  await page.goto("/automations");
  const rows = page.getByRole("list", { name: "Automations" }).getByRole("listitem");
  await expect(rows).toHaveCount(5);
  await schedules.run.mutate({ id: nights.id });
  await expect(rows.first()).toContainText("The warehouse is closed.");
  await page.getByRole("button", { name: "Run now: Weekly check" }).click();
  await expect(page.getByRole("link", { name: "1 waiting review" })).toBeVisible();
  await page.getByRole("button", { name: "Pause: Mornings" }).click();
  await expect(page.getByRole("button", { name: "Resume: Mornings" })).toBeVisible();
  await page.getByRole("button", { name: "Alert when Shop is silent" }).click();
  await page.getByLabel("Expect an event at least every").fill("4");
  await page.getByLabel("Unit").selectOption("hours");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(rows.filter({ hasText: "Shop" })).toContainText("Alerts after 4 hours without a run");
  await expectAccessible(page);

  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByLabel("Search automations").fill("night");
  await expect(page).toHaveURL(/q=night/);
  await page.reload();
  await expect(rows).toHaveCount(1);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  await page.getByRole("link", { name: "1 failed" }).click();
  await expect(page.getByRole("table", { name: "Runs" }).getByRole("link")).toHaveCount(1);
  await expect(page.getByLabel("Automation", { exact: true })).toHaveValue(nights.id);
});

test("an editor names who gets an App's alerts, and sees what Slack lacks", async ({ page, user, server }) => {
  const colleague = await server.addUser("Olga Oncall");
  const app_id = (await user.rest("POST", "/api/apps", ORDERS)).body.id;
  await user.trpc.apps.setAccess.mutate({ id: app_id, shared_with_team: true });
  await page.goto(`/apps/${app_id}/settings#alerts`);
  const alerts = page.getByRole("region", { name: "Alerts" });
  await alerts.getByRole("button", { name: "Add a person or group" }).click();
  await page.getByRole("listbox").getByRole("option", { name: colleague.actor.email }).click();
  await alerts.getByLabel("Slack channel").fill("#orders");
  await expect(alerts.getByText("No shared Slack connect is granted")).toBeVisible();
  await alerts.getByLabel("A budget is nearly or fully spent").uncheck();
  await alerts.getByLabel("A review may wait for").fill("2");
  await alerts.getByRole("button", { name: "Save alerts" }).click();
  await expect(page.getByText("The alerts are saved.")).toBeVisible();
  await expectAccessible(page);
  expect(await user.trpc.alerts.get.query({ app_id })).toMatchObject({
    people: [colleague.actor.email],
    slack_channel: "#orders",
    kinds: expect.not.arrayContaining(["budget"]),
    review_minutes: 2880,
  });
});
