import { text as readText } from "node:stream/consumers";
import { expect, type Locator, type Page } from "@playwright/test";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import { EXAMPLE_APP } from "../server/features/chat/builder/instructions.ts";
import { agent, failing, script, takes } from "../server/kernel/testing/stages.ts";
import { newUid } from "../shared/app/ids.ts";
import { patchBetween } from "../shared/change/patch-between.ts";
import { Hold } from "./scripted-model/hold.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card } from "./support/canvas.ts";
import { panel } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress, results } from "./support/run-screen.ts";

const calling = (name: string, args: object) => ({ calls: [{ name, arguments: args }] });
const REFUSAL = { status: 400, error: { message: "The model is out of order." } };
const messages = (page: Page): Locator => page.getByRole("region", { name: "Messages" });
const review = (page: Page): Locator => page.getByRole("region", { name: "Proposed change" });
const drawer = (page: Page): Locator => page.getByRole("region", { name: "Test run" });
const press = (within: Page | Locator, name: string): Promise<void> =>
  within.getByRole("button", { name, exact: true }).click();

async function say(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await press(page, "Send");
}

async function editStage({ trpc }: TestUser, app_id: string, id: string, keys: object): Promise<void> {
  const { definition } = await trpc.drafts.get.query({ app_id });
  const stages = definition.stages.map((stage) => (stage.id === id ? { ...stage, ...keys } : stage));
  const edits = [{ id: newUid(), patch: patchBetween(definition, { ...definition, stages }) }];
  await trpc.drafts.patch.mutate({ app_id, revision: null, edits });
}

async function openBrokenDraft(page: Page, user: TestUser): Promise<string> {
  const definition = { name: "Totals", stages: [script("load", "1"), script("add", "'as saved'")] };
  const { id } = await user.trpc.apps.create.mutate({ definition });
  await editStage(user, id, "add", { script_code: failing("add").script_code });
  await page.goto(`/apps/${id}/design?stage=add`);
  return id;
}

const MEND = [
  calling("update_stage", { id: "add", changes: { script_code: script("add", "'all mended'").script_code } }),
  "The script throws.",
];

test("debugging a failed Try it mends the draft, and the re-run succeeds", async ({ page, user, model }) => {
  const id = await openBrokenDraft(page, user);
  model.script(MEND);
  await press(page, "Try it");
  await press(drawer(page), "Debug in chat");
  await expect(review(page)).toContainText("Approving changes the draft. No version is saved.");
  await expect(review(page)).toContainText("all mended");
  expect(model.requests[0]?.prompt).not.toContain("as saved");
  await expectAccessible(page);

  await editStage(user, id, "load", { name: "Renamed meanwhile" });
  await press(review(page), "Approve");
  await expect(messages(page)).toContainText("Applied to the draft.");
  await expect(panel(page)).toContainText("all mended");
  await expect(card(page, "Renamed meanwhile")).toBeVisible();
  await page.getByRole("link", { name: "Re-run from the failed stage" }).click();
  await press(page.getByRole("dialog"), "Re-run from this stage");
  await expect(results(page)).toContainText("all mended");
  expect((await user.trpc.apps.get.query({ id })).version).toBe(1);
});

test("the full chat page draws the draft that it debugs, and the fix once it is approved", async ({
  page,
  user,
  model,
}) => {
  const id = await openBrokenDraft(page, user);
  await editStage(user, id, "load", { name: "Only in the draft" });
  model.script(["The script throws."]);
  const run = await user.trpc.runs.start.mutate({ app_id: id, is_test: true, wait: 50 });
  const chat = await user.trpc.chats.create.mutate({ execution_id: run.id });
  await page.goto(`/chat/${chat.id}`);
  await expect(page.locator(".react-flow__node", { hasText: "Only in the draft" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Send" })).toBeVisible();
  model.script([calling("update_stage", { id: "add", changes: { name: "Mended in chat" } }), "Renamed."]);
  await say(page, "Rename it");
  await press(review(page), "Approve");
  await expect(page.locator(".react-flow__node", { hasText: "Mended in chat" })).toBeVisible();
  await expect(page.getByText("Draft", { exact: true })).toBeVisible();
});

test("a fix for Test stage that clashes with the draft is settled, and tested again", async ({ page, user, model }) => {
  const id = await openBrokenDraft(page, user);
  model.script(MEND);
  await press(panel(page), "Test stage");
  await press(drawer(page), "Debug in chat");
  await expect(review(page)).toContainText("all mended");
  await editStage(user, id, "add", { script_code: script("add", "'by a teammate'").script_code });
  await press(review(page), "Approve");
  await press(review(page), "Settle 1 clash and approve");
  await expect(page.getByRole("dialog")).toContainText("by a teammate");
  await page.getByRole("radio", { name: "Take the proposal" }).check();
  await press(page.getByRole("dialog"), "Approve");
  await expect(messages(page)).toContainText("Applied to the draft.");
  await press(drawer(page), "Run again");
  await expect(progress(page)).toContainText("Completed");
  await expect(drawer(page)).toContainText("all mended");
});

test("an edit is kept when the next request fails, and struck out when it cannot be", async ({ page, user, model }) => {
  const { id } = await user.trpc.apps.create.mutate({ definition: EXAMPLE_APP });
  await page.goto(`/apps/${id}/design?chat=new`);
  model.script([calling("add_stage", { stage: agent("polish") }), REFUSAL]);
  await say(page, "Add a stage that polishes it");
  await expect(messages(page)).toContainText("Its edits so far are kept in the proposed change");
  await expect(review(page)).toContainText("Polish");
  await expect(messages(page)).toContainText("Check the default model and its provider in Settings → Models.");
  model.script(["It is in the proposal."]);
  await press(page, "Try again");
  await expect(messages(page)).toContainText("It is in the proposal.");
  expect(model.requests[0]?.last).toContain('"id":"polish"');

  model.script([calling("remove_field", { id: "tone" }), { text: [new Hold()] }]);
  await say(page, "Drop the tone");
  await expect(messages(page)).toContainText("Remove field: tone");
  await press(page, "Stop");
  await expect(messages(page)).toContainText("Remove field: tone (undone)");
  await expectAccessible(page);
  await press(review(page), "Approve");
  await expect(messages(page)).toContainText("Saved as v2.");
  expect(await user.trpc.apps.get.query({ id })).toMatchObject({
    input_schema: [{ id: "notes" }, { id: "tone" }],
    stages: [{ id: "summarize" }, { id: "polish" }],
  });
});

test("an edited result shows on its run beside the original, and outlasts its chat", async ({ page, user, model }) => {
  model.script(["Acme makes anvils."]);
  const { appId, runId } = await openRun(page, user, { name: "Brief", stages: [agent("write")] });
  const shown = results(page).getByRole("combobox", { name: "Revision shown" });
  async function downloaded(): Promise<string> {
    const download = page.waitForEvent("download");
    await results(page).getByRole("link", { name: "Download note.md" }).click();
    return readText(await (await download).createReadStream());
  }

  await press(results(page), "Edit in chat");
  model.script([calling("replace_text", { old: "anvils", new: "rockets" }), REFUSAL]);
  await say(page, "They make rockets");
  await expect(results(page)).toContainText(/Edited in chat.*Acme makes rockets\./);

  await page.goto(`/chat/${new URL(page.url()).searchParams.get("chat")}`);
  await press(page, "Delete this chat");
  await press(page.getByRole("dialog"), "Delete");
  await expect(page).toHaveURL("/chat");
  await page.goto(`/apps/${appId}/runs/${runId}?stage=write&tab=output`);
  await expect(page.getByRole("region", { name: "note", exact: true })).toContainText(/Edited in chat.*rockets/);
  await expect(results(page)).toContainText("Acme makes rockets.");
  expect(await downloaded()).toBe("Acme makes rockets.");
  await expectAccessible(page);
  await shown.selectOption("The original");
  await expect(results(page)).toContainText("Acme makes anvils.");
  expect(await downloaded()).toBe("Acme makes anvils.");

  await shown.selectOption("Revision 1");
  await press(results(page), "Edit in chat");
  const hold = new Hold();
  model.script([calling("replace_text", { old: "Acme", new: "Bolt" }), { text: ["Renamed.", hold] }]);
  await say(page, "They are called Bolt");
  await expect(messages(page)).toContainText("Renamed.");
  await press(page, "Close the chat");
  await expect(messages(page)).toBeHidden();
  hold.release();
  await expect(results(page)).toContainText("Bolt makes rockets.");
  await expect(shown.getByRole("option")).toHaveText(["Revision 2", "Revision 1", "The original"]);
  await press(results(page), "Edit in chat");
  await expect(messages(page)).toContainText("They are called Bolt");
});

test("a re-run takes the edit that its run shows, says so, and the edit can be searched for", async ({
  page,
  user,
  model,
}) => {
  model.script(["Acme makes anvils.", calling("replace_text", { old: "anvils", new: "rockets" }), "Done."]);
  const shout = script("shout", "ctx.artifacts.note.toUpperCase()", takes({ note: "write.note" }));
  const { appId, runId } = await openRun(page, user, { name: "Brief", stages: [agent("write"), shout] });
  await expect(progress(page)).toContainText("Completed");
  await page.goto(`/apps/${appId}/runs/${runId}?stage=write&tab=output`);
  await press(page.getByRole("region", { name: "note", exact: true }), "Edit in chat");
  await say(page, "They make rockets");
  await expect(messages(page)).toContainText("Done.");
  await page.goto("/runs?q=rockets");
  await page.getByRole("table", { name: "Runs" }).getByRole("link").click();

  const mark = page.getByText("Uses note.md as edited in chat");
  async function rerunFromShout(revision?: string): Promise<void> {
    await press(page, "Re-run");
    await page.getByLabel("Start from").selectOption("Shout");
    if (revision) await page.getByLabel("note, from Write").selectOption(revision);
    await press(page, "Re-run from this stage");
    await expect(page.getByRole("link", { name: "Repeats an earlier run" })).toBeVisible();
  }
  await rerunFromShout();
  await expect(results(page)).toContainText("ACME MAKES ROCKETS.");
  await expect(mark).toBeVisible();
  await expectAccessible(page);
  await page.goto(`/apps/${appId}/runs/${runId}`);
  await rerunFromShout("The original");
  await expect(results(page)).toContainText("ACME MAKES ANVILS.");
  await expect(mark).toBeHidden();

  const changed = [agent("write", { goal: "Write a short note about the harvest." }), shout];
  await user.trpc.apps.update.mutate({ id: appId, definition: { name: "Brief", stages: changed } });
  await page.goto(`/apps/${appId}/runs/${runId}?rerun=shout`);
  await expect(page.getByRole("dialog")).toContainText("To go on without the edit, choose “The original” above.");
});

test("the pin beside an edited output of a test keeps the edit", async ({ page, user, model }) => {
  const { id } = await user.trpc.apps.create.mutate({ definition: { name: "Brief", stages: [agent("write")] } });
  model.script(["Acme makes anvils.", calling("replace_text", { old: "anvils", new: "rockets" }), "Done."]);
  await page.goto(`/apps/${id}/design?stage=write`);
  await press(panel(page), "Test stage");
  await press(drawer(page), "Edit in chat");
  await say(page, "They make rockets");
  await press(drawer(page), "Pin this output, as last edited");
  await press(panel(page), "Look at it");
  await expect(page.getByRole("dialog")).toContainText("Acme makes rockets.");
});

test("in plain chat, JSON with a name and stages is shown as it is, for one call", async ({ page, model }) => {
  const pipeline = JSON.stringify({ name: "CI", stages: [{ name: "build", paths: "**/*.ts, **/*.js" }] }, null, 2);
  model.script([pipeline]);
  await page.goto("/chat");
  await say(page, "Write a CI pipeline as JSON");
  await expect(page.getByRole("button", { name: "Save this as an App" })).toBeVisible();
  await expect(messages(page).locator("pre")).toHaveText(pipeline);
  await expect(messages(page).locator("pre")).toBeVisible();
  expect(model.requests).toHaveLength(1);
});
