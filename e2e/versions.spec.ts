import { expect, type Locator, type Page } from "@playwright/test";
import { createSharedDraft } from "../server/features/apps/drafts/testing/shared-draft.ts";
import { Runner } from "../server/kernel/testing/runner.ts";
import { script } from "../server/kernel/testing/stages.ts";
import { addAgent, dropStage, editGoal, goalOf, setStage } from "../shared/change/testing/sample-app.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";

function rows(page: Page): Locator {
  return page.getByRole("navigation", { name: "Versions" }).getByRole("listitem");
}

function changes(page: Page): Locator {
  return page.getByRole("list", { name: "Changes" }).getByRole("listitem");
}

test("versions are listed, compared with each other and the draft, opened and restored", async ({ page, user }) => {
  const draft = await createSharedDraft(user);
  await draft.saveByRest(editGoal("find", (goal) => goal.replace("ten", "twelve")));
  await draft.saveByRest((app) =>
    setStage("score", { skills: ["http"] })(addAgent("score", "score", "Rate them.")(dropStage("count")(app))),
  );
  await draft.edit(setStage("enrich", { timeout_ms: 600_000 }));
  await page.goto(`/apps/${draft.app_id}/versions`);
  await expect(rows(page)).toHaveText([
    /^Draft/,
    /^v3 current/,
    /^v2\s+Edited goal of Find.*today.*Admin · API/,
    /^v1/,
  ]);

  await page.getByRole("link", { name: "Compare from v1" }).click();
  await expect(page.getByText(/^Stages\s*\+ 1 added/)).toHaveText(/\+ 1 added~ 1 changed− 1 removed/);
  // The SVG round an edge must have an area, or the edge is in the page but never painted.
  await expect(page.getByLabel("customers from Form to Count, removed").locator("..")).toBeVisible();
  await expect(page.getByText("Score can use the skill http.")).toBeVisible();
  await expect(changes(page).first().getByRole("insertion")).toHaveText("twelve");
  await card(page, "Count").click();
  await expect(changes(page).getByText("total: ctx.input.region")).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("tab", { name: "Side by side" }).click();
  await page.reload();
  await expect(page.getByRole("heading", { name: "v1 → v3" })).toBeVisible();
  await expect(card(page, "Find")).toHaveCount(2);
  await page.getByRole("tab", { name: "JSON" }).click();
  await expect(page.getByRole("tabpanel")).toContainText('"goal": "Rate them."');
  await page.goBack();

  await page.getByRole("link", { name: /^Draft/ }).click();
  await expect(changes(page)).toHaveText([/Enrich.*3 min → 10 min/]);

  await page.getByRole("link", { name: /^v1/ }).click();
  await card(page, "Find").click();
  await expect(page.getByRole("complementary", { name: "Stage" })).toContainText("List ten of them.");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Restore v1" }).click();
  await expect(page.getByRole("heading", { name: "v3 → v4" })).toBeVisible();
  await expect(rows(page).nth(1)).toContainText("Restored v1");
});

test("restoring a version that would break a schedule asks first", async ({ page, user }) => {
  const runner = new Runner(user);
  const stages = [script("one", "1")];
  const id = await runner.save(stages, {
    input_schema: [{ id: "region", label: "Region", type: "text", required: true }],
  });
  await runner.update(id, stages, { input_schema: [] });
  await runner.update(id, stages, { description: "Third" });
  const daily = { app_id: id, name: "Daily", every_minutes: 24 * 60 };
  await Promise.all([daily, daily].map((schedule) => runner.call("POST", "/api/scheduled-tasks", schedule)));
  await page.goto(`/apps/${id}/versions`);
  await page.getByRole("link", { name: /^v1/ }).click();

  const restore = page.getByRole("button", { name: "Restore v1" });
  const dialog = page.getByRole("dialog");
  await restore.click();
  await expect(dialog.getByRole("listitem")).toHaveText([
    "Your schedule “Daily” cannot run this version. Region is required. (2 schedules)",
  ]);
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(restore).toBeFocused();

  await test.step("going back never turns the question to another version", async () => {
    await restore.click();
    await expect(dialog).toBeVisible();
    await page.goBack();
    await expect(page.getByRole("button", { name: "Restore v2" })).toBeVisible();
    await expect(dialog).toBeHidden();
    await page.goForward();
  });

  // With this clock stopped, a click beside the dialog is as quick as the second half of a double click.
  await page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
  });
  await restore.click();
  await expect(dialog).toBeVisible();
  await page.mouse.click(5, 600);
  await dialog.getByRole("button", { name: "Restore anyway" }).click();
  await expect(page.getByRole("heading", { name: "v3 → v4" })).toBeVisible();
  await expect(dialog).toBeHidden();
});

test("a child App goes by its name in a diff, and a restore that it blocks says why", async ({ page, user }) => {
  const runner = new Runner(user);
  const old = await runner.save([script("one", "1")], { name: "Old Rules" });
  const next = await runner.save([script("one", "1")], { name: "New Rules" });
  const running = (app_id: string) => [{ id: "tax", name: "Tax", stage_type: "app", app_id }];
  const id = await runner.save(running(old));
  await runner.update(id, running(next));
  await page.goto(`/apps/${id}/versions`);
  await expect(card(page, "Tax")).toContainText("Runs New Rules");
  await expect(changes(page)).toHaveText([/Old Rules → New Rules/]);
  await expect(page.getByText("Tax runs another App, New Rules.")).toBeVisible();
  await expect(rows(page).nth(1)).toContainText("Changed which App Tax runs");

  await runner.call("DELETE", `/api/apps/${old}`);
  await page.getByRole("button", { name: "Restore v1" }).click();
  await expect(page.getByText(/which does not exist, is archived/)).toBeVisible();
});

test("a fork is compared with its upstream App only while that is shared", async ({ page, user, server }) => {
  const owner = await server.addUser("Owner");
  const { app_id: id, saveByRest } = await createSharedDraft(owner);
  await owner.trpc.apps.setAccess.mutate({ id, visibility: "team" });
  const fork = await user.trpc.forks.create.mutate({ id });
  await saveByRest(setStage("find", { retries: 2 }));
  await page.goto(`/apps/${fork.id}/versions`);
  await page.getByRole("link", { name: /^Upstream/ }).click();
  await expect(changes(page)).toHaveText([/Outreach \(fork\) → Outreach/, /Find.*0 → 2/]);

  await owner.trpc.apps.setAccess.mutate({ id, visibility: "private" });
  await page.reload();
  await expect(page.getByText("There is no upstream App to compare with")).toBeVisible();
  await expect(rows(page)).toHaveText([/^Draft/, /^v1/]);
});

test("clashes are settled by editing, and a value that does not fit is handed back", async ({ page, user }) => {
  const draft = await createSharedDraft(user);
  await draft.edit(setStage("enrich", { goal: "Research {{item.company}} briefly.", retries: 1 }));
  await draft.saveByRest(setStage("enrich", { goal: "Research {{item.company}} in depth.", retries: 2 }));
  await page.goto(`/apps/${draft.app_id}/design`);
  await page.getByRole("button", { name: "Review 2 clashes" }).click();
  const [goal, retries] = [
    page.getByRole("group", { name: /^Goal of/ }),
    page.getByRole("group", { name: /^Retries of/ }),
  ];
  await goal.getByRole("radio", { name: "Edit" }).check();
  await goal.getByRole("textbox").fill("Research {{item.company}} with care.");
  await retries.getByRole("radio", { name: "Edit" }).check();
  await retries.getByRole("spinbutton").fill("99");
  await page.getByRole("button", { name: "Settle" }).click();
  await expect(retries.getByRole("alert")).toContainText("Retries cannot be set to that");
  await expectAccessible(page);

  await retries.getByRole("radio", { name: "Take theirs" }).check();
  await page.getByRole("button", { name: "Settle" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(goalOf((await draft.read()).definition, "enrich")).toBe("Research {{item.company}} with care.");
});
