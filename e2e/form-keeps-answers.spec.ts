import { expect, type Locator, type Page } from "@playwright/test";
import iconv from "iconv-lite";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";
import { panel, saveVersion, selectCard } from "./support/panel.ts";

function echoApp(fields: object[], result = "ctx.input"): object {
  const stage = {
    id: "echo",
    stage_type: "script",
    script_lang: "node",
    script_code: `export default (ctx) => ({ echo: ${result} });`,
    artifact_defs: [{ id: "echo", format: "json" }],
  };
  return { name: "Echo", input_schema: fields, stages: [stage] };
}

async function create(user: TestUser, definition: object): Promise<string> {
  return (await user.rest("POST", "/api/apps", definition)).body.id;
}

async function runsOf(user: TestUser, appId: string) {
  const listed: { id: string }[] = (await user.rest("GET", `/api/app-executions?app_id=${appId}`)).body;
  return Promise.all(listed.map(async ({ id }) => (await user.rest("GET", `/api/app-executions/${id}`)).body));
}

const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
const results = (page: Page): Locator => page.getByRole("region", { name: "Results" });
const csv = (name: string, text: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

async function openFirstField(page: Page): Promise<void> {
  await selectCard(page, "Form");
  await panel(page).getByRole("list", { name: "Fields" }).getByRole("button", { expanded: false }).first().click();
}

/** From its first part on, as a person types a date. */
async function typeDate(box: Locator, keys: string): Promise<void> {
  await box.click({ position: { x: 14, y: 14 } });
  await box.page().keyboard.type(keys);
}

test("a mistyped optional number or date stops the run and stays, and a clear one reads as meant", async ({
  page,
  user,
}) => {
  const appId = await create(
    user,
    echoApp([
      { id: "amount", type: "number" },
      { id: "due", type: "date" },
      { id: "period", type: "daterange" },
    ]),
  );
  await page.goto(`/apps/${appId}/run`);
  const amount = page.getByRole("spinbutton", { name: "Amount" });
  const due = page.getByLabel("Due", { exact: true });
  await amount.pressSequentially("1e");
  await typeDate(page.getByLabel("From", { exact: true }), "0301");
  await typeDate(due, "03");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText([
    "Amount must be a number like 12.5, which “1e” is not.",
    "Due must be a complete date that exists. Check its day, month and year.",
    /^Period must be two real dates, and its start a complete date/,
  ]);
  await expect(amount).toHaveValue("1e");
  await expect(amount).toBeFocused();
  await expectAccessible(page);

  await button(page, "Reset Period").click();
  expect(await page.getByLabel("From", { exact: true }).evaluate((box: HTMLInputElement) => box.validity.valid)).toBe(
    true,
  );
  await amount.fill("1,250");
  await typeDate(due, "02312027");
  await button(page, "Run").click();
  await expect(page.getByRole("alert")).toHaveText([/write 1250 or 1\.250/, /complete date that exists/]);

  await amount.fill("");
  await amount.pressSequentially("12,5");
  await expect(page.getByText("Read as 12.5")).toBeVisible();
  await typeDate(due, "022827");
  await button(page, "Run").click();
  await expect(page.getByRole("alert")).toHaveText("Due must be a date with all four digits of its year.");
  expect(await runsOf(user, appId)).toEqual([]);

  await typeDate(due, "02282027");
  await button(page, "Run").click();
  await expect(results(page)).toBeVisible();
  expect((await runsOf(user, appId)).map(({ input }) => input)).toEqual([{ amount: 12.5, due: "2027-02-28" }]);
});

test("a setting or a filter takes nothing from a mistyped number or date, which stays with its cause", async ({
  page,
  user,
}) => {
  const appId = await create(user, echoApp([{ id: "amount", type: "number", default: 5 }]));
  await page.goto(`/apps/${appId}/design`);
  await openFirstField(page);
  const preset = page.getByRole("textbox", { name: "Default" });
  const previewed = page.getByRole("spinbutton", { name: "Amount" });
  await preset.fill("");
  await preset.pressSequentially("1,250");
  await preset.blur();
  await expect(preset).toHaveValue("1,250");
  await expect(page.getByText("Until then it stays 5.")).toBeVisible();
  await expect(previewed).toHaveValue("5");
  await preset.fill("12,5");
  await expect(previewed).toHaveValue("12.5");

  for (const address of ["/settings/audit", `/apps/${appId}/runs`]) {
    await page.goto(address);
    await typeDate(page.getByLabel("From", { exact: true }), "02312027");
    await page.getByLabel("From", { exact: true }).blur();
    await expect(page.getByRole("alert")).toHaveText(/^Not used\. Enter a complete date that exists/);
    await typeDate(page.getByLabel("From", { exact: true }), "02282027");
    await expect(page).toHaveURL(/from=2027-02-28/);
  }
});

test("an author can demand a tick, and only then is the box marked", async ({ page, user }) => {
  const fields = [
    { id: "terms", type: "boolean" },
    { id: "news", type: "boolean", required: true },
  ];
  const appId = await create(user, echoApp(fields));
  await page.goto(`/apps/${appId}/design`);
  await openFirstField(page);
  await page.getByRole("switch", { name: "Must be ticked" }).click();
  await saveVersion(page, 2);
  await page.goto(`/apps/${appId}/versions?from=1&to=2`);
  await expect(page.getByText(/must be ticked/i).first()).toBeVisible();

  await page.goto(`/apps/${appId}/run`);
  await expect(page.locator("[data-field]")).toHaveText(["Terms*", "News"]);
  await button(page, "Run").click();
  await expect(page.getByRole("checkbox", { name: "Terms" })).toHaveAccessibleDescription("Terms must be ticked.");
  await page.getByRole("checkbox", { name: "Terms" }).check();
  await button(page, "Run").click();
  await expect(results(page)).toBeVisible();
  expect((await runsOf(user, appId))[0].input).toEqual({ terms: true, news: false });
  await page.reload();
  await expect(page.getByRole("checkbox", { name: "Terms" })).not.toBeChecked();
});

const FIRST = [
  { id: "city", type: "text" },
  { id: "tone", type: "select", options: ["Plain", "Formal"] },
  { id: "count", type: "number", default: 1 },
];
const SECOND = [
  FIRST[0] ?? {},
  { id: "tone", type: "select", options: ["Plain"] },
  { id: "count", type: "number", default: 2 },
];

for (const kind of ["member", "visitor"]) {
  test(`a ${kind}'s open form never runs the old version, and keeps the answers that fit`, async ({ page, user }) => {
    const appId = await create(user, echoApp(FIRST));
    await page.clock.install();
    await page.goto(`/apps/${appId}/${kind === "member" ? "run" : "settings"}`);
    if (kind === "visitor") {
      await page.getByRole("switch", { name: "Public link" }).click();
      await page.goto(await page.getByLabel("Address of the form").inputValue());
    }
    await page.getByLabel("City", { exact: true }).fill("Oslo");
    await page.getByLabel("Tone", { exact: true }).selectOption("Formal");

    await user.rest("PUT", `/api/apps/${appId}`, echoApp(SECOND));
    await page.clock.fastForward(20_000);
    await expect(page.getByText("no longer takes what was given: Tone.")).toBeVisible();
    await expect(page.getByRole("spinbutton", { name: "Count" })).toHaveValue("2");

    // Saved while the request is on its way.
    await page.route(
      /\/trpc\/(runs|visits)\.start/,
      async (route) => {
        await user.rest("PUT", `/api/apps/${appId}`, echoApp([...SECOND, { id: "note", type: "text" }]));
        await route.continue();
      },
      { times: 1 },
    );
    await button(page, "Run").click();
    await expect(page.getByText("Nothing was started.")).toBeVisible();
    await expect(page.getByLabel("Note", { exact: true })).toBeVisible();
    await expectAccessible(page);
    expect(await runsOf(user, appId)).toEqual([]);

    await button(page, "Run").click();
    await expect.poll(() => runsOf(user, appId)).toMatchObject([{ app_version: 3 }]);
    expect((await runsOf(user, appId))[0].input).toEqual({ city: "Oslo", count: 2 });
    expect((await user.rest("POST", `/api/apps/${appId}/run`, { version: 1 })).body.app_version).toBe(1);
  });
}

test("Change the answers loads that run's answers and files, and keeps edits through a reload", async ({
  page,
  user,
}) => {
  const fields = [
    { id: "city", type: "text" },
    { id: "orders", type: "file", format: "csv" },
  ];
  const appId = await create(user, echoApp(fields, "ctx.input.city === 'Oslo' ? undefined : ctx.artifacts.orders"));
  const city = page.getByLabel("City", { exact: true });
  async function runWith(name: string): Promise<void> {
    await page.goto(`/apps/${appId}/run`);
    await city.fill(name);
    await page.getByLabel("Orders").setInputFiles(csv(`${name}.csv`, `shop\n${name} shop\n`));
    await expect(page.getByText("1 row")).toBeVisible();
    await button(page, "Run").click();
    await expect(page).toHaveURL(/run=/);
  }
  await runWith("Oslo");
  const failed = page.url();
  await runWith("Rome");
  await city.fill("Half typed");

  await page.goto(failed);
  await page.getByRole("link", { name: "Change the answers" }).click();
  await expect(city).toHaveValue("Oslo");
  await city.fill("Bergen");
  await page.reload();
  await expect(city).toHaveValue("Bergen");
  await expect(page.getByText("Oslo.csv")).toBeVisible();
  await button(page, "Run").click();
  await expect(results(page)).toContainText("Oslo shop");
  await expect(city).toHaveValue("Bergen");
});

test("a schedule's form keeps its edits and files through Back and a reload, until saved or cancelled", async ({
  page,
  user,
}) => {
  const fields = [
    { id: "city", type: "text" },
    { id: "urgent", type: "boolean" },
    { id: "orders", type: "file", format: "csv" },
  ];
  const appId = await create(user, echoApp(fields));
  const resumed = page.getByText("The edits that you left unsaved are back.");
  const city = page.getByLabel("City", { exact: true });
  await page.goto(`/apps/${appId}/schedules`);
  await page.getByRole("link", { name: "New schedule" }).click();
  await page.getByLabel("Repeat").selectOption("At an interval");
  await page.getByLabel("Every", { exact: true }).fill("1x");
  await city.fill("Oslo");
  await page.getByLabel("Orders").setInputFiles(csv("orders.csv", "shop\nA\n"));
  await expect(page.getByText("1 row")).toBeVisible();
  await page.goBack();
  await page.getByRole("link", { name: "New schedule" }).click();
  await expect(resumed).toBeVisible();
  await page.reload();
  await expect(page.getByText("The interval must be a number like 12.5, which “1x” is not.")).toBeVisible();
  await expect(page.getByText("orders.csv")).toBeVisible();
  await page.getByLabel("Every", { exact: true }).fill("1,5");
  await button(page, "Create schedule").click();
  await expect(page.getByRole("heading", { name: "Every 90 minutes" }).and(page.locator(".text-lg"))).toBeVisible();

  await page.getByRole("link", { name: "Edit" }).click();
  await expect(city).toHaveValue("Oslo");
  await city.fill("Rome");
  await page.reload();
  await expect(city).toHaveValue("Rome");
  await expect(page.getByText("orders.csv")).toBeVisible();
  await button(page, "Cancel").click();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(city).toHaveValue("Oslo");
  await page.reload();
  await expect(city).toHaveValue("Oslo");
  await expect(resumed).toBeHidden();
  await page.goto(`/apps/${appId}/schedules?edit=true`);
  await expect(city).toHaveValue("");
});

test("a time zone is found by its old name and its new one", async ({ page, user }) => {
  const appId = await create(user, echoApp([]));
  const { id } = await user.trpc.schedules.create.mutate({
    app_id: appId,
    cron: "0 9 * * *",
    timezone: "Asia/Calcutta",
  });
  await page.goto(`/apps/${appId}/schedules?schedule=${id}&edit=true`);
  await expect(page.getByLabel("Time zone")).toHaveText("Asia/Kolkata");
  await page.getByLabel("Time zone").click();
  const zones = page.getByRole("listbox").getByRole("option");
  for (const [typed, found] of Object.entries({
    kolkata: /Kolkata/,
    calcutta: /Kolkata/,
    kyiv: /Kyiv/,
    kiev: /Kyiv/,
  })) {
    await page.getByPlaceholder("Search for a city").fill(typed);
    await expect(zones).toHaveText([found]);
  }
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await button(page, "Save").click();
  await expect(page.getByRole("link", { name: "Edit" })).toBeVisible();
  expect(await user.trpc.schedules.get.query({ id })).toMatchObject({ timezone: "Europe/Kyiv" });
});

test("a click outside closes neither a dialog with typed input nor a token that is shown once", async ({ page }) => {
  await page.clock.install();
  await page.goto("/settings/tokens");
  const dialog = page.getByRole("dialog");
  async function clickOutside(): Promise<void> {
    await expect(dialog).toBeVisible();
    // Past the time in which it would count as half of a double click.
    await page.clock.runFor(1000);
    await page.mouse.click(5, 5);
  }
  await page.getByRole("button", { name: "New token" }).click();
  await clickOutside();
  await expect(dialog).toBeHidden();

  await page.getByRole("button", { name: "New token" }).click();
  await dialog.getByLabel("Name").fill("Nightly import");
  await clickOutside();
  await button(page, "Create token").click();
  await expect(dialog.getByLabel("Token", { exact: true })).toBeVisible();
  await clickOutside();
  await page.keyboard.press("Escape");
  await button(page, "Done").click();
  await expect(dialog).toBeHidden();
});

for (const format of ["markdown", "file"]) {
  test(`a text file in a ${format} field can be read in another encoding`, async ({ page, user }) => {
    const text = format === "file" ? "new TextDecoder().decode(ctx.artifacts.note.bytes)" : "ctx.artifacts.note";
    const appId = await create(user, echoApp([{ id: "note", type: "file", format }], `{ text: ${text} }`));
    await page.goto(`/apps/${appId}/run`);
    const buffer = iconv.encode("Café crème", "macintosh");
    await page.getByLabel("Note").setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer });
    await button(page, "Adjust").click();
    await page.getByLabel("Encoding").selectOption("macintosh");
    await expect(page.getByText("Café crème")).toBeVisible();
    await button(page, "Run").click();
    await expect(results(page)).toContainText("Café crème");
  });
}

test("Try it and a schedule refuse half a date too", async ({ page, user }) => {
  const appId = await create(user, echoApp([{ id: "due", type: "date" }]));
  const refusal = page.getByText("Due must be a complete date that exists.");
  await page.goto(`/apps/${appId}/design`);
  await button(page, "Try it").click();
  await typeDate(page.getByRole("dialog").getByLabel("Due"), "03");
  await button(page, "Start the test").click();
  await expect(refusal).toBeVisible();

  await page.goto(`/apps/${appId}/schedules?edit=true`);
  await typeDate(page.getByLabel("Fixed due"), "02312027");
  await button(page, "Create schedule").click();
  await expect(refusal).toBeVisible();
});
