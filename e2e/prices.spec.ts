import { expect } from "@playwright/test";
import { LOST } from "../server/platform/config/secrets.ts";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { type ScriptedModel, startScriptedModel } from "./scripted-model/scripted-model.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";
import { box, chooseFromMenu, draftOf, panel, pick, selectCard, unfold } from "./support/panel.ts";
import { openRun } from "./support/run-screen.ts";

let model: ScriptedModel;

test.beforeAll(async () => {
  model = await startScriptedModel(["OK"], { models: ["small", "large"] });
});
test.afterAll(() => model.close());
// Providers and prices belong to the workspace, which other specs share.
for (const hook of [test.beforeEach, test.afterEach]) {
  hook(async ({ server }) => {
    await server.db.deleteFrom("model_providers").execute();
    await server.db.deleteFrom("model_prices").execute();
  });
}

test("an admin sees a list price, replaces it and goes back to it", async ({ page, user, server }) => {
  await user.trpc.models.saveProvider.mutate({ name: "Office", base_url: model.url });
  // Nothing is sent to a provider whose key is lost.
  const hosted = { id: "hosted", name: "Hosted", base_url: "https://api.openai.com/v1", model: "gpt-5.4-mini" };
  await server.db
    .insertInto("model_providers")
    .values({ ...hosted, protocol: "responses", sealed_key: LOST })
    .execute();
  const stage = { id: "write", goal: "Write a short note.", provider: "hosted", model: "gpt-5.6-sol" };
  const stages = [{ ...stage, fallback: { model: "gpt-4.1" } }];
  await user.trpc.apps.create.mutate({ definition: { name: "Notes", stages } });

  await page.goto("/settings/models");
  await expect(page.getByRole("row", { name: /gpt-4\.1/ })).toContainText("OfficeNo price");
  await expect(page.getByRole("row", { name: /gpt-5\.6-sol/ })).toContainText("above 272,000 input tokens");
  const row = page.getByRole("row", { name: /gpt-5\.4-mini/ });
  await expect(row).toContainText("OpenAI list price$0.75$0.075$4.50");
  await expectAccessible(page);

  await row.getByRole("button", { name: "Edit the price" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByLabel("Cached input")).toHaveValue("0.075");
  await dialog.getByLabel("Input", { exact: true }).fill("0.5");
  await dialog.getByLabel("Cached input").fill("half");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("alert")).toContainText("Enter an amount like");
  await dialog.getByLabel("Cached input").fill("0.05");
  await page.keyboard.press("Enter");
  await expect(row).toContainText("Your price$0.50$0.05$4.50");

  await row.getByRole("button", { name: "Go back to the list price" }).click();
  await expect(row).toContainText("OpenAI list price$0.75$0.075$4.50");
  expect(await user.trpc.models.prices.query()).toEqual([]);
});

test("an author gives a stage a second model, and is told when it is the first", async ({ page, user }) => {
  for (const name of ["Office", "Spare"]) await user.trpc.models.saveProvider.mutate({ name, base_url: model.url });
  const id = await openDesign(page, user, WRITTEN_PIPELINE);
  const enrich = async (): Promise<unknown> => (await draftOf(page, user, id)).stages.find(({ id }) => id === "enrich");
  await selectCard(page, "Enrich");
  const row = await unfold(page, "Model");
  await expect(box(row, "Model name")).toHaveAttribute("placeholder", "small");
  const toggle = row.getByRole("checkbox", { name: "Use a second model" });
  await toggle.check();
  await chooseFromMenu(row, "Choose a second model", "large");
  await expect(row).toContainText("Workspace default, then large");
  expect(await enrich()).toHaveProperty("fallback", { provider: "spare", model: "large" });
  await expectAccessible(page);

  await pick(row, "Second provider", "Workspace default");
  await expect(panel(page)).toContainText("The second model of Enrich is the same as its first.");
  await toggle.uncheck();
  await expect(box(row, "Second model name")).toBeHidden();
  expect(await enrich()).not.toHaveProperty("fallback");
});

test("the folded Model row names the providers, and one that is not set up", async ({ page, user }) => {
  for (const name of ["Office", "Spare"]) await user.trpc.models.saveProvider.mutate({ name, base_url: model.url });
  const cases: [name: string, settings: object, summary: string][] = [
    ["Both", { provider: "office", fallback: { provider: "spare" } }, "Office, then Spare"],
    [
      "Same",
      { provider: "office", model: "large", fallback: { provider: "spare", model: "large" } },
      "Office, then Spare",
    ],
    ["First", { provider: "old", model: "large" }, "“old” is not set up here"],
    ["Second", { provider: "office", fallback: { provider: "gone" } }, "“gone” is not set up here"],
  ];
  const stages = cases.map(([name, settings]) => ({
    id: name.toLowerCase(),
    name,
    goal: "Write a note.",
    ...settings,
  }));
  await openDesign(page, user, { name: "Notes", stages });
  const row = panel(page).getByRole("group", { name: "Model", exact: true });
  for (const [name, , summary] of cases) {
    await selectCard(page, name);
    await expect(row.getByRole("button", { expanded: false })).toHaveText(`Model${summary}`);
    await expect(row.getByRole("img", { name: "Warning" })).toHaveCount(summary.includes("not set up") ? 1 : 0);
  }
});

test("a member is led to the stage when a change to it may mend a model's failure", async ({
  user,
  server,
  openAs,
}) => {
  const member = await server.addUser("Member");
  const page = await openAs(member);
  const failure = page.getByRole("alert").filter({ has: page.getByRole("heading") });
  const toDesign = failure.getByRole("link", { name: "Open the stage in Design" });
  const stage = { id: "write", name: "Write", goal: "Write a note." };

  await openRun(page, member, { name: "No model", stages: [stage] });
  await expect(failure).toContainText("Only an admin can change this in Settings.");
  await expect(toDesign).toBeHidden();

  const small = await startScriptedModel([{ status: 413, error: { message: "Too large" } }]);
  try {
    await user.trpc.models.saveProvider.mutate({ name: "Office", base_url: small.url });
    await openRun(page, member, { name: "Lost provider", stages: [{ ...stage, provider: "gone" }] });
    await expect(failure).toContainText("Write needs a model");
    await expect(toDesign).toBeVisible();
    await expect(failure).not.toContainText("Only an admin");

    await openRun(page, member, { name: "Long input", stages: [stage] });
    await expect(failure).toContainText("Write had a problem with its modelThe input is too long");
    await expect(failure).not.toContainText("Only an admin");
    await toDesign.click();
    await expect(page).toHaveURL(/\/design/);
    await expect(panel(page)).toContainText("Write a note.");
  } finally {
    await small.close();
  }
});
