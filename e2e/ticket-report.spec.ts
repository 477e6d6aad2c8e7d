import { expect, type Page } from "@playwright/test";
import { sampleTickets, TICKET_CATEGORIES, ticketWorkbook } from "../server/features/templates/ticket-report.ts";
import { EXPORTS } from "../shared/files.ts";
import { dataRows } from "./scripted-model/data-rows.ts";
import type { ModelRequest } from "./scripted-model/request.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, openDesign } from "./support/canvas.ts";
import { addField, box, chooseFromMenu, enter, panel, pick, saveVersion, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { progress, results } from "./support/run-screen.ts";
import { startSlackStandIn } from "./support/slack-stand-in.ts";

const TICKETS = 2000;
const CATEGORY_OF = new Map(sampleTickets(TICKETS).map(({ id, category }) => [id, category]));
const FIGURES = "Delivery: 560; Billing: 440; Returns: 340; Bug: 280; Account: 240; Suggestion: 140";

/** Sorts a batch by the tickets' ids, and sums up the counts by their first row. */
function answer(request: ModelRequest): string {
  const rows = dataRows(request);
  if (!request.prompt.includes("row_key")) return `${rows[0]?.join(" leads with ")} tickets.`;
  return ["row_key,category", ...rows.map(([key, id = ""]) => `${key},${CATEGORY_OF.get(id)}`)].join("\n");
}

/** It is connected to the selected stage. */
async function add(page: Page, kind: string, fromMenu?: string): Promise<void> {
  const palette = page.getByRole("group", { name: "Palette" });
  if (fromMenu) await chooseFromMenu(palette, kind, fromMenu);
  else await palette.getByRole("button", { name: kind }).click();
  await expect(box(panel(page), "Stage name")).toHaveValue(fromMenu ?? kind);
  await expect(card(page, fromMenu ?? kind)).toBeFocused();
}

test("a ticket report is built with no script and no JSON, and posts on 2,000 tickets", async ({
  page,
  user,
  model,
}) => {
  test.slow();
  const slack = await startSlackStandIn();
  const file = { name: "tickets.xlsx", mimeType: EXPORTS.xlsx.mime, buffer: await ticketWorkbook(TICKETS) };
  model.script(answer);
  try {
    await user.trpc.connects.saveSetup.mutate(slack.setup);
    await user.trpc.connects.pasteKey.mutate({ id: "slack", key: slack.token });
    const appId = await openDesign(page, user, { name: "Support" });
    const side = panel(page);
    await page.getByRole("button", { name: "Design the form" }).click();
    const field = await addField(page, "File", "Tickets");
    await field.getByRole("switch", { name: "Required" }).click();
    await pick(field, "Format", "Table (csv)");
    await enter(box(field, "Add a column"), "id, message");

    await add(page, "Agent");
    await box(side, "Stage name").fill("Classify");
    await box(side, "Goal").fill("Put each ticket in the category that fits it best.");
    const produced = await unfold(page, "Produces result");
    await pick(produced, "Format", "Table (csv)");
    await enter(box(produced, "Add a column"), "category");
    await produced.getByRole("button", { name: "More about category" }).click();
    await enter(page.getByRole("textbox", { name: "Add an allowed value" }), TICKET_CATEGORIES.join(", "));
    await page.keyboard.press("Escape");
    const loop = await unfold(page, "For each");
    await pick(loop, "Runs", "Once for each row of tickets");
    await box(loop, "Batch size").fill("50");
    await loop.getByRole("checkbox", { name: "id", exact: true }).click();

    await add(page, "Table", "Group and count");
    await pick(side, "Group by", "category");
    const preview = side.getByRole("region", { name: "Preview" });
    await expect(preview).toContainText("On made-up rows");
    await expect(preview.getByRole("columnheader")).toHaveText(["category", "count"]);
    await expectAccessible(page);

    await add(page, "Table", "Sort rows");
    await side.getByRole("button", { name: "Add a column" }).click();
    await pick(side, "Column", "count");
    await pick(side, "Direction", "High to low");

    // A column that is renamed upstream is followed by the stage that uses it.
    await page.keyboard.press("Escape");
    await selectCard(page, "Group and count");
    await box(side, "Call it").fill("tickets");
    await selectCard(page, "Sort rows");
    await expect(side.getByRole("combobox", { name: "Column", exact: true }).locator("option:checked")).toHaveText(
      "tickets",
    );

    await add(page, "Chart");
    await pick(side, "Labels", "category");
    await pick(side, "Values", "tickets");
    await box(side, "Title").fill("Tickets by category");
    await expect(preview.getByRole("img", { name: /^Tickets by category/ })).toBeVisible();

    await selectCard(page, "Sort rows");
    await add(page, "Agent");
    await box(side, "Stage name").fill("Summarize");
    await box(side, "Goal").fill("Say in a sentence which category is largest.");

    await add(page, "Text");
    await chooseFromMenu(side, "Add what it takes", "chart from Chart");
    await box(side, "Text").fill("{{result}}\n\n{{chart}}");

    await selectCard(page, "Summarize");
    await add(page, "Tool");
    await chooseFromMenu(side, "Add what it takes", "chart from Chart");
    await pick(side, "Tool", "slack_upload_file");
    await box(side, "Channel").fill("#support");
    await box(side, "File").fill("{{chart}}");
    await box(side, "Comment").fill("{{result}}");
    await saveVersion(page, 2);

    await page.goto(`/apps/${appId}/run`);
    await page.getByRole("form").getByLabel("Tickets").setInputFiles(file);
    await expect(page.getByText("2,000 rows")).toBeVisible();
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await expect
      .poll(() => slack.calls.at(-1)?.body, { timeout: 60_000 })
      .toMatchObject({
        channel_id: "C012345678",
        initial_comment: "Delivery leads with 560 tickets.",
      });
    await expect(progress(page)).toContainText("Completed");
    await results(page).getByRole("tab", { name: "Text" }).click();
    const png = slack.calls.find(({ path }) => path === "/upload")?.bytes.toString("base64");
    await expect(results(page).getByRole("img", { name: "Tickets by category" })).toHaveAttribute(
      "src",
      `data:image/png;base64,${png}`,
    );
    expect(model.requests).toHaveLength(TICKETS / 50 + 1);

    await page.goto(`/apps/${appId}/design`);
    await selectCard(page, "Chart");
    await expect(preview).toContainText("On your last run's rows");
    await expect(preview.getByRole("img")).toHaveAccessibleName(`Tickets by category. A bar chart. ${FIGURES}.`);
  } finally {
    await user.rest("DELETE", "/api/connects/slack");
    await user.trpc.connects.removeSetup.mutate({ id: "slack" });
    slack.close();
  }
});
