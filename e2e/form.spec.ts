import { expect, type Page } from "@playwright/test";
import type { TestUser } from "../server/entry/http/testing/test-user.ts";
import { workbook } from "../server/platform/content/testing/office-files.ts";
import { docx, p, table } from "../server/platform/content/testing/word-files.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { test } from "./support/fixtures.ts";

test.use({ timezoneId: "America/Los_Angeles" });

const EVERY_TYPE = [
  { id: "company", label: "Company", type: "text", required: true, placeholder: "Acme", description: "As registered." },
  { id: "brief", label: "Brief", type: "textarea" },
  { id: "count", label: "How many", type: "number", required: true, default: 10 },
  { id: "depth", label: "Depth", type: "slider", min: 1, max: 5, default: 2 },
  { id: "tone", label: "Tone", type: "select", options: ["Plain", "Formal"] },
  {
    id: "size",
    label: "Size",
    type: "radio",
    options: [
      { label: "Small", value: "s" },
      { label: "Large", value: "l" },
    ],
  },
  { id: "topics", label: "Topics", type: "multiselect", options: ["Price", "People", "Press"] },
  { id: "compare", label: "Compare", type: "boolean" },
  { id: "rival", label: "Rival", type: "text", required: true, show_if: "compare == true" },
  { id: "due", label: "Due", type: "date" },
  { id: "period", label: "Period", type: "daterange" },
  { id: "logo", label: "Logo", type: "file" },
];

const ORDERS = {
  id: "orders",
  label: "Orders",
  type: "file",
  format: "csv",
  columns: ["customer", { name: "total", type: "number" }, { name: "due", type: "date" }],
};

async function openForm(page: Page, user: TestUser, fields: object[], result: string, format: string): Promise<string> {
  const stage = {
    id: "echo",
    stage_type: "script",
    script_lang: "node",
    script_code: `export default (ctx) => ({ echo: ${result} });`,
    artifact_defs: [{ id: "echo", format }],
  };
  const { body } = await user.rest("POST", "/api/apps", { name: "Echo", input_schema: fields, stages: [stage] });
  await page.goto(`/apps/${body.id}/run`);
  return body.id;
}

async function run(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Run", exact: true }).click();
}

test("every type of field reaches the run as it was answered, west of UTC", async ({ page, user }) => {
  const appId = await openForm(page, user, EVERY_TYPE, "ctx.input", "json");
  const company = page.getByRole("textbox", { name: "Company" });
  await run(page);
  await expect(company).toHaveAccessibleDescription("Company is required. As registered.");
  await expectAccessible(page);

  await company.fill("$& R&D <b> {{cap}}");
  await page.getByLabel("Brief").fill("one\ntwo");
  await page.getByLabel("How many").fill("0");
  await page.getByLabel("Depth").press("ArrowRight");
  await page.getByLabel("Tone").selectOption("Formal");
  await page.getByRole("radio", { name: "Large" }).check();
  await page.getByRole("checkbox", { name: "Press" }).check();
  await page.getByRole("checkbox", { name: "Price" }).check();
  await page.getByLabel("Compare").check();
  await page.getByLabel("Rival").fill("Hidden again before the run");
  await page.getByLabel("Compare").uncheck();
  await expect(page.getByLabel("Rival")).toBeHidden();
  await page.getByLabel("Due").fill("2027-03-15");
  await page.getByLabel("From", { exact: true }).fill("2027-01-01");
  await page.getByLabel("To", { exact: true }).fill("2027-01-31");
  await page
    .getByLabel("Logo")
    .setInputFiles({ name: "季報 été 🙂.txt", mimeType: "text/plain", buffer: Buffer.from("a") });
  await expect(page.getByText("季報 été 🙂.txt")).toBeVisible();
  await run(page);

  await expect(page.getByRole("region", { name: "Results" })).toContainText('due: "2027-03-15"');
  const [{ id }] = (await user.rest("GET", `/api/app-executions?app_id=${appId}`)).body;
  expect((await user.rest("GET", `/api/app-executions/${id}`)).body.input).toEqual({
    company: "$& R&D <b> {{cap}}",
    brief: "one\ntwo",
    count: 0,
    depth: 3,
    tone: "Formal",
    size: "l",
    topics: ["Price", "Press"],
    compare: false,
    due: "2027-03-15",
    period: { from: "2027-01-01", to: "2027-01-31" },
    logo: expect.any(String),
  });
});

test("a dropped table shows how it was read and can be corrected, on a phone", async ({ page, user }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await openForm(page, user, [ORDERS], "ctx.artifacts.orders", "csv");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["March orders\n\nClient; Total ;due\n00742;3,50;03/04/2027\n"], "orders.csv"));
    return transfer;
  });
  await page.getByText("Drop a file here").dispatchEvent("drop", { dataTransfer });

  await expect(page.getByText("semicolons · header in row 3")).toBeVisible();
  await expect(page.getByRole("alert")).toContainText('The column "customer" is missing');
  await page.getByLabel("Column for customer").selectOption("Client");
  await expect(page.getByRole("alert")).toContainText('"03/04/2027" could be 2027-04-03 or 2027-03-04');
  await expectAccessible(page);
  await page.getByLabel("Dates").selectOption("Day first");
  await expect(page.getByRole("alert")).toBeHidden();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  await run(page);
  await expect(page.getByRole("region", { name: "Results" }).getByRole("cell")).toHaveText([
    "00742",
    "3.5",
    "2027-04-03",
  ]);
});

test("a workbook's preview names its sheet and what is hidden, and a hidden sheet can be chosen", async ({
  page,
  user,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await openForm(page, user, [{ ...ORDERS, columns: ["plan"] }], "ctx.artifacts.orders", "csv");
  const rows = (churn: number) => [
    ["plan", "cost", "churn"],
    ["Trial", 0, 1],
    ["Basic", 4, { value: churn, format: 10 }],
  ];
  const file = workbook({
    Old: { rows: rows(0.3), state: "hidden" },
    May: { rows: rows(0.075), hiddenRows: [2], hiddenColumns: [2] },
    June: rows(0.06),
  });
  await page.getByLabel("Orders").setInputFiles({ name: "plans.xlsx", mimeType: "", buffer: Buffer.from(file) });

  await expect(page.getByText("Sheet “May”, one of 2 · 1 hidden row and 1 hidden column left out")).toBeVisible();
  await expect(page.getByRole("cell")).toHaveText(["Basic", "7.50%"]);
  await expect(page.getByText('The sheets "May", "June" have the same columns')).toBeVisible();
  await page.getByLabel("Sheet").selectOption("Old (hidden)");
  await expect(page.getByText("Hidden sheet “Old”")).toBeVisible();
  await run(page);
  await expect(page.getByRole("region", { name: "Results" }).getByRole("cell").last()).toHaveText("30.00%");
});

test("what is typed during an upload is kept, and the run waits for the file", async ({ page, user }) => {
  await openForm(
    page,
    user,
    [
      { id: "logo", label: "Logo", type: "file" },
      { id: "brief", label: "Brief", type: "text" },
    ],
    "1",
    "json",
  );
  const held = new Promise<() => Promise<void>>((resolve) => {
    void page.route("**/api/files", (route) => resolve(() => route.continue()));
  });
  await page.getByLabel("Logo").setInputFiles({ name: "logo.txt", mimeType: "text/plain", buffer: Buffer.from("a") });
  await expect(page.getByRole("progressbar", { name: "Upload" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Run", exact: true })).toBeDisabled();
  await page.getByLabel("Brief").fill("Typed meanwhile");
  await (await held)();

  await expect(page.getByRole("button", { name: "Remove the file" })).toBeVisible();
  await expect(page.getByLabel("Brief")).toHaveValue("Typed meanwhile");
});

test("a Word document is shown with its own numbers, and a cell's lines apart", async ({ page, user }) => {
  const field = { id: "terms", label: "Terms", type: "file", format: "markdown" };
  await openForm(page, user, [field], "ctx.artifacts.terms", "markdown");
  const level = '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="%1."/></w:lvl>';
  const numbering = `<w:abstractNum w:abstractNumId="0">${level}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`;
  const clause = (text: string) => p(text, '<w:numPr><w:numId w:val="1"/></w:numPr>');
  const file = docx(clause("Goods") + table(["Item", "Price"], ["Lamp\nDesk", "40\n250"]) + clause("Payment"), {
    numbering,
  });
  await page.getByLabel("Terms").setInputFiles({ name: "terms.docx", mimeType: "", buffer: Buffer.from(file) });
  await run(page);

  const results = page.getByRole("region", { name: "Results" });
  await expect(results.getByRole("cell").last()).toHaveText(/^40\n+250$/, { useInnerText: true });
  await expect(results.getByRole("list").filter({ hasText: "Payment" })).toHaveAttribute("start", "2");
});
