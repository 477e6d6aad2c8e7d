import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { createLeads, find } from "../server/features/stored-tables/testing/stages.ts";
import { Runner } from "../server/kernel/testing/runner.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

const csv = (name: string, text: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

function paste(page: Page, text: string): Promise<void> {
  return page.evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, text);
}

test.use({ hasTouch: true });

test("a table is made, typed in and pasted into by keyboard, and shows what others write", async ({ page, user }) => {
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const cell = (name: string) => page.getByRole("gridcell", { name, exact: true });
  const { keyboard } = page;
  await page.goto("/");
  await page.getByRole("link", { name: "Tables" }).click();
  await button("New table").first().click();
  await page.getByLabel("Name", { exact: true }).fill("Leads");
  await page.getByLabel("Add a column").fill("email, company, score");
  await keyboard.press("Enter");
  await page.getByLabel("Type of score").selectOption("Number");
  await button("Create table").click();

  await button("Add row").click();
  const path = `/api${new URL(page.url()).pathname}/rows`;
  const stored = async () => (await user.rest("GET", path)).body.map((row: object) => Object.values(row).join());
  await keyboard.type("ada@example.com");
  await keyboard.press("Tab");
  await keyboard.type("Looms");
  await keyboard.press("Tab");
  await keyboard.type("many");
  await keyboard.press("Enter");
  await expect(page.getByText('score: expected a number, got "many".')).toBeVisible();
  await page.getByLabel("score, new row").fill("7.50");
  await keyboard.press("Enter");
  await expect(cell("7.5")).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "1 row" })).toBeVisible();
  await paste(page, "Email\tCompany\tScore\nbo@example.com\tBolts\t3\ncy@example.com\tCogs\t12\n");
  await expect(cell("Cogs")).toBeVisible();

  await user.rest("PUT", path, { rows: [{ email: "bo@example.com", score: 4 }, { email: "di@example.com" }] });
  await cell("Bolts").click();
  await keyboard.type("Nuts");
  await cell("Cogs").click();
  await expect(cell("di@example.com")).toBeVisible();
  await expect.poll(stored).toContain("bo@example.com,Nuts,4");

  await expect(cell("Cogs")).toBeVisible();
  await keyboard.press("ArrowLeft");
  await keyboard.type("ada@example.com\n");
  await expect(page.getByText('Another row has the key "ada@example.com" already')).toBeVisible();
  await cell("ada@example.com").click();
  await keyboard.press("Shift+ArrowDown");
  await keyboard.press("ControlOrMeta+Delete");
  await expect.poll(stored).toHaveLength(2);
  await keyboard.press("ControlOrMeta+z");
  await keyboard.press("ControlOrMeta+z");
  await expect
    .poll(stored)
    .toEqual(["ada@example.com,Looms,7.5", "bo@example.com,Bolts,4", "cy@example.com,Cogs,12", "di@example.com,,"]);

  await cell("Looms").click();
  await keyboard.press("Tab");
  await keyboard.press("ControlOrMeta+x");
  await expect.poll(stored).toContain("ada@example.com,Looms,");
  await keyboard.press("ControlOrMeta+v");
  await expect.poll(stored).toContain("ada@example.com,Looms,7.5");
  await cell("Bolts").tap();
  await cell("Bolts").tap();
  await expect(page.getByLabel("company, row 2")).toBeFocused();
  await keyboard.press("Escape");
  await keyboard.press("ControlOrMeta+a");
  await expect(button("Delete 4 rows")).toBeVisible();

  await button("score").click();
  await expect(page.getByRole("row").nth(1)).toContainText("Bolts");
  await keyboard.press("ControlOrMeta+f");
  await keyboard.type("COG");
  await expect(page.getByText("1 of 4 rows")).toBeVisible();
  await expectAccessible(page);
});

test("a table comes from a file, takes another, changes a type without loss, and is restored", async ({ page }) => {
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const parts = Array.from({ length: 3000 }, (_, at) => `P-${at},Part ${at},${at === 2 ? "n/a" : at % 90}\n`);
  await page.goto("/tables");
  await button("New table").first().click();
  await page.locator("input[type=file]").setInputFiles(csv("Stock.csv", `sku,name,count\n${parts.join("")}`));
  await expect(page.getByLabel("Key: sku")).toBeChecked();
  await expect(page.getByText("3,000 rows")).toBeVisible();
  await button("Create table").click();
  await page.getByRole("gridcell", { name: "P-0", exact: true }).click();
  await page.keyboard.press("ControlOrMeta+End");
  await expect(page.getByRole("gridcell", { name: "Part 2999" })).toBeVisible();

  await button("Columns").click();
  await page.getByLabel("Type of count").selectOption("Number");
  await button("Save").click();
  await expect(page.getByRole("region", { name: "Rows that would not fit" })).toContainText("P-2countn/a");
  await expectAccessible(page);
  await button("Cancel").click();

  await button("Import").click();
  await page
    .locator("input[type=file]")
    .setInputFiles(csv("more.csv", "SKU;Count;Shelf\nP-2;0;A\nP-3;3;A\n=new;1;B\n"));
  await expect(page.getByText("1 row to add · 1 to change · 1 the same already")).toBeVisible();
  await button("Import 2 rows").click();
  await button("Columns").click();
  await page.getByLabel("Type of count").selectOption("Number");
  await button("Remove name").click();
  await button("Save").click();
  await expect(page.getByText("Removing name deletes its 3,000 values")).toBeVisible();
  // A second press of the same button so soon would count as a double click.
  await page.keyboard.press("Shift");
  await button("Save, and lose these values").press("Enter");
  await expect(page.getByRole("columnheader")).toHaveText(["Row", "sku", "count"]);

  await button("Export").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "CSV" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toMatch(/P-2999,29\r\n'=new,1\r\n$/);

  await button("Share").click();
  await page.getByLabel("The team").selectOption("Can read the rows");
  await button("Save").click();
  await expect(page.getByText("Team", { exact: true })).toBeVisible();
  await button("More").click();
  await page.getByRole("menuitem", { name: "Delete…" }).click();
  await expect(page.getByText("No App uses it.")).toBeVisible();
  await button("Delete table").click();
  await page
    .getByText("Stock is archived.")
    .locator("xpath=ancestor::li")
    .getByRole("button", { name: "Undo" })
    .click();
  await expect(page.getByRole("link", { name: /^Stock/ })).toContainText("3,001 rows");
});

test("taking access to a table away first names the Apps that use it", async ({ page, user }) => {
  const runner = new Runner(user);
  const id = await createLeads(runner);
  await runner.call("PUT", `/api/tables/${id}/access`, { visibility: "team" });
  await runner.save([find("look", id)], { name: "Lead report" });
  await page.goto(`/tables/${id}`);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("The team").selectOption("Has no access");
  await expect(page.getByRole("dialog")).toContainText(/used by Lead report.*fail for the rest of the team/);
});
