import { expect, type Locator, type Page } from "@playwright/test";
import { startGoogleStandIn } from "../server/features/connects/testing/google-stand-in.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { authorize } from "./support/authorize.ts";
import type { LoopbackService } from "./support/loopback-service.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress } from "./support/run-screen.ts";

const GOOD_KEY = "a-key-that-works";
const PAGE = "<!DOCTYPE html><html><head><title>Sign in first</title></head><body><h1>No</h1></body></html>";
const asPage = (status: number) => ({ status, headers: { "content-type": "text/html" }, body: Buffer.from(PAGE) });

const failure = (page: Page): Locator => page.getByRole("alert").filter({ hasText: "The run was not authorized" });

function guardedUrl(service: LoopbackService): string {
  return service.route((request) =>
    service.headersOf(request).authorization === `Bearer ${GOOD_KEY}` ? undefined : asPage(401),
  ).url;
}

function appCalling(tool: string, keys: object): object {
  const stage = { id: "ask", stage_type: "tool", tool, artifact_defs: [{ id: "reply", format: "json" }], ...keys };
  return { name: "Look up", stages: [stage] };
}

function skillAt(id: string, url: string) {
  const headers = [{ name: "Authorization", value: "Bearer {{secrets.api_key}}" }];
  const tools = [{ kind: "http", name: `${id}_find`, description: "Finds.", effect: "read", url, headers }];
  return { definition: { id, description: "Finds customers.", tools }, secrets: { api_key: "a-revoked-key" } };
}

async function replaceAndRetry(page: Page, button: string): Promise<void> {
  await failure(page).getByRole("button", { name: button }).click();
  await page.getByRole("dialog").locator("input").fill(GOOD_KEY);
  await page.getByRole("button", { name: "Replace and retry" }).click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Re-run/ })
    .click();
  await expect(progress(page)).toContainText("Completed");
}

test("a member whose own key is refused replaces it and retries", async ({ user, server, service, openAs }) => {
  await user.trpc.connects.saveSetup.mutate({ id: "crm", service: { name: "CRM", hosts: [service.url], auth: "key" } });
  const member = await server.addUser("Member");
  await member.trpc.connects.pasteKey.mutate({ id: "crm", key: "a-revoked-key" });
  const page = await openAs(member);
  await openRun(
    page,
    member,
    appCalling("http_request", { connects: ["crm"], arguments: { url: guardedUrl(service) } }),
  );
  await expect(failure(page)).toContainText("answered 401: a web page that says “Sign in first”");
  await expect(failure(page)).toContainText("CRM refused your key");
  await expectAccessible(page);
  await replaceAndRetry(page, "Replace your key");
});

test("a member whose OAuth sign-in is refused reconnects from the run, and retries", async ({
  user,
  server,
  service,
  openAs,
}) => {
  const oauth = await startGoogleStandIn();
  try {
    const { client_id, client_secret, endpoints } = oauth.setup;
    await user.trpc.connects.saveSetup.mutate({
      id: "ledger",
      client_id,
      client_secret,
      endpoints: Object.fromEntries(
        Object.entries(endpoints).filter(([name]) => ["authorize", "token"].includes(name)),
      ),
      service: { name: "Ledger", hosts: [service.url], auth: "oauth" },
    });
    // Only a second visit to the provider is good enough: a refreshed token is refused like the first.
    const { url } = service.route((request) =>
      oauth.asked.length > 1 && service.headersOf(request).authorization === `Bearer ${oauth.issued.at(-2)}`
        ? undefined
        : asPage(401),
    );
    const member = await server.addUser("Member");
    const page = await openAs(member);
    await openRun(page, member, appCalling("http_request", { connects: ["ledger"], arguments: { url } }));
    for (const [button, visits] of [
      ["Authorize Ledger", 1],
      ["Reconnect Ledger", 2],
    ] as const) {
      await authorize(page, failure(page).getByRole("button", { name: button }));
      expect(oauth.asked).toHaveLength(visits);
      await failure(page).getByRole("button", { name: "Retry" }).click();
      await page
        .getByRole("dialog")
        .getByRole("button", { name: /^Re-run/ })
        .click();
      if (visits === 1) await expect(failure(page)).toContainText("Ledger refused your sign-in");
    }
    await expect(progress(page)).toContainText("Completed");
  } finally {
    await user.rest("DELETE", "/api/connect-providers/ledger");
    await oauth.close();
  }
});

test("a team skill's key is replaced by an admin, and a member's own skill's by the member", async ({
  page,
  user,
  server,
  service,
  openAs,
}) => {
  const member = await server.addUser("Member");
  const other = await openAs(member);
  expect((await user.rest("POST", "/api/skills", skillAt("shared", guardedUrl(service)))).status).toBe(200);
  await openRun(other, member, appCalling("shared_find", { skills: ["shared"] }));
  await expect(failure(other)).toContainText(/only an admin can replace it\. Ask .*Admin/);
  await expect(failure(other).getByRole("button")).toHaveText(["Retry"]);

  await openRun(page, user, appCalling("shared_find", { skills: ["shared"] }));
  await expect(failure(page).getByRole("link", { name: "Open the skill" })).toHaveAttribute("href", /skill=shared/);
  await replaceAndRetry(page, "Replace the key");

  await member.rest("POST", "/api/skills", skillAt("mine", guardedUrl(service)));
  await openRun(other, member, appCalling("mine_find", { skills: ["mine"] }));
  await replaceAndRetry(other, "Replace your key");
});

test("a wrong MCP path is explained in words", async ({ page, service }) => {
  await page.goto("/settings/skills?add=mcp");
  await page.getByLabel("Name", { exact: true }).fill("notes");
  await page.getByLabel("Description").fill("Notes.");
  await page.getByLabel("Server address").fill(service.route(() => asPage(404)).url);
  await page.getByRole("button", { name: /List.* tools/ }).click();
  await expect(page.getByRole("alert")).toContainText(
    "it answered 404 with a web page that says “Sign in first”. No MCP server is at that address.",
  );
});
