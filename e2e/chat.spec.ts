import { expect, type Page } from "@playwright/test";
import { Hold } from "./scripted-model/hold.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/run-fixtures.ts";
import { results } from "./support/run-screen.ts";

const calling = (name: string, args: object) => ({ calls: [{ name, arguments: args }] });

const WRITE = {
  id: "write",
  goal: "Write a one-page brief on {{company}}, with its products and competitors.",
  artifact_defs: [{ id: "brief", title: "Brief", format: "markdown" }],
};
const shouting = (method: string) => `export default async (ctx) => ({ text: ctx.artifacts.brief.${method}() });`;
const SHOUT = {
  id: "shout",
  stage_type: "script",
  script_code: shouting("toUppercase"),
  artifact_defs: [{ id: "text", format: "markdown" }],
};
const DESIGN = {
  name: "Company Brief",
  icon: "🏢",
  description: "A one-page brief on any company.",
  input_schema: [{ id: "company", label: "Company", type: "text", default: "Acme" }],
  stages: [WRITE, SHOUT],
};

async function say(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.getByRole("button", { name: "Send", exact: true }).click();
}

test("with no model, chat says so and links to Settings", async ({ page }) => {
  await page.goto("/chat");
  await expect(page.getByText("Chat needs a model")).toBeVisible();
  await expect(page.getByRole("link", { name: "Set up a model" })).toHaveAttribute("href", "/settings/models");
});

test("an App is built, edited and debugged by chat, and so is its artifact", async ({ page, user, model, service }) => {
  const messages = page.getByRole("region", { name: "Messages" });
  const phase = page.getByRole("list", { name: "Phases" }).locator("[aria-current]");
  const review = page.getByRole("region", { name: "Proposed change" });
  const rerun = page.getByRole("dialog", { name: "Re-run" });

  await test.step("create, through an invalid first design and a reload", async () => {
    const [designing, mending] = [new Hold(), new Hold()];
    model.script([
      calling("ask_questions", { questions: [{ question: "How long?", options: ["One page", "Five pages"] }] }),
      {
        text: ["I will build a brief. ", designing],
        ...calling("save_app", { definition: { ...DESIGN, input_schema: [] } }),
      },
      { text: [mending], ...calling("save_app", { definition: DESIGN }) },
      "It writes a brief. Shall I refine anything?",
    ]);
    await page.goto("/");
    await page.getByLabel("Describe the work you repeat").fill("Brief me on a company");
    await page.getByRole("button", { name: "Build in chat" }).click();
    await page.getByRole("button", { name: "One page" }).click();
    await expect(phase).toContainText("Understand");
    await page.getByRole("button", { name: "Answer" }).click();
    await designing.reached;
    await page.reload();
    await expect(messages).toContainText("I will build a brief.");
    await expect(phase).toContainText("Design");
    designing.release();
    await expect(phase).toContainText("Validate");
    await expect(messages).toContainText("The validator found problems");
    mending.release();
    await expect(messages.getByRole("definition")).toHaveText([
      "Company",
      "Write, Shout",
      /Brief \(markdown\)/,
      /^app_/,
    ]);
    await expect(page.getByLabel("Stages of Company Brief")).toContainText("Shout");
    await expect(messages).toContainText("Shall I refine anything?");
    await expectAccessible(page);
  });

  await test.step("edit, beside the canvas", async () => {
    const field = { id: "language", label: "Language", type: "select", options: ["English"], default: "English" };
    const changes = { description: "A brief in your language." };
    model.script([calling("add_field", { field }), calling("update_app", { changes }), "I propose a select."]);
    await page.getByRole("link", { name: "Open in Design" }).click();
    await page.getByRole("button", { name: "Chat", exact: true }).click();
    await say(page, "Add a select for the output language");
    await expect(review).toContainText("Language");
    await expectAccessible(page);
    const path = `/api/apps/${page.url().match(/app_\w+/)}`;
    await user.rest("PUT", path, { ...(await user.rest("GET", path)).body, description: "Saved meanwhile." });
    await review.getByRole("button", { name: "Settle 1 clash and approve" }).click();
    await page.getByRole("radio", { name: "Take the proposal" }).check();
    await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
    await expect(messages).toContainText("Saved as v3.");
    await expect(page.locator(".react-flow__node", { hasText: "Language" })).toBeVisible();
    await page.getByRole("button", { name: "Close the chat" }).click();
    await expect(messages).toBeHidden();
  });

  await test.step("debug, and re-run from the failed stage", async () => {
    const changes = { script_code: shouting("toUpperCase") };
    model.script([
      "Acme makes anvils.",
      calling("update_stage", { id: "shout", changes }),
      "The script misspells a method.",
    ]);
    await page.getByRole("link", { name: "Run", exact: true }).click();
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await page.getByRole("button", { name: "Debug in chat" }).click();
    await expect(messages).toContainText("The script misspells a method.");
    expect(model.requests[1]?.prompt).toMatch(/script_error.*Acme makes anvils/s);
    await review.getByRole("button", { name: "Approve" }).click();
    await page.getByRole("link", { name: "Re-run from the failed stage" }).click();
    await rerun.getByRole("button", { name: "Re-run from this stage" }).click();
    await expect(results(page)).toContainText("ACME MAKES ANVILS.");
  });

  await test.step("edit an artifact, and re-run with the revision", async () => {
    model.script([calling("replace_text", { old: "anvils", new: "rockets" }), "It now says rockets."]);
    await page.locator(".react-flow__node", { hasText: "Write" }).click();
    await page.getByRole("tab", { name: "Output" }).click();
    await page
      .getByRole("region", { name: "brief", exact: true })
      .getByRole("button", { name: "Edit in chat" })
      .click();
    await expect(messages).toContainText("Say what should be different");
    await say(page, "They make rockets");
    await expect(page.getByRole("region", { name: "Revision 1" })).toContainText("Acme makes rockets.");
    await page.getByRole("link", { name: "Re-run with this revision" }).click();
    await expect(rerun.getByLabel("brief, from Write").getByRole("option")).toHaveText(["The original", /^Revision 1/]);
    await rerun.getByRole("button", { name: "Re-run from this stage" }).click();
    await expect(results(page)).toContainText("ACME MAKES ROCKETS.");
  });

  await test.step("plain chat: a write waits for approval, and the builder can be started and stopped", async () => {
    const { url, received } = service.route();
    model.script([
      calling("http_request", { method: "POST", url, body: "Hello, team" }),
      "Posted.",
      calling("start_builder", {}),
      { text: ["Designing it ", new Hold()] },
    ]);
    await page.getByRole("link", { name: "Chat", exact: true }).click();
    await say(page, "Post a greeting");
    await expect(messages.getByRole("definition")).toHaveText(["POST", url, "Hello, team"]);
    expect(received).toEqual([]);
    await page.getByRole("button", { name: "Approve and send" }).click();
    await page.getByRole("button", { name: "Save this as an App" }).click();
    await expect(messages).toContainText("Designing it");
    await expect(phase).toContainText("Design");
    await page.getByRole("button", { name: "Stop" }).click();
    await expect(messages).toContainText("Stopped.");
    expect(received).toMatchObject([{ method: "POST", body: "Hello, team" }]);
  });
});
