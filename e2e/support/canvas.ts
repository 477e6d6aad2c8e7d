import { expect, type Locator, type Page } from "@playwright/test";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";

interface Point {
  x: number;
  y: number;
}

/** A stage's or the form's card. Its label goes on with its run status and its problems. */
export function card(page: Page, name: string): Locator {
  return page.locator(`.react-flow__node:is([aria-label="${name}"], [aria-label^="${name}, "])`);
}

export function port(page: Page, stage: string, side: "input" | "output", id: string): Locator {
  return card(page, stage).locator(`[data-port="${side} ${id}"]`);
}

export function dot(page: Page, stage: string, side: "input" | "output", id: string): Locator {
  return port(page, stage, side, id).locator(".react-flow__handle");
}

export async function pointOf(target: Locator | Point): Promise<Point> {
  if ("x" in target) return target;
  await expect(target).toBeAttached();
  const box = await target.boundingBox();
  if (!box) throw new Error(`${target} is not on the screen.`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Presses the mouse on one thing and carries it to another, without letting go. */
export async function carry(page: Page, from: Locator | Point, to: Locator | Point): Promise<void> {
  // Hovering waits until the canvas has stopped moving.
  if (!("x" in from)) await from.hover();
  const [start, end] = [await pointOf(from), await pointOf(to)];
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(end.x, end.y, { steps: 6 });
}

export async function drag(page: Page, from: Locator | Point, to: Locator | Point): Promise<void> {
  await carry(page, from, to);
  await page.mouse.up();
}

export async function dragFromPalette(page: Page, kind: string, to: Locator | Point): Promise<void> {
  await drag(page, page.getByRole("group", { name: "Palette" }).getByRole("button", { name: kind }), to);
}

/** Drags an edge from a stage's output and drops it on another stage, which makes a port. */
export async function wire(page: Page, from: string, output: string, to: string): Promise<void> {
  await drag(page, dot(page, from, "output", output), card(page, to));
}

export function edge(page: Page, label: string): Locator {
  return page.getByRole("group", { name: label, exact: true });
}

/** The point of the window that lies this far along an edge, from 0 to 1. */
export function alongEdge(page: Page, label: string, fraction = 0.5): Promise<Point> {
  return edge(page, label)
    .locator(".react-flow__edge-path")
    .evaluate((path: SVGPathElement, part) => {
      const { x, y } = path
        .getPointAtLength(path.getTotalLength() * part)
        .matrixTransform(path.getScreenCTM() ?? undefined);
      return { x, y };
    }, fraction);
}

/** Makes an App and opens its editor. Resolves to its id. */
export async function openDesign(page: Page, user: TestUser, definition: object): Promise<string> {
  const { id } = await user.trpc.apps.create.mutate({ definition });
  await page.goto(`/apps/${id}/design`);
  await expect(page.locator(".react-flow__node").first()).toBeVisible();
  return id;
}
