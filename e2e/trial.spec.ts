import { expect, type Locator, type Page } from "@playwright/test";
import { agent, failing, numbers, post, script, takes } from "../server/kernel/testing/stages.ts";
import { Hold } from "./scripted-model/hold.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, openDesign } from "./support/canvas.ts";
import { box, chooseFromMenu, enter, panel, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { progress } from "./support/run-screen.ts";

const drawer = (page: Page): Locator => page.getByRole("region", { name: "Test run" });
const press = (within: Page | Locator, name: string | RegExp): Promise<void> =>
  within.getByRole("button", { name, exact: true }).click();

/** Presses a button that starts a test run, and waits for that run to end as told. */
async function runBy(page: Page, within: Page | Locator, name: string, status = "Completed"): Promise<void> {
  const runInAddress = (): string | null => new URL(page.url()).searchParams.get("run");
  const before = runInAddress();
  await press(within, name);
  await expect.poll(runInAddress).not.toBe(before);
  await expect(progress(page)).toContainText(status);
}

test("a fork of Outreach Pipeline is tried to the end on its samples, with no model", async ({ page, user }) => {
  const { id } = await user.trpc.templates.fork.mutate({ id: "outreach-pipeline" });
  await page.goto(`/apps/${id}/design?stage=enrich`);
  await expect(card(page, "Enrich").getByRole("img", { name: "Pinned" })).toBeVisible();
  await expect(panel(page).getByRole("region", { name: "Pinned output" })).toContainText("Model-written sample");
  await press(panel(page), "Look at it");
  await expect(page.getByRole("dialog").getByRole("columnheader", { name: "news" })).toBeVisible();
  await page.keyboard.press("Escape");

  await press(page, "Try it");
  await press(page, "Start the test");
  await expect(page.getByRole("dialog")).toContainText("Ideal customer is required.");
  await press(page, "Use sample answers");
  await expect(page.getByRole("textbox", { name: "Ideal customer" })).toHaveValue(/wholesalers/);
  await expectAccessible(page);
  await runBy(page, page, "Start the test", "Waiting for you");

  await page.reload();
  await drawer(page).getByRole("checkbox", { name: "Keep row 1" }).uncheck();
  await expectAccessible(page);
  await press(drawer(page), /^Approve \d+ rows and continue/);
  await expect(progress(page)).toContainText("Completed");
  await expect(drawer(page).getByRole("link", { name: "Download drafts.md" })).toBeVisible();
  await expect(drawer(page)).toContainText("Their pinned model-written samples were used.");

  await runBy(page, panel(page), "Test stage", "Failed");
  await expect(drawer(page).getByRole("region", { name: "Input" })).toContainText("Pinned · Model-written sample");
  await expect(drawer(page).getByRole("link", { name: "Set up a model" })).toBeVisible();
});

test("a trial takes five items, holds back what it would send, and follows a rename", async ({
  page,
  user,
  service,
}) => {
  const route = service.route();
  const send = post("send", route.url, { ...takes({ rows: "load.out" }), for_each: { over: "rows" } });
  await openDesign(page, user, { name: "Notify", stages: [numbers("load", 28), send] });
  await runBy(page, page, "Try it");
  await expect(drawer(page)).toContainText(/Send: 5 of 28 rows\. All of them would take about/);
  await press(drawer(page), "See what would have gone out");
  await expect(drawer(page).getByText("Not sent", { exact: true })).toHaveCount(5);
  expect(route.received).toEqual([]);

  await selectCard(page, "Load");
  await box(panel(page), "Stage name").fill("Fetch rows");
  await enter(box(panel(page), "Stage id"), "fetch_rows");
  await expect(box(panel(page), "Stage id")).toHaveValue("fetch_rows");
  await expect(card(page, "Fetch rows").locator("[data-status=completed]")).toBeVisible();
  await expect(page.getByRole("region", { name: "Canvas" }).getByText("28 rows")).toBeVisible();

  await drawer(page).getByRole("switch", { name: "Send for real" }).click();
  await runBy(page, page, "Try it for real");
  await expect.poll(() => route.received.length).toBe(5);
  await press(drawer(page), "Close the test");
  await expect(page.getByRole("button", { name: "Try it", exact: true })).toBeVisible();
  await expect(page.locator("[data-status=completed]")).toHaveCount(0);
});

test("a stage is tested on the last answers and results, and its goal previewed", async ({ page, user, model }) => {
  model.script(["A fine note."]);
  const write = agent("write", {
    ...takes({ rows: "load.out" }),
    for_each: { over: "rows" },
    // Other tests on this server give the default model a price.
    model: "unpriced",
    goal: "Write to {{city}} about number {{item.n}}.{{#if tone}} Be {{tone}}.{{/if}}",
  });
  const input_schema = [
    { id: "city", label: "City", type: "text", required: true },
    { id: "tone", label: "Tone", type: "text" },
  ];
  await openDesign(page, user, { name: "Notes", input_schema, stages: [numbers("load", 28), write] });
  await selectCard(page, "Write");
  await press(panel(page), "Test stage");
  await page.getByRole("dialog").getByRole("textbox", { name: "City" }).fill("Lyon");
  await runBy(page, page, "Start the test");
  const input = drawer(page).getByRole("region", { name: "Input" });
  await expect(input).toContainText("Run just now");
  await expect(drawer(page).getByRole("tabpanel")).toContainText("A fine note.");
  await expect(drawer(page)).toContainText("The cost is unknown");

  await press(panel(page), "Preview with the last test's values");
  const preview = panel(page).getByRole("region", { name: "Goal preview" });
  await expect(preview).toHaveText("Write to Lyon about number 1.");
  await expectAccessible(page);
  await box(panel(page), "Goal").fill("Greet {{city}} with the number {{item.n}}.");
  await expect(preview).toHaveText("Greet Lyon with the number 1.");

  const hold = new Hold();
  model.script([{ text: ["Dear Lyon, ", hold, "hello."] }]);
  await runBy(page, panel(page), "Test stage", "Running");
  await expect(drawer(page).getByRole("tabpanel")).toContainText("Dear Lyon,");
  await expect(input).toContainText("From an earlier run");
  expect(model.requests[0]?.prompt).toContain("Greet Lyon");
  await press(drawer(page), "Cancel");
  await expect(progress(page)).toContainText("Cancelled");
  hold.release();
});

test("a new tab tests a stage on the file that the last trial was given", async ({ page, user, context }) => {
  const count = script("count", "ctx.artifacts.sheet.length", takes({ sheet: "input.sheet" }));
  const input_schema = [{ id: "sheet", label: "Sheet", type: "file", format: "csv", required: true }];
  const id = await openDesign(page, user, { name: "Count", input_schema, stages: [count] });
  await press(page, "Try it");
  const file = { name: "towns.csv", mimeType: "text/csv", buffer: Buffer.from("town\nLyon\nGhent\n") };
  await page.getByRole("dialog").locator("input[type=file]").setInputFiles(file);
  await expect(page.getByRole("dialog")).toContainText("Ghent");
  await runBy(page, page, "Start the test");

  const tab = await context.newPage();
  await tab.goto(`/apps/${id}/design?stage=count`);
  await runBy(tab, panel(tab), "Test stage");
  await expect(drawer(tab).getByRole("region", { name: "Input" })).toContainText("Ghent");
});

test("a pin stands in for its stage until it no longer fits", async ({ page, user }) => {
  const rows = "[{ n: 1, town: 'Lyon' }].map(({ email, ...row }) => row)";
  const load = script("load", rows, { artifact_defs: [{ id: "out", format: "csv" }] });
  await openDesign(page, user, { name: "Pins", stages: [load] });
  await selectCard(page, "Load");
  await press(panel(page), "Pin the last output");
  await expect(page.getByText("Load has no output to pin yet.")).toBeVisible();
  await runBy(page, panel(page), "Test stage");
  await press(drawer(page), "Pin this output");
  await expect(panel(page).getByRole("region", { name: "Pinned output" })).toContainText("Real runs never do.");
  await runBy(page, page, "Try it");
  await expect(card(page, "Load")).toHaveAccessibleName("Load, pinned");

  const produces = await unfold(page, "Produces out");
  await chooseFromMenu(produces, "Fill in", "From the last output");
  await expect(produces.getByRole("button").first()).toContainText("town");
  await enter(box(produces, "Add a column"), "email");
  await press(page, "Try it");
  await expect(page.getByRole("alert")).toContainText("Load has changed since its output was pinned.");
  await runBy(page, page, "Unpin and run", "Failed");
  await expect(page.getByRole("img", { name: "Pinned" })).toHaveCount(0);
});

test("a failed stage is mended and retried in place, and a faulty draft says why it cannot run", async ({
  page,
  user,
  model,
}) => {
  model.script(["Sunny."]);
  await openDesign(page, user, {
    name: "Mend",
    stages: [agent("write"), failing("count", takes({ note: "write.note" }))],
  });
  await runBy(page, page, "Try it", "Failed");
  await expect(drawer(page).getByRole("alert")).toContainText("broken on purpose");
  await press(drawer(page), "More room for the test");
  await expect(card(page, "Count")).toBeInViewport({ ratio: 0.9 });
  await press(drawer(page), "More room for the canvas");
  await press(drawer(page), "Edit the stage");
  const code = box(panel(page), "Code");
  await expect(code).toBeFocused();
  await code.fill("export default async () => ({ out: 1 });");
  await runBy(page, drawer(page), "Retry from this stage");
  expect(model.requests).toHaveLength(1);

  await selectCard(page, "Write");
  await box(panel(page), "Goal").fill("Write a short note about {{nowhere}} today.");
  const refusal = page.getByRole("alert").filter({ hasText: "before this can run" });
  for (const button of ["Try it", "Test stage"]) {
    await press(page, button);
    await expect(refusal).toContainText("nowhere");
    await press(refusal, "Dismiss");
  }
});

test("a retry that sends for real first lists what an edit upstream makes it send again", async ({
  page,
  user,
  service,
}) => {
  const route = service.route();
  const stages = [
    script("load", "1"),
    post("send", route.url, { after: ["load"] }),
    failing("count", { after: ["send"] }),
  ];
  await openDesign(page, user, { name: "Mend", stages });
  await runBy(page, page, "Try it", "Failed");
  await drawer(page).getByRole("switch", { name: "Send for real" }).click();
  await runBy(page, page, "Try it for real", "Failed");
  await selectCard(page, "Load");
  await box(panel(page), "Code").fill("export default async () => ({ out: 2 });");
  await press(drawer(page), "Retry from this stage");
  const dialog = page.getByRole("dialog", { name: "Re-run" });
  await expect(dialog).toContainText("1 effect would happen again");
  expect(route.received).toHaveLength(1);
  await runBy(page, dialog, "Re-run from this stage", "Failed");
  await expect.poll(() => route.received.length).toBe(2);
});

test("a test that goes on out of sight is shown on every page, with a way back and Stop", async ({
  page,
  user,
  service,
}) => {
  const { url } = service.route(() => "hang");
  const slow = post("load", url, { arguments: { method: "GET", url } });
  await openDesign(page, user, { name: "Slow", stages: [slow] });
  await selectCard(page, "Load");
  await runBy(page, panel(page), "Test stage", "Running");
  const underWay = page.getByRole("status", { name: "Tests under way" });
  await press(drawer(page), "Close the test");
  await expect(underWay).toContainText(/Your test of Slow is still running\.#\w{6} · started .*at \d\d:\d\d/);
  await expectAccessible(page);

  await page.goto("/");
  await underWay.getByRole("link", { name: "Show the test" }).click();
  await expect(progress(page)).toContainText("Test of Load");
  await expect(underWay).toBeHidden();
  const id = new URL(page.url()).searchParams.get("run") ?? "";
  await page.getByRole("link", { name: "Versions" }).click();
  await press(underWay, "Stop");
  await expect(underWay).toBeHidden();
  expect((await user.trpc.runs.get.query({ id })).status).toBe("cancelled");
});

test("closing the test gives the stages their room back, unless the view was changed meanwhile", async ({
  page,
  user,
}) => {
  await page.setViewportSize({ width: 1440, height: 700 });
  await openDesign(page, user, { name: "Roomy", stages: [script("first", "1"), script("second", "2")] });
  const view = page.getByRole("button", { name: /^View, at/ });
  await expect(view).toHaveText(/\d+%/);
  const roomy = await view.innerText();
  await runBy(page, page, "Try it", "Completed");
  await expect(view).not.toHaveText(roomy);
  await press(drawer(page), "Close the test");
  await expect(view).toHaveText(roomy);

  await runBy(page, page, "Try it", "Completed");
  await expect(view).not.toHaveText(roomy);
  const fitted = await view.innerText();
  await press(page, "Zoom out");
  await expect(view).not.toHaveText(fitted);
  const chosen = await view.innerText();
  await press(drawer(page), "Close the test");
  await expect(drawer(page)).toBeHidden();
  for (let frame = 0; frame < 4; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
  await expect(view).toHaveText(chosen);
});
