import { expect, type Page } from "@playwright/test";
import { test } from "./support/fixtures.ts";

/** The words and icons that lie over one another, or off the side of the window with no way to scroll to them. */
function collisions(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const drawn: { name: string; left: number; right: number; top: number; bottom: number }[] = [];
    const walker = document.createTreeWalker(document.querySelector("main") ?? document.body);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const parent = node.parentElement;
      const isIcon = node instanceof Element && node.matches(".lucide");
      const name = isIcon ? "an icon" : node instanceof Text && node.data.trim();
      if (
        !name ||
        !parent?.checkVisibility({ visibilityProperty: true }) ||
        parent.closest(".react-flow, .sr-only, select")
      )
        continue;
      const range = document.createRange();
      range.selectNode(node);
      for (let { left, right, top, bottom } of range.getClientRects()) {
        for (let box: Element | null = parent; box; box = box.parentElement) {
          if (getComputedStyle(box).overflow === "visible") continue;
          const clip = box.getBoundingClientRect();
          [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
          [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
        }
        if (right > left && bottom > top) drawn.push({ name, left, right, top, bottom });
      }
    }
    return drawn.flatMap((a, at) => [
      ...(a.left < 0 || a.right > innerWidth ? [`${a.name} is off the side`] : []),
      ...drawn
        .slice(0, at)
        .filter((b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2)
        .filter((b) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4)
        .map((b) => `${a.name} is over ${b.name}`),
    ]);
  });
}

function appWith(city: string): object {
  const stage = {
    id: "find",
    name: "Find the regional wholesalers",
    stage_type: "script",
    script_code: `export default () => ({ regional_wholesalers: [{ company: "Acme Freight", city: "${city}" }] });`,
    artifact_defs: [{ id: "regional_wholesalers", format: "csv" }],
  };
  return { name: "Wholesalers", stages: [stage], examples: [{ id: "plain", name: "With no answers" }] };
}

test("nothing overlaps in a result's header on a laptop, or in the comparisons on a phone", async ({ page, user }) => {
  const { id } = await user.trpc.apps.create.mutate({ definition: appWith("Oslo") });
  const first = await user.trpc.runs.start.mutate({ app_id: id, wait: 60 });
  expect((await user.rest("PUT", `/api/apps/${id}`, appWith("Lima"))).status).toBe(200);
  const second = await user.trpc.runs.start.mutate({ app_id: id, wait: 60 });
  const expectTidy = (): Promise<void> => expect.poll(() => collisions(page)).toEqual([]);

  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(`/apps/${id}/design?stage=find`);
  await page.getByRole("button", { name: "Test stage" }).click();
  await expect(page.getByRole("cell", { name: "Lima" })).toBeVisible();
  await expectTidy();
  await page.getByRole("button", { name: "Try it", exact: true }).click();
  await expect(page.getByRole("region", { name: "Results" }).getByRole("cell", { name: "Lima" })).toBeVisible();
  await page.getByRole("tab", { name: "Output" }).click();
  await expect(page.getByRole("cell", { name: "Lima" })).toHaveCount(2);
  await expectTidy();

  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`/apps/${id}/runs/compare?a=${first.id}&b=${second.id}`);
  await expect(page.getByRole("cell", { name: "Lima" })).toBeVisible();
  await expectTidy();
  await page.goto(`/apps/${id}/versions?from=1&to=2`);
  await expect(page.getByRole("tab", { name: "Overlay" })).toBeVisible();
  await expectTidy();
  await page.getByRole("link", { name: "Compare outputs" }).click();
  await page.getByRole("button", { name: "Run checks" }).click();
  await page.getByRole("link", { name: /Output changed/ }).click();
  await expect(page.getByText("Lima")).toBeAttached();
  await expectTidy();
  await page.goto("/");
  await expect(page.getByRole("button", { name: "Import" })).toBeInViewport({ ratio: 1 });
  await expectTidy();
});

test("on a phone, a run's buttons are whole and in one row, and its App's list starts on the first screen", async ({
  page,
  user,
}) => {
  const { id } = await user.trpc.apps.create.mutate({ definition: appWith("Oslo") });
  const run = await user.trpc.runs.start.mutate({ app_id: id, wait: 60 });
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`/apps/${id}/runs/${run.id}?stage=find`);
  const tops = new Set<number | undefined>();
  for (const name of ["Keep as example", "Share", "Re-run from stage"]) {
    const button = page.getByRole("button", { name, exact: true });
    await expect(button).toBeInViewport({ ratio: 1 });
    tops.add((await button.boundingBox())?.y);
  }
  expect(tops.size).toBe(1);
  await page.goto(`/apps/${id}/runs`);
  await expect(page.getByText("Success rate").first()).toBeInViewport();
  await expect(page.getByRole("table", { name: "Runs" }).getByRole("link")).toBeInViewport({ ratio: 1 });
});
