import { expect, type Locator, type Page } from "@playwright/test";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, carry, dot, drag, edge, openDesign, pointOf, port, wire } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";
import { box, draftOf, panel, pick, saveVersion, selectCard, unfold } from "./support/panel.ts";

function frame(page: Page, label: RegExp): Locator {
  return page.getByRole("region", { name: "Canvas" }).getByRole("button", { name: label });
}

test("loops and groups are drawn, set, mended and removed", async ({ page, user }) => {
  const appId = await openDesign(page, user, WRITTEN_PIPELINE);
  await wire(page, "Drop customers", "fresh", "Find companies");
  await expect(frame(page, /^Loop.*from Find companies to Drop customers, has a problem/)).toBeVisible();
  await panel(page).getByRole("button", { name: "Add a rule" }).click();
  await pick(panel(page), "Name", "fresh.length");
  await box(panel(page), "Value").fill("20");
  await box(panel(page), "Most rounds").fill("3");
  const search = frame(page, /^Loop · at most 3 rounds, until fresh.length is at least 20/);
  await expect(search).toBeVisible();
  await expectAccessible(page);

  await test.step("the frame follows a card that is being dragged", async () => {
    const before = await pointOf(search);
    const grip = await pointOf(card(page, "Find companies"));
    await carry(page, card(page, "Find companies"), { x: grip.x, y: grip.y - 60 });
    await expect.poll(async () => (await pointOf(search)).y).toBeLessThan(before.y - 20);
    await page.mouse.up();
  });

  await page.getByRole("button", { name: "Tidy up" }).click();
  await selectCard(page, "Review leads");
  await panel(page).getByRole("switch", { name: "Reviewers can request changes" }).click();
  await expect(frame(page, /when changes are requested, from Enrich to Review leads$/)).toBeVisible();
  await pick(panel(page), "Send it back to", "Drop customers");
  await page.locator(".canvas-frame").getByRole("button", { name: "Widen the loop to Find companies" }).click();
  await expect(frame(page, /when changes are requested, from Find companies to Review leads$/)).toBeVisible();
  await pick(panel(page), "Send it back to", "Enrich");

  await selectCard(page, "Enrich");
  await pick(await unfold(page, "For each"), "Each goes through", "The stages up to Review leads");
  await frame(page, /^For each row of fresh/).click();
  await expect(panel(page).getByRole("heading", { name: "For each from Enrich" })).toBeVisible();
  await page.getByRole("button", { name: "Tidy up" }).click();

  await page.locator(".react-flow__pane").click({ position: { x: 20, y: 200 } });
  await expect(panel(page).getByRole("heading", { name: "About this App" })).toBeVisible();
  await search.focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Delete");
  await expect(search).toBeHidden();
  await expect(card(page, "Drop customers")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(search).toBeVisible();
  expect((await draftOf(page, user, appId)).stages).toMatchObject([
    {},
    { repeat: { from: "find", until: "fresh.length >= 20", max_rounds: 3 } },
    { for_each: { over: "fresh", through: "review" } },
    { repeat: { from: "enrich" } },
    {},
  ]);
  await saveVersion(page, 2);
  await page.goto(`/apps/${appId}/versions`);
  await expect(page.getByRole("button", { name: /^For each row of fresh.*added/ })).toBeVisible();
});

const writer = (id: string, x: number, y: number): object => ({
  id,
  position: { x, y },
  goal: "Write.",
  artifact_inputs: [],
  artifact_defs: [{ id: "text", format: "markdown" }],
});

test("routes branch, wait and merge", async ({ page, user }) => {
  const appId = await openDesign(page, user, {
    name: "Refunds",
    form_position: { x: 0, y: 260 },
    input_schema: [{ id: "amount", type: "number" }],
    stages: [
      writer("read", 0, 0),
      writer("ask", 600, -80),
      writer("accept", 600, 120),
      { ...writer("answer", 900, 40), artifact_inputs: [{ from: "ask.text" }] },
    ],
  });
  await selectCard(page, "Read");
  await page.getByRole("group", { name: "Palette" }).getByRole("button", { name: "Route" }).click();
  const route = await unfold(page, "Route Yes");
  await box(route, "Name").fill("Large");
  const large = panel(page).getByRole("group", { name: "Route Large" });
  await large.getByRole("button", { name: "Add a rule" }).click();
  await pick(large, "Name", "amount");
  await box(large, "Value").fill("500");
  await expect(port(page, "Route", "output", "Large")).toContainText("if amount is at least 500");
  await page.getByRole("button", { name: "Zoom to fit" }).click();
  await wire(page, "Route", "Large", "Ask");
  await expect(edge(page, "Ask is on the route Large of Route")).toBeAttached();
  await expectAccessible(page);

  await card(page, "Route").focus();
  await page.keyboard.press("c");
  await page
    .getByRole("group", { name: "On the route Otherwise, run" })
    .getByRole("option", { name: "Accept" })
    .click();
  await expect(edge(page, "Accept is on the route Otherwise of Route")).toBeAttached();

  await carry(page, dot(page, "Accept", "output", "text"), dot(page, "Answer", "input", "text"));
  await expect(port(page, "Answer", "input", "text")).toContainText("Merge");
  await page.mouse.up();
  await selectCard(page, "Answer");
  await (await unfold(page, "Takes text")).getByRole("button", { name: "Move up text from Accept" }).click();

  await drag(page, dot(page, "Route", "output", "Large"), { x: 480, y: 600 });
  await page.getByRole("option", { name: /^Wait/ }).click();
  await pick(panel(page), "Wait for", "A callback from another system");
  await pick(panel(page), "Give up", "After a length of time");
  await box(panel(page), "How long").fill("3");
  await pick(panel(page), "Unit", "days");
  await expect(card(page, "Wait")).toContainText("Waits for a callback, at most 3 days.");
  await expect(port(page, "Wait", "output", "event")).toBeVisible();
  await expectAccessible(page);

  expect((await draftOf(page, user, appId)).stages).toMatchObject([
    {},
    { after: ["route.large"] },
    { after: ["route.otherwise"] },
    { artifact_inputs: [{ from: ["accept.text", "ask.text"] }] },
    { routes: [{ id: "large", when: "amount >= 500" }, { id: "otherwise" }] },
    { after: ["route.large"], callback: true, wait_ms: 3 * 86_400_000 },
  ]);
  await saveVersion(page, 2);

  await selectCard(page, "Ask");
  await page.keyboard.press("r");
  await expect(panel(page).getByRole("combobox", { name: "Go back to" })).toBeFocused();
  await pick(panel(page), "Go back to", "This stage itself");
  await expect(frame(page, /^Loop.*around Ask/)).toBeVisible();
});
