import { expect, type Locator, type Page } from "@playwright/test";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import { createSharedDraft, type SharedDraft } from "../server/features/apps/drafts/testing/shared-draft.ts";
import { editGoal, goalOf, setStage, stageOf } from "../shared/change/testing/sample-app.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, dragFromPalette } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";
import { box, enter, selectCard, unfold } from "./support/panel.ts";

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

interface Pair {
  draft: SharedDraft;
  editor: TestUser;
  other: Page;
}

const pairTest = test.extend<{ pair: Pair }>({
  async pair({ page, user, server, openAs }, use) {
    const editor = await server.addUser("Editor");
    const draft = await createSharedDraft(user, editor);
    const other = await openAs(editor);
    for (const each of [page, other]) await openEnrich(each, draft);
    await expect(page.getByRole("list", { name: "Editing now" }).getByRole("listitem")).toHaveCount(2);
    await use({ draft, editor, other });
  },
});

/** Keeps a page's edits from the server until the function that it returns is called. */
async function holdEdits(page: Page): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/trpc/drafts.patch*", (route) => released.then(() => route.continue()));
  return release;
}

async function synced(...pages: Page[]): Promise<void> {
  for (const page of pages) await expect(page.locator("[data-sync=saved]")).toBeVisible();
}

function button(page: Page, name: string): Locator {
  return page.getByRole("button", { name, exact: true });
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

pairTest("two people who replace one word, key by key, each keep their own", async ({ page, pair }) => {
  const { draft, other } = pair;
  for (const each of [page, other]) {
    await goalBox(each).press("ControlOrMeta+Home");
    for (const _ of "Research") await each.keyboard.press("Shift+ArrowRight");
  }
  // The first letters cross on the way, and the rest are typed in turn, each in sight of the other.
  const release = await holdEdits(other);
  await other.keyboard.type("Re");
  await page.keyboard.type("Re");
  await expect(goalBox(other)).toContainText("ReRe {{");
  release();
  for (const [mine, theirs] of ["va", "id", "e ", "wu", " p"].map((letters) => [...letters])) {
    await Promise.all([page.keyboard.type(mine ?? ""), other.keyboard.type(theirs ?? "")]);
    await synced(page, other);
  }
  const rest = GOAL.replace("Research", "");
  for (const each of [page, other]) await expect(goalBox(each)).toHaveText(`Review Read up${rest}`);
  await expect.poll(() => storedGoal(draft)).toBe(`Review Read up${rest}`);
});

pairTest("a selection does not swallow the word that replaced it, in a name too", async ({ page, pair }) => {
  const { draft, other } = pair;
  await draft.edit(setStage("enrich", { name: "Old" }));
  const nameBox = (each: Page): Locator => each.getByRole("textbox", { name: "Stage name" });
  for (const each of [page, other]) {
    await expect(nameBox(each)).toHaveValue("Old");
    await nameBox(each).press("ControlOrMeta+a");
  }
  await page.keyboard.type("to");
  await expect(nameBox(other)).toHaveValue("to");
  for (const [mine, theirs] of [
    ["u", "b"],
    ["x", "r"],
    ["Backspace", "i"],
    ["g", "e"],
    ["h", "f"],
  ] as const) {
    await Promise.all([page.keyboard.press(mine), other.keyboard.press(theirs)]);
  }
  await synced(page, other);
  await expect(nameBox(page)).toHaveValue(/^(brieftough|toughbrief)$/);
  await expect(nameBox(other)).toHaveValue(await nameBox(page).inputValue());
});

pairTest("two people type at the end of one note", async ({ page, pair: { draft, other } }) => {
  await draft.edit((app) => ({ ...app, notes: [{ uid: "memo", text: "Memo:", position: { x: 300, y: -120 } }] }));
  const noteBox = (each: Page): Locator => each.getByRole("textbox", { name: "Note" });
  for (const each of [page, other]) {
    for (const event of ["click", "dblclick"]) await card(each, "Note").dispatchEvent(event);
    await expect(noteBox(each)).toBeFocused();
  }
  for (const index of [0, 1, 2, 3]) {
    await Promise.all([page.keyboard.type(" ten".charAt(index)), other.keyboard.type(" two".charAt(index))]);
    await synced(page, other);
  }
  for (const each of [page, other]) await expect(noteBox(each)).toHaveValue(/^Memo: (ten two|two ten)$/);
});

pairTest("undoing an added stage leaves it once a teammate has written in it", async ({ page, pair: { other } }) => {
  await dragFromPalette(page, "Agent", { x: 300, y: 700 });
  await card(other, "Agent").dispatchEvent("click");
  await expect(goalBox(other)).not.toContainText("Research");
  await typeAt(other, "End", "Score each lead.");
  await expect(goalBox(page)).toContainText("Score each lead.");
  await button(page, "Undo").click();
  await expect(page.getByText("Agent stays, because someone else has edited it since.")).toBeVisible();
  await synced(page);
  await expect(goalBox(other)).toContainText("Score each lead.");
});

pairTest("writing that crosses with its stage's removal can be copied, and put back", async ({ page, pair }) => {
  const { draft, other } = pair;
  const release = await holdEdits(other);
  await typeAt(other, "End", " Written on a train.");
  await selectCard(page, "Enrich");
  await page.keyboard.press("Delete");
  await synced(page);
  release();
  await expect(other.getByRole("alert")).toContainText("Someone else has removed what you were editing.");
  await other.reload();
  await expectUnsaved(other, "Written on a train.");
  await expectAccessible(other);

  await button(page, "Undo").click();
  await button(other, "Put it back").click();
  await expect.poll(() => storedGoal(draft)).toBe(`${GOAL} Written on a train.`);
  await expect(button(other, "Copy unsaved edits")).toBeHidden();
});

pairTest(
  "an option is reworded once, and is still the one being typed in when another goes",
  async ({ page, pair }) => {
    const { draft, other } = pair;
    const options = ["Formal", "Warm", "Casual"].map((value) => ({ label: value, value }));
    const tone = { uid: "tone", id: "tone", type: "select", options } as const;
    await draft.edit((app) => ({ ...app, input_schema: [...app.input_schema, tone] }));
    for (const each of [page, other]) await selectCard(each, "Form");
    const [mine, theirs] = [await unfold(page, "Field tone"), await unfold(other, "Field tone")];
    const release = await holdEdits(other);
    await enter(box(theirs, "Option 1"), "Stiff");
    await enter(box(mine, "Option 1"), "Polite");
    await synced(page);
    release();
    await expect(other.getByText("Someone else renamed or removed it first.")).toBeVisible();

    await box(theirs, "Option 2").fill("Friend");
    await button(page, "Remove Polite").click();
    await expect(button(other, "Remove Polite")).toBeHidden();
    await other.keyboard.type("ly");
    await other.reload();
    await expect
      .poll(async () => (await draft.read()).definition.input_schema.at(-1))
      .toMatchObject({ options: [{ value: "Friendly" }, { value: "Casual" }] });
  },
);

pairTest("Discard names the teammate and asks, and they bring it back after a reload", async ({ page, pair }) => {
  const { draft, other } = pair;
  await typeAt(other, "End", " Cite sources.");
  await expect(goalBox(page)).toContainText("Cite sources.");
  await button(page, "Save v2").click();
  await button(page, "Discard changes").click();
  await expect(page.getByText("This removes edits by Editor.")).toBeVisible();
  await expectAccessible(page);

  await typeAt(other, "End", " Unseen.");
  await synced(other);
  await button(page, "Discard for everyone").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("nothing was discarded");
  await expect(page.getByRole("list", { name: "Changes" })).toContainText("Unseen");
  await button(page, "Discard changes").click();
  await button(page, "Discard for everyone").click();
  await expect(goalBox(other)).toHaveText(GOAL);

  await other.reload();
  await expect(other.getByText("Admin discarded changes by you")).toBeVisible();
  await draft.edit(setStage("find", { retries: 2 }));
  await button(other, "Bring back…").click();
  await expect(other.getByRole("list", { name: "Changes" })).toContainText("Cite sources");
  await expectAccessible(other);
  await button(other, "Bring back").click();
  for (const each of [page, other]) {
    await expect(goalBox(each)).toHaveText(`${GOAL} Cite sources. Unseen.`);
    await expect(button(each, "Bring back…")).toBeHidden();
  }
  expect(stageOf((await draft.read()).definition, "find").retries).toBe(2);
});

test("discarded changes that clash with newer ones come back only by choice", async ({ page, user }) => {
  const draft = await createSharedDraft(user);
  await draft.edit(setStage("enrich", { goal: "Research it all." }));
  await user.trpc.drafts.discard.mutate({ app_id: draft.app_id });
  await draft.edit(setStage("enrich", { goal: "Research nothing." }));
  await openEnrich(page, draft);
  await button(page, "Dismiss").click();
  await button(page, "Discarded changes").click();
  await button(page, "Bring back").click();
  await page.getByRole("radio", { name: "Bring it back" }).check();
  await button(page, "Bring back").click();
  await expect(goalBox(page)).toHaveText("Research it all.");
});

pairTest(
  "Save stores what its dialog showed, and a teammate's later typing stays in the draft",
  async ({ page, pair }) => {
    const { draft, other } = pair;
    const release = await holdEdits(page);
    await typeAt(page, "End", " Shown.");
    await button(page, "Save v2").click();
    release();
    await synced(page);
    await typeAt(other, "Home", "Later. ");
    await synced(other);
    await expect(page.getByText("The draft has been edited since you opened this")).toBeVisible();
    await expect(page.getByRole("list", { name: "Changes" })).not.toContainText("Later");
    await button(page, "Save").click();
    await expect(button(page, "1 change since v2")).toBeVisible();
    const { base, definition } = await draft.read();
    expect([goalOf(base, "enrich"), goalOf(definition, "enrich")]).toEqual([`${GOAL} Shown.`, `Later. ${GOAL} Shown.`]);

    await button(page, "Save v3").click();
    await draft.saveByRest(setStage("find", { retries: 2 }));
    await draft.edit(editGoal("find", (goal) => `${goal} Unseen.`));
    await button(page, "Save").click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("nothing was saved");
    await expect(page.getByRole("dialog", { name: "Save v4" })).toContainText("Unseen");
    await typeAt(other, "End", " Included.");
    await synced(other);
    await button(page, "Include the newer edits").click();
    await expect(page.getByRole("list", { name: "Changes" })).toContainText("Included");
    await button(page, "Save").click();
    await expect(page.getByText("No changes since v4")).toBeVisible();
  },
);

async function expectUnsaved(page: Page, text: string): Promise<void> {
  await button(page, "Copy unsaved edits").click();
  await expect(page.getByRole("textbox", { name: "Unsaved edits" })).toHaveValue(
    new RegExp(`^Goal of .*\\n.*${text}$`),
  );
  await button(page, "Done").click();
}

pairTest(
  "an editor whose right is taken is told, can copy what was not stored, and carries on when it is back",
  async ({ page, user, pair }) => {
    const { draft, editor, other } = pair;
    const setEditors = (...editors: string[]): Promise<unknown> =>
      user.trpc.apps.setAccess.mutate({ id: draft.app_id, visibility: "team", editors });
    const release = await holdEdits(other);
    await typeAt(other, "End", " Not stored.");
    await setEditors();
    release();
    await expect(other.getByRole("alert")).toContainText("You are no longer one of its editors. Ask Admin");
    await expect(goalBox(other)).toBeHidden();
    await expectAccessible(other);
    await expectUnsaved(other, "Not stored.");

    await setEditors(editor.actor.email);
    for (const each of [page, other]) await expect(goalBox(each)).toHaveText(`${GOAL} Not stored.`);
    await expect(page.getByRole("list", { name: "Editing now" }).getByRole("listitem")).toHaveCount(2);
    await typeAt(page, "End", " Heard.");
    await expect(goalBox(other)).toContainText("Heard.");
  },
);

pairTest(
  "archiving an App locks its editors at once, and unsaved edits outlive a reload",
  async ({ page, user, pair }) => {
    const { draft, other } = pair;
    const release = await holdEdits(other);
    await typeAt(other, "End", " Not stored.");
    await user.rest("DELETE", `/api/apps/${draft.app_id}`);
    release();
    await expect(page.getByRole("alert")).toContainText("The App was archived. All your edits were stored.");
    await expect(other.getByRole("alert")).toContainText("The App was archived or deleted");
    await other.reload();
    await expectUnsaved(other, "Not stored.");
    await button(page, "Restore").click();
    await expect(goalBox(page)).toHaveText(GOAL);
  },
);

pairTest("a removed member can copy their unsaved edits before they leave the page", async ({ user, pair }) => {
  const { editor, other } = pair;
  const release = await holdEdits(other);
  await typeAt(other, "End", " Not stored.");
  await user.trpc.team.remove.mutate({ id: editor.actor.id });
  release();
  await expect(other.getByRole("alert").filter({ hasText: "You were signed out, or removed" })).toBeVisible();
  await expectUnsaved(other, "Not stored.");
  await button(other, "Sign in").click();
  await expect(other).toHaveURL(/sign-in\?next=/);
});
