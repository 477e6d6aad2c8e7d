import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { dataRows } from "../../../e2e/scripted-model/data-rows.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { sampleTickets, ticketWorkbook } from "../../features/templates/ticket-report.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { callTool } from "../../tools/testing/call-tool.ts";

const { runner, model, server, user } = await startRig();

const COLUMNS = ["team", { name: "cost", type: "number" }];

function source(rows: string, columns: unknown = COLUMNS) {
  const script_code = `export default () => ({ rows: ${rows} })`;
  return { id: "make", stage_type: "script", script_code, artifact_defs: [{ id: "rows", format: "csv", columns }] };
}

function stage(id: string, tool: string, args: object, format = "csv", keys = {}) {
  return { id, stage_type: "tool", tool, arguments: args, artifact_defs: [{ id, format }], ...keys };
}

const COSTS = source(
  '[{ team: "客户支持", cost: 0.1 }, { team: "R&D <b>", cost: 5 }, { team: "客户支持", cost: 0.2 }]',
);
const TOTALS = stage("totals", "table_group", {
  by: ["team"],
  measures: [{ kind: "sum", column: "cost", as: "spent" }],
});
const chart = (args = {}) =>
  stage("plot", "chart", { labels: "team", values: ["spent"], title: "Spent", ...args }, "image");

async function download(run: { artifacts: { id: string; stage_id: string }[] }, stageId: string, query = "") {
  const id = run.artifacts.find(({ stage_id }) => stage_id === stageId)?.id;
  return Buffer.from(await (await user.fetch(`/api/artifacts/${id}/download${query}`)).arrayBuffer());
}

test("a large table passes through with only its size in the trace and nothing in the journal", async () => {
  const many = source('Array.from({ length: 100000 }, (_, i) => ({ team: "t" + (i % 2), cost: 0.07 }))');
  const run = await runner.saveAndRun([
    many,
    stage("kept", "table_filter", { condition: 'item.team == "t1"' }),
    TOTALS,
  ]);
  expect(await runner.output(run, "totals")).toMatch(/team,spent\s+t1,3500\s*$/);
  const trace = JSON.stringify(await runner.trace(run));
  expect(trace).toContain("100,000 rows in, 50,000 rows out.");
  expect(trace.length).toBeLessThan(3000);
  const journal = await server.db.selectFrom("steps").select("path").where("lease_id", "=", run.id).execute();
  expect(journal.filter(({ path }) => path !== "make")).toEqual([]);
});

test("a chart is embedded by reference, kept from the model, and survives in PDF and DOCX", async () => {
  model.script(({ prompt }) => `Shorter.\n\n${/!\[Spent\]\(file:\w+\)/.exec(prompt)?.[0]}`);
  const run = await runner.saveAndRun([
    COSTS,
    TOTALS,
    chart({ kind: "pie" }),
    stage(
      "report",
      "write_text",
      { text: "# {{totals.length}} teams\n{{plot}}\n{{totals}}\n`![a](file:code)`" },
      "markdown",
    ),
    { id: "shorten", goal: "Shorten {{report}}", artifact_defs: [{ id: "short", format: "markdown" }] },
  ]);
  expect(run.error).toBeNull();
  const png = await download(run, "plot");
  const picture = `![Spent](data:image/png;base64,${png.toString("base64")})`;
  const rows = "| team | spent |\n| --- | ---: |\n| 客户支持 | 0.3 |\n| R&D \\<b> | 5 |";
  expect(await runner.output(run, "report")).toBe(`# 2 teams\n${picture}\n\n${rows}\n\n\`![a](file:code)\``);
  expect(JSON.stringify(model.requests)).not.toContain("base64");
  expect(await runner.output(run, "shorten")).toBe(`Shorter.\n\n${picture}`);

  const [pdf, docx] = await Promise.all(["pdf", "docx"].map((format) => download(run, "report", `?format=${format}`)));
  expect(pdf?.includes("/Subtype /Image")).toBe(true);
  expect(Object.values(unzipSync(docx ?? png)).some((part) => png.equals(part))).toBe(true);
});

test("an SVG needs no font, and Markdown says that it cannot show one", async () => {
  const run = await runner.saveAndRun([
    COSTS,
    TOTALS,
    chart({ format: "svg" }),
    stage("report", "write_text", { text: "{{plot}}" }, "markdown"),
  ]);
  const svg = String(await download(run, "plot"));
  expect(svg).toContain("<title>Spent. A bar chart. 客户支持: 0.3; R&amp;D &lt;b&gt;: 5.</title>");
  expect(svg).not.toMatch(/<text|d=""|NaN/);
  expect(run.error?.message).toContain("Markdown shows only PNG and JPEG pictures");
});

test("a column that an undeclared table lacks fails the stage by name", async () => {
  const run = await runner.saveAndRun([source("[{ team: 1 }]", []), TOTALS]);
  expect(run.error).toMatchObject({ code: "tool_error", message: 'The table has no column "cost". It has: "team".' });
});

test("an agent or a script calls the same tools on a file", async () => {
  const table = { name: "a.csv", mime: "text/csv", base64: btoa("team,cost\na,0.1\na,0.2\n") };
  expect(await callTool(server, "table_group", { table, ...TOTALS.arguments })).toMatchObject({
    value: { row_count: 1, first_rows: [{ team: "a", spent: "0.3" }], file: { name: "groups.csv" } },
  });
});

test("Ticket Report writes its report for someone with no Slack, and posts nothing", async () => {
  const categories = new Map(sampleTickets(100).map(({ id, category }) => [id, category]));
  model.script((request) => {
    const rows = dataRows(request).map(([key, id = ""]) => `${key},${categories.get(id)}`);
    return request.prompt.includes("row_key") ? ["row_key,category", ...rows].join("\n") : "Mostly deliveries.";
  });
  const app = await user.trpc.templates.fork.mutate({ id: "ticket-report" });
  const tickets = await uploadFile(user, "tickets.xlsx", await ticketWorkbook(100));
  const run = await runner.run(app.id, { input: { tickets } });
  expect([run.status, run.stage_logs.find(({ stage_id }) => stage_id === "post")?.status]).toEqual([
    "completed",
    "skipped",
  ]);
  expect(await runner.output(run, "write")).toMatch(/Mostly deliveries.*data:image.*Delivery \| 28.*Suggestion \| 7/s);
});

async function onUpload(text: string, columns: unknown, tool: string, args: object) {
  const input_schema = [{ id: "rows", label: "Rows", type: "file", format: "csv", columns }];
  const app = await runner.save([stage("made", tool, args)], { input_schema });
  return runner.run(app, { input: { rows: await uploadFile(user, "rows.csv", text) } });
}

async function idsIn(run) {
  return (await runner.output(run, "made")).match(/^\w(?=,)/gm).join(" ");
}

const AMOUNTS = 'id,amount\na,"$1,200.00"\nb,$950.00\nc,$80.50\nd,-$5.00\ne,"$12,000.00"\n';
const DAYS = "id,day\na,2027-03-01 08:00\nb,2027-03-31 14:00\nc,2027-04-01 09:00\n";

test.each([false, true])("amounts sort and days filter as people read them (declared: %s)", async (isDeclared) => {
  const declare = (name: string, type: string) => (isDeclared ? ["id", { name, type }] : undefined);
  const sorted = await onUpload(AMOUNTS, declare("amount", "number"), "table_sort", { by: [{ column: "amount" }] });
  expect(await idsIn(sorted)).toBe("d c b a e");
  const condition = 'item.day >= "2027-03-01" && item.day <= "2027-03-31"';
  const march = await onUpload(DAYS, declare("day", "date"), "table_filter", { condition });
  expect(await runner.output(march, "made")).toBe("id,day\r\na,2027-03-01 08:00\r\nb,2027-03-31 14:00\r\n");
});

test("a cell that cannot be compared fails the run by row and column", async () => {
  const run = await onUpload(`${AMOUNTS}f,n/a\n`, undefined, "table_filter", { condition: "item.amount > 100" });
  expect(run.error).toMatchObject({ message: 'Row 6, column "amount": expected a number, got "n/a".' });
});

test("a stage whose condition cannot be decided fails, rather than being skipped", async () => {
  const input_schema = [{ id: "total", label: "Total", type: "text" }];
  const text = stage("note", "write_text", { text: "Large" }, "markdown", { run_if: "total > 1000" });
  const app = await runner.save([text], { input_schema });
  expect(await runner.output(await runner.run(app, { input: { total: "$1,200" } }), "note")).toBe("Large");
  expect((await runner.run(app, { input: { total: "a lot" } })).error).toMatchObject({
    code: "condition_error",
    message: expect.stringContaining('total: expected a number, got "a lot".'),
  });
});

/** Past 1 MB, so that it is left unread and streamed. The last row is the only one to show the decimal comma. */
const LONG = `id,amount,note\n${Array.from({ length: 30_000 }, (_, n) => `${n},"${n % 9},250",${"é".repeat(20)}\n`).join("")}x,"9,5",\n`;

async function onLongUpload(stages: object[], input: object = {}) {
  const input_schema = [
    { id: "rows", label: "Rows", type: "file", format: "csv" },
    { id: "least", label: "Least", type: "number" },
  ];
  const app = await runner.save(stages, { input_schema });
  return runner.run(app, { input: { rows: await uploadFile(user, "rows.csv", LONG), ...input } });
}

test("a streamed table is read as a whole one is, with the form and other ports in reach", async () => {
  const from = (...ids: string[]) => ({ artifact_inputs: ids.map((id) => ({ id: id.split(".")[1], from: id })) });
  const run = await onLongUpload(
    [
      stage("big", "table_filter", { table: "{{rows}}", condition: "item.amount > least" }, "csv", from("input.rows")),
      stage(
        "share",
        "table_compute",
        { name: "of", text: "{{big.length}}/{{least}}" },
        "csv",
        from("input.rows", "big.big"),
      ),
      stage("own", "table_filter", { condition: 'rows.length == 30001 && item.id == "x"' }, "csv", from("input.rows")),
    ],
    { least: 9 },
  );
  expect(run.error).toBeNull();
  expect(await runner.output(run, "big")).toBe('id,amount,note\r\nx,"9,5",\r\n');
  expect(await runner.output(run, "own")).toBe(await runner.output(run, "big"));
  expect(await runner.output(run, "share")).toMatch(/^id,amount,note,of\r\n0,"0,250",é+,1\/9\r\n/);
  expect(JSON.stringify(await runner.trace(run))).toContain("30,001 rows in, 1 row out.");
});

test("a streamed result is checked against the columns that its stage declares", async () => {
  const artifact_defs = [{ id: "kept", format: "csv", columns: [{ name: "id", type: "number" }] }];
  const run = await onLongUpload([stage("kept", "table_filter", { condition: "true" }, "csv", { artifact_defs })]);
  expect(run.error).toMatchObject({
    code: "artifact_format_mismatch",
    message: 'The result does not fit kept. Row 30001, column "id": expected a number, got "x".',
  });
});

test("an append takes every table, large or skipped, and keeps the columns that the canvas promised", async () => {
  const made = (id: string, rows: string, columns?: unknown, keys = {}) => ({
    ...source(rows, columns),
    id,
    artifact_inputs: [],
    ...keys,
  });
  const artifact_inputs = ["large", "skipped", "small"].map((id) => ({ id, from: `${id}.rows`, optional: true }));
  const measures = [{ kind: "count" }, { kind: "max", column: "cost" }, { kind: "distinct", column: "note" }];
  const run = await runner.saveAndRun([
    made("large", 'Array.from({ length: 100000 }, (_, i) => ({ team: "team " + i, cost: i }))'),
    made("skipped", '[{ note: "x" }]', ["note"], { run_if: "false" }),
    made("small", '[{ cost: 0.5, Team: "b" }]', [{ name: "cost", type: "number" }, "Team"]),
    stage("all", "table_append", { source_column: "from" }, "csv", { artifact_inputs }),
    stage("totals", "table_group", { by: ["from"], measures }),
  ]);
  expect(await runner.output(run, "totals")).toMatch(/distinct_note\s+large,100000,99999,0\s+small,1,0.5,0\s*$/);
});

test("an append takes each file of a field of many", async () => {
  const input_schema = [{ id: "months", type: "file", format: "csv", multiple: true, required: true }];
  const app = await runner.save([stage("all", "table_append", { source_column: "file" })], { input_schema });
  const months = [await uploadFile(user, "jan.csv", "a,b\n1,2\n"), await uploadFile(user, "feb.csv", "b,a\n4,3\n")];
  const run = await runner.run(app, { input: { months } });
  expect(await runner.output(run, "all")).toMatch(/^a,b,file\s+1,2,jan.csv\s+3,4,feb.csv\s*$/);
});
