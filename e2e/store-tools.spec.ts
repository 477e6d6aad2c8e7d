import { expect, type Page } from "@playwright/test";
import { Runner } from "../server/kernel/testing/runner.ts";
import { script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, openDesign } from "./support/canvas.ts";
import { box, chooseFromMenu, panel, pick, saveVersion, selectCard } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

/** It is connected to the selected stage. */
async function add(page: Page, name: string): Promise<void> {
  await chooseFromMenu(page.getByRole("group", { name: "Palette" }), "Table", name);
  await expect(card(page, name)).toBeFocused();
}

test("new rows are kept, stored in a table that is made in place, and found again, with no JSON", async ({
  page,
  user,
}) => {
  const columns = ["email", "name", { name: "score", type: "number" }];
  const load = script(
    "load",
    "[{ email: 'a@x.org', name: 'Ada', score: 9 }, { email: 'b@x.org', name: 'Bob', score: 4 }]",
    {
      name: "Load",
      artifact_defs: [{ id: "out", format: "csv", columns }],
    },
  );
  const input_schema = [{ id: "email", label: "Email", type: "text" }];
  const id = await openDesign(page, user, { name: "Leads", input_schema, stages: [load] });
  const side = panel(page);
  await selectCard(page, "Load");
  await add(page, "Keep new rows");
  await pick(side, "Tell rows apart by", "email");

  await add(page, "Store rows");
  await side.getByRole("button", { name: "New table" }).click();
  await expect(box(page.getByRole("dialog"), "Name")).toHaveValue("Leads");
  await page.getByRole("button", { name: "Create table" }).click();
  await expect(side.getByRole("combobox", { name: "Fill score from" })).toHaveValue(/./);
  await expect(card(page, "Store rows")).toContainText("Adds or updates rows in Leads");
  await pick(side, "Fill email from", "Leave as it is");
  await expect(side).toContainText("gives no email");
  await pick(side, "Rows", "Filled in here");
  await pick(side, "Rows", "From rows");
  await expectAccessible(page);

  await add(page, "Find stored rows");
  await pick(side, "Stored table", "Leads");
  await side.getByRole("button", { name: "Add a rule" }).click();
  await pick(side, "Compared with", "email");
  await side.getByRole("button", { name: "Add a column" }).click();
  await expectAccessible(page);
  await saveVersion(page, 2);

  const runner = new Runner(user);
  const run = await runner.run(id, { input: { email: "b@x.org" } });
  expect(await runner.output(run, "find_stored_rows")).toMatch(/^email,name,score\s+b@x.org,Bob,4\s*$/);
  await selectCard(page, "Keep new rows");
  await expect(side).toContainText("It remembers 2 rows");
  await side.getByRole("button", { name: "Forget them" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Forget", exact: true }).click();
  await expect(side).toContainText("It remembers no rows yet");

  const [table] = (await user.trpc.storedTables.list.query({})).items;
  await user.rest("PUT", `/api/tables/${table?.id}`, {
    columns: [{ name: "contact", was: "email" }, ...columns.slice(1)],
    key: ["contact"],
  });
  await page.reload();
  await selectCard(page, "Find stored rows");
  await pick(side, "In place of email, use", "contact");
  await expect(card(page, "Find stored rows")).toContainText("row.contact == email");

  await add(page, "Delete stored rows");
  await pick(side, "Stored table", "Leads");
  await expect(side).toContainText("needs a condition");
  await page.getByRole("group", { name: "Palette" }).getByRole("button", { name: "Script" }).click();
  await chooseFromMenu(side, "Add a stored table", "Leads");
  await expect(side.getByRole("checkbox", { name: /store_delete/ })).toBeChecked();
  await page.getByRole("group", { name: "Palette" }).getByRole("button", { name: "Agent" }).click();
  await expect(card(page, "Agent")).toBeFocused();
  await chooseFromMenu(side, "Add a stored table", "Leads");
  await expect(side.getByRole("checkbox", { name: /store_find/ })).toBeChecked();
  await expect(side.getByRole("checkbox", { name: /store_delete/ })).not.toBeChecked();
});
