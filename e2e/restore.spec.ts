import { expect } from "@playwright/test";
import { startGoogleStandIn } from "../server/features/connects/testing/google-stand-in.ts";
import { MAIL_LOGIN, startMailbox } from "../server/features/mail/testing/mailbox.ts";
import { Runner } from "../server/kernel/testing/runner.ts";
import { review } from "../server/kernel/testing/stages.ts";
import { LOST } from "../server/platform/config/secrets.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";
import { openRun } from "./support/run-screen.ts";

// A setting of its own gives it a server of its own, whose keys it may lose.
test.use({ serverEnv: { STAGECRAFT_LOG_LEVEL: "error" } });

test("keys that a restore has lost are listed, and each leaves the list as it is entered", async ({
  page,
  user,
  server,
}) => {
  const runner = new Runner(user);
  const app_id = await runner.save([review("look")], { name: "Orders" });
  await user.trpc.webhooks.create.mutate({ app_id, url: "https://example.com/old" });
  await user.trpc.incoming.save.mutate({ app_id });
  const tools = [{ kind: "http", name: "find", description: "Finds one.", url: "https://example.com/{{secrets.key}}" }];
  await runner.call("POST", "/api/skills", {
    definition: { id: "shop", description: "Orders.", tools },
    secrets: { key: "old" },
  });
  await server.db.updateTable("webhooks").set({ sealed_url: LOST, sealed_secret: LOST }).execute();
  await server.db.updateTable("triggers").set({ sealed_token: LOST }).execute();
  await server.db.updateTable("skill_editions").set({ sealed_secrets: LOST }).execute();

  await page.goto("/");
  await expect(page.getByText("2 keys were not restored")).toBeVisible();
  const list = page.getByRole("button", { name: "See what to enter again" });
  const dialog = page.getByRole("dialog");
  await list.click();
  await expectAccessible(page);
  await dialog.getByRole("link", { name: "The address of a webhook of “Orders”" }).click();
  await page.getByRole("button", { name: "Enter the address" }).click();
  await dialog.getByLabel("Address").fill("https://example.com/new");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("textbox")).toHaveValue(/^whsec_/);
  await dialog.getByRole("button", { name: "Done" }).click();
  await expect(page.getByText("1 key was not restored")).toBeVisible();

  await list.click();
  await dialog.getByRole("link", { name: "The secrets of the skill “shop”" }).click();
  await expect(page.getByText("Secrets missing")).toBeVisible();
  await page.locator("input[type=password]").fill("new");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(list).toBeHidden();

  await page.goto(`/apps/${app_id}/triggers`);
  await page.getByRole("tab", { name: "Settings" }).click();
  await expect(page.getByText("Its address still works")).toBeVisible();
});

test("a connect, a client secret and a model's key that a restore has lost each say so", async ({
  page,
  user,
  server,
}) => {
  const google = await startGoogleStandIn();
  const provider = await user.trpc.models.saveProvider.mutate({
    name: "Office",
    base_url: google.setup.endpoints.token ?? "",
    model: "small",
    api_key: "old-key",
  });
  try {
    await user.trpc.connects.saveSetup.mutate(google.setup);
    await google.authorize(user, ["mail_read"]);
    await server.db.updateTable("connect_providers").set({ sealed_secret: LOST }).execute();
    await server.db.updateTable("person_secrets").set({ sealed: LOST }).execute();
    await server.db.updateTable("connects").set({ lapsed: true }).execute();
    await server.db.updateTable("model_providers").set({ sealed_key: LOST }).execute();

    await openRun(page, user, {
      name: "Mail",
      stages: [{ id: "list", stage_type: "tool", tool: "gmail_list_messages" }],
    });
    await expect(page.getByText("Your Google connect was not restored from the backup.")).toBeVisible();
    await expect(page.getByText("Its client secret was not restored from the backup")).toBeVisible();
    await page.getByRole("link", { name: "Open Connects" }).click();
    const rows = page.getByRole("listitem", { name: "Google" });
    await expect(rows).toHaveText([/Not restored.*Enter its client secret below first/, /Secret missing/]);
    await rows.getByRole("button", { name: "Enter the secret" }).click();
    await page.getByLabel("Client secret").fill(google.setup.client_secret);
    await page.getByRole("button", { name: "Save" }).click();
    await expect(rows).toHaveText([/Not restored.*Authorize/, /OAuth is set up/]);

    await page.goto("/settings/models");
    const office = page.getByRole("listitem", { name: "Office" });
    await expect(office).toContainText("its key was not restored from the backup");
    await office.getByRole("button", { name: "Enter the key" }).click();
    await page.getByLabel("API key").fill("new-key");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(office).toContainText("with a key");
  } finally {
    await user.trpc.models.removeProvider.mutate(provider);
    await user.rest("DELETE", "/api/connect-providers/google");
    await google.close();
  }
});

test("a restored run's results are emailed from their notice", async ({ page, user, server }) => {
  const mailbox = await startMailbox();
  try {
    // As STAGECRAFT_SMTP_URL leaves it, since the port is not known before the server starts.
    const mail = { host: "127.0.0.1", port: mailbox.port, security: "none", sender: "stagecraft@example.com" } as const;
    await user.trpc.mail.saveServer.mutate({ ...mail, ...MAIL_LOGIN });
    await server.db.updateTable("mail_servers").set({ source: "environment" }).execute();
    const runner = new Runner(user);
    const app_id = await runner.save([review("look")]);
    const to = "boss@example.com";
    const { id } = await user.trpc.schedules.create.mutate({
      app_id,
      name: "Weekly",
      every_minutes: 600,
      email_to: [to],
    });
    const run = await user.trpc.schedules.run.mutate({ id, wait: 30 });
    await server.db.updateTable("runs").set({ is_restored: true }).where("id", "=", run.id).execute();
    await runner.answer(run, "approved");

    await page.goto("/inbox");
    await page.getByRole("link", { name: /The results of “Weekly” were not emailed/ }).click();
    const send = page.getByRole("button", { name: "Send the results" });
    await expect(send).toBeVisible();
    expect(mailbox.to(to)).toEqual([]);
    await send.click();
    await expect(send).toBeHidden();
    await expect.poll(() => mailbox.to(to).length).toBe(1);
  } finally {
    await mailbox.close();
  }
});
