import { expect } from "@playwright/test";
import { behindOAuth, notesServer, overHttp } from "../server/tools/testing/mcp-stand-ins.ts";
import { type StandIn, serveStandIn } from "../server/tools/testing/stand-in-server.ts";
import { authorize } from "./support/authorize.ts";
import { test as signedInTest } from "./support/fixtures.ts";
import { openRun, progress } from "./support/run-screen.ts";

const test = signedInTest.extend<object, { outside: StandIn }>({
  outside: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const outside = await serveStandIn();
      await use(outside);
      outside.close();
    },
    { scope: "worker" },
  ],
  serverEnv: [({ outside }, use) => use({ STAGECRAFT_ALLOW_HOSTS: outside.host }), { scope: "worker" }],
});

test("a member whose sign-in an MCP server refuses reconnects from the run, and retries", async ({
  user,
  server,
  outside,
  openAs,
}) => {
  const notes = overHttp(notesServer);
  let isRefusing = false;
  behindOAuth(outside, (asked, response) => (isRefusing ? { status: 401 } : notes(asked, response)));
  const tools = [{ kind: "mcp", name: "mine_whoami", remote_name: "whoami", description: "Says who.", effect: "read" }];
  const mcp = { transport: "http", url: `${outside.url}/mine`, auth: "oauth" };
  const saved = await user.rest("POST", "/api/skills", {
    definition: { id: "mine", description: "Mine.", server: mcp, tools },
  });
  expect(saved.status, JSON.stringify(saved.body)).toBe(200);

  const member = await server.addUser("Member");
  const page = await openAs(member);
  const ask = { id: "ask", stage_type: "tool", tool: "mine_whoami", artifact_defs: [{ id: "who", format: "json" }] };
  await openRun(page, member, { name: "Who am I", stages: [ask] });
  const failure = page.getByRole("alert").filter({ hasText: "The run was not authorized" });
  async function retry(): Promise<void> {
    await failure.getByRole("button", { name: "Retry" }).click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^Re-run/ })
      .click();
  }

  await authorize(page, failure.getByRole("button", { name: "Authorize mine" }));
  isRefusing = true;
  await retry();
  await expect(failure).toContainText("mine refused your sign-in");
  isRefusing = false;
  await authorize(page, failure.getByRole("button", { name: "Reconnect mine" }));
  await retry();
  await expect(progress(page)).toContainText("Completed");
});
