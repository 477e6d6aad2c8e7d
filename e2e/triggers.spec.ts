import { createHmac, randomUUID } from "node:crypto";
import { expect, type Locator, type Page } from "@playwright/test";
import { send as post, SIGNED_BY } from "../server/features/triggers/testing/senders.ts";
import { script } from "../server/kernel/testing/stages.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { card, openDesign } from "./support/canvas.ts";
import { test as base } from "./support/fixtures.ts";
import { type LoopbackService, startLoopbackService } from "./support/loopback-service.ts";

const test = base.extend<object, { outside: LoopbackService }>({
  outside: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const service = await startLoopbackService();
      await use(service);
      await service.close();
    },
    { scope: "worker" },
  ],
  serverEnv: [({ outside }, use) => use({ STAGECRAFT_ALLOW_HOSTS: outside.host }), { scope: "worker" }],
});

const TRIAGE = {
  name: "Triage",
  input_schema: [{ id: "subject", label: "Subject", type: "text", required: true }],
  stages: [script("sort", "`Sorted ` + ctx.input.subject", { name: "Sort" })],
};

const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
const value = (page: Page, name: string): Locator => page.getByRole("treeitem", { name: new RegExp(`^${name} `) });
const choose = (page: Page, name: string | RegExp): Promise<void> => page.getByRole("menu").getByText(name).click();

test("a webhook from GitHub is caught, mapped by clicking, tested, turned on and replayed", async ({ page, user }) => {
  const appId = await openDesign(page, user, TRIAGE);
  await button(page, "Add a trigger").click();
  await choose(page, "Webhook");
  await page.getByLabel("Who sends it").selectOption("GitHub");
  await button(page, "Create its address").click();
  const address = await page.getByRole("textbox", { name: "Address" }).inputValue();
  const secret = await page.getByRole("textbox", { name: "Secret" }).inputValue();
  await expect(page.getByText("Only this computer can reach that address.")).toBeVisible();

  async function send(payload: object, { key = secret, delivery = randomUUID() } = {}): Promise<number> {
    const body = JSON.stringify(payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": "issues",
      "x-github-delivery": delivery,
      "x-hub-signature-256": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
    };
    return (await fetch(address, { method: "POST", headers, body })).status;
  }
  const opened = (title?: string): object => ({ action: "opened", issue: { number: 7, title } });

  await button(page, "Listen for an event").click();
  await expect(page.getByRole("button", { name: /^Webhook, Listening/ })).toBeVisible();
  //SHOT listening
  await send(opened("<b>Crash</b> on start"));
  await expect(page.getByText("Subject is required.")).toBeVisible();
  await value(page, "issue").click();
  await value(page, "title").click();
  //SHOT menu
  await choose(page, "Fill Subject");
  await expect(page.getByRole("region", { name: "Fills the form" })).toContainText("<b>Crash</b> on start");

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await page.getByRole("menuitem", { name: "New form field “Number”" }).press("Enter");
  await expect(card(page, "Form")).toContainText("number");
  await expect(page.getByText("The trigger runs the saved version, v1")).toBeVisible();
  await page.getByLabel("Find a name or a value").fill("github-event");
  await value(page, "headers.x-github-event").click();
  await choose(page, "Run only when it is this");
  await page.getByLabel("Find a name or a value").clear();
  await value(page, "action").click();
  await choose(page, "Run only when it is this");
  await expect(page.getByText("This event passes.")).toBeVisible();
  await expectAccessible(page);
  //SHOT mapped

  await page.reload();
  await expect(page.getByText("The changes that you left unsaved are back.")).toBeVisible();
  await button(page, "Test with this event").click();
  await expect(page.getByRole("region", { name: "Test run" })).toContainText("Sorted <b>Crash</b> on start");
  //SHOT tested
  await button(page, "Save and turn on").click();
  await expect(page.getByRole("button", { name: /^Webhook, On/ })).toBeVisible();

  const delivery = randomUUID();
  await send(opened("Slow search"), { delivery });
  await send(opened("Slow search"), { delivery });
  await send({ action: "closed" });
  await send(opened());
  expect(await send(opened("Forged"), { key: "another secret" })).toBe(401);
  await expect(page.getByRole("button", { name: /^Webhook, 1 kept, From GitHub, Refused at/ })).toBeVisible();
  //SHOT kept
  await page.getByRole("link", { name: "Events" }).click();
  const rows = page.getByRole("list", { name: "Events" }).getByRole("listitem");
  await expect(rows).toHaveText([
    /Refused/,
    /Kept.*Subject is required/,
    /Filtered out/,
    /Repeated/,
    /Started/,
    /Caught/,
  ]);
  await rows.nth(4).getByRole("button").click();
  await expect(value(page, "action")).toBeVisible();
  //SHOT log

  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  //SHOT phone
  await button(page, "Replay").click();
  await button(page, "Start a second run").click();
  await expect(rows.first()).toContainText("Replayed");
  await page.getByRole("link", { name: "See what is kept" }).click();
  await rows.getByRole("button").click();
  await button(page, "Use as the sample").click();
  await page.getByRole("textbox", { name: "Subject" }).fill("Issue {{event.body.issue.number}}");
  await expect(page.getByText("Saving also starts the kept event")).toBeVisible();
  //SHOT phone-panel
  await button(page, "Save trigger").click();
  await expect(page.getByText("1 event is kept")).toBeHidden();
  const { items } = await user.trpc.runs.list.query({ app_id: appId });
  expect(items.filter(({ is_test }) => !is_test)).toHaveLength(3);
});

test("someone who may only run an App polls a list from their view of it, beside their schedule", async ({
  user,
  server,
  openAs,
  outside,
}) => {
  const orders = [{ ref: "A1", note: "Two crates", lines: Array.from({ length: 50_000 }, (_, line) => line) }];
  const shop = outside.route(() => ({ body: { warnings: [], orders } }));
  const { id: app_id } = await user.trpc.apps.create.mutate({ definition: TRIAGE });
  await user.rest("PUT", `/api/apps/${app_id}/access`, { visibility: "team" });
  const runner = await server.addUser("Robin", "member");
  await runner.trpc.schedules.create.mutate({ app_id, every_minutes: 600, input: { subject: "Routine" } });
  const page = await openAs(runner);

  await page.goto(`/apps/${app_id}/design`);
  await page.getByRole("button", { name: /^Schedule, On/ }).press("Enter");
  await expect(page.getByRole("link", { name: "Edit" })).toHaveAttribute("href", /schedules\?schedule=.*edit=true/);
  await button(page, "Pause").click();
  await expect(page.getByRole("button", { name: /^Schedule, Paused/ })).toBeVisible();
  //SHOT schedule
  await button(page, "Add a trigger").click();
  await choose(page, "Poll");
  await page.getByLabel("Tool", { exact: true }).selectOption("http_request");
  await button(page, "Create trigger").click();
  await expect(page.getByText("URL is required.")).toBeVisible();
  await page.getByRole("textbox", { name: "URL" }).fill(shop.url);
  await button(page, "Call it, to choose from its result").click();
  await button(page, "Choose the list").click();
  await choose(page, "body.orders");
  await button(page, "Choose what identifies an item").click();
  await choose(page, /^ref$/);
  await expectAccessible(page);
  //SHOT poll
  await button(page, "Create trigger").click();

  await button(page, "Listen for an event").click();
  await value(page, "lines").click();
  await expect(page.getByRole("treeitem", { name: "Show more, of 49,950 left" })).toBeAttached();
  await value(page, "note").click();
  await choose(page, "Fill Subject");
  //SHOT poll-mapped
  await button(page, "Test with this event").click();
  await expect(page.getByText("Sorted Two crates")).toBeVisible();
  await expect(page.getByText("Dry run", { exact: true })).toBeVisible();
  await page.goBack();
  await button(page, "Save and turn on").click();
  await button(page, "Look now").click();
  await expect(page.getByRole("button", { name: /^Poll, On/ })).toBeVisible();
  const [trigger] = (await runner.trpc.triggers.list.query({ app_id })).items;
  expect(trigger).toMatchObject({
    config: { items: "body.orders", key: "{{event.ref}}" },
    input: { subject: "{{event.note}}" },
  });
});

test("Issue Triage leads to its trigger, which needs no typing and says that a pin would spoil its test", async ({
  page,
  user,
}) => {
  const { id } = await user.trpc.templates.fork.mutate({ id: "issue-triage" });
  await page.goto(`/apps/${id}/run`);
  await page.getByRole("link", { name: "Set it up" }).click();
  await expect(page.getByRole("group", { name: "Rule 2" }).getByLabel("Value")).toHaveValue("opened");
  await button(page, "Generate a secret").click();
  const address = await page.getByRole("textbox", { name: "Address" }).inputValue();
  const secret = await page.getByRole("textbox", { name: "Secret" }).inputValue();
  await button(page, "Save and listen").click();
  await expect(button(page, "Stop listening")).toBeVisible();
  async function deliver(event: string, payload: object): Promise<void> {
    const body = JSON.stringify(payload);
    await post(address, body, { ...SIGNED_BY.github(body, { secret }), "x-github-event": event });
  }

  await deliver("ping", { zen: "Keep it simple." });
  await expect(page.getByText("This event is filtered out, so it need not fit the form.")).toBeVisible();
  await expect(page.getByText("Title is required.")).toBeHidden();
  await expect(button(page, "Paste a key")).toBeHidden();
  await deliver("issues", { action: "opened", repository: { full_name: "a/b" }, issue: { number: 7, title: "Typo" } });
  await expect(page.getByRole("textbox", { name: "Title" })).toHaveAccessibleDescription(/Typo/);
  const answers = page.getByRole("textbox", { name: "Answer on GitHub" });
  await expect(answers).toHaveAccessibleDescription(/its default: No/);
  await button(page, "Choose an answer to Answer on GitHub").click();
  await choose(page, "Always yes");
  await expect(answers).toHaveAccessibleDescription(/Yes$/);
  await expect(page.getByText("Triage is pinned")).toBeVisible();
  //SHOT template
  await button(page, "Unpin").click();
  await expect(page.getByText("Triage is pinned")).toBeHidden();
});
