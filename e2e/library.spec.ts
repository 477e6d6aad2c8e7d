import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import { LIST_CITIES } from "./fixtures/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";
import { progress } from "./support/run-screen.ts";

function cards(page: Page, shelf: string): Locator {
  return page.getByRole("region", { name: shelf }).getByRole("listitem");
}

test("with no model, the sample runs in one click, and a second time on the same fork", async ({ page }) => {
  await page.goto("/");
  for (const waiting of [1, 2]) {
    await page.getByRole("button", { name: "Run the sample" }).click();
    await expect(progress(page)).toContainText("Waiting for you");
    await expect(page.getByRole("link", { name: `Inbox, ${waiting} waiting` })).toBeVisible();
    await page.getByRole("link", { name: "Apps", exact: true }).click();
    await expect(cards(page, "Your apps")).toHaveText([/Clean a Spreadsheet.*Waiting for you/]);
  }
  await expectAccessible(page);
  await page.getByRole("button", { name: "Account and theme" }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.reload();
  await expect(cards(page, "Templates")).not.toHaveCount(0);
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expectAccessible(page);
});

test("Import lists every problem, and takes back what Export wrote", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("button", { name: "Import" }).click();
  const dialog = page.getByRole("dialog");
  const [definition, submit] = [dialog.getByLabel("Definition"), dialog.getByRole("button", { name: "Import" })];
  await definition.fill('{\n  "name": "Cities"\n  "stages": []\n}');
  await expect(dialog.getByRole("alert")).toHaveText("This is not valid JSON. Line 3, column 3: a comma is missing.");
  const stages = [{ id: "write", goal: "Compare {{one}} with {{other}}.", skills: ["http"] }];
  await definition.fill(JSON.stringify({ name: "Broken", stages }));
  await expect(dialog.getByRole("alert").getByRole("listitem")).toContainText([/one/, /other/]);
  await expect(dialog.getByRole("region", { name: "What it needs" })).toContainText("Skills http");
  await expect(submit).toBeDisabled();
  await expectAccessible(page);
  await definition.fill(JSON.stringify({ name: "Cities", stages: [LIST_CITIES] }));
  await submit.click();

  await page.getByRole("navigation", { name: "Cities" }).getByRole("link", { name: "Settings" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Export" }).click(),
  ]);
  await page.goto("/");
  await page.getByRole("button", { name: "Import" }).click();
  const buffer = await readFile(await download.path());
  await dialog
    .locator("input[type=file]")
    .setInputFiles({ name: download.suggestedFilename(), mimeType: "application/json", buffer });
  await expect(dialog.getByRole("heading", { name: "Cities 1 stage" })).toBeVisible();
  await submit.click();
  await expect(page.getByRole("group", { name: /^List/ })).toBeVisible();
});

test("the search looks in names and tags, and stays in the address", async ({ page, user }) => {
  await user.trpc.apps.create.mutate({ definition: { name: "Résumé Check", tags: ["2027"] } });
  await user.trpc.apps.create.mutate({ definition: { name: "Weekly Report" } });
  await page.goto("/?show=mine");
  await expect(cards(page, "Your apps")).toHaveCount(2);
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("2027 resume");
  await expect(cards(page, "Your apps")).toHaveText([/Résumé Check/]);
  await page.reload();
  await expect(cards(page, "Your apps")).toHaveText([/Résumé Check/]);
});

test("an App is shared, archived and brought back", async ({ page, user, server, openAs }) => {
  const teammate = await server.addUser("Teammate");
  const { id } = await user.trpc.apps.create.mutate({ definition: { name: "Towns", stages: [LIST_CITIES] } });
  const theirs = await openAs(teammate);
  await theirs.goto(`/apps/${id}/run`);
  await expect(theirs.getByRole("alert")).toContainText("not shared with you");

  await page.goto(`/apps/${id}/settings`);
  await page.getByRole("button", { name: "Who can run it" }).click();
  await page.getByRole("menuitemradio", { name: "Admins only" }).click();
  await expect(page.getByRole("button", { name: "Who can run it: Admins only" })).toBeVisible();
  await page.getByRole("button", { name: "Add an editor" }).click();
  await page.getByRole("menuitem", { name: teammate.actor.email }).click();
  await expect.poll(async () => (await user.trpc.apps.get.query({ id })).editors).toEqual([teammate.actor.email]);
  await theirs.reload();
  await expect(theirs.getByText("Only admins may run this App")).toBeVisible();

  await expectAccessible(page);
  await page.getByRole("button", { name: "Archive" }).click();
  await expect(page.getByRole("dialog")).toContainText("Teammate can no longer open it");
  await page.getByRole("dialog").getByRole("button", { name: "Archive" }).click();
  await expect(page).toHaveURL("/");
  await expect(cards(page, "Your apps")).toHaveCount(0);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(cards(page, "Your apps")).toHaveText([/Towns/]);
});
