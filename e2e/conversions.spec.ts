import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { box, chooseFromMenu, draftOf, panel, selectCard } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

function request(url: string, method = "GET"): object {
  const artifact_defs = [{ id: "reply", format: "json" }];
  return { id: "fetch", stage_type: "tool", tool: "http_request", arguments: { url, method }, artifact_defs };
}

async function convert(page: Page, tool: string): Promise<void> {
  await chooseFromMenu(page.getByRole("group", { name: "Palette" }), "Convert", tool);
}

async function pickPaths(page: Page, button: string, ...paths: RegExp[]): Promise<void> {
  await panel(page).getByRole("button", { name: button }).click();
  const picker = page.getByRole("dialog", { name: button });
  for (const name of paths) await picker.getByRole("button", { name }).click();
  if (paths.length > 1) await page.keyboard.press("Escape");
  await expect(picker).toBeHidden();
}

test("a reply is learned, and made a table and an object by clicking", async ({ page, user, service }) => {
  const items = [
    { id: 1, total: 12.5, customer: { name: "Ada", city: "Lyon" } },
    { id: 2, total: 30, customer: { name: "Ben", city: null } },
  ];
  const { url } = service.route(() => ({ body: { next: null, items } }));
  const id = await openDesign(page, user, { name: "Orders", stages: [request(url)] });
  await selectCard(page, "Fetch");
  await panel(page).getByRole("button", { name: "Learn from a test call" }).click();
  await expect(panel(page).getByText("Its body has next, items.")).toBeVisible();

  await convert(page, "Table from JSON");
  await pickPaths(page, "Pick the list", /^reply\.body\.items 2 in the list/);
  await pickPaths(page, "Pick columns", /^customer\.name Ada/, /^total/);
  await expect(panel(page).getByRole("row")).toHaveText(["customer.nametotal", "Ada12.5", "Ben30"]);
  await expect(panel(page).getByText("total · number")).toBeVisible();
  await expectAccessible(page);

  await selectCard(page, "Fetch");
  await convert(page, "JSON object");
  await pickPaths(page, "Pick values", /^reply\.status/, /^reply\.body\.items\.0\.total/);
  await expect(panel(page).getByRole("region", { name: "JSON preview" })).toHaveText(
    '{ "status": 200, "total": 12.5 }',
  );
  expect((await draftOf(page, user, id)).stages[1]?.arguments).toMatchObject({ rows: "{{reply.body.items}}" });
});

test("a write is learned from only once it may be sent, and its markup is read two ways", async ({
  page,
  user,
  service,
}) => {
  const xml = '<shop><item id="1"><name>Tea</name></item><item id="2"><name>Cup</name></item></shop>';
  const route = service.route(() => ({ body: Buffer.from(xml), headers: { "content-type": "text/xml" } }));
  await openDesign(page, user, { name: "Shop", stages: [request(route.url, "POST")] });
  await selectCard(page, "Fetch");
  const shape = panel(page).getByRole("region", { name: "Shape of the reply" });
  await expect(shape.getByRole("button", { name: "Learn from a test call" })).toBeDisabled();
  await shape.getByRole("switch", { name: "Send for real" }).click();
  await shape.getByRole("button", { name: "Send for real and learn" }).click();
  await expect(shape).toContainText("Its body is text.");

  await convert(page, "XML to JSON");
  await panel(page).getByRole("button", { name: "Always make lists of them" }).click();
  await expect(panel(page).getByRole("button", { name: "Remove shop/item" })).toBeVisible();
  await panel(page).getByRole("button", { name: "Keep the preview's shape" }).click();
  await expect(panel(page).getByText("shop · group")).toBeVisible();

  await selectCard(page, "Fetch");
  await convert(page, "Table from a page");
  await box(panel(page), "A row for each").fill("item[id");
  await expect(panel(page).getByText("It is not CSS.")).toBeVisible();
  await box(panel(page), "A row for each").fill("item[id]");
  await panel(page).getByRole("button", { name: "Add a column" }).click();
  await box(panel(page), "Selector within the row").fill("name");
  await expect(panel(page).getByRole("row")).toHaveText(["column_1", "Tea", "Cup"]);
  await expectAccessible(page);
  expect(route.received).toHaveLength(1);
});

test("feeds are read into a table whose columns the next stage knows", async ({ page, user }) => {
  const id = await openDesign(page, user, { name: "News", stages: [] });
  await convert(page, "Read feeds");
  await box(panel(page), "URL").fill("https://post.example/feed.xml");
  await chooseFromMenu(page.getByRole("group", { name: "Palette" }), "Table", "Keep new rows");
  await expect(panel(page).locator("option[value=published]")).toBeAttached();
  await expect
    .poll(async () => (await draftOf(page, user, id)).stages)
    .toMatchObject([
      { tool: "feed_read", arguments: { url: "https://post.example/feed.xml" } },
      { tool: "table_keep_new" },
    ]);
});
