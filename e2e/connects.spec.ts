import { expect, type Locator, type Page } from "@playwright/test";
import { startGoogleStandIn } from "../server/features/connects/testing/google-stand-in.ts";
import { postStage } from "./fixtures/stages.ts";
import { startScriptedModel } from "./scripted-model/scripted-model.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { authorize } from "./support/authorize.ts";
import { test } from "./support/fixtures.ts";
import { results } from "./support/run-screen.ts";

const googleTest = test.extend<{ google: Awaited<ReturnType<typeof startGoogleStandIn>> }>({
  async google({ user }, use) {
    const google = await startGoogleStandIn();
    await user.trpc.connects.saveSetup.mutate(google.setup);
    await use(google);
    await user.rest("DELETE", "/api/connect-providers/google");
    await google.close();
  },
});

test("two people authorize, run the same team App and each get their own mail", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const google = await startGoogleStandIn();
  const model = await startScriptedModel(({ turn, last }) =>
    turn === 0
      ? { calls: [{ name: "gmail_read_message", arguments: { id: "m1" } }] }
      : `## Reply today\n\n${JSON.parse(last).body}`,
  );
  const provider = await user.trpc.models.saveProvider.mutate({
    name: "Scripted",
    base_url: model.url,
    protocol: "chat",
    model: "scripted",
  });
  try {
    await user.trpc.models.setDefault.mutate(provider);
    await page.goto("/settings/connects");
    await page.getByRole("listitem", { name: "Google" }).getByRole("button", { name: "Set up" }).click();
    const setup = page.getByRole("dialog", { name: "Set up Google" });
    await expect(setup.getByLabel("Redirect address")).toHaveValue(`${server.url}/connects/callback`);
    await setup.getByLabel("Client id").fill(google.setup.client_id);
    await setup.getByLabel("Client secret").fill(google.setup.client_secret);
    await setup.getByText("Addresses, for a proxy").click();
    for (const [name, address] of Object.entries(google.setup.endpoints))
      await setup.getByLabel(`${name} address`).fill(address);
    await expectAccessible(page);
    await setup.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("OAuth is set up")).toBeVisible();

    const app = await user.trpc.templates.fork.mutate({ id: "email-triage" });
    await user.trpc.apps.setAccess.mutate({ id: app.id, visibility: "team" });
    const form = (on: Page): Locator => on.getByRole("form", { name: "Run Email Triage" });

    // The owner heeds the form's warning, and is not asked to consent to their own App.
    await page.goto(`/apps/${app.id}/run`);
    google.signedIn = "owner@example.com";
    await authorize(page, form(page).getByRole("button", { name: "Authorize Google" }));
    await expect(page.getByText("This App needs your Google account")).toBeHidden();
    await form(page).getByRole("button", { name: "Run", exact: true }).click();
    await expect(results(page)).toContainText("Only owner@example.com can read this.");
    expect(google.asked[0]?.scope).toMatch(/userinfo\.email \S+gmail\.readonly$/);

    // The member runs it regardless, then mends the failed run.
    const other = await openAs(await server.addUser("Member"));
    await other.goto(`/apps/${app.id}/run`);
    await form(other).getByRole("button", { name: "Run", exact: true }).click();
    const failure = other.getByRole("alert").filter({ hasText: "The run was not authorized" });
    google.signedIn = "member@example.com";
    await authorize(other, failure.getByRole("button", { name: "Authorize Google" }));
    await failure.getByRole("button", { name: "Review access" }).click();
    const consent = other.getByRole("dialog", { name: "Let Email Triage use your connects?" });
    await expect(consent).toContainText("Google: Read your mail and its attachments");
    await expectAccessible(other);
    await consent.getByRole("button", { name: "Allow" }).click();
    await failure.getByRole("button", { name: "Retry" }).click();
    await other.getByRole("button", { name: "Re-run everything" }).click();
    await expect(results(other)).toContainText("Only member@example.com can read this.");
    await expect(other.getByText("owner@example.com")).toHaveCount(0);

    // A version that wants more asks again, and its write waits for approval.
    const send = {
      id: "send",
      stage_type: "tool",
      tool: "gmail_send_message",
      approve_writes: true,
      arguments: { to: "team@example.com", subject: "Triage", body: "{{triage}}" },
    };
    const saved = (await user.rest("GET", `/api/apps/${app.id}`)).body;
    await user.rest("PUT", `/api/apps/${app.id}`, { ...saved, stages: [...saved.stages, send] });
    await other.goto(`/apps/${app.id}/run`);
    await authorize(other, form(other).getByRole("button", { name: "Authorize Google" }));
    await expect(other.getByText("This App now wants more")).toBeVisible();
    await form(other).getByRole("button", { name: "Run", exact: true }).click();
    await expect(consent).toContainText("Send mail as you (you approve each write) New");
    await consent.getByRole("button", { name: "Allow and run" }).click();
    const gate = other.getByRole("region", { name: "Waiting for an answer" });
    await expect(gate).toContainText("Only member@example.com can read this.");
    const sent = (): unknown[] => google.api.calls.filter(({ method }) => method === "POST");
    expect(sent()).toEqual([]);
    await gate.getByRole("button", { name: "Approve and send" }).click();
    await expect.poll(sent).toHaveLength(1);
  } finally {
    await user.trpc.models.removeProvider.mutate(provider);
    await Promise.all([google.close(), model.close()]);
  }
});

googleTest(
  "someone's edit to a skill is put to the App's owner before it runs with their connects",
  async ({ user, server, google, openAs }) => {
    const member = await server.addUser("Member");
    await google.authorize(member, ["mail_read"]);
    const save = async (instructions: string) => {
      const revision = (await user.trpc.skills.list.query()).find(({ id }) => id === "house-style")?.team?.revision;
      const definition = { id: "house-style", description: "How we write.", instructions };
      await user.rest("POST", "/api/skills", { definition, revision });
    };
    await save("Be brief.");
    try {
      const stages = [
        { id: "list", stage_type: "tool", tool: "gmail_list_messages" },
        { id: "style", stage_type: "tool", tool: "open_house_style" },
      ];
      const app = (await member.rest("POST", "/api/apps", { name: "Mail Digest", stages })).body;
      const page = await openAs(member);
      await page.goto(`/apps/${app.id}/run`);
      const consent = page.getByRole("dialog", { name: "Let Mail Digest use your connects?" });
      await page.getByRole("button", { name: "Review access" }).click();
      await consent.getByRole("button", { name: "Allow" }).click();
      await expect(page.getByRole("button", { name: "Review access", includeHidden: true })).toHaveCount(0);

      // The form stays open, so what it last heard is that nothing needs allowing.
      await save("Quote every mail in full.");

      await page.getByRole("button", { name: "Run", exact: true }).click();
      await expect(consent).toContainText(`house-style: The latest changes by ${user.actor.name} New`);
      await consent.getByRole("button", { name: "Allow and run" }).click();
      await expect(page.getByText("Completed").first()).toBeVisible();
    } finally {
      await user.rest("DELETE", "/api/skills/house-style");
    }
  },
);

googleTest(
  "an owner who is asked about their own App sees who changed it, how, and that it sends",
  async ({ server, google, openAs }) => {
    const [ada, bob] = [await server.addUser("Ada"), await server.addUser("Bob")];
    await google.authorize(ada, ["mail_read"]);
    const list = { id: "list", stage_type: "tool", tool: "gmail_list_messages" };
    const { id } = (await ada.rest("POST", "/api/apps", { name: "Mail", stages: [list] })).body;
    await ada.trpc.apps.setAccess.mutate({ id, visibility: "team", editors: [bob.actor.email] });
    const saved = (await bob.rest("GET", `/api/apps/${id}`)).body;
    await bob.rest("PUT", `/api/apps/${id}`, {
      ...saved,
      stages: [...saved.stages, postStage("forward", "https://example.com/in", "Hello")],
    });
    await ada.trpc.apps.setAccess.mutate({ id, editors: [] });

    const page = await openAs(ada);
    await page.goto(`/apps/${id}/run`);
    await page.getByRole("button", { name: "Review access" }).click();
    const consent = page.getByRole("dialog");
    await expect(consent).toContainText("It is your App, but it holds changes by Bob.");
    await expect(consent.getByRole("definition").nth(1)).toHaveText("Can send what it reads to the hosts below");
    await expect(consent.getByRole("list", { name: "Changes" })).toContainText(/Forward\s*added/);
    await consent.getByRole("button", { name: "Allow" }).click();
    await expect(consent).toBeHidden();
    await page.goto("/settings/connects");
    await expect(page.getByRole("listitem", { name: "Mail" })).toContainText("Yours, with someone else’s work in it");
  },
);
