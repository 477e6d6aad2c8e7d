import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

test("a member makes a skill with no JSON and tries its tool, and an admin approves it", async ({
  page,
  server,
  openAs,
}) => {
  const author = await openAs(await server.addUser("Author"));
  await author.goto("/settings/skills?add=script");
  await author.locator("input[type=file]").setInputFiles({
    name: "SKILL.md",
    mimeType: "text/markdown",
    buffer: Buffer.from("---\nname: price-list\ndescription: Use when quoting a price.\n---\nAlways add tax."),
  });
  await expect(author.getByRole("textbox", { name: "Instructions" })).toHaveValue("Always add tax.");
  await author.getByLabel("Tool name").fill("web_search");
  await author.getByRole("button", { name: "Save" }).click();
  await expect(author.getByLabel("Tool name")).toHaveAccessibleDescription(/already has a tool web_search/);

  await author.getByLabel("Tool name").fill("add_tax");
  await author.getByLabel("Add an argument").fill("price");
  await author.keyboard.press("Enter");
  await author.getByLabel("Type of price").selectOption("Number");
  await author
    .getByRole("textbox", { name: "Script", exact: true })
    .fill("export default (ctx) => ctx.input.price + 8;");
  await author.getByRole("button", { name: "Try" }).click();
  await author.getByRole("dialog").getByLabel("price").fill("34");
  await author.keyboard.press("Enter");
  await expect(author.getByRole("dialog").getByRole("status")).toContainText("42");
  await author.getByRole("dialog").getByRole("button", { name: "Close" }).last().click();
  await author.getByRole("button", { name: "Save" }).click();
  await expect(author.getByText("Only your own runs use this edition")).toBeVisible();
  await expectAccessible(author);

  await page.goto("/settings/skills");
  await page.getByRole("link", { name: "price-list" }).click();
  await expect(page.getByRole("region", { name: "Awaiting approval" })).toContainText("ctx.input.price + 8");
  await page.getByRole("button", { name: "Approve for the team" }).click();
  await expect(page.getByText("Team", { exact: true })).toBeVisible();
  await page.getByRole("link", { name: "All skills" }).click();
  await expect(page.getByRole("listitem", { name: "price-list" })).toContainText("Instructions · 1 tool · by Author");
  await expectAccessible(page);
});
