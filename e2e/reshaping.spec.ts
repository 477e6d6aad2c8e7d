import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { card, openDesign } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";
import { addField, box, chooseFromMenu, enter, panel, pick, saveVersion, selectCard } from "./support/panel.ts";
import { results } from "./support/run-screen.ts";

async function add(page: Page, tool: string): Promise<void> {
  await chooseFromMenu(page.getByRole("group", { name: "Palette" }), "Table", tool);
  await expect(card(page, tool)).toBeFocused();
}

const csv = (name: string, text: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

test("two tables are appended, split, pivoted and cut short with no script", async ({ page, user }) => {
  const table = { type: "file", format: "csv", required: true };
  const month = { name: "month", options: ["Jan", "Feb"] };
  const appId = await openDesign(page, user, {
    name: "Sales",
    input_schema: [
      { id: "north", ...table, columns: ["tags", month, { name: "cost", type: "number" }] },
      { id: "south", ...table, columns: ["tags", month, { name: "price", type: "number" }] },
    ],
    stages: [{ id: "both", stage_type: "tool", tool: "table_append", artifact_defs: [{ id: "rows", format: "csv" }] }],
  });
  const side = panel(page);
  const headings = side.getByRole("region", { name: "Preview" }).getByRole("columnheader");
  await selectCard(page, "Both");
  await side.getByRole("button", { name: "Add a pair" }).click();
  await expect(headings).toHaveText(["tags", "month", "cost"]);
  await side.getByRole("button", { name: "Move south up" }).click();
  await expectAccessible(page);

  await add(page, "Split a column");
  await pick(side, "Column", "tags");
  await expect(headings).toHaveText(["tags", "tags_1", "tags_2", "month", "cost"]);
  await expectAccessible(page);
  await pick(side, "At each", "Semicolon");
  await pick(side, "Into", "Rows");

  await add(page, "Pivot");
  await pick(side, "A row for each", "tags");
  await pick(side, "A column for each", "month");
  await pick(side, "Figure", "Maximum of");
  await expect(headings).toHaveText(["tags", "Jan", "Feb"]);
  await expectAccessible(page);

  await add(page, "First rows");
  await box(side, "Number of rows").fill("2");
  await expect(card(page, "First rows")).toContainText("Keeps the first 2 rows");
  await saveVersion(page, 2);

  await page.goto(`/apps/${appId}/run`);
  const form = page.getByRole("form");
  await form.getByLabel("North").setInputFiles(csv("north.csv", "tags,month,cost\nred,Jan,10\ngreen,Feb,1\n"));
  await form.getByLabel("South").setInputFiles(csv("south.csv", "month,price,tags\nJan,9,red; blue\n"));
  await expect(page.getByText("1 row")).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(results(page).getByRole("row")).toContainText(["tags", "red10", "blue9"]);
});

test("a JSON field is given a shape, says what is wrong with an answer, and keeps every digit", async ({
  page,
  user,
}) => {
  const text = { stage_type: "tool", tool: "write_text", artifact_defs: [{ id: "text", format: "markdown" }] };
  const appId = await openDesign(page, user, {
    name: "Orders",
    stages: [{ id: "say", ...text, arguments: { text: "-" } }],
  });
  await selectCard(page, "Form");
  const field = await addField(page, "Structured data (JSON)", "Payload");
  await pick(field, "Type of the whole", "Group");
  await enter(box(field, "Add a property"), "order");
  await pick(field, "Type of order", "Number");
  await box(field, "Default").fill('{"order": 1}');
  await expectAccessible(page);
  await selectCard(page, "Say");
  await box(panel(page), "Text").fill("Order {{payload.order}}");
  await saveVersion(page, 2);

  await page.goto(`/apps/${appId}/run`);
  const payload = page.getByRole("textbox", { name: "Payload" });
  const run = page.getByRole("button", { name: "Run", exact: true });
  await expect(payload).toHaveValue('{"order":1}');
  await payload.fill('{"order" 2}');
  await page.reload();
  await expect(payload).toHaveValue('{"order" 2}');
  await expect(payload).toHaveAccessibleDescription("It must be valid JSON. Line 1, column 10: a colon is missing.");
  await expectAccessible(page);
  await payload.fill('{"order": "two"}');
  await payload.press("Tab");
  await run.click();
  await expect(payload).toHaveAccessibleDescription(/order must be number, got "two"/);
  await payload.fill('{"order": 1234567890123456789}');
  await page.reload();
  await run.click();
  await expect(results(page)).toContainText("Order 1234567890123456789");
});
