import { expect, type Locator, type Page } from "@playwright/test";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, dot, drag, openDesign } from "./support/canvas.ts";
import { box, draftOf, enter, panel, saveVersion, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { progress, results } from "./support/run-screen.ts";

const TONE = {
  id: "tone",
  label: "Tone",
  type: "select",
  options: ["Formal", "Formal letter", "Casual"],
  default: "Formal",
};
const TEXT = [{ id: "text", format: "markdown" }];

function problems(page: Page): Locator {
  return page.getByRole("region", { name: "Problems" });
}

/** Empties the box, types key by key, and leaves it. */
async function retype(target: Locator, text: string): Promise<void> {
  await target.clear();
  await target.pressSequentially(text);
  await target.press("Tab");
}

function saying(id: string, text: string, run_if?: string): object {
  return {
    id,
    stage_type: "tool",
    tool: "write_text",
    arguments: { text },
    run_if,
    artifact_inputs: [],
    artifact_defs: TEXT,
  };
}

for (const [script_lang, script_code] of [
  ["node", 'export default ({ input: { name } }) => ({ text: "Hello " + name });'],
  ["python", 'def main(ctx):\n    return {"text": "Hello " + ctx.input.get("name")}'],
]) {
  test(`a new label keeps the id, and a new id is an error until the ${script_lang} script follows`, async ({
    page,
    user,
  }) => {
    const id = await openDesign(page, user, {
      name: "Greeting",
      input_schema: [{ id: "name", label: "Name", type: "text" }],
      stages: [{ id: "greet", stage_type: "script", script_lang, script_code, artifact_defs: TEXT }],
    });
    await selectCard(page, "Form");
    const field = await unfold(page, "Field name");
    await retype(box(field, "Label"), "Full name");
    expect((await draftOf(page, user, id)).input_schema).toMatchObject([{ id: "name", label: "Full name" }]);

    await enter(box(field, "Id"), "full_name");
    await expect(panel(page)).toContainText("know this as name. Once you save, they must use full_name.");
    await expect(problems(page)).toContainText(/Greet reads the field name on line \d, but the form has no such field/);
    await expectAccessible(page);
    const definition = await draftOf(page, user, id);
    await expect(user.trpc.apps.create.mutate({ definition })).rejects.toThrow("The App was not saved");
    await problems(page).getByRole("button", { name: "Use full_name" }).click();
    await expect(problems(page)).toBeHidden();
    await saveVersion(page, 2);
    const run = await user.trpc.runs.start.mutate({ app_id: id, input: { full_name: "Ada" } });
    await page.goto(`/apps/${id}/runs/${run.id}`);
    await expect(results(page)).toContainText("Hello Ada");
  });
}

test("a reworded option is still the one that conditions mean, and a removed one is an error", async ({
  page,
  user,
}) => {
  const id = await openDesign(page, user, {
    name: "Letters",
    input_schema: [TONE, { id: "title", type: "text", show_if: 'tone == "Formal"' }],
    stages: [saying("address", "Dear reader", 'tone == "Formal"'), saying("wave", "Hi", 'tone == "Casual"')],
  });
  await selectCard(page, "Form");
  const field = await unfold(page, "Field tone");
  await retype(box(field, "Option 1"), "Formal letter, signed");
  await expect(problems(page)).toBeHidden();
  expect(await draftOf(page, user, id)).toMatchObject({
    input_schema: [{ default: "Formal letter, signed" }, { show_if: 'tone == "Formal letter, signed"' }],
    stages: [{ run_if: 'tone == "Formal letter, signed"' }, { run_if: 'tone == "Casual"' }],
  });

  await field.getByRole("button", { name: "Remove Casual" }).click();
  await expect(card(page, "Wave")).toHaveAccessibleName("Wave, 1 problem");
  await expect(problems(page)).toContainText('Wave compares tone with "Casual", which is not one of its options.');
  await problems(page).getByRole("button", { name: "Add option" }).click();
  await saveVersion(page, 2);
  const run = await user.trpc.runs.start.mutate({ app_id: id });
  await page.goto(`/apps/${id}/runs/${run.id}`);
  await expect(results(page)).toContainText("Dear reader");
});

test("a renamed column and its reworded value are followed downstream, and undone in one step", async ({
  page,
  user,
}) => {
  const columns = [{ name: "city", options: ["Lyon", "Oslo"] }, "town"];
  const id = await openDesign(page, user, {
    name: "Visits",
    stages: [
      { id: "find", goal: "List the offices to visit.", artifact_defs: [{ id: "offices", format: "csv", columns }] },
      {
        id: "near",
        stage_type: "tool",
        tool: "table_filter",
        arguments: { condition: 'item.city == "Lyon"' },
        artifact_defs: [{ id: "rows", format: "csv" }],
      },
      {
        id: "plan",
        goal: "Plan a day in {{item.city}}, near {{item.town}}.",
        artifact_inputs: [{ from: "near.rows", columns: ["city"] }],
        for_each: { over: "rows", keep_columns: ["city"] },
        artifact_defs: [{ id: "days", format: "csv", columns: ["plan"] }],
      },
    ],
  });
  await selectCard(page, "Find");
  const offices = await unfold(page, "Produces offices");
  await retype(box(offices, "Column 1"), "town hall");
  await offices.getByRole("button", { name: "More about town hall" }).click();
  await page.getByRole("textbox", { name: "Allowed value 1" }).fill("Lyons");
  await expectAccessible(page);
  await selectCard(page, "Plan");
  await expect(box(panel(page), "Goal")).toHaveText("Plan a day in {{item.[town hall]}}, near {{item.town}}.");
  await expect(problems(page)).toBeHidden();
  expect((await draftOf(page, user, id)).stages.slice(1)).toMatchObject([
    { arguments: { condition: 'item["town hall"] == "Lyons"' } },
    { artifact_inputs: [{ columns: [{ name: "town hall" }] }], for_each: { keep_columns: ["town hall"] } },
  ]);
  for (const _ of ["value", "name"]) await page.getByRole("button", { name: "Undo" }).click();
  await expect(box(panel(page), "Goal")).toHaveText("Plan a day in {{item.city}}, near {{item.town}}.");
});

test("names that code uses out of a check's sight are kept or followed, and the run is still right", async ({
  page,
  user,
}) => {
  const greeting = (field: string, column: string): string =>
    `export default ({ input, artifacts }) => ({ text: [["${field}"].map((key) => input[key]), input.tone[0], artifacts.rows[0].${column}].join(" ") });`;
  const id = await openDesign(page, user, {
    name: "Visits",
    input_schema: [
      { id: "name", type: "text", default: "Ada" },
      TONE,
      { id: "offices", type: "file", format: "csv", columns: ["city"], required: true },
    ],
    stages: [
      {
        id: "keep",
        stage_type: "script",
        script_code: "export default (ctx) => ({ rows: ctx.artifacts.offices.slice(0, 1) });",
        artifact_defs: [{ id: "rows", format: "csv" }],
      },
      { id: "greet", stage_type: "script", script_code: greeting("name", "city"), artifact_defs: TEXT },
      { ...saying("plan", "Go to {{rows.[0].city}}"), artifact_inputs: [{ from: "keep.rows" }] },
    ],
  });
  async function rename(): Promise<void> {
    await selectCard(page, "Form");
    await enter(box(await unfold(page, "Field offices"), "Column 1"), "town");
    await enter(box(await unfold(page, "Field name"), "Id"), "who");
  }
  await rename();
  await expect(page.getByText("The code of Greet uses “city”. Change it to “town” there first.")).toBeVisible();
  await expect(page.getByText("The code of Greet uses “name”. Change it to “who” there first.")).toBeVisible();
  await selectCard(page, "Greet");
  await box(panel(page), "Code").fill(greeting("who", "town"));
  await rename();
  await enter(box(await unfold(page, "Field tone"), "Option 1"), "Polite");
  await saveVersion(page, 2);

  await page.goto(`/apps/${id}`);
  const file = { name: "offices.csv", mimeType: "text/csv", buffer: Buffer.from("town\nLyon\n") };
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(progress(page)).toContainText("Completed");
  for (const [stage, text] of Object.entries({ Greet: "Ada F Lyon", Plan: "Go to Lyon" })) {
    await page.getByRole("tab", { name: `Text (${stage})` }).click();
    await expect(results(page)).toContainText(text);
  }
});

test("a pasted condition that does not fit this App's fields is an error with a fix", async ({ page, user }) => {
  await openDesign(page, user, {
    name: "Source",
    input_schema: [TONE, { id: "urgent", type: "boolean" }],
    stages: [saying("address", "Dear reader", 'tone == "Formal" && urgent == true')],
  });
  await selectCard(page, "Address");
  await page.keyboard.press("ControlOrMeta+c");
  const id = await openDesign(page, user, {
    name: "Target",
    input_schema: [
      { id: "tone", type: "select", options: ["formal", "casual"] },
      { id: "urgent", type: "text" },
    ],
  });
  await page.keyboard.press("ControlOrMeta+v");
  await expect(card(page, "Address")).toHaveAccessibleName("Address, 2 problems");
  await expect(problems(page)).toContainText("Address compares urgent with true, but that field is text.");
  await problems(page).getByRole("button", { name: "Use “formal”" }).click();
  await problems(page).getByRole("button", { name: "Add field" }).click();
  await expect(problems(page)).toBeHidden();
  expect(await draftOf(page, user, id)).toMatchObject({
    input_schema: [{}, {}, { id: "urgent_2", type: "boolean" }],
    stages: [{ run_if: 'tone == "formal" && urgent_2 == true' }],
  });
});

test("a column that a script written by hand does not return stays an error until its code does", async ({
  page,
  user,
}) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await drag(page, dot(page, "Draft emails", "input", "enriched"), dot(page, "Drop customers", "output", "fresh"));
  await expect(problems(page)).toContainText("Have that script return the column, then declare it under Produces.");
  await expect(page.getByRole("button", { name: "Add column" })).toBeHidden();

  await selectCard(page, "Drop customers");
  await enter(box(await unfold(page, "Produces fresh"), "Add a column"), "news");
  await expect(problems(page)).toContainText(
    "Drop customers promises the column news in fresh, but its code never names it",
  );
  await box(panel(page), "Code").fill(
    'export default (ctx) => ({ fresh: ctx.artifacts.leads.map((row) => ({ ...row, news: "" })) });',
  );
  await expect(card(page, "Drop customers")).toHaveAccessibleName("Drop customers");
});

test("an imported script that reads a missing field says so before it runs, and fails", async ({ page, user }) => {
  const script_code = 'export default (ctx) => ({ text: "Hello " + ctx.input.name?.trim() });';
  const stages = [{ id: "greet", stage_type: "script", script_lang: "node", script_code, artifact_defs: TEXT }];
  const { body } = await user.rest("POST", "/api/apps/import", { name: "Greeter", stages });
  await page.goto(`/apps/${body.id}/run`);
  await expect(page.getByText("This version has 1 error")).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByText('The form has no field "name".').first()).toBeVisible();
});
