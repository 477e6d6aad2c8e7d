import { expect, test } from "vitest";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { agent } from "../../server/kernel/testing/stages.ts";
import { dataRows } from "../scripted-model/data-rows.ts";
import { Hold } from "../scripted-model/hold.ts";
import { startWorker } from "./start-worker.ts";

const { runner, server, model, user } = await startRig({}, { worker: false });

const CATEGORIES = ["billing", "bug", "delivery", "account", "feature", "other"];
const TICKETS = Array.from({ length: 2000 }, (_, index) => index + 1);
const categoryOf = (id: unknown) => CATEGORIES[Number(id) % CATEGORIES.length];

test("kill -9 at ticket 1,000 of 2,000 repeats no finished item", async () => {
  const hold = new Hold();
  model.script((request) => {
    const rows = dataRows(request);
    const answer = rows.map(([key, id]) => `${key},${categoryOf(id)}`).join("\n");
    return { text: ["row_key,category\n", ...(Number(rows[0]?.[1]) > 1000 ? [hold] : []), answer] };
  });
  const stage = agent("sort", {
    for_each: { over: "tickets", batch_size: 50, keep_columns: ["id"] },
    artifact_defs: [{ id: "sorted", format: "csv", columns: [{ name: "category", options: CATEGORIES }] }],
  });
  const appId = await runner.save([stage], { input_schema: [{ id: "tickets", type: "file", format: "csv" }] });
  const tickets = await uploadFile(
    user,
    "tickets.csv",
    `id,text\n${TICKETS.map((id) => `${id},Ticket ${id}`).join("\n")}`,
  );
  const first = await startWorker(server.env);
  const run = await runner.start(appId, { input: { tickets } });
  // Twenty batches have finished, and four are half written.
  await expect
    .poll(async () => [(await runner.read(run)).stage_logs[0]?.items?.completed, model.requests.length])
    .toEqual([20, 24]);
  await first.stop("SIGKILL");
  hold.release();
  await startWorker(server.env);

  const output = await runner.output(await runner.wait(run), "sort");
  expect(output.trim().split("\r\n")).toEqual(["id,category", ...TICKETS.map((id) => `${id},${categoryOf(id)}`)]);
  const askedAfter = model.requests.slice(24).flatMap((request) => dataRows(request).map(([, id]) => Number(id)));
  expect(askedAfter.toSorted((a, b) => a - b)).toEqual(TICKETS.slice(1000));
});
