import { sql } from "kysely";
import { expect, test } from "vitest";
import * as runTitles from "../../../../migrations/030-run-titles.ts";
import type { Run, RunSummary } from "../../../../shared/run/run.ts";
import { runReference } from "../../../../shared/run/run-title.ts";
import { startRig } from "../../../kernel/testing/rig.ts";
import { pendingGatePath, Runner } from "../../../kernel/testing/runner.ts";
import { review, script, takes } from "../../../kernel/testing/stages.ts";
import { createUpload } from "../../files/uploads.ts";
import { notify } from "../../notices/notices.ts";
import { pruneRunBatch } from "../../retention/index.ts";

const { runner, server, user } = await startRig();
const { db } = server.services;
const colleague = await server.addUser("Colleague");
const theirs = new Runner(colleague);

const input_schema = [
  { id: "client", type: "text" },
  { id: "notes", type: "textarea" },
  { id: "sheet", type: "file", format: "csv" },
  { id: "scans", type: "file", multiple: true },
];
const stages = [script("sum", '({ verdict: "Reversed " + [...(ctx.input.client ?? "")].reverse().join("") })')];
const app = await runner.save(stages, { input_schema });
await runner.call("PUT", `/api/apps/${app}/access`, { visibility: "team", editors: [colleague.actor.email] });

async function upload(name: string): Promise<string> {
  return (await createUpload(db, user.actor.id, { name, bytes: Buffer.from("a,b\n1,2\n") })).id;
}

async function search(q: string, more = "", who = runner): Promise<string[]> {
  await expect.poll(() => db.selectFrom("unindexed_runs").select("seq").execute(), { timeout: 30_000 }).toEqual([]);
  const found: RunSummary[] = await who.call("GET", `/api/app-executions?q=${encodeURIComponent(q)}${more}`);
  return found.map(({ id }) => id);
}

const runs: Record<string, Run> = {
  latin: await runner.run(app, {
    input: { client: "Müller Straße", notes: "INV-2041 for ops@acme.example, 50% off, o'neil a\\b \0 \ud800" },
  }),
  other: await runner.run(app, { input: { client: "Dune", notes: "INV-7 of 2041 crates, PO-000815, a_b, 500 off" } }),
  unspaced: await runner.run(app, { input: { client: "東京都の請求書", notes: "ใบแจ้งหนี้ 서울특별시 ΟΔΟΣ" } }),
  files: await runner.run(app, {
    input: { sheet: await upload("March ledger.csv"), scans: [await upload("scan_17.pdf"), await upload("b.pdf")] },
  }),
};
const idsOf = (...names: string[]): (string | undefined)[] => names.map((name) => runs[name]?.id);

test.each([
  ["muller STRASSE", ["latin"]],
  ["Mül", ["latin"]],
  ["INV-2041", ["latin"]],
  ["ＩＮＶ－２０４１", ["latin"]],
  ["inv 2041", ["other", "latin"]],
  ["815", ["other"]],
  ["ops@acme.example", ["latin"]],
  ["@acme", ["latin"]],
  ["50%", ["latin"]],
  ["%", ["latin"]],
  ["_", ["files", "other"]],
  ["a_b", ["other"]],
  ["d_ne", []],
  ["o’neil", ["latin"]],
  ["'", ["latin"]],
  ["\\", ["latin"]],
  ["!(a | b) & :*", []],
  ['"500 off"', ["other"]],
  ['"off 500"', []],
  ["京都", ["unspaced"]],
  ["請求書", ["unspaced"]],
  ["書", ["unspaced"]],
  ["東都", []],
  ["แจ้ง", ["unspaced"]],
  ["특별", ["unspaced"]],
  ["οδός", ["unspaced"]],
  ["ledger.csv", ["files"]],
  ["scan_17", ["files"]],
  ["reversed enud", ["other"]],
  [" \0 ", ["files", "unspaced", "other", "latin"]],
])("a search for %j finds %j", async (q, names) => {
  expect(await search(q)).toEqual(idsOf(...names));
});

test("a search takes the other filters, pages, and a run's id or reference", async () => {
  expect(await search("reversed", "&limit=2")).toEqual(idsOf("files", "unspaced"));
  expect(await search("reversed", `&limit=2&cursor=${runs.unspaced.id}`)).toEqual(idsOf("other", "latin"));
  expect(await search("reversed", "&status=failed")).toEqual([]);
  for (const q of [runs.other.id, runReference(runs.other.id)]) expect(await search(q)).toEqual(idsOf("other"));
});

test("an editor sees that the runs exist, and neither their titles nor a hit", async () => {
  expect(runs.files).toMatchObject({
    title: "March ledger.csv, scan_17.pdf and 1 more",
    file_names: ["March ledger.csv", "scan_17.pdf", "b.pdf"],
  });
  const hidden = { title: null, file_names: [], file_count: 0 };
  expect(await theirs.call("GET", "/api/app-executions")).toMatchObject([hidden, hidden, hidden, hidden]);
  expect(await theirs.read(runs.files)).toMatchObject({ ...hidden, files: [] });
  expect(await search("reversed", `&runner_id=${user.actor.id}`, theirs)).toEqual([]);
});

test.each([
  ["a large picture", `Sales rose. ![Chart](data:image/png;base64,${"A".repeat(9000)})`],
  ["a picture with a title", 'Sales ![Chart](data:image/png;base64,AAAA "Q1") rose.'],
  ["a GIF", "![Chart](data:image/gif;base64,AAAA)\n\n# Sales rose."],
  ["a picture from the web", "![Chart](https://example.com/chart.png) Sales **rose**."],
  ["a picture by reference", 'Sales ![Chart][c] rose.\n\n[c]: data:image/webp;base64,AAAA "Q1"'],
])("a text with %s is told by its words", async (_, text) => {
  const write = script("write", JSON.stringify(text), { artifact_defs: [{ id: "out", format: "markdown" }] });
  const run = await runner.saveAndRun([write, review("check", takes({ text: "write.out" }))]);
  expect((await runner.call("GET", pendingGatePath(run))).run.excerpt).toBe("Sales rose.");
  await runner.answer(run, "approved");
});

test("a reviewer tells runs apart by what their gates show, and the runner by their titles", async () => {
  const rows = script("load", '[{ company: "Elm, Inc.", fit: 7 }]', { artifact_defs: [{ id: "out", format: "csv" }] });
  const check = review("check", { ...takes({ rows: "load.out" }), reviewers: [colleague.actor.email] });
  const id = await runner.save([rows, check], { input_schema });
  const run = await runner.run(id, { input: { client: "Hidden name", sheet: await upload("hidden.csv") } });
  const pending = await theirs.call("GET", "/api/app-executions/pending-gates");
  expect(pending).toMatchObject([{ run: { title: null, excerpt: "Elm, Inc., 7", runner: { name: "Runner" } } }]);
  const seen = [pending, await theirs.call("GET", pendingGatePath(run)), await theirs.answer(run, "approved")];
  expect(JSON.stringify(seen)).not.toMatch(/hidden/i);
  expect((await runner.call("GET", pendingGatePath(run))).run).toMatchObject({
    title: "Hidden name",
    file_names: ["hidden.csv"],
  });
});

test("runs stored before there were titles get them, and a re-run keeps the names of uploads that are gone", async () => {
  const before = await runner.call("GET", `/api/app-executions?app_id=${app}`);
  await db.transaction().execute(async (trx) => {
    const { rows: later } = await sql<{ change: string }>`
      select format(
        'drop column %1$I, add column %1$I %2$s default %3$s', column_name, udt_name, coalesce(column_default, 'null')
      ) as change
      from information_schema.columns where table_name = 'runs' and ordinal_position > (
        select ordinal_position from information_schema.columns where table_name = 'runs' and column_name = 'files'
      ) order by ordinal_position
    `.execute(trx);
    await sql`drop table unindexed_runs, run_texts; alter table runs drop column title, drop column files`.execute(trx);
    await runTitles.up(trx);
    // The server's prepared statements expect the columns in the order that later migrations gave them.
    await sql`alter table runs ${sql.raw(later.map(({ change }) => change).join())}`.execute(trx);
  });
  expect(await search("ledger")).toEqual(idsOf("files"));
  expect(await runner.call("GET", `/api/app-executions?app_id=${app}`)).toEqual(before);

  await db.deleteFrom("uploads").execute();
  expect((await runner.rerun(runs.files)).file_names).toEqual(runs.files.file_names);
});

test("a run that is deleted takes its text with it, and its title out of a notice", async () => {
  const { id } = runs.other;
  const news = { user_id: user.actor.id, app_id: app, topic: "t", title: "It failed", body: "" };
  await notify(db, { ...news, kind: "failure", path: `/apps/${app}/runs/${id}` });
  expect(await runner.call("GET", "/api/notices")).toMatchObject([{ run_title: runs.other.title }]);
  await runner.call("PUT", "/api/retention", { run_days: 7 });
  await db
    .updateTable("runs")
    .set({ ended_at: new Date(0) })
    .where("id", "=", id)
    .execute();
  await pruneRunBatch(server.services);
  expect(await db.selectFrom("run_texts").select("text").where("run_id", "=", id).execute()).toEqual([]);
  expect(await runner.call("GET", "/api/notices")).toMatchObject([{ run_title: null }]);
});
