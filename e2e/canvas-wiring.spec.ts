import { expect } from "@playwright/test";
import { WRITTEN_PIPELINE } from "../shared/change/gestures/testing/pipeline.ts";
import { expectAccessible } from "./support/accessibility.ts";
import {
  alongEdge,
  card,
  carry,
  dot,
  drag,
  dragFromPalette,
  edge,
  openDesign,
  pointOf,
  port,
  wire,
} from "./support/canvas.ts";
import { test } from "./support/fixtures.ts";

const INTO_DROP = "leads from Find companies to Drop customers";

test("an App is drawn from an empty canvas with the mouse", async ({ page, user }) => {
  await openDesign(page, user, { name: "Empty" });
  await expect(page.getByText("Start with a stage")).toBeVisible();
  await expectAccessible(page);

  await dragFromPalette(page, "Agent", { x: 480, y: 220 });
  await expect(page).toHaveURL(/stage=agent$/);
  await drag(page, dot(page, "Agent", "output", "result"), { x: 720, y: 330 });
  await page.getByRole("option", { name: /^Review/ }).click();
  await expect(edge(page, "result from Agent to Review")).toBeAttached();

  await dragFromPalette(page, "Script", { x: 500, y: 480 });
  await wire(page, "Review", "result", "Script");
  await page.reload();
  await expect(edge(page, "result from Review to Script")).toBeAttached();
});

test("a dragged edge shows which ports fit and why the others do not", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  await carry(page, dot(page, "Drop customers", "output", "fresh"), card(page, "Find companies"));
  await expect(port(page, "Review leads", "input", "enriched")).toHaveAttribute("data-verdict", "merges");
  await expect(port(page, "Draft emails", "input", "enriched")).toContainText("Needs the column news");
  await expect(card(page, "Find companies")).toContainText("Repeat from here");
  const taker = await pointOf(card(page, "Enrich"));
  await page.mouse.move(taker.x, taker.y - 30, { steps: 3 });
  await page.mouse.up();
  await expect(page.getByText("Not connected")).toBeVisible();
  await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();

  await test.step("a missing column becomes a problem that one click mends", async () => {
    await drag(page, dot(page, "Draft emails", "input", "enriched"), dot(page, "Find companies", "output", "leads"));
    const problems = page.getByRole("region", { name: "Problems" });
    await problems.getByRole("button", { name: /needs the column news/ }).click();
    await expect(page).toHaveURL(/stage=draft$/);
    await expectAccessible(page);
    await problems.getByRole("button", { name: "Add column" }).click();
    await expect(problems.getByText("needs the column")).toBeHidden();
    const { x, y } = await alongEdge(page, INTO_DROP);
    await page.mouse.move(x, y);
    await expect(page.getByRole("tooltip")).toHaveText(/company\s*website\s*news/);
  });
});

test("an edge is split by a stage, joined again, moved and deleted", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  const backward = "enriched from Enrich to Review leads";
  await dragFromPalette(page, "Script", await alongEdge(page, backward));
  await expect(edge(page, "enriched from Enrich to Script")).toBeAttached();
  await expect(edge(page, "enriched from Script to Review leads")).toBeAttached();
  await page.keyboard.press("Delete");
  await expect(card(page, "Script")).toBeHidden();

  await test.step("a loose stage is dragged onto it", async () => {
    await dragFromPalette(page, "Review", { x: 900, y: 620 });
    await drag(page, card(page, "Review"), await alongEdge(page, backward));
    await expect(edge(page, "enriched from Enrich to Review")).toBeAttached();
    await page.keyboard.press("Backspace");
  });

  const end = edge(page, backward).locator(".react-flow__edgeupdater-target");
  const box = await end.boundingBox();
  await drag(page, { x: (box?.x ?? 0) + 5, y: (box?.y ?? 0) + (box?.height ?? 0) / 2 }, card(page, "Draft emails"));
  await expect(edge(page, "enrich_enriched from Enrich to Draft emails")).toBeAttached();
  await expect(edge(page, backward)).not.toBeAttached();

  await drag(page, dot(page, "Review leads", "input", "enriched"), dot(page, "Enrich", "output", "enriched"));
  const { x, y } = await alongEdge(page, backward, 0.4);
  await page.mouse.click(x, y);
  await page.getByRole("button", { name: "Delete the edge" }).click();
  await expect(page.getByRole("region", { name: "Problems" })).toContainText("is not connected");
});

test("stages are added, connected, moved and deleted with the keyboard alone", async ({ page, user }) => {
  await openDesign(page, user, WRITTEN_PIPELINE);
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const choose = async (search: string): Promise<void> => {
    await page.getByRole("dialog").getByRole("combobox").fill(search);
    await expect(page.getByRole("option", { selected: true })).toContainText(search);
    await press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
  };

  await card(page, "Form").focus();
  await press("Tab", "Enter", "c");
  await expect(page.getByRole("option", { name: "Drop customers Already takes this" })).toBeDisabled();
  await expectAccessible(page);
  await choose("Draft emails");
  await expect(edge(page, "leads from Find companies to Draft emails")).toBeAttached();

  await expect(card(page, "Find companies")).toBeFocused();
  await press("ArrowDown", "ArrowDown");
  await expect(card(page, "Find companies")).toHaveAttribute("style", /translate\(0px, 10px\)/);

  await press("ControlOrMeta+k");
  await choose("Add Review");
  await expect(edge(page, "leads from Find companies to Review")).toBeAttached();
  await edge(page, "leads from Find companies to Review").focus();
  await press("Enter", "Delete");
  await expect(port(page, "Review", "input", "leads")).toBeHidden();

  await press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Duplicate");
});
