import { expect } from "@playwright/test";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import { agentStage, LIST_CITIES, scriptStage } from "./fixtures/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";

const TOTALS = {
  name: "Order totals",
  description: "Send us your orders, and get their total.",
  input_schema: [
    { id: "company", label: "Company", type: "text", required: true },
    { id: "orders", label: "Orders", type: "file", format: "csv", columns: [{ name: "total", type: "number" }] },
  ],
  stages: [
    { id: "check", name: "Check the orders", stage_type: "human", artifact_inputs: [{ from: "input.orders" }] },
    {
      id: "add",
      name: "Add them up",
      stage_type: "script",
      script_code: `export default (ctx) => {
        console.log("Adding up");
        return { total: ctx.input.company + " owes " + ctx.artifacts.orders.reduce((sum, row) => sum + row.total, 0) };
      };`,
      artifact_inputs: [{ from: "check.orders" }],
      artifact_defs: [{ id: "total", title: "Your total", format: "markdown" }],
    },
  ],
};

test("a visitor runs a public App on a phone, and its owner shares the run", async ({ page, user, browser }) => {
  const app = (await user.rest("POST", "/api/apps", TOTALS)).body;
  await page.goto(`/apps/${app.id}/settings`);
  await page.getByRole("switch", { name: "Public link" }).click();
  const address = await page.getByLabel("Address of the form").inputValue();

  const phone = await browser.newPage({ viewport: { width: 390, height: 760 } });
  await phone.goto(address);
  await expect(phone.getByText("Admin, who owns this App, sees what you enter")).toBeVisible();
  const orders = { name: "orders.csv", mimeType: "text/csv", buffer: Buffer.from("total\n40\n2\n") };
  await phone.getByLabel("Orders").setInputFiles(orders);
  await expect(phone.getByText("2 rows")).toBeVisible();
  await phone.getByRole("button", { name: "Run" }).click();
  await expect(phone.getByLabel("Company")).toBeFocused();
  await expectAccessible(phone);
  await phone.getByLabel("Company").fill("Acme");
  await phone.getByRole("button", { name: "Run" }).click();
  await expect(phone.getByText("A person has to look at this first")).toBeVisible();

  const [gate] = (await user.rest("GET", "/api/app-executions/pending-gates")).body;
  await user.rest("POST", `/api/app-executions/${gate.execution_id}/gates/${gate.id}?wait=30`, { action: "approved" });
  await phone.reload();
  await expect(phone.getByText("Acme owes 42")).toBeVisible();
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  await page.goto(`/apps/${app.id}/runs/${gate.execution_id}`);
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await page.getByRole("button", { name: "Create link" }).click();
  const shared = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await phone.goto(shared);
  await expect(phone.getByText("Acme owes 42")).toBeVisible();
  await expect(phone.getByRole("button", { name: /^Details of/ })).toHaveCount(0);

  await page.goto(shared);
  await page.getByRole("button", { name: "Details of Add them up" }).click();
  await expect(page.getByText("Adding up")).toBeVisible();

  await user.trpc.apps.setAccess.mutate({ id: app.id, visibility: "team" });
  await phone.reload();
  await expect(phone.getByRole("link", { name: "Sign in" })).toBeVisible();
  await phone.close();
});

test("an owner sees what has no price before visitors do, and sets a visitor's share", async ({
  page,
  user,
  model,
}) => {
  const search = { engine: "tavily" } as const;
  await user.trpc.skillSettings.setSearch.mutate({ setting: search, api_key: "tavily-key" });
  const stage = { id: "write", goal: "Look it up.", model: "unpriced", skills: ["web-search"] };
  const stages = [{ ...stage, artifact_defs: [{ id: "note", format: "markdown" }] }];
  const app = (await user.rest("POST", "/api/apps", { name: "Research", stages })).body;
  await page.goto(`/apps/${app.id}/settings`);
  await page.getByRole("switch", { name: "Public link" }).click();
  await expect(page.getByText("the model “unpriced” has no price")).toBeVisible();
  await expect(page.getByText("a web search by Tavily has no price")).toBeVisible();
  await expect(page.getByText("One visitor gets up to 20 runs and $1.00 a day")).toBeVisible();
  await page.getByRole("button", { name: "Change limits" }).click();
  await page.getByLabel("One visitor’s share").fill("50");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("20 runs and $2.50 a day")).toBeVisible();

  expect(model.requests).toEqual([]);

  await page.goto("/settings/skills");
  await page.getByRole("listitem", { name: "web-search" }).getByRole("button", { name: "Change" }).click();
  await page.getByLabel("Fee for each search").fill("a cent");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByLabel("Fee for each search")).toHaveAccessibleDescription(/Enter an amount/);
  await page.getByLabel("Fee for each search").fill("0.008");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await user.trpc.skillSettings.get.query()).search).toEqual({ ...search, fee_usd: 0.008 });
  await user.trpc.skillSettings.setSearch.mutate({ setting: null });
});

async function publish(user: TestUser, definition: object): Promise<{ id: string; url: string }> {
  const { id } = await user.trpc.apps.create.mutate({ definition });
  await user.trpc.apps.setAccess.mutate({ id, visibility: "public" });
  return { id, url: (await user.rest("GET", `/api/apps/${id}/public-link`)).body.url };
}

test("a run that the link's limit stops tells its visitor to wait, and leads its owner to that limit", async ({
  page,
  user,
  model,
}) => {
  await user.trpc.models.setPrice.mutate({ model: "dear", input_usd: 1000, output_usd: 1000 });
  const { id, url } = await publish(user, {
    name: "Dear",
    stages: [{ ...agentStage("write", "Write."), model: "dear" }],
  });
  await user.rest("PUT", `/api/apps/${id}/public-link`, { cost_per_day_usd: 0.01 });
  await page.goto(url);
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByText("The limit starts afresh at midnight UTC")).toBeVisible();
  await expect(page.getByText(/Try again|Run again/)).toHaveCount(0);
  expect(model.requests).toEqual([]);

  const [run] = (await user.rest("GET", `/api/app-executions?app_id=${id}`)).body;
  await page.goto(`/apps/${id}/runs/${run.id}`);
  await page.getByRole("link", { name: "Open the link’s limits" }).click();
  await expect(page.getByRole("button", { name: "Change limits" })).toBeVisible();
});

test("a stage that left items out says so to a visitor, and in a comparison", async ({ page, user }) => {
  const greet = {
    ...scriptStage(
      "greet",
      'if (JSON.stringify(ctx.artifacts).includes("Oslo")) throw new Error("Too cold"); return { text: "Hello" };',
    ),
    artifact_inputs: [{ from: "list.cities" }],
    for_each: { over: "cities", on_error: "skip" },
  };
  const end = {
    ...scriptStage("end", 'return { last: "Bye" };', { id: "last", format: "markdown" }),
    after: ["greet"],
  };
  const { id, url } = await publish(user, { name: "Greetings", stages: [LIST_CITIES, greet, end] });
  await page.goto(url);
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("region", { name: "Stages" }).getByRole("listitem")).toHaveText([
    /Done$/,
    /Done, 1 left out$/,
    /Done$/,
  ]);

  await user.trpc.runs.start.mutate({ app_id: id, wait: 30 });
  await page.goto(`/apps/${id}/runs`);
  for (const at of [0, 1]) await page.getByRole("checkbox", { name: "Compare the run" }).nth(at).check();
  await page.getByRole("link", { name: "Compare side by side" }).click();
  await expect(page.getByRole("region", { name: "Greet", exact: true })).toContainText(
    /Completed, 1 left out.*Too cold/s,
  );
});
