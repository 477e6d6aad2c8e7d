import { expect } from "@playwright/test";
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
  await page.getByLabel("Who can see it").selectOption("Public link");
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
  await page.getByLabel("Who can see it").selectOption("Public link");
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
