import { expect, type Locator, type Page } from "@playwright/test";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import { LIST_CITIES, scriptStage } from "./fixtures/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";
import { progress, results } from "./support/run-screen.ts";

const input_schema = [
  { id: "client", label: "Client", type: "text" },
  { id: "budget", label: "Budget", type: "number" },
  { id: "sheet", label: "Sheet", type: "file", format: "csv" },
];
const QUOTE = scriptStage("quote", 'return { text: "Quote Q-" + ctx.input.budget * 2 };');
const CHECK = { id: "check", stage_type: "human", human_message: "Is it right?" };

function rows(page: Page): Locator {
  return page.getByRole("table", { name: "Runs" }).locator("tbody tr");
}

async function save(user: TestUser, name: string, stages: object[]): Promise<string> {
  return (await user.trpc.apps.create.mutate({ definition: { name, input_schema, stages } })).id;
}

test("runs are named by their answers and files, and found by those and by their results", async ({ page, user }) => {
  const app_id = await save(user, "Quotes", [QUOTE]);
  await user.trpc.runs.start.mutate({ app_id, input: { client: "Café Müller", budget: 2041 }, wait: 50 });
  await page.goto(`/apps/${app_id}/run`);
  await page.getByLabel("Client").fill("東京商事");
  await page.getByLabel("Budget").fill("7");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "March ledger.csv", mimeType: "text/csv", buffer: Buffer.from("a,b\n1,2\n") });
  await expect(page.getByText("1 row · 2 columns")).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("heading", { name: "東京商事 · Budget: 7" })).toBeVisible();
  await expect(page).toHaveTitle("東京商事 · Budget: 7 · Quotes · Stagecraft");

  await page.goto(`/apps/${app_id}/runs`);
  await expect(rows(page)).toHaveText([/東京商事.*March ledger\.csv/, /Café Müller · Budget: 2041/]);
  await expectAccessible(page);
  const search = page.getByRole("searchbox", { name: "Search your runs" });
  await search.pressSequentially("cafe mul");
  await expect(rows(page)).toHaveText([/Café Müller/]);
  await page.reload();
  await expect(search).toHaveValue("cafe mul");
  await expect(rows(page)).toHaveText([/Café Müller/]);
  await page.goBack();
  await expect(search).toHaveValue("");
  await expect(rows(page)).toHaveCount(2);
  for (const at of [0, 1]) await page.getByRole("checkbox", { name: "Compare the run" }).nth(at).check();
  await page.getByRole("link", { name: "Compare side by side" }).click();
  await expect(page.getByRole("heading", { name: /Budget/ })).toHaveText([/Café Müller/, /東京商事/]);
  await expect(page.getByRole("region", { name: "Form" })).toContainText("March ledger.csv");

  await page.goto("/runs?q=ledger");
  await expect(rows(page)).toHaveText([/東京商事/]);
  await search.fill("Q-4082");
  await expect(rows(page)).toHaveText([/Café Müller/]);
  await search.fill("%");
  await expect(page.getByText("No run of yours matches “%”")).toBeVisible();
});

test("a reviewer tells two runs apart without seeing their answers", async ({ user, server, openAs }) => {
  const reviewer = await server.addUser("Reviewer");
  const app_id = await save(user, "Quotes", [QUOTE, { ...CHECK, reviewers: [reviewer.actor.email] }]);
  for (const budget of [1, 2]) {
    await user.trpc.runs.start.mutate({ app_id, input: { client: "Unseen client", budget }, wait: 50 });
  }
  const page = await openAs(reviewer);
  await page.goto("/inbox");
  const entries = page.getByRole("list", { name: "Waiting for you" }).getByRole("link");
  await expect(entries).toHaveText([/Quote Q-2.*by Admin/, /Quote Q-4.*by Admin/]);
  await entries.last().click();
  await expect(page).toHaveTitle("Quote Q-4 · Inbox · Stagecraft");
  await expect(page.locator("body")).not.toContainText("Unseen");
  await expectAccessible(page);
});

test("a schedule's history and the notice of its failure name the run", async ({ page, user }) => {
  const app_id = await save(user, "Quotes", [scriptStage("quote", 'throw new Error("no prices");')]);
  const schedule = { app_id, name: "Weekly", every_minutes: 10_080, input: { client: "Acme Freight" } };
  const { id } = await user.trpc.schedules.create.mutate(schedule);
  await user.trpc.schedules.run.mutate({ id, wait: 50 });
  await page.goto(`/schedules?schedule=${id}`);
  await expect(page.getByRole("listitem").filter({ hasText: "Open the run" })).toContainText("Acme Freight");
  await page.goto("/inbox");
  await expect(page.getByRole("link", { name: /Quotes failed/ })).toContainText("Acme Freight");
});

test("Running leaves out the runs that wait for a person", async ({ page, user }) => {
  const busy = await save(user, "Busy", [scriptStage("wait", "await new Promise((end) => setTimeout(end, 300_000));")]);
  const working = await user.trpc.runs.start.mutate({ app_id: busy });
  await user.trpc.runs.start.mutate({ app_id: await save(user, "Held", [LIST_CITIES, CHECK]), wait: 50 });
  await page.goto("/runs?status=running");
  await expect(rows(page)).toHaveText([/Running.*Busy/]);
  await page.getByLabel("Status").selectOption("Waiting for a person");
  await expect(rows(page)).toHaveText([/Waiting for you.*Held/]);
  await user.trpc.runs.cancel.mutate({ id: working.id });
});

test("an archived App's waiting run opens, says so, and goes on once it is approved", async ({ page, user }) => {
  const app_id = await save(user, "Old quotes", [LIST_CITIES, CHECK]);
  await user.trpc.runs.start.mutate({ app_id, input: { client: "Acme" }, wait: 50 });
  await page.goto(`/apps/${app_id}/settings`);
  await page.getByRole("button", { name: "Archive" }).click();
  await expect(page.getByText("1 run under way goes on")).toBeVisible();

  await page.goto("/inbox");
  await page.getByRole("link", { name: /Old quotes.*Archived.*Acme/ }).click();
  await expect(page.getByText("Old quotes has been archived")).toBeVisible();
  await page.getByRole("link", { name: "Open the run" }).click();
  await expect(progress(page)).toContainText("Waiting for you");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Approve 3 rows and continue" }).click();
  await expect(results(page)).toContainText("Oslo");
  await expect(page.getByRole("button", { name: "Re-run" })).toBeHidden();

  await page.goto(`/apps/${app_id}/runs`);
  await expect(rows(page)).toHaveText([/Completed.*Acme.*Archived/]);
  await rows(page).getByRole("link").click();
  await page.getByRole("button", { name: "Restore the App" }).click();
  await expect(page.getByRole("button", { name: "Re-run", exact: true })).toBeVisible();
});

test("a run still opens for its runner when its App is no longer shared", async ({ user, server, openAs }) => {
  const member = await server.addUser("Member");
  const id = await save(user, "Cities", [LIST_CITIES]);
  await user.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  const run = await member.trpc.runs.start.mutate({ app_id: id, wait: 50 });
  await user.trpc.apps.setAccess.mutate({ id, visibility: "private" });
  const page = await openAs(member);
  await page.goto(`/runs/${run.id}`);
  await expect(results(page)).toContainText("Oslo");
  await expect(page.getByText("No longer shared")).toBeVisible();
  await page.goto(`/apps/${id}/design`);
  await expect(page.getByRole("alert")).toContainText("Not found");
});
