import { expect, type Locator, type Page } from "@playwright/test";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { Hold } from "./scripted-model/hold.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, openDesign } from "./support/canvas.ts";
import { box, draftOf, enter, panel, pick, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

const ENRICH_GOAL = "Research {{item.company}} and add a contact, recent news and a fit from 1 to 10.";

async function complete(page: Page, typed: string, option: string): Promise<void> {
  await page.keyboard.type(typed);
  await expect(page.getByRole("listbox").getByRole("option", { selected: true })).toContainText(option);
  await page.keyboard.press("Enter");
}

async function focusAt(target: Locator, place: "Home" | "End"): Promise<void> {
  await target.focus();
  await target.press(`ControlOrMeta+${place}`);
}

test("{{ completes fields and columns, and an unknown name is underlined until it is mended", async ({
  page,
  user,
}) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await selectCard(page, "Enrich");
  const goal = box(panel(page), "Goal");
  await goal.fill("Look up ");
  await complete(page, "{{item.web", "item.website");
  await complete(page, " for {{icp", "icp");
  await page.keyboard.insertText(" {{target_cuont}}");
  await expect(goal).toHaveText("Look up {{item.website}} for {{icp}} {{target_cuont}}");
  const unknown = goal.getByTitle("This stage does not know this name.");
  await expect(unknown).toHaveText("{{target_cuont}}");
  await expect(unknown).toHaveCSS("text-decoration-line", "underline");
  await expectAccessible(page);
  await panel(page).getByRole("button", { name: "Use target_count" }).click();
  await expect(goal).toHaveText("Look up {{item.website}} for {{icp}} {{target_count}}");
  await expect(unknown).toBeHidden();

  await focusAt(goal, "End");
  await complete(page, " in {{Home town", "home_town");
  await expect(goal).toContainText("in {{home_town}}");
  await expect(card(page, "Form")).toContainText("home_town");
});

test("a script completes its context, and only starter code changes with the language", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await selectCard(page, "Drop customers");
  const code = box(panel(page), "Code");
  await code.fill("");
  await complete(page, "ctx.artifacts.cust", "customers");
  await pick(panel(page), "Language", "Python");
  await focusAt(code, "End");
  await complete(page, " + ctx.input.targ", "target_count");
  await expect(code).toHaveText('ctx.artifacts.customers + ctx.input["target_count"]');
  await expectAccessible(page);

  await page.getByRole("group", { name: "Palette" }).getByRole("button", { name: "Script" }).click();
  await expect(code).toContainText("export default");
  await pick(panel(page), "Language", "Python");
  await expect(code).toContainText("def main(ctx):");
  await panel(page).getByRole("button", { name: "Enlarge the editor" }).click();
  expect((await code.boundingBox())?.width).toBeGreaterThan(600);
});

test("renaming region leaves region_code alone, and flags the script that names it", async ({ page, user }) => {
  const id = await openDesign(page, user, {
    name: "Regions",
    input_schema: [
      { id: "region", type: "text" },
      { id: "region_code", type: "text", show_if: 'region == "region"' },
    ],
    stages: [
      { id: "report", goal: "Report on region {{region}} ({{region_code}})", run_if: "region != region_code" },
      { id: "count", stage_type: "script", script_code: "export default (ctx) =>\n  ctx.input.region;" },
    ],
  });
  await selectCard(page, "Form");
  const field = await unfold(page, "Field region");
  await enter(box(field, "Id"), "region_code");
  await expect(page.getByText("“region_code” is already in use here")).toBeVisible();
  await enter(box(field, "Id"), "Sales area");

  const flag = "Count reads the field region on line 2, but the form has no such field.";
  await expect(page.getByRole("region", { name: "Problems" })).toContainText(flag);
  await selectCard(page, "Count");
  await expect(box(panel(page), "Code")).toBeVisible();
  await expect(panel(page)).toContainText(flag);
  expect(await draftOf(page, user, id)).toMatchObject({
    input_schema: [{ id: "sales_area" }, { id: "region_code", show_if: 'sales_area == "region"' }],
    stages: [{ goal: "Report on region {{sales_area}} ({{region_code}})", run_if: "sales_area != region_code" }, {}],
  });
});

test("Ctrl+Z, Ctrl+C and Backspace in a text box act on its text, and typing is one step", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await selectCard(page, "Enrich");
  const [name, goal] = [box(panel(page), "Stage name"), box(panel(page), "Goal")];
  await focusAt(goal, "End");
  await page.keyboard.insertText(" Be brief.");
  await focusAt(name, "End");
  await page.keyboard.type("ment");
  await expect(card(page, "Enrichment")).toBeVisible();

  await goal.press("ControlOrMeta+z");
  await expect(goal).toHaveText(ENRICH_GOAL);
  await expect(name).toHaveValue("Enrichment");
  await focusAt(name, "End");
  await page.keyboard.press("Backspace");
  await expect(card(page, "Enrichmen")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(card(page, "Enrichment")).toBeVisible();
  for (const key of ["a", "c"]) await name.press(`ControlOrMeta+${key}`);
  for (const key of ["a", "v"]) await goal.press(`ControlOrMeta+${key}`);
  await expect(goal).toHaveText("Enrichment");
  await expect(page.locator(".react-flow__node")).toHaveCount(6);

  await page.keyboard.type("!?");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(goal).not.toContainText("!");
});

test("clicking a problem opens its control and focuses it", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await selectCard(page, "Enrich");
  const condition = await unfold(page, "Run only if");
  await condition.getByRole("button", { name: "Edit as text" }).click();
  await box(condition, "Condition").fill("weather > 3");
  await selectCard(page, "Form");
  await page.getByRole("button", { name: /Enrich uses weather/ }).click();
  await expect(box(condition, "Condition")).toBeFocused();
  await expect(condition).toContainText("Enrich uses weather");
});

test("a composition and its caret hold while a run goes on and another editor changes the text", async ({
  page,
  user,
  server,
  openAs,
  model,
}) => {
  const id = await openDesign(page, user, WRITTEN_PIPELINE);
  const editor = await server.addUser("Editor");
  await user.trpc.apps.setAccess.mutate({ id, visibility: "team", editors: [editor.actor.email] });
  const other = await openAs(editor);
  await other.goto(`/apps/${id}/design?stage=enrich`);
  const input = await page.context().newCDPSession(page);
  const compose = (text: string): Promise<unknown> =>
    input.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });

  for (const label of ["Goal", "Stage name"]) {
    const hold = new Hold();
    model.script([{ text: ["company,website\n", hold, "Acme,acme.example"] }]);
    const run = await user.trpc.runs.start.mutate({ app_id: id, is_test: true });
    await page.goto(`/apps/${id}/design?stage=enrich&run=${run.id}`);
    await expect(card(page, "Find companies").locator("[data-status=running]")).toBeAttached();
    await box(panel(page), label).fill("Report .");
    await page.keyboard.press("ArrowLeft");
    await expect(panel(other).getByText("Admin is typing here")).toHaveCSS("color", "rgb(255, 255, 255)");
    await expect(card(other, label === "Goal" ? "Enrich" : "Report .")).toContainText("Report .");
    await compose("ほう");
    await focusAt(box(panel(other), label), "Home");
    await other.keyboard.insertText("New ");
    await expect(page.locator('.react-flow__node[data-id="enrich"]')).toContainText(
      label === "Goal" ? "New Report" : /New Report.*New Report/,
    );
    hold.release();
    await expect(card(page, "Find companies").locator("[data-status=completed]")).toBeAttached();
    await compose("ほうこく");
    await input.send("Input.insertText", { text: "報告" });
    await page.keyboard.type("!");
    await draftOf(page, user, id);
  }
  const written = "New Report 報告!.";
  await expect(box(panel(other), "Stage name")).toHaveValue(written);
  expect((await draftOf(page, user, id)).stages[2]).toMatchObject({ name: written, goal: written });
});
