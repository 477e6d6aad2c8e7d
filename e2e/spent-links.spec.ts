import { expect } from "@playwright/test";
import { PASSWORD } from "./support/browser-server.ts";
import { test } from "./support/fixtures.ts";

test("a password link that was used or has expired says so on opening", async ({ page, user, server }) => {
  const { id, email } = (await server.addUser("Member")).actor;
  const newLink = async (): Promise<string> => (await user.trpc.accounts.resetPassword.mutate({ email })).link;
  async function expectRefused(link: string): Promise<void> {
    await page.goto(link);
    await expect(page.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
    await expect(page.getByLabel("Password")).toHaveCount(0);
  }

  const expired = await newLink();
  await server.db
    .updateTable("verifications")
    .set({ expires_at: new Date(0) })
    .where("value", "=", id)
    .execute();
  await expectRefused(expired);

  const used = await newLink();
  await page.goto(used);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Set password" }).click();
  await expect(page.getByRole("heading", { name: "Apps", exact: true })).toBeVisible();
  await expectRefused(used);
});

test("so does an invitation that was withdrawn", async ({ page, user }) => {
  const { id, link } = (await user.rest("POST", "/api/invitations", { role: "member" })).body;
  await user.rest("DELETE", `/api/invitations/${id}`);
  await page.goto(link);
  await expect(page.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
});
