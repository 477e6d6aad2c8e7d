import { expect, type Page } from "@playwright/test";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, carry, dot, drag, edge, openDesign, pointOf } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";

const EMPTY_SPOT = { x: 940, y: 560 };

/** Starts to note each node in which anything changes. The function that it returns names them. */
async function watchNodes(page: Page): Promise<() => Promise<string[]>> {
  const changed = await page.evaluateHandle(() => {
    const ids = new Set<string>();
    for (const node of document.querySelectorAll<HTMLElement>(".react-flow__node")) {
      const everything = { subtree: true, childList: true, attributes: true, characterData: true };
      new MutationObserver(() => ids.add(node.dataset.id ?? "")).observe(node, everything);
    }
    return ids;
  });
  return () => changed.evaluate((ids) => [...ids]);
}

test("pasted stages refer to each other, in this App or another, and a paste is one step", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  const copiedEdge = edge(page, "enriched from Review leads 2 to Draft emails 2");
  await card(page, "Review leads").click();
  await card(page, "Draft emails").click({ modifiers: ["Shift"] });
  await page.keyboard.press("ControlOrMeta+c");
  await page.mouse.move(300, 680);
  await page.keyboard.press("ControlOrMeta+v");
  await expect(copiedEdge).toBeAttached();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();
  await page.keyboard.press("ControlOrMeta+Shift+z");

  await card(page, "Review leads").click({ position: { x: 100, y: 10 } });
  await card(page, "Draft emails").click({ position: { x: 100, y: 10 }, modifiers: ["Shift"] });
  await page.keyboard.press("ControlOrMeta+x");
  await expect(card(page, "Draft emails")).toBeHidden();
  await expect(copiedEdge).toBeAttached();

  await openDesign(page, user, { name: "Another" });
  await page.keyboard.press("ControlOrMeta+v");
  await expect(edge(page, "enriched from Review leads to Draft emails")).toBeAttached();
});

test("a box selects several stages, which move, duplicate and tidy together", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  const review = await pointOf(card(page, "Review leads"));
  await drag(page, { x: 1000, y: 740 }, review);
  await drag(page, review, { x: review.x, y: review.y + 100 });
  await expect(card(page, "Draft emails")).not.toHaveAttribute("style", /416px/);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(card(page, "Draft emails")).toHaveAttribute("style", /510px, 416px/);

  await page.mouse.click(review.x, review.y, { button: "right" });
  await page.getByRole("menuitem", { name: "Duplicate" }).click();
  await expect(edge(page, "enriched from Review leads 2 to Draft emails 2")).toBeAttached();

  await page.getByRole("button", { name: "Tidy up" }).click();
  await expect
    .poll(async () => (await pointOf(card(page, "Review leads"))).x > (await pointOf(card(page, "Enrich"))).x)
    .toBe(true);
  await page.keyboard.press("m");
  await expect(page.getByRole("img", { name: "Minimap" })).toBeVisible();
});

test("Ctrl+Z, Ctrl+C and Backspace in a text box act on the text, never on the graph", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await page.mouse.click(EMPTY_SPOT.x, EMPTY_SPOT.y, { button: "right" });
  await page.getByRole("menuitem", { name: "Add a note" }).click();
  const nodes = page.locator(".react-flow__node");

  for (const name of ["Note", "Stage name", "Goal"]) {
    const box = page.getByRole("textbox", { name, exact: true });
    const text = (): Promise<string> =>
      box.evaluate((element) => ("value" in element ? String(element.value) : (element.textContent ?? "")));
    if (name === "Note") await expect(box).toBeFocused();
    else await card(page, "Draft emails").click();
    await box.press("ControlOrMeta+a");
    await box.pressSequentially("Draft emailsx");
    await box.press("Backspace");
    await expect.poll(text).toBe("Draft emails");
    for (const keys of ["ControlOrMeta+a", "ControlOrMeta+c", "End", "ControlOrMeta+v"]) await box.press(keys);
    await expect.poll(text).toBe("Draft emailsDraft emails");
    await box.press("ControlOrMeta+z");
    await expect.poll(text).toBe("Draft emails");
    await expect(nodes).toHaveCount(7);
    await expect(page.getByRole("button", { name: "Redo" })).toBeDisabled();
  }
});

test("a keystroke or a drag changes only its own node", async ({ page, user }) => {
  const id = await openDesign(page, user, WRITTEN_PIPELINE);
  await page.goto(`/apps/${id}/design?stage=enrich`);
  const goal = page.getByRole("textbox", { name: "Goal" });
  await goal.press("ControlOrMeta+Home");
  const changed = await watchNodes(page);
  await goal.pressSequentially("Now ");
  await expect(card(page, "Enrich")).toContainText("Now Research");
  await drag(page, card(page, "Enrich"), EMPTY_SPOT);
  await expect(card(page, "Enrich")).not.toHaveAttribute("style", /620px, 86px/);
  expect(await changed()).toEqual(["enrich"]);
});

test("Escape calls off any drag, and Alt drags a copy", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  const script = page.getByRole("group", { name: "Palette" }).getByRole("button", { name: "Script" });
  for (const carried of [card(page, "Enrich"), dot(page, "Enrich", "output", "enriched"), script]) {
    await carry(page, carried, EMPTY_SPOT);
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();
  }
  await page.keyboard.down("Alt");
  await drag(page, card(page, "Enrich"), EMPTY_SPOT);
  await expect(edge(page, "fresh from Drop customers to Enrich 2")).toBeAttached();
  await expect(card(page, "Enrich")).toHaveAttribute("style", /620px, 86px/);
});

test("an editor sees another's cursor and selection, and a teammate only looks", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const id = await openDesign(page, user, WRITTEN_PIPELINE);
  const [editor, teammate] = [await server.addUser("Editor"), await server.addUser("Teammate")];
  await user.trpc.apps.setAccess.mutate({ id, visibility: "team", editors: [editor.actor.email] });

  const second = await openAs(editor);
  await second.goto(`/apps/${id}/design`);
  await card(second, "Enrich").click();
  await expect(page.locator('[data-cursor="Editor"]')).toBeVisible();
  await expect(card(page, "Enrich")).toContainText("Editor");
  await second.getByRole("textbox", { name: "Goal" }).pressSequentially("!");
  await expect(card(page, "Enrich")).toContainText("Editor is editing");

  const third = await openAs(teammate);
  await third.goto(`/apps/${id}/design`);
  await card(third, "Draft emails").click();
  await expect(third.getByRole("complementary", { name: "Stage" })).toContainText("Write one short email");
  await expect(third.getByRole("group", { name: "Palette" })).toBeHidden();
  await expectAccessible(third);
});
