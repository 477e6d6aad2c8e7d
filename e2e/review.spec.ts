import { expect, type Locator, type Page } from "@playwright/test";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import type { Run } from "../shared/run/run.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";
import { produce } from "./support/produce.ts";

const REVIEW = { id: "review", stage_type: "human", human_message: "Remove the rows you do not want to contact." };
const LEADS = {
  id: "leads",
  format: "csv",
  columns: ["company", { name: "tier", options: ["Gold", "Silver"] }, { name: "fit", type: "number" }],
};
const ROWS = JSON.stringify([
  { company: "Acme Freight", tier: "Gold", fit: 9, ref: "00742" },
  { company: "Borealis Foods", tier: "Silver", fit: 8, ref: "one\ntwo" },
  { company: "Cobalt Print", tier: "Silver", fit: 3, ref: "NA" },
  { company: "Dune Cycles", tier: "Gold", fit: 8, ref: "7300000000000000123" },
]);

async function openReview(page: Page, run: Run): Promise<Locator> {
  await page.goto(`/apps/${run.app_id}/runs/${run.id}`);
  return page.getByRole("region", { name: "Review", exact: true });
}

/** The review's artifacts by id, once the run has ended. */
async function reviewed(user: TestUser, { id }: Run): Promise<Record<string, string>> {
  await expect.poll(async () => (await user.trpc.runs.get.query({ id })).status).toBe("completed");
  const { artifacts } = await user.trpc.runs.get.query({ id });
  const texts = artifacts
    .filter((artifact) => artifact.stage_id === "review")
    .map(async (artifact) => [
      artifact.def_id,
      await (await user.fetch(`/api/artifacts/${artifact.id}/download`)).text(),
    ]);
  return Object.fromEntries(await Promise.all(texts));
}

test("dropped rows and edited cells survive a refusal and a reload, and go on when approved", async ({
  page,
  user,
}) => {
  const run = await produce(user, [LEADS], `{ leads: ${ROWS} }`, REVIEW);
  const review = await openReview(page, run);
  await review.getByRole("checkbox", { name: "Keep row 3" }).uncheck();
  await review.getByText("Silver").first().click();
  await review.getByRole("combobox", { name: "tier, row 2" }).selectOption("Gold");
  await review.getByText("9", { exact: true }).click();
  await review.getByRole("textbox", { name: "fit, row 1" }).fill("high");
  await review.getByLabel("Note").fill("Cobalt is a customer.");
  await review.getByRole("button", { name: "Approve 3 rows and continue" }).click();
  await expect(review.getByRole("alert")).toContainText('Row 1, column "fit": expected a number, got "high".');

  await page.reload();
  await expect(review).toContainText("leads.csv · 3 of 4 rows kept · 2 cells edited");
  await expectAccessible(page);
  await review.getByRole("button", { name: "Go to the cell" }).click();
  await review.getByRole("textbox", { name: "fit, row 1" }).fill("10");
  await review.getByRole("button", { name: "Approve 3 rows and continue" }).click();

  expect(await reviewed(user, run)).toEqual({
    leads:
      'company,tier,fit,ref\r\nAcme Freight,Gold,10,00742\r\nBorealis Foods,Gold,8,"one\ntwo"\r\nDune Cycles,Gold,8,7300000000000000123\r\n',
  });
  expect((await user.trpc.runs.get.query({ id: run.id })).gates[0]?.response).toBe("Cobalt is a customer.");
});

test("rows are sorted, added and edited in bulk by keyboard, and the changes are on record", async ({ page, user }) => {
  const run = await produce(user, [LEADS], `{ leads: ${ROWS} }`, REVIEW);
  const review = await openReview(page, run);
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await review.getByRole("grid").focus();
  await press("End", "ArrowLeft", "Alt+ArrowUp");
  await expect(review.getByRole("row").nth(1)).toContainText("Cobalt Print");
  await press("Shift+ArrowDown", "Control+d", "Control+z", "Space", "Control+Enter", "E", "l", "m", "Tab", "Escape");
  await press("ArrowUp", "Control+c", "ArrowDown", "Control+v");
  await review.getByRole("button", { name: "Edit many rows" }).click();
  await page.getByLabel("Column", { exact: true }).selectOption("fit");
  await page.getByLabel("What to do").selectOption("Fill the empty cells");
  await page.getByLabel("New text").fill("5");
  await page.getByRole("button", { name: "Change 1 cell" }).click();
  await review.getByLabel("Note").fill("Two are customers.");
  await review.getByRole("button", { name: "Approve 3 rows and continue" }).click();

  await page.getByRole("link", { name: "See what was shown and changed" }).click();
  const decision = page.getByRole("region", { name: "Decision" });
  await expect(decision).toContainText(/Admin approved.*Two are customers/);
  await expect(decision.getByRole("row")).toContainText([
    "company",
    "removedBorealis",
    "removedCobalt",
    "addedElmGold5",
  ]);
  await expectAccessible(page);
});

test("100,000 rows can be filtered, dropped in bulk and edited by keyboard", async ({ page, user }) => {
  const rows = `Array.from({ length: 100000 }, (_, n) => ({ name: "Lead " + n, land: n % 4 ? "Norway" : "Chile" }))`;
  const run = await produce(user, [{ id: "leads", format: "csv" }], `{ leads: ${rows} }`, REVIEW);
  const review = await openReview(page, run);
  await review.getByLabel("Filter rows").fill("chile");
  await review.getByRole("checkbox", { name: "Keep all matching rows" }).uncheck();
  await review.getByLabel("Filter rows").clear();
  await expect(review.getByRole("checkbox", { name: "Keep all rows" })).toBeVisible();

  await review.getByRole("grid").focus();
  // With no frame in between, and so no scroll event: the next letter must already find the cell's box.
  const focused = await review.getByRole("grid").evaluate(async (grid) => {
    for (const press of [{ key: "End", ctrlKey: true }, { key: "P" }]) {
      grid.dispatchEvent(new KeyboardEvent("keydown", { ...press, bubbles: true, cancelable: true }));
      await Promise.resolve();
    }
    return document.activeElement?.ariaLabel;
  });
  expect(focused).toBe("land, row 100000");
  for (const key of ["e", "r", "u", "Enter", "ArrowUp", "x", "Escape", "Space"]) await page.keyboard.press(key);
  await expect(review.getByText("Peru")).toBeInViewport();
  await expect(review).toContainText("74,999 of 100,000 rows kept · 1 cell edited");
  expect(await review.getByRole("row").count()).toBeLessThan(50);
  await review.getByRole("button", { name: "Approve 74,999 rows and continue" }).click();

  const { leads = "" } = await reviewed(user, run);
  expect(leads.slice(-36)).toBe("Lead 99997,Norway\r\nLead 99999,Peru\r\n");
  expect(leads.includes("Chile")).toBe(false);
});

test("several ports are tabs, and only what was edited or written is sent", async ({ page, user }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const artifacts = [LEADS, { id: "letter", format: "markdown" }];
  const writes = { ...REVIEW, artifact_defs: [{ id: "verdict", title: "Verdict", format: "json" }] };
  const run = await produce(user, artifacts, `{ leads: ${ROWS}, letter: "# Hello" }`, writes);
  await page.goto(`/inbox/${run.id}/${run.gates[0]?.id}`);
  await page.getByRole("tab", { name: "letter" }).click();
  await expect(page.getByRole("heading", { name: "Hello" })).toBeVisible();
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "letter.md" }).fill("# Good morning");
  await page.getByRole("tab", { name: "Verdict" }).click();
  await page.getByRole("textbox", { name: "Verdict" }).fill("true");

  const sent = page.waitForRequest(/gates\.answer/);
  await page.getByRole("button", { name: /^Approve/ }).click();
  expect(Object.keys((await sent).postDataJSON().artifacts)).toEqual(["letter", "verdict"]);
  expect(await reviewed(user, run)).toMatchObject({ letter: "# Good morning", verdict: "true" });
});

test("rejecting ends the run", async ({ page, user }) => {
  const run = await produce(user, [LEADS], "{ leads: [] }", REVIEW);
  const review = await openReview(page, run);
  await expect(review).toContainText("This table has no rows.");
  await review.getByRole("button", { name: "Reject" }).click();
  await expect.poll(async () => (await user.trpc.runs.get.query({ id: run.id })).error?.code).toBe("gate_rejected");
});

test("a picture stays a picture while it is read, edited and compared", async ({ page, user }) => {
  const dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg";
  // Bytes after a PNG's end are ignored, and make this one too large to compare as words.
  const report = `Sales rose.\n\n![Chart](data:image/png;base64,${dot}${"A".repeat(400_002)})\n\nThe end`;
  const stage = { ...REVIEW, human_message: "Send this?\n\n{{report}}" };
  const run = await produce(user, [{ id: "report", format: "markdown" }], JSON.stringify({ report }), stage);
  const review = await openReview(page, run);
  await expect(review.getByRole("img", { name: "Chart" })).toHaveCount(2);
  const message = review.getByRole("heading", { name: /^Send this/ });
  expect(await message.evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight)).toBe(0);
  await review.getByRole("button", { name: "Edit" }).click();
  const editor = review.getByRole("textbox", { name: "report.md" });
  const picture = editor.getByRole("img", { name: "Chart" });
  await expect(picture).toHaveJSProperty("naturalWidth", 1);
  await expect(page.getByRole("main")).not.toContainText("base64");
  await expectAccessible(page);

  for (const key of ["Control+End", "Home", "ArrowLeft", "ArrowLeft", "Backspace"]) await editor.press(key);
  await expect(picture).toHaveCount(0);
  for (const key of ["Control+z", "Control+End", "!"]) await editor.press(key);
  await page.reload();
  await review.getByRole("button", { name: /^Approve/ }).click();
  expect((await reviewed(user, run)).report === `${report}!`).toBe(true);

  await page.getByRole("link", { name: "See what was shown and changed" }).click();
  const decision = page.getByRole("region", { name: "Decision" });
  await expect(decision.locator("ins")).toHaveText("!");
  await expect(decision.getByRole("tabpanel").getByRole("img", { name: "Chart" })).toHaveCount(2);
  await expect(decision).not.toContainText("base64");
});
