import { expect } from "@playwright/test";
import { startGoogleStandIn } from "../server/features/connects/testing/google-stand-in.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { authorize } from "./support/authorize.ts";
import { test } from "./support/fixtures.ts";
import { results } from "./support/run-screen.ts";

const call = (id: string, tool: string, args: object) => ({
  id,
  stage_type: "tool",
  tool,
  arguments: args,
  artifact_defs: [{ id: "out", format: "json" }],
});
const LIST_MAIL = call("list", "gmail_list_messages", {});
const SEND_MAIL = call("send", "gmail_send_message", { to: "team@example.com", body: "Hello" });

test("an editor asks for the support mailbox, an admin makes and grants it, and wanting more needs a new grant", async ({
  page,
  user,
  server,
  openAs,
}) => {
  const google = await startGoogleStandIn();
  try {
    await user.trpc.connects.saveSetup.mutate(google.setup);
    const member = await server.addUser("Maya");
    const definition = { name: "Support Triage", stages: [LIST_MAIL] };
    const { id } = (await member.rest("POST", "/api/apps", definition)).body;
    const editor = await openAs(member);
    const form = editor.getByRole("form", { name: "Run Support Triage" });
    await editor.goto(`/apps/${id}/run`);
    await form.getByRole("button", { name: "Ask for a shared connect" }).click();
    const asking = editor.getByRole("dialog", { name: "Ask for a shared Google connect" });
    await asking.getByLabel("Which account, and what for").fill("The support mailbox, to sort new tickets.");
    await expectAccessible(editor);
    await asking.getByRole("button", { name: "Ask the admins" }).click();
    await expect(form.getByRole("button", { name: "Asked · Change the request" })).toBeVisible();

    await page.goto("/inbox");
    await page.getByText("Maya asks for a shared Google connect for Support Triage").click();
    await page.getByRole("button", { name: "Add a shared connect" }).click();
    await page.getByRole("dialog").getByLabel("Name").fill("Support mailbox");
    await page.getByRole("button", { name: "Continue", exact: true }).click();
    google.signedIn = "support@example.com";
    await authorize(
      page,
      page
        .getByRole("dialog", { name: "Authorize Support mailbox" })
        .getByRole("button", { name: "Continue to Google" }),
    );
    const shared = page.getByRole("listitem", { name: "Support mailbox" });
    await expect(shared).toContainText("support@example.com");
    await page.getByRole("button", { name: "Review", exact: true }).click();
    const review = page.getByRole("dialog", { name: "Grant a shared Google connect to Support Triage" });
    await expect(review).toContainText("Google: Read the account’s mail");
    await expect(review).toContainText("Edited by Maya. Only they can run it.");
    await expectAccessible(page);
    await review.getByRole("button", { name: "Grant", exact: true }).click();
    await expect(shared.getByRole("listitem", { name: "Support Triage" })).toBeVisible();
    await expect(review).toBeHidden();
    await expectAccessible(page);

    await expect(form).toContainText("Uses the shared connect “Support mailbox”");
    await form.getByRole("button", { name: "Run", exact: true }).click();
    await expect(results(editor)).toContainText("For support@example.com");

    await member.rest("PUT", `/api/apps/${id}`, { ...definition, stages: [LIST_MAIL, SEND_MAIL] });
    await editor.goto(`/apps/${id}/design`);
    await editor.getByRole("button", { name: "Needs a new grant" }).click();
    await expect(editor.getByRole("dialog")).toContainText("wants more than the grant of “Support mailbox”");
    await member.rest("PUT", `/api/apps/${id}/access`, { public_link: true });
    await editor.goto(`/apps/${id}/settings#shared-connects`);
    await expect(editor.getByRole("region", { name: "Public link" })).toContainText("This App needs Google");
    const row = editor.getByRole("region", { name: "Shared connects" }).getByRole("listitem", { name: "Google" });
    await expect(row).toContainText("The saved App wants more than was granted");
    await expect(row.getByRole("button", { name: "Ask for a new grant" })).toBeVisible();
    await expectAccessible(editor);

    await shared.getByRole("button", { name: "More for Support mailbox" }).click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await expect(page.getByRole("dialog")).toContainText("Support Triage: its runs and triggers");
    await page.getByRole("button", { name: "Delete the connect" }).click();
    await expect(shared).toBeHidden();
  } finally {
    await user.rest("DELETE", "/api/connect-providers/google");
    await google.close();
  }
});
