import { expect } from "@playwright/test";
import { agentStage, LIST_CITIES, postStage, scriptStage } from "./fixtures/stages.ts";
import { Hold } from "./scripted-model/hold.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, results, trace } from "./support/run-screen.ts";

const EXPLAIN = { name: "Explain", stages: [agentStage("explain", "Explain how tides work, in plain words.")] };

test("a refusal shows beside its field, and the answers survive a reload and come back next time", async ({
  page,
  user,
}) => {
  const app = await user.trpc.apps.create.mutate({
    definition: {
      name: "Greet",
      input_schema: [
        { id: "who", label: "Who", type: "text", required: true },
        { id: "times", label: "Times", type: "number", default: 10 },
      ],
      stages: [scriptStage("greet", 'return { text: [ctx.input.who, ctx.input.times].join(" x ") };')],
    },
  });
  await page.goto(`/apps/${app.id}/run`);
  await page.getByLabel("Times").fill("0");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByLabel("Who")).toHaveAccessibleDescription("Who is required.");
  await expect(page.getByLabel("Who")).toBeFocused();
  await expectAccessible(page);

  await page.getByLabel("Who").fill("Everyone");
  await page.reload();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(results(page)).toContainText("Everyone x 0");

  const elsewhere = await page.context().newPage();
  await elsewhere.goto(`/apps/${app.id}/run`);
  await expect(elsewhere.getByLabel("Who")).toHaveValue("Everyone");
  await elsewhere.getByRole("button", { name: "Reset Times" }).click();
  await expect(elsewhere.getByLabel("Times")).toHaveValue("10");
  await expect(elsewhere.getByLabel("Times")).toBeFocused();
});

test("with no model, an agent stage fails with the way to Settings", async ({ page, user }) => {
  const app = await user.trpc.apps.create.mutate({ definition: EXPLAIN });
  await page.goto(`/apps/${app.id}/run`);
  await expect(page.getByText("This App needs a model")).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("heading", { name: "Explain needs a model" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Set up a model" }).click();
  await expect(page).toHaveURL("/settings/models");
});

test("a stage that has spent its own limit leads to the stage, and not to Budgets", async ({ page, user, model }) => {
  await user.trpc.models.setPrice.mutate({ model: "dear", input_usd: 1000, output_usd: 1000 });
  await openRun(page, user, {
    name: "Dear",
    stages: [{ ...agentStage("explain", "Explain."), model: "dear", max_cost_usd: 0.001 }],
  });
  await expect(page.getByRole("alert").getByRole("link")).toHaveText(["Open the stage in Design"]);
  expect(model.requests).toEqual([]);
});

test("Cancel ends a run, hangs up on the model, and shows the estimated cost", async ({ page, user, model }) => {
  await user.trpc.models.setPrice.mutate({ model: "dear", input_usd: 1000, output_usd: 1000 });
  model.script([{ text: ["The moon pulls ", new Hold(), "the sea."] }]);
  await openRun(page, user, { ...EXPLAIN, stages: EXPLAIN.stages.map((stage) => ({ ...stage, model: "dear" })) });
  await expect(page.getByRole("region", { name: "Being written" })).toHaveText("The moon pulls");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(progress(page)).toContainText("Cancelled");
  await model.requests[0]?.closed;
  await expect(trace(page)).toContainText(/\$[\d.]+ \(estimated\)\. A call ended before/);
  await expect(results(page)).toBeHidden();
});

test("an open trace catches up after the server is killed, with no gap or repeat", async ({
  page,
  user,
  model,
  server,
  service,
}) => {
  const { url, received } = service.route();
  const post = { name: "http_request", arguments: { method: "POST", url, body: "before the crash" } };
  const replies = [
    { text: "I will post first.", calls: [post] },
    { text: ["Half of a ", new Hold()] },
    "A whole answer.",
  ];
  model.script(replies);
  await openRun(page, user, { ...EXPLAIN, resources: { skills: ["http"] } });
  await expect(page.getByRole("region", { name: "Being written" })).toHaveText("Half of a");

  const offline = page.getByText("The server cannot be reached");
  await server.restart(() => expect(offline).toBeVisible());
  await expect(results(page)).toContainText("A whole answer.");
  await expect(offline).toBeHidden();
  await expect(trace(page).getByRole("listitem")).toContainText([
    "Goal, as sent",
    "I will post first.",
    "http_request",
    "Worker lost. Resumed here; nothing repeated.",
    "A whole answer.",
  ]);
  const caughtUp = await trace(page).innerText();
  await page.reload();
  await expect(trace(page)).toHaveText(caughtUp, { useInnerText: true });
  await page.getByRole("tab", { name: "Timeline" }).click();
  await expect(page.getByRole("list", { name: "Calls over time" }).getByRole("listitem")).toContainText([
    "Reply",
    "http_request",
    "Reply",
  ]);
  expect(received).toHaveLength(1);
});

test("a page that needs more code while the server is away loads when it is back", async ({
  page,
  user,
  model,
  server,
}) => {
  const chunk = "**/assets/formatted-markdown-*";
  const asked = new Promise((resolve) => page.route(chunk, resolve, { times: 1 }));
  model.script([{ text: ["Half of a ", new Hold()] }, "A **whole** answer."]);
  await openRun(page, user, EXPLAIN);
  await expect(page.getByRole("region", { name: "Being written" })).toHaveText("Half of a");
  const route = await asked;
  await server.restart(async () => {
    await route.continue();
    await expect(page.getByText("Waiting for the server")).toBeVisible();
  });
  await expect(results(page).locator("strong")).toHaveText("whole");
});

test("code that never loads is reloaded for once, and then reported", async ({ page, user, model }) => {
  let loads = 0;
  page.on("request", (request) => {
    if (request.isNavigationRequest()) loads += 1;
  });
  await page.route("**/assets/formatted-markdown-*", (route) => route.fulfill({ status: 404 }));
  model.script(["An answer."]);
  await openRun(page, user, EXPLAIN);
  await expect(page.getByRole("alert")).toContainText("Something went wrong");
  expect(loads).toBe(2);
});

test("a call with an unknown outcome is shown, and sent again only on a person's word", async ({
  page,
  user,
  service,
}) => {
  const { url, received } = service.route(() => "drop");
  await openRun(page, user, { name: "Bill", stages: [postStage("bill", url, "invoice 42")] });
  const gate = page.getByRole("region", { name: "Waiting for an answer" });
  await expect(gate).toContainText(`url: "${url}"`);
  await expect(gate).toContainText('body: "invoice 42"');
  await expect(trace(page)).toContainText("Waiting for a person to say whether a call happened");
  await expectAccessible(page);
  expect(received).toHaveLength(1);

  await gate.getByRole("button", { name: "Run it again" }).click();
  await expect(trace(page)).toContainText("Admin asked to send the call again");
  await gate.getByRole("button", { name: "It happened" }).click();
  await expect(progress(page)).toContainText("Completed");
  expect(received).toHaveLength(2);
  await page.getByRole("tab", { name: "Effects" }).click();
  await expect(page.getByRole("list", { name: "Effects" })).toContainText("Confirmed by a person");
});

test("a dry run lists what it would have sent", async ({ page, user, service }) => {
  const { url, received } = service.route();
  const definition = { name: "Notify", stages: [postStage("notify", url, "never sent")] };
  await page.goto(`/apps/${(await user.trpc.apps.create.mutate({ definition })).id}/run`);
  await page.getByRole("switch", { name: "Dry run" }).click();
  await page.getByRole("button", { name: "Start a dry run" }).click();
  await page.getByRole("tab", { name: "Effects" }).click();
  await expect(page.getByRole("list", { name: "Effects" })).toContainText(/Not sent.*never sent/s);
  expect(received).toEqual([]);
});

test("an agent's question is answered on the run's page", async ({ page, user, model }) => {
  model.script(({ turn, toolResults }) =>
    turn === 0 ? { calls: [{ name: "ask_user", arguments: { question: "Which sea?" } }] } : `About ${toolResults[0]}`,
  );
  await openRun(page, user, EXPLAIN);
  await expect(progress(page)).toContainText("Waiting for you");
  await page.getByLabel("Your answer").fill("the Baltic");
  await page.getByRole("button", { name: "Answer and continue" }).click();
  await expect(results(page)).toContainText("the Baltic");
});

test("a reviewer who may not open the run answers from the Inbox, on a phone", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const reviewer = await server.addUser("Reviewer");
  const check = {
    id: "check",
    stage_type: "human",
    human_message: "Keep the cities.",
    reviewers: [reviewer.actor.email],
  };
  const { runId } = await openRun(page, user, { name: "Cities", stages: [LIST_CITIES, check] });
  await expect(progress(page)).toContainText("Waiting for a person");

  const phone = await openAs(reviewer);
  await phone.setViewportSize({ width: 390, height: 780 });
  await phone.goto(`/runs/${runId}`);
  await expect(phone.getByRole("alert")).toContainText("Not found");
  await phone.getByRole("link", { name: "Inbox, 1 waiting" }).click();
  await phone.getByRole("link", { name: /Keep the cities/ }).click();
  await phone.getByRole("checkbox", { name: "Keep row 2" }).uncheck();
  await expectAccessible(phone);
  const approve = phone.getByRole("button", { name: "Approve 2 rows and continue" });
  await expect(approve).toBeInViewport({ ratio: 1 });
  await approve.click();
  await expect(phone.getByText("Reviewer approved")).toBeVisible();
  await expect(phone.getByRole("row").last()).toContainText(/removed.*Oslo/);
  await expect(results(page)).toContainText("Taipei");
  await expect(results(page)).not.toContainText("Oslo");
});

test("the list of runs filters, hides tests, stays fresh, and compares two runs", async ({ page, user }) => {
  const app = await user.trpc.apps.create.mutate({ definition: { name: "Cities", stages: [LIST_CITIES] } });
  await user.trpc.runs.start.mutate({ app_id: app.id, is_test: true });
  await page.goto("/runs");
  await expect(page.getByText("No runs yet")).toBeVisible();
  await user.trpc.runs.start.mutate({ app_id: app.id });
  const rows = page.getByRole("row").filter({ hasText: "Cities" });
  await expect(rows).toHaveText([/Completed/]);
  await page.getByRole("checkbox", { name: "Show test runs" }).click();
  await expect(rows).toHaveCount(2);
  await expectAccessible(page);
  await page.getByLabel("Status").selectOption("Failed");
  await expect(rows).toHaveCount(0);
  await page.goBack();
  await rows.first().getByRole("link").click();
  await expect(results(page)).toContainText("Lyon");

  await page.goto(`/apps/${app.id}/runs?trigger=api&from=2000-01-01`);
  await user.trpc.runs.start.mutate({ app_id: app.id });
  await page.getByRole("button", { name: "v1: 100%, 2 of 2 runs completed" }).click();
  await expect(page).toHaveURL(/version=1/);
  for (const at of [0, 1]) await page.getByRole("checkbox", { name: "Compare the run" }).nth(at).check();
  await page.getByRole("link", { name: "Compare side by side" }).click();
  await expect(page.getByRole("cell", { name: "Lyon" })).toHaveCount(2);
  await page.getByRole("tab", { name: "Differences" }).click();
  await expect(page.getByText("3 rows the same")).toBeVisible();
});
