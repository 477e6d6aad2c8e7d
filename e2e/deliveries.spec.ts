import { expect } from "@playwright/test";
import { Runner } from "../server/kernel/testing/runner.ts";
import { script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";

const ORDER = { name: "Orders", input_schema: [{ id: "customer", type: "text" }] };

test("failing deliveries are told apart, and sent together after an outage", async ({ page, user, service }) => {
  let status = 503;
  const receiver = service.route(() => ({ status }));
  const runner = new Runner(user);
  const app_id = await runner.save([script("one", "1")], ORDER);
  const { id } = await user.trpc.webhooks.create.mutate({ app_id, url: receiver.url });
  for (const customer of ["Acme Freight", "Harbour Foods"]) await runner.run(app_id, { input: { customer } });

  await expect
    .poll(async () => (await user.rest("GET", "/api/automations?state=attention")).body)
    .toMatchObject([{ id, last_delivery: { status: "retrying" } }]);
  await page.goto(`/apps/${app_id}/settings?deliveries=${id}`);
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("link")).toHaveText(["Harbour Foods", "Acme Freight"]);
  await expect(dialog.getByRole("button", { name: "Try now" })).toHaveCount(2);
  await expect(dialog.getByText("2 runs have not been delivered")).toBeVisible();
  await expectAccessible(page);
  const sendAll = dialog.getByRole("button", { name: "Send them all now" });
  await page.route("**/webhooks.sendUndelivered*", (route) => {
    status = 200;
    return route.continue();
  });
  await sendAll.click();
  await expect(dialog.getByText("Delivered", { exact: true })).toHaveCount(2);
  await expect(sendAll).toBeHidden();
  expect(new Set(receiver.received.map(({ key }) => key)).size).toBe(2);
});

test("a schedule says that its results cannot be emailed, and the audit log has its recipients", async ({
  page,
  user,
}) => {
  const app_id = await new Runner(user).save([script("one", "1")], ORDER);
  const { id } = await user.trpc.schedules.create.mutate({ app_id, name: "Weekly", every_minutes: 600 });
  await user.trpc.schedules.update.mutate({ id, email_to: ["team@example.com"] });

  await page.goto(`/apps/${app_id}/schedules?schedule=${id}`);
  await expect(page.getByRole("status").filter({ hasText: "no mail server" })).toBeVisible();
  await page.getByRole("button", { name: "Run now" }).click();
  await expect(page.getByText("Not emailed to team@example.com.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Email them now…" }).click();
  await page.getByRole("button", { name: "Send the results" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("no mail server");

  await page.goto(`/settings/audit?person=${user.actor.id}`);
  const entry = page.getByRole("row").filter({ hasText: "from none to team@example.com" });
  await expect(entry).toContainText(user.actor.email);
});
