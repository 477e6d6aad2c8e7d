import { expect } from "@playwright/test";
import { startIdentityProvider } from "../server/features/accounts/testing/identity-provider.ts";
import { Runner } from "../server/kernel/testing/runner.ts";
import { review } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { PASSWORD } from "./support/browser-server.ts";
import { test as base } from "./support/fixtures.ts";

const test = base.extend<{ provider: Awaited<ReturnType<typeof startIdentityProvider>> }>({
  async provider({ user }, use) {
    const provider = await startIdentityProvider();
    await use(provider);
    await user.trpc.oidc.remove.mutate();
    await provider.close();
  },
});

test("someone joins by a link, connects single sign-on, and is removed while their page is open", async ({
  page,
  browser,
  provider,
}) => {
  const email = "invited@example.com";
  await page.goto("/settings/sign-in");
  await page.getByLabel("Provider name").fill(provider.settings.name);
  await page.getByLabel("Issuer").fill(provider.settings.issuer);
  await page.getByLabel("Client id").fill(provider.settings.client_id);
  await page.getByRole("button", { name: "Turn on" }).click();
  await expect(page.getByRole("alert")).toHaveText("Enter the client secret.");
  await page.getByLabel("Client secret").fill(provider.settings.client_secret);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: "Turn off" })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Members" }).click();
  await page.getByRole("button", { name: "Invite" }).click();
  await page.getByRole("button", { name: "Create link" }).click();
  const link = await page.getByLabel("Invitation link").inputValue();
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByText("Anyone with the link")).toBeVisible();

  const guest = await (await browser.newContext()).newPage();
  await guest.goto(link);
  await guest.getByLabel("Name").fill("Invited");
  await guest.getByLabel("Email").fill(email);
  await guest.getByLabel("Password").fill(PASSWORD);
  await expectAccessible(guest);
  await guest.getByRole("button", { name: "Join" }).click();
  await expect(guest).toHaveURL("/");
  await guest.request.post("/api/apps", { data: { name: "Notes", stages: [] } }).then(async (created) => {
    await guest.request.put(`/api/apps/${(await created.json()).id}/access`, { data: { visibility: "team" } });
  });

  provider.vouchFor({ sub: "1", email, email_verified: true });
  const singleSignOn = guest.getByRole("link", { name: "Continue with Example ID" });
  await guest.context().clearCookies();
  await guest.goto("/settings/tokens");
  await singleSignOn.click();
  await expect(guest.getByText("Sign in with your password this once.")).toBeVisible();
  await guest.getByLabel("Email").fill(email);
  await guest.getByLabel("Password").fill(PASSWORD);
  await guest.keyboard.press("Enter");
  await expect(guest.getByText("No tokens yet")).toBeVisible();

  await page.reload();
  await page.getByRole("button", { name: "Manage Invited" }).click();
  await page.getByRole("menuitem", { name: "Remove…" }).click();
  await expect(page.getByRole("list", { name: "Apps" })).toContainText("Handed over");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Remove member" }).click();
  await expect(page.getByText(email)).toBeHidden();

  await singleSignOn.click();
  await expect(guest.getByRole("alert")).toContainText("You were removed from this workspace.");
  await guest.context().close();

  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByRole("row", { name: /Handed an App over Notes/ })).toBeVisible();
  await page.getByLabel("Person").selectOption(`Invited · ${email} · removed`);
  await page.getByLabel("About").selectOption("Signing in");
  await page.reload();
  await expect(page.getByRole("row", { name: /Signed in/ })).toContainText([
    "single sign-on",
    "password",
    "invitation",
  ]);
  await expectAccessible(page);
});

test("the dialog says what removing someone does for the chosen heir, whose notice leads to what they took over", async ({
  page,
  server,
  openAs,
}) => {
  const [leaver, heir] = [await server.addUser("Lena Leaver"), await server.addUser("Hal Heir")];
  const runner = new Runner(leaver);
  const app_id = await runner.save([review("look")], { name: "Refunds" });
  await leaver.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
  await runner.run(app_id);
  await runner.call("POST", "/api/scheduled-tasks", { app_id, name: "Weekly", every_minutes: 10_080 });
  await runner.call("POST", `/api/apps/${app_id}/webhooks`, { url: "https://example.com/refunds" });
  await runner.save([review("look")], { name: "Diary" });
  await new Runner(heir).run(app_id);

  await page.goto("/settings/members");
  await page.getByRole("button", { name: "Manage Lena Leaver" }).click();
  await page.getByRole("menuitem", { name: "Remove…" }).click();
  const webhooks = page.getByRole("list", { name: "Webhooks" });
  await expect(webhooks).toContainText("Handed over");
  await page.getByLabel("Who takes over").selectOption({ label: `Hal Heir (${heir.actor.email})` });
  await expect(webhooks).toContainText("Hal Heir runs this App too");
  await expect(page.getByRole("list", { name: "Apps" })).toHaveText(/Refunds.*1 that is private/);
  await page.getByRole("button", { name: "Remove member" }).click();
  await expect(page.getByText("Lena Leaver is removed.")).toBeVisible();

  const heirs = await openAs(heir);
  await heirs.goto("/inbox");
  await heirs.getByRole("link", { name: /You took over from Lena Leaver/ }).click();
  await expect(heirs.getByRole("list", { name: "Apps" })).toContainText("Diary");
  await expectAccessible(heirs);
  await heirs.getByRole("link", { name: "Weekly" }).click();
  await expect(heirs).toHaveURL(/\/schedules\?schedule=/);
});

test("an admin hands over the Apps of a member who was removed with no heir", async ({ page, server }) => {
  const leaver = await server.addUser("Elsa Earlier");
  const id = await new Runner(leaver).save([review("look")], { name: "Left behind" });
  await leaver.rest("DELETE", `/api/apps/${id}`);
  await server.db.updateTable("users").set({ removed_at: new Date() }).where("id", "=", leaver.actor.id).execute();

  await page.goto("/settings/members");
  await page.getByRole("button", { name: "Hand over the Apps of Elsa Earlier" }).click();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Hand over", exact: true }).click();
  await expect(page.getByText("1 App handed over.")).toBeVisible();
  await page.goto("/?show=archived");
  await expect(page.getByText("Left behind")).toBeVisible();
});
