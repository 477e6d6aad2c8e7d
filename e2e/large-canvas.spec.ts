import { expect, type Locator, type Page } from "@playwright/test";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { largeApp } from "./benchmarks/canvas-app.ts";
import { alongEdge, card, carry, drag, edge, openDesign, pointOf } from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";

/**
 * The labels of the nodes, edges and settings that React rendered again during `act`. Each render of an element
 * hands it new props, which React keeps on the element.
 */
async function renderedDuring(page: Page, act: () => Promise<void>): Promise<string[]> {
  const compare = await page.evaluateHandle(() => {
    const propsOf = (element: Element): unknown =>
      Object.entries(element).find(([key]) => key.startsWith("__reactProps"))?.[1];
    const parts = [...document.querySelectorAll(".react-flow__node, .react-flow__edge, aside h3, aside input")];
    const before = parts.map(propsOf);
    if (before.includes(undefined)) throw new Error("React keeps its props elsewhere now.");
    return () =>
      parts
        .filter((part, index) => propsOf(part) !== before[index])
        .map((part) => part.getAttribute("aria-label") ?? part.textContent);
  });
  await act();
  return compare.evaluate((rendered) => rendered());
}

async function distance(thing: Locator, to: { x: number; y: number }): Promise<number> {
  const { x, y } = await pointOf(thing);
  return Math.hypot(x - to.x, y - to.y);
}

test("a keystroke in a goal shows on its card, and renders no node, edge or setting", async ({ page, user }) => {
  const id = await openDesign(page, user, largeApp(80));
  await page.goto(`/apps/${id}/design?stage=stage_40`);
  const goal = page.getByRole("textbox", { name: "Goal" });
  await goal.press("ControlOrMeta+Home");
  await goal.press("A");
  await expect(page.getByRole("button", { name: "1 change since v1" })).toBeVisible();
  await expect(page.locator("[data-sync=saved]")).toBeAttached();

  const rendered = await renderedDuring(page, async () => {
    await goal.pressSequentially("nd ");
    await expect(card(page, "Stage 40")).toContainText("And Look up");
    await expect(page.locator("[data-sync=saved]")).toBeAttached();
  });
  expect(rendered).toEqual([]);

  expect(await renderedDuring(page, () => goal.pressSequentially("{{nowhere}} "))).toContain("Stage 40, 1 problem");
  await expect(page.getByRole("region", { name: "Problems" })).toContainText("nowhere");
  await expect(card(page, "Stage 40")).toContainText("And {{nowhere}} Look up");
});

test("what was typed in a goal stays on its card through a move, on a dragged copy, and until it is undone", async ({
  page,
  user,
}) => {
  await openDesign(page, user, largeApp(4));
  const stage = page.locator('.react-flow__node[data-id="stage_0"]');
  await stage.click();
  const goal = page.getByRole("textbox", { name: "Goal" });
  await goal.press("ControlOrMeta+Home");
  await goal.pressSequentially("First: ");
  await expect(stage).toContainText("First: Look up");

  const start = await pointOf(stage);
  await page.keyboard.down("Alt");
  await carry(page, start, { x: start.x, y: start.y - 90 });
  await expect(page.locator('.react-flow__node[data-id="stage_0:copy"]')).toContainText("First: Look up");
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await page.keyboard.up("Alt");

  await drag(page, start, { x: start.x, y: start.y - 90 });
  await expect.poll(async () => (await pointOf(stage)).y).toBeLessThan(start.y - 50);
  await expect(stage).toContainText("First: Look up");
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(stage).not.toContainText("First");
  await expect.poll(() => distance(stage, start)).toBeLessThan(1);
});

test("the steps of a drag render no node or edge, and a pan from afar adds and removes none", async ({
  page,
  user,
}) => {
  await openDesign(page, user, largeApp(200));
  const dragged = card(page, "Stage 106");
  const start = await pointOf(dragged);
  await carry(page, dragged, { x: start.x + 40, y: start.y + 40 });
  await expect(page.locator("[data-resting]")).toBeAttached();
  const lifted = await pointOf(dragged);
  const rendered = await renderedDuring(page, async () => {
    await page.mouse.move(start.x + 140, start.y + 40, { steps: 5 });
    await expect.poll(async () => (await pointOf(dragged)).x).toBeGreaterThan(lifted.x + 80);
  });
  expect(rendered.filter((label) => /Stage \d/.test(label))).toEqual([]);
  await page.mouse.up();

  await page.mouse.wheel(500, 0);
  await expect(card(page, "Stage 0")).not.toBeInViewport();
  await expect(page.locator(".react-flow__node")).toHaveCount(201);
});

test("a dragged stage takes its edges along, stays where it is dropped, and goes back on Escape", async ({
  page,
  user,
}) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  const enrich = card(page, "Enrich");
  const label =
    (await page
      .getByRole("group", { name: / from Enrich to / })
      .first()
      .getAttribute("aria-label")) ?? "";
  await enrich.hover();
  const [start, outlet] = [await pointOf(enrich), await alongEdge(page, label, 0)];
  const carriedEnds = (): Promise<{ x: number; y: number }[]> =>
    page.locator("[data-carried] .react-flow__edge-path").evaluateAll((paths: SVGPathElement[]) =>
      paths.map((path) => {
        const { x, y } = path.getPointAtLength(0).matrixTransform(path.getScreenCTM() ?? undefined);
        return { x, y };
      }),
    );

  await carry(page, enrich, { x: start.x, y: start.y + 180 });
  await expect.poll(async () => (await pointOf(enrich)).y).toBeGreaterThan(start.y + 130);
  await expect(edge(page, label)).toHaveCount(0);
  await page.keyboard.press("Escape");
  await expect.poll(() => distance(enrich, start)).toBeLessThan(1);
  await expect(edge(page, label)).toBeAttached();
  await page.mouse.up();

  await carry(page, enrich, { x: start.x, y: start.y + 180 });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const held = await pointOf(enrich);
  const wanted = { x: outlet.x + held.x - start.x, y: outlet.y + held.y - start.y };
  expect(held.y).toBeGreaterThan(start.y + 130);
  expect(Math.min(...(await carriedEnds()).map(({ x, y }) => Math.hypot(x - wanted.x, y - wanted.y)))).toBeLessThan(3);
  await page.mouse.up();
  await expect(page.getByText("Layout changed since v1")).toBeVisible();
  expect(await distance(enrich, held)).toBeLessThan(1);
  expect((await alongEdge(page, label, 0)).y).toBeCloseTo(wanted.y, -1);
  expect(await carriedEnds()).toEqual([]);
});

test("from far out, the other edges stay where they are through a drag", async ({ page, user }) => {
  await openDesign(page, user, largeApp(100));
  const dragged = card(page, "Stage 56");
  await dragged.hover();
  const startsOf = (selector: string) =>
    page.locator(selector).evaluateAll((paths: SVGPathElement[]) => paths.map((path) => path.getPointAtLength(0).y));
  const before = await startsOf(".react-flow__edges .react-flow__edge-path");
  const start = await pointOf(dragged);
  await carry(page, dragged, { x: start.x + 30, y: start.y + 30 });
  await expect(page.locator("[data-resting]")).toBeAttached();
  const resting = await startsOf("[data-resting] path");
  expect(resting.length + (await startsOf("[data-carried] .react-flow__edge-path")).length).toBe(before.length);
  expect(resting.filter((y) => !before.some((known) => Math.abs(known - y) < 2))).toEqual([]);
  await expect(page.getByRole("textbox", { name: "Stage name" })).toBeHidden();
  await page.mouse.up();
  await expect(page.getByRole("textbox", { name: "Stage name" })).toHaveValue("Stage 56");
  await expect(page.locator("[data-resting]")).not.toBeAttached();
  await expect(page.locator(".react-flow__edges")).toHaveCSS("content-visibility", "visible");
});

test("a boxed selection moves with its box, and with Alt its copies move instead", async ({ page, user }) => {
  await openDesign(page, user, largeApp(4));
  const [first, second] = [card(page, "Stage 0"), card(page, "Stage 1")];
  await first.hover();
  const [top, bottom] = [await pointOf(first), await pointOf(second)];
  await drag(page, { x: top.x + 60, y: bottom.y + 130 }, { x: top.x - 20, y: top.y });
  const box = page.locator(".react-flow__nodesselection-rect");
  const middle = await pointOf(box);

  await carry(page, top, { x: top.x, y: top.y + 90 });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const down = (await pointOf(first)).y - top.y;
  expect(down).toBeGreaterThan(50);
  expect((await pointOf(second)).y - bottom.y).toBeCloseTo(down, 0);
  expect((await pointOf(box)).y - middle.y).toBeCloseTo(down, 0);
  await page.keyboard.press("Escape");
  await page.mouse.up();

  await page.keyboard.down("Alt");
  await carry(page, top, { x: top.x, y: top.y + 90 });
  const copy = page.locator('.react-flow__node[data-id="stage_0:copy"]');
  await expect.poll(async () => (await pointOf(copy)).y).toBeGreaterThan(top.y + 50);
  expect(await distance(page.locator('.react-flow__node[data-id="stage_0"]'), top)).toBeLessThan(1);
  await page.mouse.up();
  await page.keyboard.up("Alt");
  await expect(page.locator(".react-flow__node")).toHaveCount(7);
});

test("dragging the minimap pans the canvas, and the wheel over it zooms", async ({ page, user }) => {
  await openDesign(page, user, largeApp(16));
  const minimap = page.getByRole("img", { name: "Minimap" });
  const stage = card(page, "Stage 10");
  await stage.hover();
  const [before, middle] = [await pointOf(stage), await pointOf(minimap)];
  await drag(page, middle, { x: middle.x + 12, y: middle.y });
  await expect.poll(async () => (await pointOf(stage)).x).toBeLessThan(before.x - 50);

  const percent = async (): Promise<number> =>
    Number.parseInt(await page.getByRole("button", { name: /^View, at/ }).innerText(), 10);
  const zoom = await percent();
  await page.mouse.wheel(0, -250);
  await expect.poll(percent).toBeGreaterThan(zoom * 1.3);
});
