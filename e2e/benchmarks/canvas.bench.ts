import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, type Locator, type Page } from "@playwright/test";
import { pointOf } from "../support/canvas.ts";
import { test } from "../support/fixtures.ts";
import { largeApp } from "./canvas-app.ts";

const TARGETS = [
  { stages: 200, openMs: 1500, farFps: 55, nearFps: 50, keystrokes: 60 },
  { stages: 500, openMs: Number.POSITIVE_INFINITY, farFps: 45, nearFps: 30, keystrokes: 50 },
];
const MOST_SCRIPT_BYTES = 600_000;
const MOVES = 300;
/** A common mouse reports about 100 times a second, whether or not the page has kept up. */
const MOVE_MS = 10;
const BUTTON_BITS = { left: 1, middle: 4 };
const TYPED = "a".repeat(40);

interface Pace {
  seconds: number;
  /** How many times a second `watched` was redrawn. */
  "frames a second": number;
  /** CPU time of the page's main thread for each redraw. It suffers less from a busy machine than the rate does. */
  "CPU ms": number;
}

async function pace(page: Page, watched: Locator, act: () => Promise<unknown>): Promise<Pace> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const cpuSeconds = async (): Promise<number> =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0;
  const frames = await watched.evaluateHandle((element) => {
    const counter = { changed: 0, isDirty: false, isOver: false };
    new MutationObserver(() => Object.assign(counter, { isDirty: true })).observe(element, {
      attributes: true,
      characterData: true,
      subtree: true,
    });
    const onFrame = (): void => {
      Object.assign(counter, { changed: counter.changed + Number(counter.isDirty), isDirty: false });
      if (!counter.isOver) requestAnimationFrame(onFrame);
    };
    onFrame();
    return counter;
  });
  const [cpuBefore, started] = [await cpuSeconds(), performance.now()];
  await act();
  const seconds = (performance.now() - started) / 1000;
  const { changed } = await frames.evaluate((counter) => Object.assign(counter, { isOver: true }));
  const cpu = (await cpuSeconds()) - cpuBefore;
  await devtools.detach();
  return {
    seconds,
    "frames a second": Math.round(changed / seconds),
    "CPU ms": Number(((cpu * 1000) / changed).toFixed(1)),
  };
}

async function dragInCircle(page: Page, node: Locator, watched: Locator, button: "left" | "middle"): Promise<Pace> {
  await node.hover();
  const { x, y } = await pointOf(node);
  await page.mouse.down({ button });
  // With the left button down, Playwright's own `move` waits for a script in the page before and after each step.
  const devtools = await page.context().newCDPSession(page);
  const held = { type: "mouseMoved", button, buttons: BUTTON_BITS[button] } as const;
  // Each step is longer than a step of the grid, so each one moves the node.
  const result = await pace(page, watched, async () => {
    const moves: Promise<unknown>[] = [];
    for (let index = 0; index < MOVES; index++) {
      const angle = (index * Math.PI) / 25;
      const point = { x: x + 120 * Math.sin(angle), y: y + 120 - 120 * Math.cos(angle) };
      moves.push(devtools.send("Input.dispatchMouseEvent", { ...held, ...point }));
      await sleep(MOVE_MS);
    }
    await Promise.all(moves);
  });
  await devtools.detach();
  await page.mouse.up({ button });
  return result;
}

/** Ends with the frame that shows the last letter on the stage's card. */
async function typeInGoal(page: Page, node: Locator): Promise<Pace> {
  await page.getByRole("textbox", { name: "Goal" }).press("ControlOrMeta+Home");
  const card = await node.elementHandle();
  return pace(page, node, async () => {
    await page.keyboard.type(TYPED);
    await card?.evaluate(async (element, typed) => {
      do await new Promise(requestAnimationFrame);
      while (!element.textContent.includes(typed));
    }, TYPED);
  });
}

/** From asking for the page, with nothing cached, to the first frame that shows stages and edges. */
async function open(page: Page, appId: string): Promise<{ ms: number; scriptBytes: number }> {
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
  await page.goto(`/apps/${appId}/design`, { waitUntil: "commit" });
  await page.waitForFunction(() => document.querySelectorAll(".react-flow__edge").length > 100);
  const ms = await page.evaluate(
    () => new Promise<number>((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))),
  );
  await page.waitForLoadState("networkidle");
  const scriptBytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  return { ms: Math.round(ms), scriptBytes };
}

for (const target of TARGETS) {
  test(`${target.stages} stages open, drag and take typing at speed`, async ({ page, user }) => {
    const { id } = await user.trpc.apps.create.mutate({ definition: largeApp(target.stages) });
    const opened = await open(page, id);
    const node = page.locator(`.react-flow__node[data-id="stage_${target.stages / 2 + 6}"]`);
    const viewport = page.locator(".react-flow__viewport");

    const far = await dragInCircle(page, node, node, "left");
    const farPan = await dragInCircle(page, node, viewport, "middle");
    await page.keyboard.press("ControlOrMeta+k");
    await page.getByRole("option", { name: `Stage ${target.stages / 2 + 6}`, exact: true }).click();
    await expect(page.getByRole("button", { name: "View, at 100%" })).toBeVisible();
    const near = await dragInCircle(page, node, node, "left");
    const nearPan = await dragInCircle(page, node, viewport, "middle");
    const typing = await typeInGoal(page, node);
    const keystrokes = Math.round(TYPED.length / typing.seconds);

    console.log(`${target.stages} stages, on ${cpus().length} cores of ${cpus()[0]?.model}`);
    console.log(`Opened in ${opened.ms} ms, with ${Math.round(opened.scriptBytes / 1000)} kB of gzipped JavaScript`);
    const paces = {
      "Drag, all in view": far,
      "Drag at 100%": near,
      "Pan, all in view": farPan,
      "Pan at 100%": nearPan,
      "Type in a goal": typing,
    };
    console.table(paces, ["frames a second", "CPU ms"]);
    console.log(`${keystrokes} keystrokes drawn a second`);
    expect.soft(opened.ms).toBeLessThan(target.openMs);
    expect.soft(opened.scriptBytes).toBeLessThan(MOST_SCRIPT_BYTES);
    expect.soft(far["frames a second"]).toBeGreaterThanOrEqual(target.farFps);
    expect.soft(near["frames a second"]).toBeGreaterThanOrEqual(target.nearFps);
    expect.soft(keystrokes).toBeGreaterThanOrEqual(target.keystrokes);
  });
}
