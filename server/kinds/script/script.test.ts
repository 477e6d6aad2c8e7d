import { Readable } from "node:stream";
import { beforeEach, describe, expect, it, onTestFinished, type TestContext } from "vitest";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import { pipeline } from "../../../shared/change/gestures/testing/pipeline.ts";
import type { Json } from "../../../shared/json.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import type { StageContext, StageOutputs } from "../../kernel/stages/context.ts";
import { memory } from "../../platform/memory/budget.ts";
import { MB, SCRIPT_LIMITS } from "../../platform/sandbox/limits.ts";
import type { SandboxSession } from "../../platform/sandbox/sandbox.ts";
import { testSandbox } from "../../platform/sandbox/testing/test-sandbox.ts";
import { runScriptStage } from "./script.ts";

const open = testSandbox("quickjs");
const OUT: ArtifactDef = { uid: "u1", id: "out", format: "json" };
const ROWS: ArtifactDef = { uid: "u2", id: "rows", format: "csv", columns: [{ name: "total", type: "number" }] };

const FLOW = { run: { id: "run_1", url: "" }, callbacks: {} };

let session: SandboxSession;
let trace: TraceEntry[];

beforeEach(async (test) => {
  session ??= (await open(test)).session();
  trace = [];
});

function unused(): never {
  throw new Error("This script should not need that.");
}

function run(
  body: string,
  artifacts: ArtifactDef[] = [],
  lent: Partial<Omit<StageContext, "stage">> = {},
  within = session,
): Promise<StageOutputs> {
  const artifact_inputs = Object.keys(lent.storedPorts ?? {}).map((id) => ({ uid: id, id, from: `input.${id}` }));
  const stage = { uid: "u0", id: "work", position: { x: 0, y: 0 }, artifact_inputs, artifact_defs: artifacts };
  const script_code = `export default async (ctx) => { ${body} };`;
  return runScriptStage(
    {
      stage: { ...stage, stage_type: "script", script_lang: "node", script_code },
      definition: pipeline(),
      input: {},
      ports: {},
      storedPorts: {},
      approvesWrites: false,
      isRehearsal: false,
      owner: "",
      untimed: (work) => work(),
      scope: { values: {} },
      flow: FLOW,
      signal: new AbortController().signal,
      tools: [],
      trace: (entry) => trace.push(entry),
      ...{ step: unused, callTool: unused, ask: unused, memos: unused, reserve: unused, charge: unused },
      ...lent,
    },
    within,
  );
}

it("gives a script its fields, typed rows and item", async () => {
  const { rows } = await run("return { rows: [{ code: '00742', total: 3.5 }] };", [ROWS]);
  const outputs = await run("return { out: [ctx.input, ctx.artifacts.rows, ctx.item] };", [OUT], {
    input: { minimum: 0 },
    ports: rows && { rows: { type: ROWS, content: rows } },
    flow: { ...FLOW, item: rows && { type: ROWS, content: rows } },
  });
  const row = { code: "00742", total: 3.5 };
  expect(outputs.out).toEqual({ format: "json", value: [{ minimum: 0 }, [row], row] });
});

it.each<[string, ArtifactDef, RegExp]>([
  ["{ result: 1 }", OUT, /returned no "out".*no artifact for "result"/],
  ["{}", { ...OUT, id: "constructor" }, /returned no "constructor"/],
  ["[1]", OUT, /returned a list.*\{ "out": … \}/],
  ["undefined", OUT, /returned nothing/],
  ["{ rows: [{ total: 'many' }] }", ROWS, /"rows" does not fit.*total/],
])("names what is wrong with the result %s", async (result, artifact, message) => {
  await expect(run(`return ${result};`, [artifact])).rejects.toMatchObject({
    code: "artifact_format_mismatch",
    message: expect.stringMatching(message),
  });
});

it("traces prints from a script that fails", async () => {
  await expect(run("console.log('so far'); throw 1;")).rejects.toMatchObject({ code: "script_error" });
  expect(trace).toEqual([{ kind: "print", text: "so far" }]);
});

it("batches prints, and says when it leaves some out", async () => {
  await run("for (let i = 0; i < 2000; i++) console.log('x'.repeat(99));");
  const prints = trace.flatMap((entry) => (entry.kind === "print" ? [entry.text] : []));
  expect(prints.length).toBeLessThan(1000);
  expect(prints.join("\n")).toHaveLength(SCRIPT_LIMITS.printedChars - 1);
  expect(trace.filter((entry) => entry.kind === "notice")).toEqual([trace.at(-1)]);
});

it("names calls alike in any order, and counts identical ones", async () => {
  async function callsMadeWith(list: string): Promise<Map<string, number | undefined>> {
    const calls = new Map<string, number | undefined>();
    await run(`await Promise.all(${list}.map((args) => ctx.call('post', args)));`, [], {
      async callTool(name, _tool, _args, options) {
        calls.set(name, options?.occurrence);
        return { ok: true, value: null, standIn: false };
      },
    });
    return calls;
  }
  const first = await callsMadeWith("[{ a: 1, b: 2 }, { c: 3 }, { a: 1, b: 2 }]");
  expect([...first.values()]).toEqual([0, 0, 1]);
  expect(await callsMadeWith("[{ c: 3 }, { b: 2, a: 1 }, { a: 1, b: 2 }]")).toEqual(first);
});

it("passes a long table in and out whole, and names a late row's fault by its number", async () => {
  const rows = Array.from({ length: 4500 }, (_, n) => [`00${n}`, `${n}`]);
  const content = { format: "csv" as const, table: { columns: ["code", "total"], rows } };
  const ports = { rows: { type: ROWS, content } };
  expect(await run("return ctx.artifacts;", [ROWS], { ports })).toEqual({ rows: content });
  await expect(run("ctx.artifacts.rows[4200].total = 'x'; return ctx.artifacts;", [ROWS], { ports })).rejects.toThrow(
    'Row 4201, column "total"',
  );
});

it("streams a stored table cut anywhere, and gives an empty result its header", async () => {
  const table = {
    columns: ['a "b"\nc', "2026", "total"],
    rows: [
      ["é,\r\n", "x", "1.5"],
      ["", "y", ""],
    ],
  };
  const bytes = Buffer.from(writeCsv(table));
  const stored = {
    format: "csv" as const,
    name: "rows.csv",
    mime: "text/csv",
    size: bytes.length,
    rows: 2,
    blob_hash: "",
  };
  const storedPorts = {
    rows: { type: ROWS, stored, chunks: () => Readable.from(Array.from(bytes, (byte) => Uint8Array.of(byte))) },
  };
  expect(await run("return ctx.artifacts;", [ROWS], { storedPorts })).toEqual({ rows: { format: "csv", table } });
  expect(await run("return { rows: [] };", [{ ...ROWS, columns: undefined }], { storedPorts })).toMatchObject({
    rows: { table: { columns: table.columns, rows: [] } },
  });
});

describe("a script that starts again for want of memory", () => {
  const openNode = testSandbox("none");
  /** The first time, it holds 100 MB until it is ended. */
  const growing = (write: string): string => `console.log("began");
    const sent = await ctx.call("post", ${write});
    const held = Buffer.alloc(1e8, 1);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    await ctx.call("grown");
    return { out: [sent, held.length] };`;

  async function runShort(test: TestContext, write: string, journal: Map<string, Json>): Promise<StageOutputs> {
    const { limit } = memory;
    memory.limit = 50 * MB;
    const within = (await openNode(test)).session();
    onTestFinished(() => {
      memory.limit = limit;
      within.close();
    });
    const callTool: StageContext["callTool"] = async (name, _tool, value) => {
      journal.set(name, value);
      return { ok: true, value, standIn: false };
    };
    const tools = [{ name: "post", description: "", parameters: {}, effect: "write" as const }];
    return run(growing(write), [OUT], { tools, callTool, memos: async () => [] }, within);
  }

  it("comes to the same write, and prints nothing twice", async (test) => {
    const journal = new Map<string, Json>();
    const { out } = await runShort(test, "[Date.now(), Math.random()]", journal);
    const [write, ...rest] = journal.values();
    expect([out, rest]).toEqual([{ format: "json", value: [write, 1e8] }, [{}]]);
    expect(trace).toEqual([{ kind: "print", text: "began" }]);
  });

  it("fails rather than send a write that differs", async (test) => {
    const journal = new Map<string, Json>();
    await expect(runShort(test, "process.pid", journal)).rejects.toThrow("made other calls than before");
    expect(journal.size).toBe(1);
  });
});

it("gives undefined for a field left blank, and for no other", async () => {
  const blank = await run('return { out: [typeof ctx.input["ic" + "p"], "region" in ctx.input] };', [OUT]);
  expect(blank.out).toEqual({ format: "json", value: ["undefined", false] });
});

it.each([
  '"Hello " + ctx.input.name',
  '"Hello " + ctx.input.name?.trim()',
  'ctx.input.name === "gold" ? 20 : 0',
  'ctx.input.name ?? "you"',
])("fails %s when the form lacks that field", async (expression) => {
  await expect(run(`return { out: ${expression} };`, [OUT])).rejects.toThrow('The form has no field "name".');
});
