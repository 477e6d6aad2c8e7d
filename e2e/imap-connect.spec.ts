import { expect } from "@playwright/test";
import { script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { type Dovecot, LACKS_DOVECOT, startDovecot } from "./support/dovecot.ts";
import { test as signedInTest } from "./support/fixtures.ts";

const test = signedInTest.extend<object, { dovecot: Dovecot }>({
  dovecot: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const dovecot = await startDovecot();
      await use(dovecot);
      await dovecot.close();
    },
    { scope: "worker" },
  ],
  serverEnv: [({ dovecot }, use) => use({ STAGECRAFT_ALLOW_HOSTS: dovecot.hosts }), { scope: "worker" }],
});

test.skip(LACKS_DOVECOT, "Dovecot is not installed");

test("a person connects a mailbox, after a slip that shows at its field", async ({ page, dovecot }) => {
  const { host, port, username, password } = dovecot.account().login;
  await page.goto("/settings/connects");
  const row = page.getByRole("listitem", { name: "IMAP" });
  await row.getByRole("button", { name: "Connect" }).click();
  const dialog = page.getByRole("dialog", { name: "Connect IMAP" });
  await expect(dialog.getByLabel("Port")).toHaveValue("993");
  await dialog.getByLabel("Host").fill(host);
  await dialog.getByLabel("Encryption").selectOption("None");
  await expect(dialog.getByLabel("Port")).toHaveValue("143");
  await dialog.getByLabel("Port").fill(String(port));
  await dialog.getByLabel("User name").fill(username);
  await dialog.getByLabel("Password").fill("not-the-password");
  await page.keyboard.press("Enter");
  await expect(dialog.getByLabel("Password")).toHaveAccessibleDescription(/does not accept this user name/);
  await expectAccessible(page);
  await dialog.getByLabel("Password").fill(password);
  await dialog.getByRole("button", { name: "Connect" }).click();
  await expect(row).toContainText(`${username} at ${host}`);

  await row.getByRole("button", { name: "Change" }).click();
  await expect(dialog.getByLabel("Port")).toHaveValue(String(port));
  await expect(dialog.getByLabel("Password")).toBeEmpty();
});

test("an admin shares a mailbox, and grants it to an App from the trigger that needs it", async ({
  page,
  user,
  dovecot,
}) => {
  const { host, port, username, password } = dovecot.account().login;
  await page.goto("/settings/connects");
  await page.getByRole("button", { name: "Add a shared connect" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("Invoices");
  await page.getByRole("dialog").getByLabel("Service").selectOption("imap");
  await page.getByRole("button", { name: "Continue", exact: true }).click();
  const login = page.getByRole("dialog", { name: "Connect Invoices" });
  await login.getByLabel("Host").fill(host);
  await login.getByLabel("Encryption").selectOption("None");
  await login.getByLabel("Port").fill(String(port));
  await login.getByLabel("User name").fill(username);
  await login.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("listitem", { name: "Invoices" })).toContainText(`${username} at ${host}`);

  const { id } = (await user.rest("POST", "/api/apps", { name: "File Invoices", stages: [script("one", "1")] })).body;
  await page.goto(`/apps/${id}/triggers/new-mail`);
  await page.getByLabel("Mailbox", { exact: true }).selectOption("imap");
  await expect(page.getByRole("radio", { name: "Only me" })).toBeChecked();
  await page.getByRole("radio", { name: "The App" }).check();
  await page.getByRole("button", { name: "Grant a shared connect" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Grant", exact: true }).click();
  await expect(page.getByLabel("Folder")).toBeEnabled();
  await page.getByRole("button", { name: "Create trigger" }).click();
  await expect(page.getByText("Uses the shared connect “Invoices”")).toBeVisible();
});
