import { expect, it } from "vitest";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import { invoiceFile, sampleInvoices } from "../../server/features/templates/invoice-check.ts";
import { WatchedRun } from "../../server/kinds/agent/testing/watched-run.ts";
import { readStoredCsv } from "../../shared/table/stored-csv.ts";
import { startLiveProduct } from "./live-product.ts";

it("Invoice Check reads three invoices, flags the wrong total, and names the damaged file", async () => {
  const runner = await startLiveProduct();
  const app = await runner.call("POST", "/api/templates/invoice-check/fork", {});
  // No scan, since the model under test may take no images.
  const invoices = sampleInvoices(6).filter(({ kind }, index) => index < 3 || kind === "damaged");
  const ids = await Promise.all(
    invoices.map(invoiceFile).map(async ({ name, bytes }) => uploadFile(runner.client, name, await bytes())),
  );
  const watched = new WatchedRun(runner, await runner.start(app.id, { input: { invoices: ids } }));
  const run = await watched.settle();
  expect(run.error).toBeNull();

  const { failures } = await runner.call("GET", `/api/app-executions/${run.id}/gates/${run.gates[0]?.id}`);
  expect(failures[0].items).toMatchObject([{ label: "INV-2706.pdf" }]);
  const { columns, rows } = readStoredCsv(await watched.artifact("checked"));
  const cell = (row: string[], name: string) => row[columns.indexOf(name)];
  expect(rows.map((row) => [cell(row, "source_file"), Number(cell(row, "total")), cell(row, "flag") === ""])).toEqual(
    invoices.slice(0, 3).map(({ row, addsUp }) => [row.source_file, Number(row.total), addsUp]),
  );
  expect((await watched.answer("Checked.")).status).toBe("completed");
});
