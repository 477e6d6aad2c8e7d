import { sql } from "kysely";
import { expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { post, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, server, service } = await startRig();

const FORM = { input_schema: [{ id: "ids", type: "text", label: "Ids" }] };
const ROWS = "ctx.input.ids.split(' ').map((id) => ({ id, note: 'n' + id }))";
const table = (id = "out", columns = ["id", "note"]) => ({ artifact_defs: [{ id, format: "csv", columns }] });
const load = script("load", ROWS, table());
const keep = (id = "keep", keys = {}) => ({
  id,
  stage_type: "tool",
  tool: "table_keep_new",
  arguments: { columns: ["id"] },
  ...takes({ rows: "load.out" }),
  artifact_defs: [{ id: "rows", format: "csv" }],
  ...keys,
});
const ask = review("ask", takes({ rows: "keep.rows" }));
const on = (ids: string, keys = {}) => ({ input: { ids }, ...keys });

async function kept(run: Run, stage = "keep"): Promise<string> {
  const lines: string[] = (await runner.output(run, stage)).trim().split(/\r?\n/).slice(1);
  return lines.map((line) => line.split(",")[0]).join(" ");
}

test("a row is kept once, whatever is renamed or deleted, until the stage is told to forget", async () => {
  const app = await runner.save([load, keep(), keep("other")], FORM);
  const first = await runner.run(app, on("a b a"));
  expect([await kept(first), await kept(first, "other")]).toEqual(["a b", "a b"]);
  await sql`delete from runs where id = ${first.id}`.execute(server.db);
  const { uid } = (await runner.call("GET", `/api/apps/${app}`)).stages[1];
  const renamed = script("load", ROWS.replace("{ id,", "{ code: id,"), table("out", ["code", "note"]));
  await runner.update(app, [renamed, keep("fresh", { uid, arguments: { columns: ["code"] } })], FORM);
  expect(await kept(await runner.run(app, on("b c")), "fresh")).toBe("c");

  const path = `/api/apps/${app}/stages/${uid}/kept-rows`;
  expect([await runner.call("GET", path), await runner.call("DELETE", path)]).toEqual([{ count: 3 }, { forgotten: 3 }]);
  expect(await kept(await runner.run(app, on("b c")), "fresh")).toBe("b c");
});

test("rows with no id are told apart by their other cells, and an empty list is no fault", async () => {
  const rows = "ctx.input.ids === '-' ? [] : ctx.input.ids.split(' ').map((note) => ({ note, id: '' }))";
  const app = await runner.save(
    [script("load", rows, { artifact_defs: [{ id: "out", format: "csv" }] }), keep()],
    FORM,
  );
  expect(await kept(await runner.run(app, on("a b")))).toBe("a b");
  expect(await kept(await runner.run(app, on("b c")))).toBe("c");
  expect((await runner.run(app, on("-"))).status).toBe("completed");
});

test("an id is the same however its spaces and accents were saved", async () => {
  const app = await runner.save([load, keep()], FORM);
  await runner.run(app, on("Zoë a\u202Fb"));
  expect(await kept(await runner.run(app, on("Zoe\u0308\u200B a\u00A0b c")))).toBe("c");
});

test("a date at midnight is the same row, whatever times the other rows have", async () => {
  const dated = script("load", ROWS, {
    artifact_defs: [{ id: "out", format: "csv", columns: [{ name: "id", type: "date" }] }],
  });
  const app = await runner.save([dated, keep()], FORM);
  await runner.run(app, on("2027-03-04T00:00:00Z"));
  expect(await kept(await runner.run(app, on("2027-03-04T00:00:00Z 2027-03-05T09:30:00Z")))).toBe("2027-03-05 09:30Z");
});

test("runs at once share the rows out, in whatever order they have them", async () => {
  const app = await runner.save([load, keep()], FORM);
  const ids = Array.from({ length: 1500 }, (_, index) => `r${index}`);
  const lists = [ids, ids.toReversed(), ids.toSorted(), ids.toSorted().toReversed()];
  const runs = await Promise.all(lists.map((list) => runner.run(app, on(list.join(" ")))));
  const got = (await Promise.all(runs.map((run) => kept(run)))).flatMap((text) => text.split(" ").filter(Boolean));
  expect(got.toSorted()).toEqual(ids.toSorted());
});

test("a memory that grows from one row to 100,000 is still read, given back and claimed again", async () => {
  const many = script("load", "Array.from({ length: Number(ctx.input.ids) }, (_, id) => ({ id, note: '' }))", table());
  const app = await runner.save([many, keep(), ask], FORM);
  await runner.answer(await runner.run(app, on("1")), "approved");
  const failed = await runner.answer(await runner.run(app, on("100000")), "rejected");
  await runner.rerun(failed, { start_from_stage: "ask" });
  expect(await kept(await runner.run(app, on("100001", { is_test: true })))).toBe("100000");
});

test("a run holds its rows while it waits, and gives them back if it fails or is cancelled", async () => {
  const app = await runner.save([load, keep(), ask], FORM);
  const [first, second] = [await runner.run(app, on("a b")), await runner.run(app, on("b c"))];
  expect([await kept(first), await kept(second)]).toEqual(["a b", "c"]);
  await runner.answer(first, "rejected");
  await runner.cancel(second);
  expect(await kept(await runner.run(app, on("a b c")))).toBe("a b c");
});

test("test runs and dry runs see what is new, and remember nothing", async () => {
  const app = await runner.save([load, keep()], FORM);
  await runner.run(app, on("a"));
  for (const mode of [{ is_test: true }, { dry_run: true }, {}])
    expect(await kept(await runner.run(app, on("a b", mode)))).toBe("b");
});

test("a re-run that reuses the rows claims them again, unless another run has taken some", async () => {
  const app = await runner.save([load, keep(), ask], FORM);
  const failed = await runner.answer(await runner.run(app, on("a b")), "rejected");
  const again = await runner.rerun(failed, { start_from_stage: "ask" });
  const twice = await runner.rerun(failed, { start_from_stage: "ask" });
  expect([statuses(again).keep, await kept(again), await kept(twice)]).toEqual(["reused", "a b", ""]);

  const failedAgain = await runner.answer(again, "rejected");
  expect(await kept(await runner.answer(await runner.run(app, on("b")), "approved"))).toBe("b");
  const preview = await runner.call("GET", `/api/app-executions/${again.id}/rerun?start_from_stage=ask`);
  expect(preview.reasons).toEqual([{ stage_id: "keep", message: "Another run has taken some of its new rows since." }]);
  const done = await runner.answer(await runner.rerun(failedAgain, { start_from_stage: "ask" }), "approved");
  expect(await kept(done)).toBe("a");

  await runner.answer(await runner.rerun(done, { start_from_stage: "ask" }), "rejected");
  expect(await kept(await runner.run(app, on("a b c")))).toBe("c");
});

test("an item that a completed run left out stays remembered, and a re-run takes it up", async () => {
  const sent = service.route((_request, count) => (count === 2 ? { status: 400 } : undefined));
  const for_each = { over: "rows", on_error: "skip", concurrency: 1 };
  const send = post("send", `${sent.url}?{{item.id}}`, { ...takes({ rows: "keep.rows" }), for_each });
  const app = await runner.save([load, keep(), send], FORM);
  const run = await runner.run(app, on("a b c"));
  await runner.run(app, on("a b c"));
  await runner.rerun(run, { start_from_stage: "send" });
  expect([run.left_out, sent.received.map(({ path }) => path.at(-1)).join("")]).toEqual([1, "abcb"]);
});

function parentOf(app_id: string): Promise<string> {
  const child = { id: "keep", stage_type: "app", app_id, input: { ids: "{{ids}}" }, ...table("rows") };
  return runner.save([child, ask], FORM);
}

test("a child that only hands its rows up shares its parent's end, through a re-run too", async () => {
  const child = await runner.save([load, keep()], FORM);
  const parent = await parentOf(child);
  const failed = await runner.answer(await runner.run(parent, on("a b")), "rejected");
  const again = await runner.rerun(failed, { start_from_stage: "ask" });
  expect([statuses(again).keep, await kept(await runner.run(child, on("a b c")))]).toEqual(["reused", "c"]);
  await runner.cancel(again);
  expect(await kept(await runner.run(child, on("a b c")))).toBe("a b");
});

test("a child that has acted on its rows keeps them, whatever becomes of its parent", async () => {
  const child = await runner.save([load, keep(), post("send", service.route().url, { after: ["keep"] })], FORM);
  await runner.answer(await runner.run(await parentOf(child), on("a")), "rejected");
  expect(await kept(await runner.run(child, on("a b")))).toBe("b");
});

test("the items of a group share the rows out, in a test run too, and a re-run claims those of the items that it keeps", async () => {
  const feeds = script("feeds", "ctx.input.ids.split(',')");
  const for_each = { over: "feeds", through: "keep", concurrency: 1 };
  const read = script("load", ROWS.replace("ctx.input.ids", "ctx.item"), {
    ...table(),
    ...takes({ feeds: "feeds.out" }),
    for_each,
  });
  const app = await runner.save([feeds, read, keep(), ask], FORM);
  expect(await kept(await runner.run(app, on("a b,b c", { is_test: true })))).toBe("a b c");
  const failed = await runner.answer(await runner.run(app, on("a b,b c")), "rejected");
  expect(await kept(await runner.rerun(failed, { start_from_stage: "ask" }))).toBe("a b c");
  expect(await kept(await runner.run(app, on("a b c d")))).toBe("d");
});

test("a loop that a reviewer sends back past the stage is warned of", async () => {
  const app = await runner.save([load, keep(), { ...ask, repeat: { from: "load" } }], FORM);
  expect((await runner.call("GET", `/api/apps/${app}`)).warnings).toMatchObject([{ code: "new_rows_in_loop" }]);
});
