import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import type { Reply } from "../../e2e/scripted-model/reply.ts";
import type { ModelRequest } from "../../e2e/scripted-model/request.ts";
import { uploadFile } from "../entry/http/testing/upload-file.ts";
import { startRig } from "../kernel/testing/rig.ts";
import { agent, takes } from "../kernel/testing/stages.ts";
import { at, buildPdf, scan } from "../platform/pdf/testing/build-pdf.ts";

const { runner, model, service, user } = await startRig();
// So that no run pays for a trial of the model.
await user.trpc.models.test.mutate({ base_url: model.url });

const pageOf = ({ prompt }: ModelRequest) => Number(/^Transcribe page (\d+)/.exec(prompt)?.[1] ?? 0);
const picturesIn = ({ body }: ModelRequest) => JSON.stringify(body).split("data:image/jpeg").length - 1;
const wordsOf = (page: number) => `Words of page ${page}. ${"More words. ".repeat(150)}`;
const pagesIn = (text = "") => [...text.matchAll(/Words of page (\d+)/g)].map(([, page]) => Number(page));
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const ownRequests = () => model.requests.filter((request) => !pageOf(request));
const calling = (name: string, args: object): Reply => ({ calls: [{ name, arguments: args }] });
const online = (body: Uint8Array) =>
  service.route(() => ({ headers: { "content-type": "application/pdf" }, body })).url;

function script(first: Reply = "Done.", forPage: (page: number) => Reply | Promise<Reply> = wordsOf): void {
  model.script((request) => (pageOf(request) ? forPage(pageOf(request)) : request.turn === 0 ? first : "Done."));
}

async function runOn(bytes: Uint8Array, format: string, stages: Record<string, unknown>[] = [agent("work")]) {
  const app = await runner.save(stages, { input_schema: [{ id: "doc", type: "file", format }] });
  return runner.run(app, { input: { doc: await uploadFile(user, "scan.pdf", bytes) } });
}

test.each(["file", "markdown"])("every page of a long scan reaches the stage, from a %s field", async (format) => {
  script({ text: "Done.", usage: { input: 50_000, output: 1 } }, (page) => ({
    text: wordsOf(page),
    usage: { input: 900, output: 10 },
  }));
  const run = await runOn(scan(45), format);
  expect(run).toMatchObject({ status: "completed", usage: { input_tokens: 90_500, output_tokens: 451 } });
  expect(model.requests.map(picturesIn)).toEqual([...Array(45).fill(1), 0]);
  expect(pagesIn(ownRequests()[0]?.prompt)).toEqual(upTo(45));
  expect((await runner.trace(run)).flatMap((entry) => (entry.kind === "notice" ? entry.text : []))).toEqual(
    expect.arrayContaining([
      "Transcribing scanned pages 1–20 (part 1 of 3).",
      "Transcribing scanned pages 41–45 (part 3 of 3).",
    ]),
  );
});

test("twenty pages still go as pictures, in one request", async () => {
  script();
  await runOn(scan(20), "file");
  expect(model.requests.map(picturesIn)).toEqual([20]);
});

test("scans are counted together when a stage takes them at once, and apart when it loops over them", async () => {
  const docs = [await uploadFile(user, "a.pdf", scan(3)), await uploadFile(user, "b.pdf", scan(21))];
  const input_schema = [{ id: "docs", type: "file", format: "markdown", multiple: true }];
  script();
  await runner.run(await runner.save([agent("work")], { input_schema }), { input: { docs } });
  expect(ownRequests().map(({ prompt }) => pagesIn(prompt))).toEqual([[...upTo(3), ...upTo(21)]]);

  script();
  const looping = agent("work", { for_each: { over: "docs", concurrency: 1 } });
  await runner.run(await runner.save([looping], { input_schema }), { input: { docs } });
  expect(ownRequests().map((request) => [picturesIn(request), pagesIn(request.prompt)])).toEqual([
    [3, []],
    [0, upTo(21)],
  ]);
});

test.each([
  ["is cut off", { text: "Words", cutOff: true }, /cut off/],
  ["is empty", "", /empty/],
  ["is refused", { status: 400, error: { message: "No." } }, /refused/],
])("a page whose transcript %s fails the stage by its number", async (_, reply, reason) => {
  script("Done.", (page) => (page === 7 ? reply : wordsOf(page)));
  const { status, error } = await runOn(scan(21), "file");
  expect(status).toBe("failed");
  expect(error?.message).toMatch(/Scanned page 7 could not be read/);
  expect(error?.message).toMatch(reason);
  expect(ownRequests()).toEqual([]);
});

test("the stage's time limit holds for each page, not for all of them", async () => {
  script("Done.", (page) => sleep(1000, wordsOf(page)));
  expect((await runOn(scan(21), "file", [agent("work", { timeout_ms: 5000 })])).status).toBe("completed");
});

test("a stage that waits for an answer does not have its scan read again", async () => {
  script(calling("ask_user", { question: "Which year?" }));
  const run = await runner.answer(await runOn(scan(21), "file"), "approved", { response: "2027" });
  expect(run.status).toBe("completed");
  expect(model.requests.filter(pageOf)).toHaveLength(21);
});

test("a scan that an agent fetches comes back whole, as text", async () => {
  script(calling("fetch_page", { url: online(scan(45)) }));
  const run = await runner.saveAndRun([agent("work", { skills: ["web-fetch"] })]);
  expect(run.status).toBe("completed");
  expect(pagesIn(ownRequests()[1]?.last)).toEqual(upTo(45));
  expect(JSON.stringify(await runner.trace(run))).not.toContain("base64,");
});

test("a model that takes no images is told which fetched pages it cannot read, and the trace warns", async () => {
  const mixed = buildPdf([at(60, 700, "Terms"), "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"]);
  script(calling("fetch_page", { url: online(mixed) }), () => ({
    status: 400,
    error: { message: "Image input is not supported." },
  }));
  const run = await runner.saveAndRun([agent("work", { skills: ["web-fetch"] })]);
  expect(ownRequests()[1]?.last).toMatch(/Terms.*Page 2 is a scan, which you cannot read/);
  expect(await runner.trace(run)).toContainEqual(
    expect.objectContaining({ level: "warning", text: expect.stringMatching(/no images/) }),
  );
});

test.each([
  ["markdown", "{{text}}"],
  ["json", "{{text.body}}"],
])("a scan that the files skill reads into %s reaches a later stage", async (format, named) => {
  script();
  const reading = {
    id: "load",
    stage_type: "tool",
    skills: ["files"],
    tool: "read_document",
    arguments: { file: "{{doc}}" },
  };
  const stages = [
    { ...reading, artifact_defs: [{ id: "text", format }] },
    agent("work", { goal: `Sum up ${named}`, ...takes({ text: "load.text" }) }),
  ];
  expect((await runOn(scan(21), "file", stages)).status).toBe("completed");
  expect(model.requests.filter(pageOf)).toHaveLength(21);
  expect(pagesIn(ownRequests()[0]?.prompt).slice(0, 21)).toEqual(upTo(21));
  expect(ownRequests()[0]?.prompt).not.toContain("base64");
});

test("a chat reads a fetched scan, and shows its parts but no transcript", async () => {
  script(calling("fetch_page", { url: online(scan(45)) }));
  const { id } = await runner.call("POST", "/api/chats", {});
  const { messages } = await runner.call("POST", `/api/chats/${id}/messages?wait=55`, { text: "Read it." });
  expect(pagesIn(ownRequests()[1]?.last)).toEqual(upTo(45));
  expect(messages.filter(({ role }) => role === "assistant").map(({ text }) => text)).toEqual(["Done."]);
  expect(JSON.stringify(messages)).toContain("part 3 of 3");
});
