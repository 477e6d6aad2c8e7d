import { expect, type Locator, type Page } from "@playwright/test";
import { LIST_CITIES } from "./fixtures/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { box, panel, saveVersion, selectCard, unfold } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

async function choose(page: Page, within: Locator, button: string, search: string): Promise<void> {
  await within.getByRole("button", { name: button }).click();
  await page.getByRole("combobox", { name: /Search people/ }).fill(search);
  await page.keyboard.press("Enter");
}

test("a review goes to a group from Settings, follows who is in it, and is passed on", async ({ server, openAs }) => {
  const [admin, ana, ben] = [
    await server.addUser("Olga", "admin"),
    await server.addUser("Ana"),
    await server.addUser("Ben"),
  ];
  const page = await openAs(admin);
  const dialog = page.getByRole("dialog", { name: "New group" });
  await page.goto("/settings/groups");
  await page.getByRole("button", { name: "New group" }).click();
  await box(dialog, "Name").fill("Finance");
  await choose(page, dialog, "Add a member", ben.actor.email);
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Create group" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Finance" })).toContainText("Ben");

  const check = { id: "check", stage_type: "human", human_message: "Keep the cities.", gate_timeout_ms: 172_800_000 };
  const app_id = await openDesign(page, admin, { name: "Cities", stages: [LIST_CITIES, check] });
  await selectCard(page, "Check");
  await choose(page, panel(page), "Add a reviewer", "finance");
  const row = await unfold(page, "If nobody answers");
  await choose(page, row, "Add a person or group", ben.actor.email);
  await box(row, "Pass on after").fill("3");
  await expect(row).toContainText("only after its time to answer has run out");
  await expectAccessible(page);
  await box(row, "Pass on after").fill("1");
  await saveVersion(page, 2);

  const inbox = await openAs(ana);
  await inbox.goto("/inbox");
  const run = await admin.trpc.runs.start.mutate({ app_id, wait: 50 });
  const [group] = await admin.trpc.groups.list.query();
  await admin.trpc.groups.update.mutate({ id: group?.id ?? "", members: [ana.actor.email] });
  await inbox.getByRole("link", { name: /Keep the cities/ }).click();
  await expect(inbox.getByText("For Finance. It also goes to Ben")).toBeVisible();
  await inbox.getByRole("button", { name: "Pass on…" }).click();
  const passing = inbox.getByRole("dialog", { name: "Pass this review on" });
  await choose(inbox, passing, "Add a person or group", ben.actor.email);
  await expectAccessible(inbox);
  await passing.getByRole("button", { name: "Pass on", exact: true }).click();
  await expect(inbox.getByText("Passed on to Ben.")).toBeVisible();
  await expect(inbox.getByRole("link", { name: /Keep the cities/ })).toBeHidden();
  await inbox.goBack();
  await expect(inbox.getByText("This is not waiting for you")).toBeVisible();

  await page.goto(`/runs/${run.id}`);
  await expect(page.getByText(/Ana passed it on to Ben at.*You may not review a run that you started/)).toBeVisible();
});
