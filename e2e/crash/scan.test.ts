import { expect, test } from "vitest";
import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { agent } from "../../server/kernel/testing/stages.ts";
import { scan } from "../../server/platform/pdf/testing/build-pdf.ts";
import { Hold } from "../scripted-model/hold.ts";
import type { ModelRequest } from "../scripted-model/request.ts";
import { startWorker } from "./start-worker.ts";

const { runner, server, model, user } = await startRig({}, { worker: false });

const PAGES = Array.from({ length: 21 }, (_, index) => index + 1);
const pageOf = ({ prompt }: ModelRequest) => Number(/^Transcribe page (\d+)/.exec(prompt)?.[1] ?? 0);

test("kill -9 at page 6 of a scan of 21 pays for no finished page again", async () => {
  const hold = new Hold();
  model.script((request) => ({ text: [...(pageOf(request) > 6 ? [hold] : []), `Sheet ${pageOf(request)}.`] }));
  const appId = await runner.save([agent("work")], { input_schema: [{ id: "doc", type: "file", format: "file" }] });
  const first = await startWorker(server.env);
  const run = await runner.start(appId, { input: { doc: await uploadFile(user, "scan.pdf", scan(21)) } });
  // Four pages are read at once, so all before these have been journaled.
  await expect.poll(() => model.requests.length).toBe(10);
  await first.stop("SIGKILL");
  hold.release();
  await startWorker(server.env);

  expect((await runner.wait(run)).status).toBe("completed");
  const askedAfter = model.requests.slice(10, -1).map(pageOf);
  expect(askedAfter.toSorted((a, b) => a - b)).toEqual(PAGES.slice(6));
  expect(model.requests.at(-1)?.prompt.match(/Sheet \d+/g)).toEqual(PAGES.map((page) => `Sheet ${page}`));
});
