import { expect, type Page } from "@playwright/test";
import { createApiClient } from "../server/entry/http/testing/api-client.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { PASSWORD } from "./support/browser-server.ts";
import { test } from "./support/fixtures.ts";

async function signIn(page: Page, email: string, password: string): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("signing in leads back to the page that was asked for, after a wrong password is explained", async ({
  page,
  server,
  user,
}) => {
  await server.setPassword(user);
  await page.goto("/settings/sandbox");
  await signIn(page, user.actor.email, "not the password");
  await expect(page.getByRole("alert")).toHaveText("That email and password do not match an account.");
  await expectAccessible(page);

  await signIn(page, user.actor.email, PASSWORD);

  await expect(page).toHaveURL("/settings/sandbox");
  await expect(page.getByText("Available").first()).toBeVisible();
  await expectAccessible(page);
});

test("a member sets a password by an admin's link, then changes their name and password", async ({ page, server }) => {
  const { email } = (await server.addUser("Forgetful")).actor;
  await page.goto("/settings/members");
  await page.getByRole("button", { name: "Manage Forgetful" }).click();
  await page.getByRole("menuitem", { name: "New password link" }).click();
  const link = await page.getByLabel("Password link").inputValue();
  await page.getByRole("button", { name: "Done" }).click();
  await expectAccessible(page);

  await page.context().clearCookies();
  await page.goto(link);
  await page.getByLabel("Password").fill("short");
  await page.getByRole("button", { name: "Set password" }).click();
  await expect(page.getByRole("alert")).toHaveText("Use at least 8 characters.");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Set password" }).click();
  await expect(page).toHaveURL("/");

  await page.goto("/settings/account");
  await expectAccessible(page);
  await page.getByLabel("Name").fill("Renamed <b>");
  await page.getByRole("button", { name: "Save name" }).click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await page.getByRole("button", { name: "Change password" }).click();
  await expect(page.getByText("Your password is changed.")).toBeVisible();
  await page.getByRole("link", { name: "Members" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: email })).toContainText("Renamed <b>");
  await expect(page.getByRole("button", { name: "Invite" })).toBeHidden();
});

test("revoking a token names the tokens that it made, and takes them along", async ({ page, server, user }) => {
  const { token } = await user.trpc.tokens.create.mutate({ name: "Deploy script" });
  const script = createApiClient(server.url, { authorization: `Bearer ${token}` });
  await script.trpc.tokens.create.mutate({ name: "Staging job", scope: "run" });
  await page.goto("/settings/tokens");
  await expect(page.getByRole("listitem").filter({ hasText: "Staging job" })).toContainText("by “Deploy script”");

  const row = page.getByRole("listitem").filter({ has: page.getByText("Deploy script", { exact: true }) });
  await row.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByRole("dialog")).toContainText("revoked too: “Staging job”");
  await page.getByRole("button", { name: "Revoke token" }).click();

  await expect(page.getByText("Staging job")).toHaveCount(0);
});

test("a token is shown once, and works until it is revoked", async ({ page, server }) => {
  await page.goto("/settings/tokens");
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByLabel("Name").fill("Nightly import");
  await page.getByLabel("Scope").selectOption("Read");
  await page.getByLabel("Name").press("Enter");
  const token = await page.getByLabel("Token", { exact: true }).inputValue();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Done" }).click();
  const script = createApiClient(server.url, { authorization: `Bearer ${token}` });
  expect((await script.rest("GET", "/api/apps")).status).toBe(200);
  expect((await script.rest("POST", "/api/apps", { name: "New" })).status).toBe(403);

  const row = page.getByRole("listitem").filter({ hasText: "Nightly import" });
  await row.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("button", { name: "Revoke token" }).click();

  await expect(page.getByText("Nightly import")).toHaveCount(0);
  expect((await script.rest("GET", "/api/apps")).status).toBe(401);
});
