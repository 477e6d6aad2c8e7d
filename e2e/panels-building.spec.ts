import { expect, type Locator, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { drag, dragFromPalette, openDesign } from "./support/canvas.ts";
import {
  addField,
  box,
  chooseFromMenu,
  draftOf,
  enter,
  panel,
  pick,
  saveVersion,
  selectCard,
  unfold,
} from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";

async function addStage(page: Page, kind: string, name: string, at: { x: number; y: number }): Promise<Locator> {
  await dragFromPalette(page, kind, at);
  await expect(box(panel(page), "Stage name")).toHaveValue(kind);
  await box(panel(page), "Stage name").fill(name);
  return panel(page);
}

async function produceTable(page: Page, name: string, columns: string): Promise<void> {
  await unfold(page, "Produces result");
  await box(panel(page), "Name").fill(name);
  await pick(panel(page), "Format", "Table (csv)");
  await enter(box(panel(page), "Add a column"), columns);
}

test("the Outreach Pipeline is built from an empty canvas, with no JSON, and saved", async ({ page, user }) => {
  const id = await openDesign(page, user, { name: "Untitled" });
  const side = panel(page);
  await box(side, "App name").fill("Outreach Pipeline");
  await side.getByRole("button", { name: "Choose an icon" }).click();
  await page.getByRole("button", { name: "🎯" }).click();
  await enter(box(side, "Add a tag"), "sales, email");

  await page.getByRole("button", { name: "Design the form" }).click();
  await (await addField(page, "Long text", "Ideal customer")).getByRole("switch", { name: "Required" }).click();
  await box(await addField(page, "Number", "How many"), "Default").fill("30");

  await addStage(page, "Agent", "Find", { x: 250, y: 200 });
  await box(side, "Goal").fill("List {{how_many}} companies that fit this profile: {{ideal_customer}}");
  await produceTable(page, "Leads", "company, website");
  await box(await unfold(page, "Limits"), "Time limit").fill("10");

  await addStage(page, "Agent", "Enrich", { x: 550, y: 200 });
  await chooseFromMenu(side, "Add what it takes", "leads from Find");
  await box(side, "Goal").fill("For each company in {{leads}} add recent news and a fit from 1 to 10.");
  await produceTable(page, "Enriched", "company, news, fit");
  await pick(side, "Type of fit", "Number");
  await expectAccessible(page);

  await addStage(page, "Review", "Review", { x: 850, y: 200 });
  await chooseFromMenu(side, "Add what it takes", "enriched from Enrich");
  await box(side, "Message").fill("Remove the companies you do not want to contact.");
  await side.getByRole("button", { name: "Add a reviewer" }).click();
  await page.getByRole("option", { name: user.actor.email }).click();

  await addStage(page, "Agent", "Draft", { x: 850, y: 600 });
  await chooseFromMenu(side, "Add what it takes", "enriched from Review");
  await box(side, "Goal").fill("Write one short email to each company in {{enriched}}");
  await chooseFromMenu(side, "Add what it produces", "Text");
  await expect(box(side, "Name")).toBeFocused();
  await page.keyboard.type("Drafts");
  await (await unfold(page, "Produces result")).getByRole("button", { name: "Remove result" }).click();
  await saveVersion(page, 2);

  expect(await user.trpc.apps.get.query({ id })).toMatchObject({
    name: "Outreach Pipeline",
    icon: "🎯",
    tags: ["sales", "email"],
    warnings: [],
    input_schema: [
      { id: "ideal_customer", type: "textarea", required: true },
      { id: "how_many", type: "number", default: 30 },
    ],
    stages: [
      { id: "find", timeout_ms: 600_000, artifact_defs: [{ id: "leads", format: "csv" }] },
      {
        id: "enrich",
        artifact_inputs: [{ id: "leads", from: "find.leads" }],
        artifact_defs: [{ columns: [{ name: "company" }, { name: "news" }, { name: "fit", type: "number" }] }],
      },
      { id: "review", reviewers: [user.actor.email], artifact_inputs: [{ from: "enrich.enriched" }] },
      { id: "draft", artifact_inputs: [{ from: "review.enriched" }], artifact_defs: [{ id: "drafts" }] },
    ],
  });
});

test("a condition, a loop, a tool and another App are set up in the panels, and run", async ({
  page,
  user,
  service,
}) => {
  const hook = service.route(() => undefined);
  await user.trpc.apps.create.mutate({
    definition: {
      name: "City list",
      input_schema: [{ id: "first", label: "First city", type: "text", required: true }],
      stages: [
        {
          id: "list",
          stage_type: "script",
          script_code: 'export default (ctx) => ({ cities: [{ city: ctx.input.first }, { city: "São Paulo" }] });',
          artifact_defs: [{ id: "cities", format: "csv", columns: ["city"] }],
        },
      ],
    },
  });
  const input_schema = [
    { id: "home", type: "text" },
    { id: "budget", type: "number" },
  ];
  const id = await openDesign(page, user, { name: "Announce", input_schema });

  const side = await addStage(page, "App", "Cities", { x: 300, y: 200 });
  await pick(side, "App", "City list");
  await expect(side).toContainText("City list requires First city");
  await box(side, "First city").fill("{{home}}");

  await addStage(page, "Tool", "Post", { x: 700, y: 200 });
  await chooseFromMenu(side, "Add what it takes", "cities from Cities");
  await pick(await unfold(page, "For each"), "Runs", "Once for each row of cities");
  await pick(side, "Tool", "http_request");
  await chooseFromMenu(side, "Choose for Method", "POST");
  await box(side, "URL").fill(`${hook.url}?city={{item.city}}`);
  await chooseFromMenu(side, "Text for Body", "Named values");
  await enter(box(side, "Add a name to Body"), "spend");
  await box(side, "spend").fill("{{budget}}");
  const condition = await unfold(page, "Run only if");
  await condition.getByRole("button", { name: "Add a rule" }).click();
  await pick(condition, "Name", "budget");
  await box(condition, "Value").fill("100");
  await box(await unfold(page, "If it fails"), "Retries").fill("99");
  await expect(side.getByRole("alert")).toHaveText("Enter at most 20.");
  await expectAccessible(page);
  const [, post] = (await draftOf(page, user, id)).stages;
  expect(post).toMatchObject({ run_if: "budget >= 100", for_each: { over: "cities" } });
  expect(post?.retries).toBeUndefined();
  await saveVersion(page, 2);

  for (const budget of [99, 100]) {
    const run = await user.trpc.runs.start.mutate({ app_id: id, input: { home: "Oslo", budget }, wait: 60 });
    expect(run.status).toBe("completed");
  }
  expect(hook.received.map(({ method, path, body }) => `${method} ${path.split("?")[1]} ${body}`).sort()).toEqual([
    'POST city=Oslo {"spend":100}',
    'POST city=S%C3%A3o%20Paulo {"spend":100}',
  ]);
});

test("the form designer makes all eleven types, reorders them and previews them", async ({ page, user }) => {
  const id = await openDesign(page, user, { name: "Survey" });
  await selectCard(page, "Form");
  const preview = panel(page).getByRole("group", { name: "Preview" });

  await box(await addField(page, "Short text", "Company"), "Default").fill("Acme");
  await expect(box(preview, "Company")).toHaveValue("Acme");
  await addField(page, "Yes or no", "Urgent");
  const reason = await addField(page, "Long text", "Reason");
  await reason.getByRole("button", { name: "Add a rule" }).click();
  await pick(reason, "Name", "urgent");
  await expect(box(preview, "Reason")).toBeHidden();
  await preview.getByLabel("Urgent").click();
  await expect(box(preview, "Reason")).toBeVisible();

  await box(await addField(page, "Number", "Seats"), "Minimum").fill("-1.5");
  await box(await addField(page, "Slider", "Score"), "Step").fill("0.5");
  for (const [type, label] of Object.entries({ Dropdown: "Tone", "One choice": "Size", "Several choices": "Topics" })) {
    const field = await addField(page, type, label);
    for (const option of ["Short, plain", "Long"]) await enter(box(field, "Add an option"), option);
    await field.getByRole("checkbox", { name: "Long is a default" }).check();
  }
  await expectAccessible(page);
  await pick(await addField(page, "Date", "Day"), "Default", "The day of the run");
  await pick(await addField(page, "Date range", "Period"), "Default", "Last month");
  const orders = await addField(page, "File", "Orders");
  const chooser = page.waitForEvent("filechooser");
  await chooseFromMenu(orders, "Fill in", "From a sample file…");
  await (await chooser).setFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("zip;total\n00742;12\n") });
  await expect(box(orders, "Column 2")).toHaveValue("total");

  await panel(page).getByRole("button", { name: "Move Seats" }).press("Space");
  await expect(page.getByText("Place 4 of 11.")).toBeAttached();
  await expect(async () => {
    await page.keyboard.press("ArrowUp");
    await expect(page.getByText("Place 3 of 11.")).toBeAttached({ timeout: 3000 });
  }).toPass();
  await page.keyboard.press("Space");
  const handle = (name: string): Locator => panel(page).getByRole("button", { name: `Move ${name}` });
  await drag(page, handle("Urgent"), handle("Company"));

  const options = [{ value: "Short, plain" }, { value: "Long" }];
  expect((await draftOf(page, user, id)).input_schema).toMatchObject([
    { id: "urgent", type: "boolean" },
    { id: "company", type: "text", default: "Acme" },
    { id: "seats", type: "number", min: -1.5 },
    { id: "reason", type: "textarea", show_if: "urgent == true" },
    { id: "score", type: "slider", step: 0.5 },
    { id: "tone", type: "select", options, default: "Long" },
    { id: "size", type: "radio", options, default: "Long" },
    { id: "topics", type: "multiselect", options, default: ["Long"] },
    { id: "day", type: "date", dynamic_default: "today" },
    { id: "period", type: "daterange", dynamic_default: "lastMonth" },
    { id: "orders", type: "file", format: "csv", columns: [{ name: "zip" }, { name: "total", type: "number" }] },
  ]);
});

test("a schema is edited as a tree, and keeps the keywords that it cannot show", async ({ page, user }) => {
  const schema = { type: "object", title: "Verdict", properties: { score: { type: "number", maximum: 10 } } };
  const stage = {
    id: "judge",
    goal: "Judge the essay fairly",
    artifact_defs: [{ id: "verdict", format: "json", schema }],
  };
  const id = await openDesign(page, user, { name: "Judge", stages: [stage] });
  await selectCard(page, "Judge");
  const verdict = await unfold(page, "Produces verdict");
  await enter(box(verdict, "Name of score"), "mark");
  await enter(box(verdict, "Add a property"), "quotes");
  await pick(verdict, "Type of quotes", "List");
  await pick(verdict, "Type of each item of quotes", "Group");
  await enter(box(verdict, "Add a property to an item of quotes"), "text");

  expect((await draftOf(page, user, id)).stages[0]?.artifact_defs[0]?.schema).toEqual({
    type: "object",
    title: "Verdict",
    required: ["quotes"],
    properties: {
      mark: { type: "number", maximum: 10 },
      quotes: {
        type: "array",
        items: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      },
    },
  });
});
