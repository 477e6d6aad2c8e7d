import fc from "fast-check";
import { expect, test } from "vitest";
import type { Column } from "../../../shared/app/data-type.ts";
import { isTruthy } from "../../../shared/language/values.ts";
import { expressionForRows } from "../../../shared/table/operations/for-rows.ts";
import { atOnce } from "../../../shared/table/steps.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { rowCondition } from "./conditions.ts";
import { findRows } from "./find-rows.ts";
import { rowsFromRecords } from "./fit-rows.ts";
import { rowKey } from "./keys.ts";
import { createTable } from "./stored-tables.ts";
import { rowCountOf } from "./tallies.ts";
import { deleteRows, upsertRows } from "./write-rows.ts";

const { server, user } = await startRig();
const { db } = server;

const PEOPLE: Column[] = [{ name: "id" }, { name: "name" }, { name: "score", type: "number" }];

async function tableOf(columns: Column[], key: string[], records: object[] = []) {
  const table = await createTable(db, user.actor, { name: "Test", columns, key });
  const put = (rows: object[]) => upsertRows(db, table, rowsFromRecords(rows));
  await put(records);
  const find = async (query?: Parameters<typeof findRows>[2]) => (await findRows(db, table, query)).rows;
  return { table, put, find };
}

test("an upsert adds new keys in the order given, and leaves the cells that it does not give", async () => {
  const { table, put, find } = await tableOf(
    PEOPLE,
    ["id"],
    [
      { id: "z", name: "Zoe", score: "1.50" },
      { id: "a", name: "Al" },
    ],
  );
  const counts = await put([
    { id: "z", name: null },
    { ID: "m", score: 3 },
    { id: "a", score: "" },
  ]);
  expect(counts).toEqual({ added: 1, changed: 1, unchanged: 1 });
  expect(await find()).toEqual([
    ["z", "", "1.5"],
    ["a", "Al", ""],
    ["m", "", "3"],
  ]);
  expect(await rowCountOf(db, table.id)).toBe(3);
});

test.each([
  [{ id: "b", score: "many" }, 'Row 2, column "score": expected a number, got "many".'],
  [{ id: "b", score: "8412630095517730451" }, "more digits than a number can hold"],
  [{ id: "b", score: "0.12345678901234567890123" }, "more digits than a number can hold"],
  [{ id: "b", score: "1e-400" }, "more digits than a number can hold"],
  [{ id: " " }, 'Row 2, column "id": it is part of the key'],
  [{ name: "Bo" }, 'Row 2, column "id": it is part of the key'],
  [{ id: "b", nmae: "Bo" }, 'Row 2, column "nmae": the table has no such column'],
  [{ id: "b", name: "B\0" }, "cannot be stored"],
  [{ id: "b", name: "x".repeat(1_000_001) }, "Row 2: it has more than 1,000,000 characters"],
  [{ id: "a", name: "Other" }, "Row 2: it has the key of row 1"],
])("a row that does not fit stops the whole write (%#)", async (row, message) => {
  const { put, find } = await tableOf(PEOPLE, ["id"]);
  await expect(put([{ id: "a" }, row])).rejects.toThrow(message);
  expect(await find()).toEqual([]);
});

test("a key is a value, however it is written or however long", async () => {
  const numbers = await tableOf([{ name: "n", type: "number" }], ["n"], [{ n: "1.0" }, { n: 1 }]);
  expect(await numbers.put([{ n: "1e0" }, { n: 10 }])).toMatchObject({ added: 1 });
  const dates = await tableOf([{ name: "at", type: "date" }], ["at"], [{ at: "2027-03-15T23:30:00Z" }]);
  expect(await dates.put([{ at: "2027-03-16 01:30+02:00" }])).toMatchObject({ added: 0 });
  const long = crypto.getRandomValues(Buffer.alloc(20_000)).toString("hex");
  const pairs = [
    { a: 'x","y', b: "z" },
    { a: "x", b: 'y","z' },
    { a: long, b: "1" },
    { a: long, b: "2" },
  ];
  const { put, find } = await tableOf([{ name: "a" }, { name: "b" }], ["a", "b"], pairs);
  expect(await put(pairs)).toEqual({ added: 0, changed: 0, unchanged: 4 });
  expect(await find({ condition: 'item.a == long && item.b == "2"', scope: { values: { long } } })).toEqual([
    [long, "2"],
  ]);
});

test("keys and lookups stay as stored rows have them", () => {
  const cells = ["$1,200.50", "03/04/2027", "2 pm", "Lyon", "2027-03-15 14:00:00.25+02:00"];
  expect(rowKey("tbl_1", ["string", "string", "string", "string", "date"], cells)).toMatchInlineSnapshot(`
    {
      "key": "["$1,200.50","03/04/2027","2 pm","Lyon","1805112000+.25"]",
      "lookup": -114304530978510,
    }
  `);
});

test("writers that meet in opposite orders neither deadlock nor miscount", async () => {
  const { table, put } = await tableOf(PEOPLE, ["id"]);
  const ids = Array.from({ length: 300 }, (_, at) => `k${at}`);
  const writes = Array.from({ length: 8 }, (_, score) =>
    (score % 2 ? ids : ids.toReversed()).map((id) => ({ id, score })),
  );
  const deletes = ['id == "k7" || id == "k250"', "score == 3"].map((condition) => deleteRows(db, table, { condition }));
  const [counts, deleted] = await Promise.all([Promise.all(writes.map(put)), Promise.all(deletes)]);
  const left = counts.reduce((sum, { added }) => sum + added, 0) - deleted.reduce((sum, each) => sum + each);
  expect([(await findRows(db, table)).rows.length, await rowCountOf(db, table.id)]).toEqual([left, left]);
});

test("a full table takes changes, and no new row", async () => {
  const { table, put, find } = await tableOf(PEOPLE, ["id"], [{ id: "a" }]);
  await db.updateTable("stored_table_tallies").set({ row_count: 2_000_000 }).where("table_id", "=", table.id).execute();
  await put([{ id: "a", name: "Al" }]);
  await expect(put([{ id: "a", name: "Bo" }, { id: "b" }])).rejects.toThrow("more than 2,000,000 rows");
  expect(await find()).toEqual([["a", "Al", ""]]);
});

test("equality on the whole key goes by the index", async () => {
  const { table } = await tableOf(PEOPLE, ["id"]);
  const scope = { values: { wanted: "x", many: ["x", "y"] } };
  const isIndexed = (condition: string) => rowCondition(table, { condition, scope }).lookups !== undefined;
  const indexed = [
    'id == "x"',
    "item.score > 1 && lower(wanted) == item.id",
    'id == 1 || (id == "y" && score)',
    "contains(many, item.id)",
  ];
  expect(indexed.filter((each) => !isIndexed(each))).toEqual([]);
  expect(['id != "x"', 'id == "x" || score == 1', "id == name", '!(id == "x")'].filter(isIndexed)).toEqual([]);
});

test("a condition finds what table_filter keeps, by index or not", async () => {
  const texts = [
    "42",
    "042",
    "42.0",
    "$42",
    "4.2",
    "1,234",
    "1234",
    "1.234",
    "3,5",
    "x",
    "x y",
    "true",
    "false",
    "14:00",
    "2 pm",
  ];
  texts.push("2027-03", "2027-03-04", "03/04/2027", "13/04/2027", "2027-03-04 23:30Z", "2027-03-05 01:30+02:00");
  const literals = [...texts.map((text) => JSON.stringify(text)), "42", "1234", "1.234", "true", "null"];
  const comparison = fc
    .tuple(fc.constantFrom("==", "==", ">"), fc.constantFrom(...literals))
    .map((parts) => `item.id ${parts.join(" ")}`);
  const conditions = fc.oneof(
    comparison,
    fc.tuple(comparison, comparison).map((parts) => parts.join(" || ")),
  );
  const property = fc.asyncProperty(
    fc.shuffledSubarray(texts),
    fc.array(conditions, { minLength: 25, maxLength: 25 }),
    async (ids, tried) => {
      const { find } = await tableOf(
        [{ name: "id" }],
        ["id"],
        ids.map((id) => ({ id })),
      );
      const source = { columns: ["id"], rows: ids.map((id) => [id]) };
      for (const condition of tried) {
        const holds = atOnce(expressionForRows(condition, source, { values: {} }));
        const kept = await Promise.resolve()
          .then(() => source.rows.filter((row, at) => isTruthy(holds(row, at))))
          .catch(() => undefined);
        if (kept) expect(await find({ condition }), condition).toEqual(kept);
      }
    },
  );
  await fc.assert(property, { numRuns: 20, seed: 7 });
});

test("a scan sorts and limits across batches, and a delete takes only what meets its condition", async () => {
  const records = Array.from({ length: 6000 }, (_, at) => ({
    id: `Lead ${at}`,
    name: at === 77 ? "Ölz" : "",
    score: at % 1000,
  }));
  const { table, find } = await tableOf(PEOPLE, ["id"], records);
  const sort = [{ column: "score", descending: true }, { column: "id" }];
  expect((await find({ condition: "score < 999", sort, limit: 3 })).map(([id]) => id)).toEqual([
    "Lead 998",
    "Lead 1998",
    "Lead 2998",
  ]);
  expect(await find({ search: "öL" })).toEqual([["Lead 77", "Ölz", "77"]]);
  expect(await deleteRows(db, table, { condition: "item.score >= least", scope: { values: { least: 1 } } })).toBe(5994);
  expect(await find()).toHaveLength(6);
});

test.each([
  ["", undefined, "Give a condition"],
  ['idd != "x"', undefined, 'The table has no column "idd"'],
  ["name == name", { values: { name: "Al" } }, "Write item.name for the column"],
  ["name > 3", undefined, 'Row "a", column "name": expected a number'],
])("deleting where %j is refused", async (condition, scope, message) => {
  const { table, find } = await tableOf(PEOPLE, ["id"], [{ id: "a", name: "Al" }]);
  await expect(deleteRows(db, table, { condition, scope })).rejects.toThrow(message);
  expect(await find()).toHaveLength(1);
});
