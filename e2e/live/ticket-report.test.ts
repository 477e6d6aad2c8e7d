import { expect, it, onTestFinished } from "vitest";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import { sampleTickets, ticketWorkbook } from "../../server/features/templates/ticket-report.ts";
import { WatchedRun } from "../../server/kinds/agent/testing/watched-run.ts";
import { readStoredCsv } from "../../shared/table/stored-csv.ts";
import { startSlackStandIn } from "../support/slack-stand-in.ts";
import { startLiveProduct } from "./live-product.ts";

/** Two batches, the second of them short. */
const TICKETS = sampleTickets(30);

it("Ticket Report sorts a few tickets, counts them all and posts the chart", async () => {
  const slack = await startSlackStandIn();
  onTestFinished(slack.close);
  const runner = await startLiveProduct({ STAGECRAFT_ALLOW_HOSTS: slack.host });
  await runner.client.trpc.connects.saveSetup.mutate(slack.setup);
  await runner.client.trpc.connects.pasteKey.mutate({ id: "slack", key: slack.token });
  const app = await runner.call("POST", "/api/templates/ticket-report/fork", {});
  const stages = app.stages.map((stage: object) => ({ ...stage, timeout_ms: 600_000 }));
  await runner.call("PUT", `/api/apps/${app.id}`, { ...app, stages });

  const tickets = await uploadFile(runner.client, "tickets.xlsx", await ticketWorkbook(TICKETS.length));
  const run = await new WatchedRun(
    runner,
    await runner.start(app.id, { input: { tickets, channel: "#support" } }),
  ).settle();
  expect(run).toMatchObject({ status: "completed", error: null });

  const { columns, rows } = readStoredCsv(await runner.output(run, "classify"));
  const agreeing = rows.filter((row, index) => row[columns.indexOf("category")] === TICKETS[index]?.category);
  console.log(`\nTicket Report: ${agreeing.length} of ${rows.length} in the category that they were written for`);
  expect(rows.map((row) => row[columns.indexOf("id")])).toEqual(TICKETS.map(({ id }) => id));
  expect(agreeing.length).toBeGreaterThan(TICKETS.length / 2);
  const counts = readStoredCsv(await runner.output(run, "rank")).rows;
  expect(counts.reduce((sum, [, count]) => sum + Number(count), 0)).toBe(TICKETS.length);
  expect(await runner.output(run, "write")).toContain("](data:image/png;base64,");
  expect(slack.calls.at(-1)?.path).toBe("/files.completeUploadExternal");
});
