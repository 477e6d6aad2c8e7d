import { expect } from "@playwright/test";
import { Runner } from "../server/kernel/testing/runner.ts";
import { script } from "../server/kernel/testing/stages.ts";
import { openDesign } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";
import { box, panel, saveVersion, selectCard } from "./support/panel.ts";

const ID = "8412630095517730451";

test("a long number is shown as a number, with every digit", async ({ page, user }) => {
  const run = await new Runner(user).saveAndRun([script("book", `{ parcel: ${ID}n, weight: 2.5 }`)]);
  await page.goto(`/apps/${run.app_id}/runs/${run.id}`);
  await expect(page.getByText(`parcel: ${ID}`, { exact: true })).toBeVisible();
});

test("a number field refuses what it would round", async ({ page, user }) => {
  const input_schema = [{ id: "count", label: "Count", type: "number" }];
  await page.goto(`/apps/${await new Runner(user).save([script("echo", "1")], { input_schema })}/run`);
  await page.getByRole("spinbutton", { name: "Count" }).fill(ID);
  await page.getByRole("button", { name: "Run", exact: true }).last().click();
  await expect(page.getByText("a longer one would be rounded")).toBeVisible();
  await expect(page.getByRole("spinbutton", { name: "Count" })).toHaveValue(ID);
});

test("a long number that is typed into a tool's arguments is stored whole", async ({ page, user }) => {
  const stage = { id: "send", stage_type: "tool", tool: "http_request" };
  const args = { method: "POST", url: "https://example.com", body: { parcel: 1 } };
  const id = await openDesign(page, user, { name: "Parcels", stages: [{ ...stage, name: "Send", arguments: args }] });
  await selectCard(page, "Send");
  await box(panel(page), "parcel").fill(ID);
  await expect(page.locator("[data-sync=saved]")).toBeAttached();
  await page.reload();
  await selectCard(page, "Send");
  await expect(box(panel(page), "parcel")).toHaveValue(ID);
  await saveVersion(page, 2);
  expect(await (await user.fetch(`/api/apps/${id}`)).text()).toContain(`{"parcel":${ID}}`);
});
