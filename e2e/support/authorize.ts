import type { Locator, Page } from "@playwright/test";

/** The provider's tab approves at once, and closes itself when it is back. */
export async function authorize(page: Page, button: Locator): Promise<void> {
  const closed = page
    .context()
    .waitForEvent("page")
    .then((tab) => tab.isClosed() || tab.waitForEvent("close"));
  await button.click();
  await closed;
}
