import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { sampleInvoices } from "../../features/templates/invoice-check.ts";
import { pdf } from "../../platform/content/testing/office-files.ts";
import { startRig } from "../testing/rig.ts";
import { agent, review, script } from "../testing/stages.ts";

const { runner, model, server, user } = await startRig();

type Files = Record<string, string | Uint8Array>;

const form = (format: string) => ({
  input_schema: [{ id: "docs", type: "file", format, multiple: true, required: true }],
});
const upload = (files: Files) =>
  Promise.all(Object.entries(files).map(([name, bytes]) => uploadFile(user, name, bytes)));
const zip = (files: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
const eachFile = (code: string, loop = {}) =>
  script("read", code, {
    for_each: { over: "docs", keep_columns: ["source_file"], ...loop },
    artifact_defs: [{ id: "out", format: "csv" }],
  });
const TORN = "%PDF-1.4 and no more";

async function runOn(files: Files, stages: Record<string, unknown>[], format = "markdown"): Promise<Run> {
  return runner.run(await runner.save(stages, form(format)), { input: { docs: await upload(files) } });
}

test("files and the insides of zips are gone over in order, each under a name of its own", async () => {
  const packed = zip({
    "jan/a.txt": "two",
    "__MACOSX/jan/._a.txt": "",
    "../feb/季報 🙂.txt": "three",
    "jan/.DS_Store": "",
  });
  const run = await runOn({ "a.txt": "one", "more.zip": packed, "b.pdf": pdf(["four"]) }, [
    eachFile("[{ text: ctx.item }]"),
  ]);
  expect(await runner.output(run, "read")).toBe(
    "source_file,text\r\na.txt,one\r\njan - a.txt,two\r\n季報 🙂.txt,three\r\nb.pdf,four\r\n",
  );
});

test.each([
  [
    "file",
    "ctx.artifacts.docs.map(({ name, mime, bytes }) => [name, mime, bytes.length])",
    [
      ["a.csv", "text/csv", 3],
      ["b.csv", "text/csv", 5],
    ],
  ],
  ["csv", "ctx.artifacts.docs", [[{ n: "1" }], [{ n: "2" }, { n: "3" }]]],
])("a script takes all the files of format %s at once", async (format, code, expected) => {
  const stage = script("all", code, { run_if: "docs.length == 2" });
  expect(await runner.output(await runOn({ "a.csv": "n\n1", "b.csv": "n\n2\n3" }, [stage], format), "all")).toEqual(
    expected,
  );
});

test("an agent takes all the files at once, each marked with its name", async () => {
  model.script(["Done."]);
  await runOn({ "a.txt": "one", "b.txt": "two" }, [agent("all")]);
  expect(model.requests[0]?.prompt).toContain('<data file="a.txt">\none\n</data>\n\n<data file="b.txt">\ntwo\n</data>');
});

test("an unreadable file fails the stage by name, unless failures are skipped", async () => {
  const run = await runOn({ "a.txt": "one", "torn.pdf": TORN }, [eachFile("[{ text: ctx.item }]")]);
  expect(run.error?.message).toMatch(/“torn.pdf” cannot be read. This PDF is damaged/);
  expect(run.stage_logs[0]?.items).toMatchObject({ completed: 1, failed: 1 });
});

test("a reviewer is told what failed and may open just the files that are named, in a re-run too", async () => {
  const reviewer = await server.addUser("Reviewer");
  const first = await runOn({ "a.pdf": pdf(["one", "more"]), "torn.pdf": TORN, "private.txt": "no row" }, [
    eachFile("ctx.item === 'no row' ? [] : [{ text: 'x' }]", { on_error: "skip" }),
    review("check", { reviewers: [reviewer.actor.email] }),
  ]);
  await runner.cancel(first);
  await server.db.deleteFrom("uploads").execute();
  const run = await runner.rerun(first, { start_from_stage: "check" });
  const { failures, sources } = await reviewer.trpc.gates.get.query({ id: run.id, gate: run.gates[0]?.id ?? "" });
  expect(failures).toMatchObject([{ count: 1, are_files: true, items: [{ label: "torn.pdf" }] }]);
  expect(sources.map(({ name }) => name)).toEqual(["a.pdf", "torn.pdf"]);

  const [whole] = await runner.call("GET", `/api/app-executions/${run.id}/artifacts?stage_id=input`);
  const [good, torn] = sources.map(({ id }) => id);
  const paths = [
    `${good}/pages/2`,
    `${good}/pages/3`,
    `${good}/pages/x`,
    `${torn}/pages/1`,
    `${torn}/download`,
    `${whole.id}/download`,
    `${whole.id}/pages/1`,
  ];
  const replies = await Promise.all(paths.map((path) => reviewer.fetch(`/api/artifacts/${path}`)));
  expect(replies.map(({ status }) => status)).toEqual([200, 404, 400, 422, 200, 404, 404]);
  expect([replies[0]?.headers.get("x-page-count"), await replies[4]?.text()]).toEqual(["2", TORN]);
});

const BOMB = zipSync({ "zeros.txt": new Uint8Array(21 * 1024 * 1024) }, { level: 1 });

/** The same zip, with one field of its index changed. */
function forged(bytes: Uint8Array, offset: number, value: number): Buffer {
  const copy = Buffer.from(bytes);
  copy.writeUInt32LE(value, copy.lastIndexOf("PK\x01\x02") + offset);
  return copy;
}

test.each([
  ["unpacks to far more than its size", BOMB],
  ["is damaged (too many bytes", forged(BOMB, 24, 10)],
  ["is damaged", strToU8("not a zip")],
  ["protected by a password", forged(zip({ "a.txt": "a" }), 8, 0x80001)],
  ["holds no files", zip({ ".DS_Store": "" })],
  [
    "more than 2,000 files",
    zipSync(Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [`${at}.txt`, new Uint8Array()])), { level: 0 }),
  ],
])("a zip that %s is refused before a run exists", async (reason, bytes) => {
  const appId = await runner.save([eachFile("[]")], form("markdown"));
  const { status, body } = await user.rest("POST", `/api/apps/${appId}/run`, {
    input: { docs: await uploadFile(user, "bad.zip", bytes) },
  });
  expect([status, body.issues[0].path]).toEqual([422, "input.docs"]);
  expect(body.message).toMatch(/^bad.zip: /);
  expect(body.message).toContain(reason);
});

test("someone else's upload among one's own is refused, and so is the owner's in a visitor's list", async () => {
  const appId = await runner.save([eachFile("[]")], form("markdown"));
  const own = await upload({ "a.txt": "one" });
  const others = await uploadFile(await server.addUser("Member"), "b.txt", "two");
  await runner.call("PUT", `/api/apps/${appId}/access`, { visibility: "public" });
  const { token } = await server.db
    .selectFrom("public_links")
    .select("token")
    .where("app_id", "=", appId)
    .executeTakeFirstOrThrow();
  const replies = [
    await user.rest("POST", `/api/apps/${appId}/run`, { input: { docs: [...own, others] } }),
    await server.anonymous.rest("POST", `/api/public/${token}/runs`, { input: { docs: [...own, ...own] } }),
  ];
  expect(replies.map(({ body }) => body.message)).toEqual(
    Array(2).fill(expect.stringContaining("not one of your uploads")),
  );
});

test("a child App takes one file for each item, or all of them in a field of many", async () => {
  const child = (multiple: boolean) =>
    runner.save([script("echo", "ctx.artifacts.docs")], {
      input_schema: [{ id: "docs", type: "file", format: "markdown", multiple }],
    });
  const call = (app_id: string, keys = {}) => [
    { id: "call", stage_type: "app", app_id, artifact_defs: [{ id: "out", format: "json" }], ...keys },
  ];
  for (const stages of [call(await child(false), { for_each: { over: "docs" } }), call(await child(true))]) {
    expect(await runner.output(await runOn({ "a.txt": "one", "b.txt": "two" }, stages), "call")).toEqual([
      "one",
      "two",
    ]);
  }
});

test.each([
  [eachFile("[]", { batch_size: 5 }), /takes files one at a time/],
  [eachFile("[]", { keep_columns: ["name"] }), /a file has only `source_file`/],
  [review("check", { for_each: { over: "docs" } }), /cannot repeat over files/],
])("what cannot be done with files is refused on saving", async (stage, message) => {
  const { body } = await user.rest("POST", "/api/apps", { name: "Test App", stages: [stage], ...form("markdown") });
  expect(body.issues[0].message).toMatch(message);
});

test("Invoice Check's example passes when the model copies what it reads", async () => {
  model.script(({ prompt }) => {
    const { source_file: _kept, ...row } =
      sampleInvoices(3).find(({ row }) => prompt.includes(row.invoice_number))?.row ?? {};
    return `${Object.keys(row)}\n${Object.values(row)}`;
  });
  const app = await user.trpc.templates.fork.mutate({ id: "invoice-check" });
  expect(await runner.call("POST", `/api/apps/${app.id}/checks/run?wait=50`, {})).toMatchObject({
    passed: 3,
    failed: 0,
  });
});
