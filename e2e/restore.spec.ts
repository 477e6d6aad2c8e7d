import { expect } from "@playwright/test";
import { LOST } from "../server/config/secrets.ts";
import { Runner } from "../server/engine/testing/runner.ts";
import { review } from "../server/engine/testing/stages.ts";
import { MAIL_LOGIN, startMailbox } from "../server/mail/testing/mailbox.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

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
  await server.db.updateTable("incoming_webhooks").set({ sealed_token: LOST }).execute();
  await server.db.updateTable("skill_editions").set({ sealed_secrets: LOST }).execute();

  await page.goto("/");
  await expect(page.getByText("2 keys were not restored")).toBeVisible();
  const list = page.getByRole("button", { name: "See what to enter again" });
  const dialog = page.getByRole("dialog");
  await list.click();
  await expectAccessible(page);
  await dialog.getByRole("link", { name: "The address of a webhook of “Orders”" }).click();
  await expect(page.getByText("Its address still works")).toBeVisible();
  await page.getByRole("button", { name: "Enter the address" }).click();
  await dialog.getByLabel("Address").fill("https://example.com/new");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("textbox")).toHaveValue(/^whsec_/);
  await page.keyboard.press("Escape");
  await expect(page.getByText("1 key was not restored")).toBeVisible();

  await list.click();
  await dialog.getByRole("link", { name: "The secrets of the skill “shop”" }).click();
  await expect(page.getByText("Secrets missing")).toBeVisible();
  await page.locator("input[type=password]").fill("new");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(list).toBeHidden();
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
