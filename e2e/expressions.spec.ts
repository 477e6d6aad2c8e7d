import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { box, panel, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

const COLUMNS = ["customer", { name: "due", type: "date" }, { name: "net", type: "number" }];
const REMINDERS = {
  name: "Reminders",
  input_schema: [
    { id: "orders", type: "file", format: "csv", columns: COLUMNS, required: true },
    { id: "deadline", type: "date" },
  ],
  stages: [
    {
      id: "gross",
      stage_type: "tool",
      tool: "table_compute",
      arguments: { name: "gross", formula: "item.net" },
      artifact_defs: [{ id: "rows", format: "csv" }],
    },
    { id: "remind", goal: "Write a reminder for each order.", artifact_defs: [{ id: "text", format: "markdown" }] },
  ],
};

async function complete(page: Page, typed: string, option: string): Promise<void> {
  await page.keyboard.type(typed);
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toContainText(option);
  await page.keyboard.press("Enter");
}

test("functions, their arguments and a loop's columns complete in templates, conditions and formulas", async ({
  page,
  user,
}) => {
  await openDesign(page, user, REMINDERS);
  await selectCard(page, "Gross");
  const formula = box(panel(page), "Formula");
  await formula.fill("");
  await complete(page, "ro", "round");
  await complete(page, "net", "item.net");
  await page.keyboard.type(" * 1.19, 2)");
  await expect(formula).toHaveText("round(item.net * 1.19, 2)");

  await selectCard(page, "Remind");
  const goal = box(panel(page), "Goal");
  await goal.fill("Remind them: ");
  await complete(page, "{{#e", "#each");
  await complete(page, "", "rows");
  await complete(page, "{{cust", "this.customer");
  await complete(page, " {{format_d", "format_date");
  await complete(page, "due", "this.due");
  await complete(page, ", ", "D MMMM YYYY");
  await page.keyboard.type(")}}");
  await page.keyboard.insertText(" {{this.gros}}");
  await complete(page, "{{/", "/each");
  await expect(goal.getByTitle("This stage does not know this name.")).toHaveText("{{this.gros}}");
  await panel(page).getByRole("button", { name: "Use this.gross" }).click();
  await expect(goal).toHaveText(
    'Remind them: {{#each rows}}{{this.customer}} {{format_date(this.due, "D MMMM YYYY")}} {{this.gross}}{{/each}}',
  );

  const row = await unfold(page, "Run only if");
  await row.getByRole("button", { name: "Edit as text" }).click();
  await box(row, "Condition").focus();
  await complete(page, "dead", "deadline");
  await complete(page, ' >= today("Berl', "Europe/Berlin");
  await page.keyboard.type(")");
  await expect(box(row, "Condition")).toHaveText('deadline >= today("Europe/Berlin")');
  await expect(row.getByRole("button", { name: "Edit as rules" })).toBeHidden();
  await expectAccessible(page);
});
