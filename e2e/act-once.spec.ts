import { expect, type Locator, type Page } from "@playwright/test";
import { script } from "../server/kernel/testing/stages.ts";
import { openDesign } from "./support/canvas.ts";
import { panel, selectCard } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { openRun, progress } from "./support/run-screen.ts";

const APP = { name: "Count", stages: [script("count", "1")] };
const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

/** The calls that the page sends to a procedure, from now on. */
function callsTo(page: Page, procedure: string): string[] {
  const calls: string[] = [];
  page.on("request", (request) => request.url().endsWith(`/trpc/${procedure}`) && calls.push(request.url()));
  return calls;
}

/** The slowest double click: the server has answered before the second click lands, on whatever is there by then. */
async function doubleClickAround(page: Page, control: Locator, procedure: string): Promise<void> {
  const answered = page.waitForResponse(`**/trpc/${procedure}`);
  await control.click();
  await answered;
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

const DOUBLE_PRESSES: Record<string, typeof doubleClickAround> = {
  "two clicks in one frame": (_page, control) =>
    control.evaluate((element: HTMLElement) => {
      element.click();
      element.click();
    }),
  "a double click around the reply": doubleClickAround,
};

for (const [how, pressTwice] of Object.entries(DOUBLE_PRESSES)) {
  test(`with ${how}, each button acts once`, async ({ page, user, model, service }) => {
    const app_id = await openDesign(page, user, APP);
    const runs = async (is_test: boolean) =>
      (await user.trpc.runs.list.query({ app_id })).items.filter((run) => run.is_test === is_test);
    const starts = callsTo(page, "runs.start");

    await selectCard(page, "Count");
    await pressTwice(page, button(panel(page), "Test stage"), "runs.start");
    await expect(progress(page)).toContainText("Completed");
    expect([starts.length, (await runs(true)).length]).toEqual([1, 1]);

    await page.goto(`/apps/${app_id}/run`);
    await pressTwice(page, button(page, "Run"), "runs.start");
    await expect(progress(page)).toContainText("Completed");
    expect([starts.length, (await runs(false)).length]).toEqual([2, 1]);

    const kept = callsTo(page, "examples.save");
    await page.goto(`/apps/${app_id}/runs/${(await runs(false))[0]?.id}`);
    await button(page, "Keep as example").click();
    await expect(button(page, "Keep")).toBeEnabled();
    await pressTwice(page, button(page, "Keep"), "examples.save");
    await expect(page.getByText("Kept as an example")).toBeVisible();
    expect(kept).toHaveLength(1);

    const scheduled = callsTo(page, "schedules.create");
    await page.goto(`/apps/${app_id}/schedules`);
    await page.getByRole("link", { name: "New schedule" }).click();
    await expect(button(page, "Create schedule")).toBeEnabled();
    await pressTwice(page, button(page, "Create schedule"), "schedules.create");
    await expect(button(page, "Run now")).toBeVisible();
    expect(scheduled).toHaveLength(1);

    const { id } = await user.trpc.webhooks.create.mutate({ app_id, url: `http://${service.host}/hook` });
    await user.trpc.webhooks.send.mutate({ id });
    const sent = callsTo(page, "webhooks.send");
    await page.goto(`/apps/${app_id}/settings`);
    await page.getByRole("button", { name: /^Deliveries/ }).click();
    await pressTwice(page, button(page, "Send again"), "webhooks.send");
    await expect(page.getByRole("dialog").getByRole("listitem").filter({ hasText: "sent by hand" })).toHaveCount(2);
    expect(sent).toHaveLength(1);

    model.script(["What should it do?"]);
    const chats = callsTo(page, "chats.create");
    await page.goto("/");
    await page.getByLabel("Describe the work you repeat").fill("Count things");
    await pressTwice(page, button(page, "Build in chat"), "chats.send");
    await expect(page.getByText("What should it do?")).toBeVisible();
    expect([chats.length, model.requests.length]).toEqual([1, 1]);
  });
}

test("Enter that is held down starts one run", async ({ page, user }) => {
  const { appId } = await openRun(page, user, { ...APP, input_schema: [{ id: "note", label: "Note", type: "text" }] });
  await page.goto(`/apps/${appId}/run`);
  const starts = callsTo(page, "runs.start");
  await page.getByLabel("Note").fill("one");
  await page.keyboard.down("Enter");
  await expect(progress(page)).toContainText("Completed");
  await page.getByLabel("Note").focus();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await page.getByLabel("Note").fill("two");
  const second = page.waitForRequest((request) => request.postData()?.includes('"two"') === true);
  await page.keyboard.press("Enter");
  await second;
  expect(starts).toHaveLength(2);
});

test("trying again after a lost reply gives the first run and the first chat", async ({ page, user, model }) => {
  const loseReply = (procedure: string) =>
    page.route(`**/trpc/${procedure}`, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const { id: app_id } = await user.trpc.apps.create.mutate({ definition: APP });
  await page.goto(`/apps/${app_id}/run`);
  await loseReply("runs.start");
  await button(page, "Run").click();
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await button(page, "Run").click();
  await expect(progress(page)).toContainText("Completed");
  expect((await user.trpc.runs.list.query({ app_id })).items).toHaveLength(1);

  model.script(["What should it do?"]);
  await page.goto("/");
  await page.getByLabel("Describe the work you repeat").fill("Count things");
  await loseReply("chats.send");
  await button(page, "Build in chat").click();
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await button(page, "Build in chat").click();
  await expect(page.getByText("What should it do?")).toBeVisible();
  await expect(page.getByRole("log").getByText("Count things")).toHaveCount(1);
  expect([(await user.trpc.chats.list.query({})).items.length, model.requests.length]).toEqual([1, 1]);
});
