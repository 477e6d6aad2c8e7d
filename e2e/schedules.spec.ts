import { expect } from "@playwright/test";
import { script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

const REPORT = {
  name: "Sales report",
  input_schema: [
    { id: "region", label: "Region", type: "text", required: true },
    { id: "period", label: "Period", type: "daterange", required: true },
  ],
  stages: [script("sum", "`Sales in ` + ctx.input.region", { name: "Add up" })],
};
const ARCHIVE = {
  name: "Archive",
  input_schema: [{ id: "note", label: "Note", type: "text", required: true }],
  stages: [script("keep", "Promise.reject(new Error(`No room for ` + ctx.input.note))")],
};

test("a schedule feeds another App, whose failure reaches the Inbox", async ({ page, user }) => {
  const report = (await user.rest("POST", "/api/apps", REPORT)).body;
  const archive = (await user.rest("POST", "/api/apps", ARCHIVE)).body;
  const button = (name: string) => page.getByRole("button", { name, exact: true });

  await page.goto(`/apps/${archive.id}/triggers`);
  await page.getByRole("link", { name: "Webhook" }).click();
  await page.getByLabel("Who sends it").selectOption("plain");
  await button("Create its address").click();
  const address = await page.getByRole("textbox", { name: "Address" }).inputValue();
  await button("Turn on").click();
  await expect(button("Pause")).toBeVisible();

  await page.goto(`/apps/${report.id}/settings`);
  await button("Add a webhook").click();
  await page.getByLabel("Address", { exact: true }).fill(address);
  await page.getByLabel("Choose what the body holds").click();
  await page.getByLabel("Key 1", { exact: true }).fill("note");
  await button("Insert into value 1").click();
  await page.getByRole("menuitem", { name: "Out from Add up", exact: true }).click();
  await button("Add webhook").click();
  await expect(page.getByLabel("Signing secret", { exact: true })).toHaveValue(/^whsec_/);
  await button("Done").click();

  await page.getByRole("navigation", { name: report.name }).getByRole("link", { name: "Schedules" }).click();
  await page.getByRole("link", { name: "New schedule" }).click();
  await page.getByLabel("Repeat").selectOption("On weekdays");
  await page.getByLabel("At", { exact: true }).fill("06:00");
  await page.getByLabel("Time zone").click();
  await page.getByRole("option", { name: "Asia/Taipei" }).click();
  await expect(page.getByRole("list", { name: "The next five times" }).getByText("06:00", { exact: true })).toHaveCount(
    5,
  );
  await page.getByLabel("Period", { exact: true }).selectOption("The last 7 days");
  await button("Create schedule").click();
  await expect(page.getByText("Region is required.")).toBeVisible();
  await page.getByLabel("Region").fill("the north");
  await expect(page.getByText("Region is required.")).toBeHidden();
  await expectAccessible(page);
  await button("Create schedule").click();

  await button("Run now").click();
  await expect(page.getByRole("region", { name: "History" })).toContainText("Completed");
  await page.getByRole("link", { name: "Inbox, 1 waiting" }).click();
  await expect(page.getByText("No room for Sales in the north")).toBeVisible();
  await page.getByRole("link", { name: /Archive failed, started by a webhook/ }).click();
  await expect(page).toHaveURL(new RegExp(`/apps/${archive.id}/runs/`));
  await expect(page.getByRole("link", { name: "Inbox", exact: true })).toBeVisible();
});
