import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";
import { produce } from "./support/produce.ts";
import { results } from "./support/run-screen.ts";

const ORDERS = [{ id: "orders", format: "csv" }];
const orders = (count: number): string => `{ orders: Array.from({ length: ${count} }, (_, n) => ({
  customer: n === ${count - 2} ? "=Müller & Söhne" : "Customer " + n,
  city: ["Lyon", "Osaka", "Lima", "Oslo"][n % 4],
  total: n,
  day: "2027-0" + (1 + (n % 9)) + "-15",
})) }`;

/** Opens the filter on a column, lets `fill` set it, and closes it. */
async function filterBy(page: Page, column: string, fill: (fields: Locator) => Promise<void>): Promise<void> {
  await page.getByRole("button", { name: "Filter by column" }).click();
  const fields = page.getByRole("dialog", { name: "Column filter" });
  await fields.getByLabel("Column").selectOption(column);
  await fill(fields);
  await page.keyboard.press("Escape");
  await expect(fields).toBeHidden();
}

async function downloaded(page: Page, button: Locator): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await download.path(), "utf8");
}

test("all of 100,000 rows are searched and filtered, and a download says which it takes", async ({ page, user }) => {
  const run = await produce(user, ORDERS, orders(100_000));
  await page.goto(`/apps/${run.app_id}/runs/${run.id}`);
  const table = results(page);
  await expect(table.getByRole("cell", { name: "Customer 0" })).toBeVisible();
  await page.keyboard.press("Control+f");
  await page.keyboard.type("muller");
  await expect(table.getByRole("status")).toHaveText("1 of 100,000 rows");
  await expect(table.locator("mark")).toHaveText(["Müller"]);
  expect(await downloaded(page, table.getByRole("button", { name: "Download 1 matching row" }))).toBe(
    "\uFEFFcustomer,city,total,day\r\n'=Müller & Söhne,Lima,99998,2027-09-15\r\n",
  );
  const all = await downloaded(page, table.getByRole("link", { name: "Download all of orders.csv" }));
  expect(all.trimEnd().split("\r\n").length).toBe(100_001);
  await table.getByRole("button", { name: "Show all" }).click();

  await filterBy(page, "city", (fields) => fields.getByRole("checkbox", { name: "Oslo 25,000" }).check());
  await filterBy(page, "total", async (fields) => {
    await fields.getByLabel("At least").fill("lots");
    await expect(fields.getByRole("alert")).toHaveText("Enter a number.");
    await fields.getByLabel("At least").fill("99,900");
    await expectAccessible(page);
  });
  await expect(table.getByRole("status")).toHaveText("25 of 100,000 rows");
  await filterBy(page, "day", (fields) => fields.getByLabel("To", { exact: true }).fill("2027-01-15"));
  await expect(table.getByRole("row")).toContainText(["customer", "99927", "99963", "99999"]);
  await table.getByRole("button", { name: "Remove the filter on total" }).click();
  await expect(table.getByRole("status")).toHaveText("2,778 of 100,000 rows");
});

test("a shared table is searched and copied on a phone", async ({ page, user, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.setViewportSize({ width: 390, height: 800 });
  const run = await produce(user, ORDERS, orders(500));
  await user.trpc.apps.setAccess.mutate({ id: run.app_id, visibility: "team" });
  await page.goto((await user.trpc.shares.create.mutate({ artifact_id: run.artifacts[0]?.id })).url);
  await expect(page.getByRole("searchbox", { name: "Search rows" })).toBeVisible();
  await page.keyboard.press("Control+f");
  await page.keyboard.type("customer 499");
  await page.getByRole("button", { name: "Copy 1 matching row" }).click();
  await expect(page.getByText("Copied 1 matching row")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^customer,city,total,day\s+Customer 499,/);
  await expect(page.getByRole("button", { name: "Copy all rows" })).toBeVisible();
});

test("under a filter, a review changes only the rows shown, and says that it sends the rest", async ({
  page,
  user,
}) => {
  const run = await produce(user, ORDERS, orders(8), { id: "review", stage_type: "human", human_message: "Check." });
  await page.goto(`/apps/${run.app_id}/runs/${run.id}`);
  const review = page.getByRole("region", { name: "Review", exact: true });
  await review.getByRole("button", { name: "Add a row" }).click();
  await page.keyboard.type("Elm\n");
  await page.keyboard.press("Control+f");
  await page.keyboard.type("lyon");
  await expect(review).toContainText("2 of 9 rows shown. Approving also sends 7 hidden rows.");
  await review.getByRole("checkbox", { name: "Keep all matching rows" }).uncheck();
  await review.getByRole("button", { name: "Show all" }).click();

  await filterBy(page, "city", (fields) => fields.getByRole("checkbox", { name: "Oslo" }).check());
  await review.getByRole("button", { name: "Edit many rows" }).click();
  const bulk = page.getByRole("dialog", { name: "Edit many rows" });
  await bulk.getByLabel("Column").selectOption("city");
  await bulk.getByLabel("New text").fill("Bergen");
  await bulk.getByRole("button", { name: "Change 2 cells" }).click();
  await expect(review.getByText("Bergen")).toHaveCount(2);

  await review.getByRole("button", { name: "Drop the hidden rows" }).click();
  await expect(review.getByRole("button", { name: "Approve 2 rows and continue" })).toBeVisible();
  await review.getByRole("grid").press("Control+z");
  await expectAccessible(page);
  await review.getByRole("button", { name: "Approve 7 rows and continue" }).click();
  const cities = ["city", "Osaka", "Lima", "Bergen", "Osaka", "Lima", "Bergen", "Elm"];
  await expect(results(page).getByRole("row")).toContainText(cities);
});
