import { expect } from "@playwright/test";
import { agentStage, LIST_CITIES, postStage, scriptStage } from "./fixtures/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, results, trace } from "./support/run-screen.ts";

test("a retry on a mended version reuses the stage that posted, and warns before posting again", async ({
  page,
  user,
  service,
}) => {
  const { url, received } = service.route();
  const post = postStage("announce", url, "announced");
  const broken = { name: "Launch", stages: [post, scriptStage("report", 'throw new Error("no figures");')] };
  const { appId } = await openRun(page, user, broken);
  await expect(page.getByRole("alert")).toContainText("no figures");
  await expect(page.getByRole("link", { name: "Open the stage in Design" })).toHaveAttribute("href", /stage=report/);

  const mended = { ...broken, stages: [post, scriptStage("report", 'return { text: "All well" };')] };
  await user.trpc.apps.update.mutate({ id: appId, definition: mended });
  await page.getByRole("button", { name: "Retry from this stage" }).click();
  const dialog = page.getByRole("dialog", { name: "Re-run" });
  await expect(dialog.getByRole("definition")).toHaveText(["Announce", "Report"]);
  await dialog.getByLabel("Start from").selectOption("The beginning");
  await expect(dialog).toContainText("1 effect would happen again");
  await expectAccessible(page);
  await dialog.getByLabel("Start from").selectOption("Report");
  await dialog.getByRole("button", { name: "Re-run from this stage" }).click();

  await expect(results(page)).toContainText("All well");
  expect(received).toHaveLength(1);
  await page.getByRole("link", { name: "Repeats an earlier run" }).click();
  await expect(progress(page)).toContainText("Failed");
});

test("a fix that also changes an earlier stage says why that runs again, and what it sends again", async ({
  page,
  user,
  service,
}) => {
  const { url, received } = service.route();
  const rate = (key: string) =>
    scriptStage("rate", `return { verdict: { ${key}: 7 } };`, { id: "verdict", format: "json" });
  const report = (score: string) => ({
    ...scriptStage("report", `return { text: "Score " + ${score}.toFixed(1) };`),
    artifact_inputs: [{ from: "rate.verdict" }],
  });
  const announce = { ...postStage("announce", url, "rated"), after: ["rate"] };
  const stages = [
    LIST_CITIES,
    rate("rating"),
    announce,
    { ...report("ctx.artifacts.verdict.score"), after: ["announce"] },
  ];
  const { appId } = await openRun(page, user, { name: "Rating", stages });
  await expect(progress(page)).toContainText("Failed");
  const mended = [LIST_CITIES, rate("score"), announce, report("(ctx.artifacts.verdict.score ?? 0)")];
  await user.trpc.apps.update.mutate({ id: appId, definition: { name: "Rating", stages: mended } });

  await page.getByRole("button", { name: "Retry from this stage" }).click();
  const dialog = page.getByRole("dialog", { name: "Re-run" });
  await expect(dialog.getByRole("definition")).toHaveText(["List", "Rate, Announce, Report"]);
  await expect(dialog).toContainText("Rate: It has been changed.");
  await expect(dialog).toContainText("Announce: It comes after Rate, which runs again.");
  await expect(dialog).toContainText("1 effect would happen again");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Re-run from this stage" }).click();
  await expect(results(page)).toContainText("Score 7.0");
  expect(received).toHaveLength(2);
});

test("a version whose form the answers no longer fit blocks the re-run", async ({ page, user }) => {
  const { appId } = await openRun(page, user, { name: "Cities", stages: [LIST_CITIES] });
  await expect(progress(page)).toContainText("Completed");
  const input_schema = [{ id: "country", label: "Country", type: "text", required: true }];
  await user.trpc.apps.update.mutate({
    id: appId,
    definition: { name: "Cities", input_schema, stages: [LIST_CITIES] },
  });

  await page.getByRole("button", { name: "Re-run", exact: true }).click();
  const dialog = page.getByRole("dialog", { name: "Re-run" });
  await expect(dialog.getByRole("alert")).toContainText("Country is required");
  await expect(dialog.getByRole("button", { name: "Re-run everything" })).toBeDisabled();
  await dialog.getByLabel("Version").selectOption("1");
  await expect(dialog.getByRole("button", { name: "Re-run everything" })).toBeEnabled();
});

test("failed items are marked, have an address, and are the only ones redone", async ({ page, user, model }) => {
  const giveUp = { calls: [{ name: "give_up", arguments: { reason: "Never heard of it" } }] };
  model.script(({ prompt }) => (prompt.includes("Oslo") ? giveUp : "A fine city."));
  const describe = {
    ...agentStage("describe", "Describe the city of {{item.city}} in one sentence."),
    for_each: { over: "cities", on_error: "skip" },
  };
  await openRun(page, user, { name: "Guide", stages: [LIST_CITIES, describe] });
  await expect(page.getByText("1 of 3 rows failed in Describe")).toBeVisible();
  await expect(trace(page)).toContainText("Never heard of it");
  await expect(page.getByRole("option", { selected: true })).toHaveText("Row 2 of 3 · failed");
  await page.getByLabel("Row to show").selectOption("Row 3 of 3");
  await page.reload();
  await expect(trace(page)).toContainText("Taipei");

  model.script(["A northern city."]);
  await page.getByRole("button", { name: "Retry the failed items" }).click();
  await page.getByRole("button", { name: "Re-run from this stage" }).click();
  await expect(results(page)).toContainText(/A fine city.*A northern city.*A fine city/s);
  expect(model.requests).toHaveLength(1);
});

test("a rejection offers to go back to the stage that made the artifact", async ({ page, user }) => {
  await openRun(page, user, { name: "Cities", stages: [LIST_CITIES, { id: "check", stage_type: "human" }] });
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByRole("button", { name: "Re-run from List" }).click();
  await page.getByRole("button", { name: "Re-run from this stage" }).click();
  await expect(progress(page)).toContainText("Waiting for you");
});

test("a child run and its parent link to each other", async ({ page, user }) => {
  const child = await user.trpc.apps.create.mutate({ definition: { name: "Cities", stages: [LIST_CITIES] } });
  const call = { id: "call", stage_type: "app", app_id: child.id, artifact_defs: [{ id: "cities", format: "csv" }] };
  await openRun(page, user, { name: "Atlas", stages: [call] });
  await expect(page.getByText("Runs Cities · its live version")).toBeVisible();
  await page.getByRole("link", { name: "Open the run of Cities" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Cities");
  await page.getByRole("link", { name: "Part of another run" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Atlas");
});

test("a re-run takes other answers and another file, and runs again only what they reach", async ({
  page,
  user,
  server,
}) => {
  const input_schema = [
    { id: "who", label: "Who", type: "textarea", required: true },
    { id: "sheet", label: "Sheet", type: "file", format: "csv" },
  ];
  const count = {
    ...scriptStage("count", 'return { text: "Rows: " + ctx.artifacts.sheet.length };'),
    artifact_inputs: [{ from: "input.sheet" }],
  };
  const greet = { ...scriptStage("greet", 'return { text: "Hello " + ctx.input.who.trim() };'), artifact_inputs: [] };
  const last = { ...scriptStage("last", 'return { text: "End" };'), artifact_inputs: [] };
  const app = await user.trpc.apps.create.mutate({
    definition: { name: "Letters", input_schema, stages: [count, greet, last] },
  });
  const choose = (name: string, text: string) =>
    page
      .locator("input[type=file]")
      .last()
      .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
  await page.goto(`/apps/${app.id}/run`);
  await page.getByLabel("Who").fill("Lyon");
  await choose("one.csv", "a,b\n1,2\n");
  await expect(page.getByText("1 row · 2 columns")).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(progress(page)).toContainText("Completed");
  // As after 30 days.
  await server.db.deleteFrom("uploads").where("owner_id", "=", user.actor.id).execute();
  await page.reload();

  await page.getByRole("button", { name: "Re-run", exact: true }).click();
  const dialog = page.getByRole("dialog", { name: "Re-run" });
  const start = dialog.getByRole("button", { name: "Re-run from this stage" });
  await expect(dialog.getByLabel("Who")).toHaveValue("Lyon");
  await expect(dialog.getByText("one.csv")).toBeVisible();
  await dialog.getByLabel("Start from").selectOption("Last");
  await expect(dialog.getByRole("definition")).toHaveText(["Count, Greet", "Last"]);
  await dialog.getByLabel("Who").fill("");
  await expect(dialog.getByLabel("Who")).toHaveAccessibleDescription("Who is required.");
  await expect(start).toBeDisabled();
  await dialog.getByRole("button", { name: "Undo my changes" }).click();

  await dialog.getByRole("button", { name: "Remove the file" }).click();
  await choose("two.csv", "a,b\n1,2\n3,4\n");
  await expect(dialog.getByText("2 rows · 2 columns")).toBeVisible();
  await expect(dialog.getByRole("definition")).toHaveText(["Greet", "Count, Last"]);
  // Longer than an address may be.
  await dialog.getByLabel("Who").fill(`Oslo${" ".repeat(20_000)}`);
  await expect(dialog.getByRole("definition")).toHaveText(["Nothing", "Count, Greet, Last"]);
  await expectAccessible(page);
  await start.click();
  await expect(page.getByRole("heading", { name: "Oslo", exact: true })).toBeVisible();
  await expect(progress(page)).toContainText("Completed");
  const [again] = (await user.trpc.runs.list.query({ app_id: app.id })).items;
  expect(again).toMatchObject({ title: "Oslo", file_names: ["two.csv"], prior_execution_id: expect.any(String) });
});
