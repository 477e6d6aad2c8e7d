import { sql } from "kysely";
import { expect, test } from "vitest";
import { ExactNumber } from "../../../shared/json.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";
import { requireTable } from "./access.ts";
import { pruneArchivedTables } from "./ownership.ts";
import { upsertRows } from "./write-rows.ts";

const { server, user, runner } = await startRig();
const { db } = server;
const tables = user.trpc.storedTables;

async function tableOf(columns: (object | string)[], rows: object[] = [], key = ["id"]) {
  const { id } = await runner.call("POST", "/api/tables", { name: "Leads", columns, key });
  const path = `/api/tables/${id}`;
  await runner.call("PUT", `${path}/rows`, { rows });
  const read = (query: Record<string, string> = {}) => runner.call("GET", `${path}/rows?${new URLSearchParams(query)}`);
  return { id, path, read };
}

const SCORE = { name: "score", type: "number" } as const;

test("rows go in and out typed, and a long id keeps every digit as text", async () => {
  const columns = ["id", SCORE, { name: "won", type: "boolean" }, { name: "due", type: "date" }];
  const { id, path, read } = await tableOf(columns, [
    { id: "a", score: "1,200.50", won: "yes", due: "March 15, 2027" },
  ]);
  await tables.upsert.mutate({ id, rows: [{ id: new ExactNumber("8412630095517730451") }] });
  expect(await read()).toEqual([
    { id: "a", score: 1200.5, won: true, due: "2027-03-15" },
    { id: "8412630095517730451", score: null, won: null, due: null },
  ]);
  const refused = await user.rest("PUT", `${path}/rows`, { rows: [{ id: "b" }, { id: "c", won: "maybe" }] });
  expect(refused).toMatchObject({ status: 422, body: { issues: [{ path: "rows[1].won" }] } });
  expect(await runner.call("DELETE", `${path}/rows?condition=id==8412630095517730451`)).toEqual({ deleted: 1 });
  expect(await runner.call("GET", path)).toMatchObject({ row_count: 1 });
});

test.each(["", "-score,id"])(
  "pages sorted by %j have each row once, though their last rows are deleted",
  async (sort) => {
    const rows = Array.from({ length: 25 }, (_, at) => ({ id: `r${at}`, score: at % 4 }));
    const { id, read } = await tableOf(["id", SCORE], rows);
    const whole = await read({ sort, condition: "score > 0" });
    const paged = [];
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page: Awaited<ReturnType<typeof tables.rows.query>> = await tables.rows.query({
        id,
        sort,
        condition: "score > 0",
        limit: 4,
        cursor,
      });
      paged.push(...page.items);
      await tables.deleteRows.mutate({ id, condition: `id == "${whole[paged.length - 1].id}"` });
      cursor = page.next_cursor;
    }
    expect([paged, whole.length]).toEqual([whole, 18]);
  },
);

test("columns are renamed, swapped and moved with their values, and one with values goes only when named", async () => {
  const { id, path, read } = await tableOf(["id", "a", "b", "c"], [{ id: "x", a: "1", b: "2", c: "3" }]);
  const columns = [
    { name: "a", was: "b" },
    { name: "b", was: "a" },
    { name: "code", was: "id" },
  ];
  expect((await tables.previewUpdate.mutate({ id, columns })).removed).toEqual([{ column: "c", values: 1 }]);
  expect(await user.rest("PUT", path, { columns })).toMatchObject({
    status: 422,
    body: { issues: [{ path: "remove" }] },
  });
  expect(await tables.update.mutate({ id, columns, remove: ["c"] })).toMatchObject({ key: ["code"], revision: 2 });
  await tables.update.mutate({ id, columns: ["a", "b", "code", "c"] });
  expect(await read({ condition: 'code == "x"' })).toEqual([{ a: "2", b: "1", code: "x", c: "" }]);
  expect((await user.rest("PUT", path, { revision: 2, columns: ["code"] })).status).toBe(409);
});

test("a change of type or key shows the rows that would not fit, and waits until they are mended", async () => {
  const rows = [
    { id: "1", score: "3,5" },
    { id: "01", score: "1,234" },
    { id: "2", score: "n/a" },
  ];
  const { id, read } = await tableOf(["id", "score"], rows);
  const columns = [{ name: "id", type: "number" }, SCORE];
  expect(await tables.previewUpdate.mutate({ id, columns })).toMatchObject({
    misfit_count: 2,
    misfits: [
      { key: ["01"], column: "id", problem: 'row "1" would have the same key' },
      { key: ["2"], column: "score", value: "n/a" },
    ],
  });
  await expect(tables.update.mutate({ id, columns })).rejects.toThrow("2 rows would not fit");
  expect(await read()).toEqual(rows);
  await tables.upsert.mutate({ id, rows: [{ id: "2", score: "1" }] });
  await tables.update.mutate({ id, columns: ["id", SCORE], key: ["score"] });
  expect(await tables.upsert.mutate({ id, rows: [{ score: "1.0", id: "z" }] })).toMatchObject({ changed: 1 });
  expect(await read({ condition: "score == 1.234 || score == 1" })).toEqual([
    { id: "01", score: 1.234 },
    { id: "z", score: 1 },
  ]);
});

test("a write that was checked under the old type meets the new one", async () => {
  const { id, read } = await tableOf(["id", "score"]);
  const before = await requireTable(db, user.actor, id, "write");
  await tables.update.mutate({ id, columns: ["id", SCORE] });
  const write = upsertRows(db, before, { columns: ["id", "score"], rows: [["a", "many"]] });
  await expect(write).rejects.toThrow("expected a number");
  expect(await read()).toEqual([]);
});

test("a file's keys are the same rows however their spaces and accents were saved, and are found as they were given", async () => {
  const clean = ["Zoë Roy", "Al", "Bo"].map((id) => ({ id, note: "" }));
  const { id, path, read } = await tableOf(["id", "note"], clean);
  const saved = ["Zoe\u0308\u00A0Roy", "Al ", "\u200BBo\u00A0"];
  const file = await uploadFile(user, "people.csv", ["id,note", ...saved.map((name) => `${name},`)].join("\n"));
  expect(await tables.import.mutate({ id, file })).toEqual({ added: 0, changed: 0, unchanged: 3 });
  for (const [at, name] of saved.entries()) {
    expect(await read({ condition: `id == "${name}"` })).toEqual([clean[at]]);
    expect(await read({ condition: `"${name}" != id` })).toEqual(clean.toSpliced(at, 1));
  }
  expect(await read({ condition: 'contains(split("Al\u200B;x", ";"), id)' })).toEqual([clean[1]]);

  await runner.call("PUT", `${path}/rows`, { rows: saved.map((id, at) => ({ id, note: ["a", "a ", "b "][at] })) });
  expect(await tables.previewUpdate.mutate({ id, key: ["note"] })).toMatchObject({ misfits: [{ key: ["Al"] }] });
  await runner.call("DELETE", `${path}/rows?condition=id=="Al"`);
  await runner.call("PUT", path, { key: ["note"] });
  expect(await read({ condition: 'note == "b"' })).toEqual([{ id: "Bo", note: "b" }]);
});

test.each(['id == "a" || "b"', `"id == 'a'"`, "7"])("%s, which any row would meet, deletes none", async (condition) => {
  const { path, read } = await tableOf(["id"], [{ id: "c" }]);
  const { status, body } = await user.rest("DELETE", `${path}/rows?${new URLSearchParams({ condition })}`);
  expect([status, JSON.stringify(body), await read()]).toEqual([
    422,
    expect.stringMatching(/stands alone/),
    [{ id: "c" }],
  ]);
});

test("a column that is called item can be named bare", async () => {
  const { path, read } = await tableOf(["item"], [{ item: "pen" }, { item: "ink" }], ["item"]);
  expect(await runner.call("DELETE", `${path}/rows?condition=item!="pen"`)).toEqual({ deleted: 1 });
  expect(await read({ condition: 'item.item == "pen"' })).toEqual([{ item: "pen" }]);
});

test("a scan and an export never have half of a write", async () => {
  const rows = Array.from({ length: 3000 }, (_, at) => ({ id: `r${at}`, score: at % 2999 === 0 ? 1 : null }));
  const { path, read } = await tableOf(["id", SCORE], rows);
  let isReading = true;
  async function write(): Promise<void> {
    for (let score = 2; isReading; score++)
      await runner.call("PUT", `${path}/rows`, { rows: ["r0", "r2999"].map((id) => ({ id, score })) });
  }
  const writing = write();
  const seen: unknown[][] = [];
  for (let turn = 0; turn < 3; turn++) {
    seen.push((await read({ condition: "score > 0" })).map(({ score }: { score: number }) => score));
    seen.push((await runner.call("GET", `${path}/export`)).match(/,\d+/g));
  }
  isReading = false;
  await writing;
  expect(seen).toEqual(seen.map(([first]) => [first, first]));
});

test("a grid's edit touches only its cells, never takes another row's key, and can be undone", async () => {
  const { id } = await tableOf(
    ["id", "name", SCORE],
    [{ id: "Lead 10", score: 2 }, { id: "Lead 9", score: 10 }, { id: "c" }],
  );
  const cells = async (query = {}) => (await tables.window.query({ id, ...query })).rows.map((row) => row.cells.join());
  const [first = 0, second = 0] = (await tables.window.query({ id })).rows.map((row) => row.id);
  const edit = (change: object) => tables.edit.mutate({ id, revision: 1, ...change });
  expect(await cells({ sort: "score", descending: true })).toEqual(["Lead 9,,10", "Lead 10,,2", "c,,"]);
  expect(await tables.window.query({ id, search: "LEAD", limit: 1, offset: 1 })).toMatchObject({
    total: 2,
    rows: [{ id: second }],
  });

  await expect(edit({ change: [{ id: first, cells: ["c"] }] })).rejects.toThrow('Another row has the key "c"');
  await expect(edit({ add: [{ cells: ["c", "New"] }] })).rejects.toThrow('Another row has the key "c"');
  const undo = await edit({
    change: [{ id: first, cells: ["a", null, "2.50"] }],
    remove: [second],
    add: [{ cells: ["d"] }],
  });
  await tables.upsert.mutate({ id, rows: [{ id: "a", name: "Al" }] });
  expect(await cells()).toEqual(["a,Al,2.5", "c,,", "d,,"]);
  const redo = await edit(undo);
  expect(await cells()).toEqual(["Lead 10,Al,2", "Lead 9,,10", "c,,"]);
  await tables.upsert.mutate({ id, rows: [{ id: "Lead 10", score: 7 }] });
  await expect(edit(redo)).rejects.toThrow('has been changed to "7" meanwhile');
  expect((await tables.get.query({ id })).row_count).toBe(3);
});

test.each(["csv", "xlsx"])("an export as %s is imported with nothing changed", async (format) => {
  const columns = [
    "id",
    "=note",
    SCORE,
    { name: "won", type: "boolean" },
    { name: "at", type: "date" },
    { name: "day", type: "date" },
  ];
  const notes = [
    "=1+1",
    "'=1+1",
    "''@x",
    "'plain",
    "+1-555-0100",
    "00742",
    " spaced ",
    'a,"b";c\nd',
    "1,234",
    "東京",
    "_x0041_",
    format === "csv" ? "a\r\nb" : "a\n\nb",
    "bell\u0007",
    "",
  ];
  const rows = notes.map((note, at) => ({
    id: `00${at}`,
    "=note": note,
    score: [1.234, -5, format === "csv" ? 0.1 + 0.2 : 0.123456789012345, 1e21, 1234567890123456, 1.5e-9, null][at % 7],
    won: [true, false, null][at % 3],
    at: ["2027-03-15 14:00+02:00", "2027-03-15T00:00:00Z", "2027-03-15 14:00:05.123456"][at % 3],
    day: ["2027-03-04", "1850-01-01", "2027-03-04 09:30:15", null][at % 4],
  }));
  const { id, path, read } = await tableOf(columns, rows);
  const bytes = new Uint8Array(await (await user.fetch(`${path}/export?format=${format}`)).arrayBuffer());
  expect(Buffer.from(bytes).toString()).not.toMatch(/,=(1\+1|note)/);
  const file = await uploadFile(user, `leads.${format}`, bytes);
  expect(await tables.previewImport.mutate({ id, file })).toMatchObject({
    issues: [],
    changes: [],
    unchanged: rows.length,
  });
  const copy = await runner.call("POST", "/api/tables", { name: "Copy", columns, key: ["id"], file });
  expect(await runner.call("GET", `/api/tables/${copy.id}/rows`)).toEqual(await read());
});

test("an import says what it would do, and applies all of a file or none", async () => {
  const { id, read } = await tableOf(
    ["id", "name", SCORE],
    [
      { id: "a", name: "Al", score: 1 },
      { id: "b", score: 2 },
    ],
  );
  const file = await uploadFile(user, "leads.csv", "ID;Score;Town\na;1,5;Lyon\nb;2;Graz\nc;3;Bern\n");
  expect(await tables.previewImport.mutate({ id, file })).toEqual({
    ...{ added: 1, changed: 1, unchanged: 1, unknown_columns: ["Town"], is_read: true, issues: [] },
    changes: [{ key: ["a"], column: "score", value: "1", to: "1.5" }],
  });
  await expect(tables.import.mutate({ id, file })).rejects.toThrow('no column "Town"');
  const twice = await uploadFile(user, "twice.csv", "id,score\nd,1\nd,2\n");
  await expect(tables.import.mutate({ id, file: twice })).rejects.toThrow("Row 3: it has the key of row 2");
  await tables.import.mutate({ id, file, leave_out: ["Town"] });
  expect(await read()).toMatchObject([{ name: "Al", score: 1.5 }, { id: "b" }, { id: "c" }]);
});

test("teammates and visitors write only where the owner allows it", async () => {
  const { id } = await tableOf(["id"]);
  const teammate = (await server.addUser()).actor;
  const may = (who: { id: string; isVisitor?: boolean }) =>
    Promise.all(
      (["read", "write", "manage"] as const).map((right) =>
        requireTable(db, who, id, right).then(Boolean, () => false),
      ),
    );
  const visitor = { id: user.actor.id, isVisitor: true };
  expect([await may(teammate), await may(visitor)]).toEqual([
    [false, false, false],
    [false, false, false],
  ]);
  await tables.setAccess.mutate({ id, visibility: "team", visitors: "read" });
  expect([await may(teammate), await may(visitor)]).toEqual([
    [true, false, false],
    [true, false, false],
  ]);
  await tables.setAccess.mutate({ id, team_writes: true, visitors: "write" });
  expect([await may(teammate), await may(visitor)]).toEqual([
    [true, true, false],
    [true, true, false],
  ]);
  await tables.setAccess.mutate({ id, visibility: "private" });
  expect(await may(teammate)).toEqual([false, false, false]);
});

test("a removed member's tables go to the heir, private ones too", async () => {
  const [admin, leaver] = [await server.addUser("Admin", "admin"), await server.addUser()];
  const { id } = await leaver.trpc.storedTables.create.mutate({ name: "Notes", columns: ["id"], key: ["id"] });
  await expect(admin.trpc.team.remove.mutate({ id: leaver.actor.id })).rejects.toThrow("take over the tables");
  await admin.trpc.team.remove.mutate({ id: leaver.actor.id, heir_id: user.actor.id });
  expect(await tables.get.query({ id })).toMatchObject({ owner: { id: user.actor.id }, visibility: "private" });
});

test("deleting a table names its Apps, and can be undone for 30 days", async () => {
  const { id, path, read } = await tableOf(["id"], [{ id: "a" }]);
  const app = await runner.save([script("look", `"${id}"`)]);
  expect(await runner.call("DELETE", path)).toMatchObject({ apps: [{ id: app }], other_apps: 0 });
  await pruneArchivedTables(db);
  expect((await user.rest("PUT", `${path}/rows`, { rows: [] })).status).toBe(404);
  await tables.restore.mutate({ id });
  expect(await read()).toEqual([{ id: "a" }]);
  await db
    .updateTable("stored_tables")
    .set({ archived_at: sql`now() - interval '31 days'` })
    .where("id", "=", id)
    .execute();
  await pruneArchivedTables(db);
  expect(await db.selectFrom("stored_rows").select("key").where("table_id", "=", id).execute()).toEqual([]);
});

test("a change of type drops leading zeros only when it is told to", async () => {
  const { id } = await runner.call("POST", "/api/tables", { name: "Codes", columns: ["id", "zip"], key: ["id"] });
  await runner.call("PUT", `/api/tables/${id}/rows`, {
    rows: [
      { id: "a", zip: "1.50" },
      { id: "b", zip: "00742" },
    ],
  });
  const columns = ["id", { name: "zip", type: "number" }];
  await expect(runner.call("PUT", `/api/tables/${id}`, { columns })).rejects.toThrow(/00742.*would become.*742/);
  await runner.call("PUT", `/api/tables/${id}`, { columns, rewrite: true });
  expect(await runner.call("GET", `/api/tables/${id}/rows`)).toMatchObject([{ zip: 1.5 }, { zip: 742 }]);
});
