import { expect, type Locator, type Page } from "@playwright/test";
import { createSharedDraft, type SharedDraft } from "../server/versions/testing/shared-draft.ts";
import { editGoal, goalOf, setStage, stageOf } from "../shared/change/testing/sample-app.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, dragFromPalette } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";

const GOAL = "Research {{item.company}}, one of {{leads}}.";

async function openEnrich(page: Page, { app_id }: SharedDraft): Promise<void> {
  await page.goto(`/apps/${app_id}/design?stage=enrich`);
  await expect(goalBox(page)).toContainText("Research");
}

function goalBox(page: Page): Locator {
  return page.getByRole("textbox", { name: "Goal" });
}

async function typeAt(page: Page, end: "Home" | "End", text: string): Promise<void> {
  await goalBox(page).press(`ControlOrMeta+${end}`);
  await page.keyboard.type(text);
}

async function storedGoal(draft: SharedDraft): Promise<string> {
  return goalOf((await draft.read()).definition, "enrich");
}

test("two people see each other, type in one goal, and undo only their own edits", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const editor = await server.addUser("Editor");
  const draft = await createSharedDraft(user, editor);
  const other = await openAs(editor);
  for (const each of [page, other]) await openEnrich(each, draft);
  await expect(page.getByRole("list", { name: "Editing now" }).getByRole("listitem")).toHaveCount(2);

  await card(other, "Find").hover();
  await expect(page.locator('[data-cursor="Editor"]')).toBeAttached();
  await Promise.all([typeAt(page, "Home", "Be quick. "), typeAt(other, "End", " Cite sources.")]);
  await expect(page.getByText("Editor is editing").first()).toBeVisible();
  for (const each of [page, other]) await expect(goalBox(each)).toHaveText(`Be quick. ${GOAL} Cite sources.`);

  await dragFromPalette(page, "Review", { x: 300, y: 700 });
  await expect(other.locator(".react-flow__node")).toHaveCount(6);
  await typeAt(other, "End", " Thanks.");
  await expect.poll(() => storedGoal(draft)).toContain("Thanks.");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(other.locator(".react-flow__node")).toHaveCount(5);
  await expect.poll(() => storedGoal(draft)).toBe(`Be quick. ${GOAL} Cite sources. Thanks.`);

  await other.close();
  await expect(page.getByRole("list", { name: "Editing now" })).toBeHidden();
});

test("a forgotten tab, edited offline, overwrites nothing and loses nothing", async ({ page, context, user }) => {
  const draft = await createSharedDraft(user);
  await openEnrich(page, draft);
  await context.setOffline(true);
  await draft.edit(editGoal("enrich", (goal) => `Meanwhile. ${goal}`));
  await draft.saveByRest(setStage("find", { retries: 2 }));
  await typeAt(page, "End", " Written offline.");
  await expect(page.getByText("Offline", { exact: true })).toBeVisible();

  await context.setOffline(false);
  await expect(goalBox(page)).toHaveText(`Meanwhile. ${GOAL} Written offline.`);
  await expect(page.getByRole("button", { name: "1 change since v2" })).toBeVisible();
  await expect.poll(() => storedGoal(draft)).toBe(`Meanwhile. ${GOAL} Written offline.`);
});

test("a word typed just before the tab closes survives, whether or not it was sent", async ({ context, user }) => {
  const draft = await createSharedDraft(user);
  for (const word of [" sent", " unsent"]) {
    const tab = await context.newPage();
    await openEnrich(tab, draft);
    if (word === " unsent") await tab.route("**/trpc/drafts.patch*", (route) => route.abort());
    await typeAt(tab, "End", word);
    await tab.close();
  }
  const next = await context.newPage();
  await openEnrich(next, draft);
  await expect(goalBox(next)).toHaveText(`${GOAL} sent unsent`);
  expect(await storedGoal(draft)).toBe(`${GOAL} sent unsent`);
});

test("a version saved by REST merges into the open draft, and its clash is settled before Save", async ({
  page,
  user,
}) => {
  const draft = await createSharedDraft(user);
  await draft.edit(setStage("enrich", { timeout_ms: 600_000, retries: 1 }));
  await openEnrich(page, draft);
  await draft.saveByRest(setStage("enrich", { goal: `${GOAL} From the API.`, retries: 2 }));
  await expect(goalBox(page)).toHaveText(`${GOAL} From the API.`);

  await page.getByRole("button", { name: "Review 1 clash" }).click();
  await expectAccessible(page);
  await page.getByRole("radio", { name: "Take theirs" }).check();
  await page.getByRole("button", { name: "Settle" }).click();
  await page.getByRole("button", { name: "Save v3" }).click();
  await expect(page.getByRole("textbox", { name: "Summary" })).toHaveValue("Timeout of Enrich 3 min → 10 min");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByText("No changes since v3")).toBeVisible();
  expect(stageOf((await draft.read()).base, "enrich")).toMatchObject({ timeout_ms: 600_000, retries: 2 });
});

test("a draft with a problem cannot be saved; Discard returns to the version, and can be undone", async ({
  page,
  user,
}) => {
  const draft = await createSharedDraft(user);
  await draft.edit(editGoal("enrich", (goal) => `${goal} {{nowhere}}`));
  await openEnrich(page, draft);
  await page.getByRole("button", { name: "Save v2" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("nowhere");
  await expect(page.getByRole("button", { name: "Save", exact: true })).toBeDisabled();

  await page.getByRole("button", { name: "Discard changes" }).click();
  await expect(goalBox(page)).toHaveText(GOAL);
  await page.getByRole("listitem").filter({ hasText: "Back at v1" }).getByRole("button", { name: "Undo" }).click();
  await expect(goalBox(page)).toHaveText(`${GOAL} {{nowhere}}`);
});
