import { expect, type Page } from "@playwright/test";
import { script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

const REPORT = {
  name: "Sales report",
  input_schema: [{ id: "region", label: "Region", type: "text", required: true }],
  stages: [script("sum", "`Sales in ` + ctx.input.region", { name: "Add up" })],
};

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("a schedule that is handed over is another editor's to run and change, and neither overwrites the other", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const editor = await server.addUser("Mei Chen");
  const { id: app_id } = (await user.rest("POST", "/api/apps", REPORT)).body;
  await user.rest("PUT", `/api/apps/${app_id}/access`, { editors: [editor.actor.email] });
  const made = { app_id, name: "Weekly", cron: "0 6 * * 1", input: { region: "North" } };
  const { id } = await user.trpc.schedules.create.mutate(made);

  await page.goto(`/apps/${app_id}/schedules`);
  await button(page, "Hand over to the App").click();
  await expect(page.getByRole("dialog")).toContainText("Mei Chen and anyone who is made an editor later can then see");
  await expectAccessible(page);
  await button(page, "Hand over").click();
  await expect(button(page, "Make it only mine")).toBeVisible();

  const theirs = await openAs(editor);
  await theirs.goto(`/apps/${app_id}/schedules?schedule=${id}&edit=true`);
  await theirs.getByLabel("Region").fill("South");
  await user.trpc.schedules.update.mutate({ id, name: "Mondays" });
  await button(theirs, "Save").click();
  await button(theirs, "Show it with both changes").click();
  await expect(theirs.getByLabel("Name", { exact: true })).toHaveValue("Mondays");
  await theirs.getByLabel("Region").press("Enter");
  await button(theirs, "Run now").click();
  await expect(theirs.getByRole("region", { name: "History" })).toContainText("South");

  await page.goto(`/apps/${app_id}/runs`);
  await page.getByLabel("Person").selectOption("The App itself");
  await expect(page.getByRole("row", { name: /South/ })).toContainText("Mei Chen, for the App");
  await page.getByRole("link", { name: "South" }).click();
  await page.getByRole("link", { name: "Mondays" }).click();
  await expect(button(page, "Run now")).toBeVisible();

  await user.trpc.apps.setAccess.mutate({ id: app_id, run_role: "admins" });
  await theirs.reload();
  await expect(theirs.getByText("You can see this, but not change or start it")).toBeVisible();
  await expect(button(theirs, "Run now")).toBeHidden();
});

test("an editor's new trigger is the App's, and a change that crosses another's is not saved unseen", async ({
  page,
  user,
}) => {
  const { id: app_id } = (await user.rest("POST", "/api/apps", REPORT)).body;
  await page.goto(`/apps/${app_id}/triggers/new-webhook`);
  await expect(page.getByRole("radio", { name: "The App" })).toBeChecked();
  await expectAccessible(page);
  await button(page, "Create its address").click();
  await page.getByLabel("Name", { exact: true }).fill("Mine");
  const [trigger] = (await user.trpc.triggers.list.query({ app_id })).items;
  expect(trigger?.belongs_to).toBe("app");
  await user.trpc.triggers.update.mutate({ id: trigger?.id ?? "", name: "Theirs" });
  await expect(page.getByText("Its name changed while you were editing")).toBeVisible({ timeout: 15_000 });
  await button(page, "Replace with mine").click();
  await expect(page.getByRole("heading", { name: /^Mine/ })).toBeVisible();

  await page.goto(`/apps/${app_id}/triggers/new-mail`);
  await page.getByLabel("Mailbox").selectOption("imap");
  await expect(page.getByRole("radio", { name: "Only me" })).toBeChecked();
  await page.getByRole("radio", { name: "The App" }).check();
  await expect(button(page, "Grant a shared connect")).toBeVisible();
});
