import { expect } from "@playwright/test";
import { zipSync } from "fflate";
import { readSheet } from "read-excel-file/node";
import { invoiceFile, sampleInvoices } from "../server/features/templates/invoice-check.ts";
import { writeCsv } from "../shared/table/stored-csv.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { panel, pick, saveVersion, selectCard } from "./support/panel.ts";
import { test } from "./support/run-fixtures.ts";
import { progress, results } from "./support/run-screen.ts";

const INVOICES = sampleInvoices(40);

test("40 invoices become rows, the wrong totals are checked against their PDFs, and the result is a workbook", async ({
  page,
  user,
  model,
}) => {
  // It answers only for an invoice that it can see: by the total in the text, or as the one scan.
  model.script(({ prompt, body }) => {
    const hasPicture = JSON.stringify(body).includes("data:image/jpeg;base64,");
    const seen = INVOICES.find(({ row, kind }) =>
      hasPicture ? kind === "scan" : prompt.includes(`Invoice ${row.invoice_number}`) && prompt.includes(row.total),
    );
    const { source_file: _kept, ...row } = seen?.row ?? {};
    return writeCsv({ columns: Object.keys(row), rows: [Object.values(row)] });
  });
  const files = await Promise.all(
    INVOICES.map(invoiceFile).map(async ({ name, mime, bytes }) => ({
      name,
      mimeType: mime,
      buffer: Buffer.from(await bytes()),
    })),
  );
  const zipped = zipSync(Object.fromEntries(files.slice(30).map(({ name, buffer }) => [`march/${name}`, buffer])));
  const app = await user.trpc.templates.fork.mutate({ id: "invoice-check" });
  // The rule is made anew from the lists, with nothing typed.
  await page.goto(`/apps/${app.id}/design`);
  await selectCard(page, "Flag wrong totals");
  const side = panel(page);
  await side.getByRole("button", { name: "Remove rule 1" }).click();
  await side.getByRole("button", { name: "Add a rule" }).click();
  await pick(side, "Name", "item.total");
  await side.getByRole("button", { name: "Plus, minus, times…" }).click();
  await pick(side, "Sign 1", "minus");
  await pick(side, "Number 1", "item.tax");
  await pick(side, "Test", "is not");
  await pick(side, "Compared with", "item.net");
  await saveVersion(page, 2);

  await page.goto(`/apps/${app.id}/run`);

  await page
    .getByRole("button", { name: "Invoices", exact: true })
    .setInputFiles([
      ...files.slice(0, 30),
      { name: "march.zip", mimeType: "application/zip", buffer: Buffer.from(zipped) },
    ]);
  await expect(page.getByRole("list", { name: "Uploaded files" }).getByRole("listitem").last()).toContainText(
    "10 files",
  );
  await page.getByRole("button", { name: "Run", exact: true }).click();

  const review = page.getByRole("region", { name: "Review", exact: true });
  const rows = review.getByRole("grid").getByRole("row");
  await expect(review).toContainText("39 of 39 rows kept · 3 flagged", { timeout: 60_000 });
  await expect(review.getByRole("region", { name: "Failed items" })).toContainText("“INV-2706.pdf” cannot be read");
  for (const [at, number] of [2703, 2716, 2729, 2701].entries())
    await expect(rows.nth(at + 1)).toContainText(`INV-${number}.pdf`);
  expect(model.requests).toHaveLength(39);

  const source = review.getByRole("region", { name: "Source file" });
  await rows.nth(1).getByText("INV-2703.pdf").click();
  await expect(source.getByRole("img", { name: "Page 1 of INV-2703.pdf" })).not.toHaveJSProperty("naturalHeight", 0);
  await expect(source).toContainText("Net and tax do not add up to the total");
  await expect(source.getByRole("definition").last()).toHaveText("646.92");
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  await expect(source.getByRole("img", { name: "Page 1 of INV-2716.pdf" })).toBeVisible();
  await page.keyboard.press("Space");
  await rows.nth(1).getByText("646.92").click();
  await review.getByRole("textbox", { name: "total, row 3" }).fill("556.92");
  await review.getByRole("button", { name: "Add a row for INV-2706.pdf" }).click();
  await review.getByRole("textbox", { name: "supplier, row 40" }).fill("Three Rivers Cleaning");
  await expect(source).toContainText("This file is damaged");
  await review.getByRole("button", { name: "Approve 39 rows and continue" }).click();

  await expect(progress(page)).toContainText("Completed");
  await results(page).getByRole("button", { name: "Other formats of checked.csv" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "Excel (.xlsx)" }).click(),
  ]);
  const [header, ...sheet] = await readSheet(await download.path());
  expect(header).toEqual([
    "source_file",
    "supplier",
    "invoice_number",
    "date",
    "currency",
    "net",
    "tax",
    "total",
    "flag",
  ]);
  const read = INVOICES.filter(({ row, kind }) => kind !== "damaged" && row.invoice_number !== "INV-2716").map(
    ({ row }) => row,
  );
  expect(sheet.map((cells) => [cells[0], cells[1], cells[7]])).toEqual([
    ...read.map((row) => [row.source_file, row.supplier, row.total === "646.92" ? 556.92 : Number(row.total)]),
    ["INV-2706.pdf", "Three Rivers Cleaning", null],
  ]);
});
