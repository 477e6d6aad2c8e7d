import { expect, type Locator, type Page } from "@playwright/test";
import { agent, script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, results } from "./support/run-screen.ts";

const GREETING = {
  name: "Greeting",
  input_schema: [{ id: "who", type: "text", default: "Lyon" }],
  stages: [script("greet", "'Hello ' + ctx.input.who")],
};
const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });

test("Escape asks before it closes a dialog with typed input, and closes any other at once", async ({ page, user }) => {
  await openRun(page, user, GREETING);
  const dialog = page.getByRole("dialog");
  const who = dialog.getByLabel("Who");
  await button(page, "Re-run").click();
  await dialog.getByLabel("Start from").selectOption("Greet");
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();

  await button(page, "Re-run").click();
  await who.fill("Oslo");
  await page.keyboard.press("Escape");
  await expect(button(page, "Keep editing")).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(who).toBeFocused();
  await expect(who).toHaveValue("Oslo");
  await page.keyboard.press("Escape");
  await button(page, "Discard").press("Enter");
  await expect(button(page, "Re-run")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(who).toHaveValue("Lyon");
});

test("a re-run's changed answers outlast a reload, until they are run", async ({ page, user }) => {
  const { runId } = await openRun(page, user, GREETING);
  await button(page, "Re-run").click();
  await page.getByLabel("Who").fill("Oslo");
  await page.reload();
  await button(page, "Re-run").click();
  await expect(page.getByText("The changes that you left are back.")).toBeVisible();
  await button(page, "Re-run everything").click();
  await expect(results(page)).toContainText("Hello Oslo");
  await page.goto(`/runs/${runId}`);
  await button(page, "Re-run").click();
  await expect(page.getByLabel("Who")).toHaveValue("Lyon");
});

test("the answer to a stage's question outlasts a reload", async ({ page, user, model }) => {
  model.script([{ calls: [{ name: "ask_user", arguments: { question: "Which city?" } }] }, "Sunny."]);
  await openRun(page, user, { name: "Weather", stages: [agent("write")] });
  await page.getByLabel("Your answer").fill("The one by the fjord");
  await page.reload();
  await button(page, "Answer and continue").click();
  await expect(progress(page)).toContainText("Completed");
  expect(model.requests[1]?.last).toContain("The one by the fjord");
});

test("what is left unsent in a tab comes back for its writer, and not for the next to sign in", async ({
  page,
  user,
  server,
  context,
}) => {
  const { id } = await user.trpc.apps.create.mutate({ definition: GREETING });
  await user.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  const bar = page.getByLabel("Describe the work you repeat");
  await page.goto(`/apps/${id}/run`);
  await page.getByLabel("Who").fill("A private name");
  await page.goto("/");
  await bar.fill("A private plan");
  await page.reload();
  await expect(bar).toHaveValue("A private plan");

  // As when a session has expired: nobody signed out.
  await server.signIn(context, await server.addUser("Next"));
  await page.reload();
  await expect(bar).toHaveValue("");
  await page.goto(`/apps/${id}/run`);
  await expect(page.getByLabel("Who")).toHaveValue("Lyon");
});
