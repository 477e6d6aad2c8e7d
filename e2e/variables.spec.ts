import { expect } from "@playwright/test";
import { review, script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { openDesign } from "./support/canvas.ts";
import { box, panel, selectCard } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

const NOTE = {
  name: "Team note",
  stages: [{ id: "write", goal: "Write.", artifact_defs: [{ id: "note", format: "markdown" }] }],
};

test("a variable is completed, added from the canvas, changed and removed", async ({ page, user, server, openAs }) => {
  await user.rest("PUT", "/api/variables/crm_url", { value: "https://crm.example.com/api" });
  const member = await server.addUser("Mia");
  const id = await openDesign(page, user, NOTE);
  await user.rest("PUT", `/api/apps/${id}/access`, { editors: [member.actor.email] });
  await selectCard(page, "Write");
  const goal = box(panel(page), "Goal");
  await goal.fill("Link ");
  await goal.pressSequentially("{{vars.c");
  await page.getByRole("option", { name: /vars\.crm_url/ }).click();
  await goal.pressSequentially(" and {{vars.crm_uri}}");
  const problems = page.getByRole("region", { name: "Problems" });
  await expect(problems.getByRole("button", { name: "Use vars.crm_url" })).toBeVisible();

  const other = await openAs(member);
  await other.goto(`/apps/${id}/design`);
  await other.getByRole("region", { name: "Problems" }).getByRole("button", { name: "Add variable" }).click();
  await expect(other.getByRole("dialog")).toContainText("Only admins change variables");

  const dialog = page.getByRole("dialog");
  await problems.getByRole("button", { name: "Add variable" }).click();
  await dialog.getByLabel("Value").pressSequentially("#sales");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(problems).toBeHidden();
  await expect(other.getByRole("dialog")).toBeHidden({ timeout: 15_000 });

  await user.rest("POST", "/api/apps", { name: "Lead alerts", stages: [script("read", "ctx.vars.crm_uri")] });
  await member.rest("POST", "/api/apps", { name: "Hidden", stages: [script("read", "ctx.vars.crm_uri")] });
  await page.goto("/settings/variables");
  const row = page.getByRole("list", { name: "Variables" }).getByRole("listitem").filter({ hasText: "crm_uri" });
  await expect(row).toContainText("#salesUsed by Lead alerts and 1 private App");
  await expectAccessible(page);
  await row.getByRole("button", { name: "Change crm_uri" }).click();
  await user.rest("PUT", "/api/variables/crm_uri", { value: "#theirs" });
  await dialog.getByLabel("Value").fill("#mine");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("alert")).toContainText("changed crm_uri to “#theirs”");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await row.getByRole("button", { name: "Remove crm_uri" }).click();
  await expect(dialog).toContainText("Lead alerts: its runs will fail");
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(row).toContainText("Missing");
});

test("Import asks for a reviewer and a variable, and brings a child App", async ({ page, user }) => {
  const child = {
    name: "Approval",
    stages: [script("read", "ctx.vars.refund_channel"), review("look", { reviewers: ["ana@old.example"] })],
  };
  const stages = [
    { id: "approve", stage_type: "app", app_id: "app_far", artifact_defs: [{ id: "out", format: "json" }] },
  ];
  await page.goto("/");
  await page.getByRole("button", { name: "Import" }).click();
  const dialog = page.getByRole("dialog");
  const submit = dialog.getByRole("button", { name: "Import" });
  await dialog
    .getByLabel("Definition")
    .fill(JSON.stringify({ name: "Refunds", stages, child_apps: [{ app_id: "app_far", definition: child }] }));
  await expect(dialog.getByLabel("Child App: Approval")).toHaveValue("copy");
  await expect(submit).toBeDisabled();
  await expectAccessible(page);
  await dialog.getByLabel("Reviewer in place of ana@old.example").selectOption(user.actor.email);
  await dialog.getByLabel("Variable: refund_channel").fill("#refunds");
  await submit.click();
  await expect(page.getByRole("group", { name: /^Approve/ })).toContainText("Approval");
  expect((await user.rest("GET", "/api/variables")).body.refund_channel).toBe("#refunds");
});
