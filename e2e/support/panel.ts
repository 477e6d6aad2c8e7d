import { expect, type Locator, type Page } from "@playwright/test";
import type { TestUser } from "../../server/entry/http/testing/test-user.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { card } from "./canvas.ts";

export function panel(page: Page): Locator {
  return page.getByRole("complementary", { name: "Settings" });
}

export function box(within: Locator, name: string): Locator {
  return within.getByRole("textbox", { name, exact: true });
}

export async function selectCard(page: Page, name: string): Promise<void> {
  await card(page, name).click({ position: { x: 100, y: 12 } });
}

/** Opens one of the panel's rows or cards, such as "Limits" or "Produces leads". */
export async function unfold(page: Page, name: string): Promise<Locator> {
  const part = panel(page).getByRole("group", { name, exact: true });
  await part.getByRole("button", { expanded: false }).first().click();
  return part;
}

export async function pick(within: Locator, name: string, label: string): Promise<void> {
  await within.getByRole("combobox", { name, exact: true }).selectOption({ label });
}

export async function chooseFromMenu(within: Locator, button: string, item: string | RegExp): Promise<void> {
  await within.getByRole("button", { name: button, exact: true }).click();
  const menu = within.page().getByRole("menu");
  await menu.getByText(item, { exact: true }).click();
  // The button toggles the menu, so a later click on it must find this one gone.
  await expect(menu).toHaveCount(0);
}

export async function enter(target: Locator, text: string): Promise<void> {
  await target.fill(text);
  await target.press("Enter");
}

/** The draft as the server has it, once the page has sent all its edits. */
export async function draftOf(page: Page, user: TestUser, appId: string): Promise<AppDefinition> {
  await expect(page.locator("[data-sync=saved]")).toBeAttached();
  return (await user.trpc.drafts.get.query({ app_id: appId })).definition;
}

export async function saveVersion(page: Page, version: number): Promise<void> {
  await page.getByRole("button", { name: `Save v${version}` }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Resolves to the new field's card, which is open. */
export async function addField(page: Page, type: string, label: string): Promise<Locator> {
  await chooseFromMenu(panel(page), "Add a field", type);
  const field = panel(page).getByRole("list", { name: "Fields" }).getByRole("listitem").last();
  await expect(box(field, "Label")).toHaveValue(type);
  await expect(box(field, "Label")).toBeFocused();
  await page.keyboard.insertText(label);
  return field;
}
