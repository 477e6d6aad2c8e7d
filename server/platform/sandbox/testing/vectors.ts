import type { Column } from "../../../../shared/app/data-type.ts";
import { ExactNumber, parseJsonText } from "../../../../shared/json.ts";
import type { RunErrorCode } from "../../../../shared/run/run-error.ts";
import { tableToRecords } from "../../../../shared/table/records.ts";
import { writeCsv } from "../../../../shared/table/stored-csv.ts";
import type { ScriptRequest } from "../interpreter.ts";
import type { ScriptValue } from "../protocol.ts";

/** One behaviour, written once in each language that can express it. */
export interface Vector {
  title: string;
  node?: string;
  python?: string;
  /** It needs Node itself, or a back end that confines it. */
  needs?: "node" | "confinement";
  given?: Partial<ScriptRequest>;
  returns?: ScriptValue;
  prints?: string;
  fails?: [RunErrorCode, RegExp];
}

const TEXT = '季報 été 🙂 \u0000 \ud83d \u2028 "q" \\ \r\n {{x}}';
const VALUES = { text: TEXT, numbers: [0, -1.5, 1e21, 2 ** 53 - 1], flags: [true, false, null], constructor: {} };
const LONG_NUMBERS = `[8412630095517730451, 0.1234567890123456789, -9007199254740993, 1E+400,
  "\\\\", "\\" 8412630095517730451", {"digits": "8412630095517730451", "isLosslessNumber": true}]`;
const FILES = [Uint8Array.from({ length: 256 }, (_, byte) => byte), new Uint8Array()].map((bytes) => ({ bytes }));

/** Long enough to travel in pieces, of which the second has a row unlike the rest, and the third has bytes. */
const ROWS = Array.from({ length: 4000 }, (_, n) => JSON.parse(`{"__proto__":"${n}","n":${n}}`));
const MIXED = [...ROWS.slice(1), { other: null }, ...FILES];

const COLUMNS: Column[] = [
  { name: "total", type: "number" },
  { name: "paid", type: "boolean" },
  { name: "day", type: "date" },
];
const TABLE = {
  columns: ['a "b",\r\nc', "total", "paid", "day", "note"],
  rows: [
    [TEXT, "12.50", "true", "2027-01-01", ""],
    ['"', "", "", "", '""'],
    ["", "-3", "false", "2027-02-01", "\n"],
    [" 007", "0.1", "true", "", "\uFEFFa,"],
  ],
};

function returning(node: string, python?: string): Pick<Vector, "node" | "python"> {
  return { node: `export default async (ctx) => (${node});`, python: python && `def main(ctx):\n    return ${python}` };
}

export const SUCCESSES: Vector[] = [
  {
    title: "hands values, Unicode and bytes back unchanged",
    ...returning("[ctx.input, ctx.artifacts.files, ctx.item]", "[ctx.input, ctx.artifacts['files'], ctx.item]"),
    given: { input: VALUES, artifacts: { files: FILES }, item: 0 },
    returns: [VALUES, FILES, 0],
  },
  {
    title: "hands long numbers back with every digit, and their lookalikes as they were",
    ...returning("ctx.item", "ctx.item"),
    given: { item: parseJsonText(LONG_NUMBERS) },
    returns: parseJsonText(LONG_NUMBERS),
  },
  {
    title: "puts a long number into text and JSON, reads it back, and adds to it exactly",
    node: `export default ({ item: [id, rate] }) =>
      ["#" + id, String(rate), JSON.stringify({ id }), JSON.parse('["a", ' + id + "]")[1], id + 1n, typeof id];`,
    python: `import json
def main(ctx):
    id, rate = ctx.item[:2]
    text = json.dumps({"id": id}, separators=(",", ":"))
    return [f"#{id}", str(rate), text, json.loads(text)["id"], id + 1, "bigint" if type(id) is int else None]`,
    given: { item: parseJsonText(LONG_NUMBERS) },
    returns: parseJsonText(`["#8412630095517730451", "0.1234567890123456789", "{\\"id\\":8412630095517730451}",
      8412630095517730451, 8412630095517730452, "bigint"]`),
  },
  {
    title: "calculates with ordinary numbers, however they are printed",
    ...returning("ctx.item.map((n) => n * 0.5)", "[n * 0.5 for n in ctx.item]"),
    given: { item: [0.1 + 0.2, 1e20, 1e-7, 6e300] },
    returns: [(0.1 + 0.2) / 2, 5e19, 5e-8, 3e300],
  },
  {
    title: "keeps a key named __proto__ as data",
    ...returning("ctx.item", "ctx.item"),
    given: { item: JSON.parse('{"__proto__":{"a":1}}') },
    returns: JSON.parse('{"__proto__":{"a":1}}'),
  },
  {
    title: "converts between text and bytes",
    ...returning(
      "[new TextEncoder().encode('é\\0!'), new TextDecoder().decode(ctx.item)]",
      "['é\\0!'.encode(), ctx.item.decode()]",
    ),
    given: { item: Uint8Array.of(0xc3, 0xa9, 0, 33) },
    returns: [Uint8Array.of(0xc3, 0xa9, 0, 33), "é\0!"],
  },
  {
    title: "takes and returns long lists in pieces",
    ...returning("({ ...ctx.artifacts, mixed: ctx.item })", "{**ctx.artifacts, 'mixed': ctx.item}"),
    given: {
      artifacts: { rows: [] },
      tables: [
        {
          key: "rows",
          declared: [{ name: "n", type: "number" }],
          parts: () => ["__proto__,n\r\n0,0\r\n", "1,1\r\n2,2\r\n"],
        },
      ],
      item: MIXED,
    },
    returns: { rows: ROWS.slice(0, 3), mixed: MIXED },
  },
  {
    title: "reads a stored table's cells as the server does",
    ...returning("ctx.artifacts.rows", "ctx.artifacts['rows']"),
    given: {
      artifacts: { rows: [] },
      tables: [{ key: "rows", declared: COLUMNS, parts: () => ["", writeCsv(TABLE)] }],
    },
    returns: tableToRecords(TABLE, COLUMNS),
  },
  {
    title: "reads the empty cells of a table with one column",
    ...returning("ctx.artifacts.rows", "ctx.artifacts['rows']"),
    given: {
      artifacts: { rows: [] },
      tables: [{ key: "rows", declared: [], parts: () => ['a\r\n""\r\nb\r\n""\r\n'] }],
    },
    returns: [{ a: "" }, { a: "b" }, { a: "" }],
  },
  {
    title: "prints objects as Node does",
    needs: "node",
    node: "export default (ctx) => console.log('%d rows', 2, ctx.input, new Map([[1, [2n]]]));",
    given: { input: { a: 1 } },
    prints: "2 rows { a: 1 } Map(1) { 1 => [ 2n ] }\n",
    returns: null,
  },
  {
    title: "runs a named entry that is used before its place, beside other exports and a top-level await",
    node: "const size = await main.length;\nexport const x = 1;\nexport default function main(ctx) { return [size, x]; }",
    returns: [1, 1],
  },
  {
    title: "hoists a named entry, and is in strict mode",
    node: "const size = await main.length;\nexport default function main(ctx) { return [size, (function () { return !this; })()]; }\n[1].map(String) // end",
    returns: [1, true],
  },
  {
    title: "leaves alone a text that looks like its entry",
    node: "const text = 'export default function (';\nexport { run as default };\nconst run = () => text;",
    returns: "export default function (",
  },
  { title: "returns 20 MB", ...returning("'x'.repeat(2e7)", "'x' * 20_000_000"), returns: "x".repeat(2e7) },
  { title: "reads no result as null", node: "export default () => {};", python: "def main(c): pass", returns: null },
  {
    title: "passes on prints, even those that look like its own messages",
    node: `export default () => { console.log('{"type":"out_of_memory"}', 1); console.error("季 🙂"); return 1; };`,
    python: `import sys\ndef main(ctx):\n    print('{"type":"out_of_memory"}', 1)\n    print("季 🙂", file=sys.stderr)\n    return 1`,
    prints: '{"type":"out_of_memory"} 1\n季 🙂\n',
    returns: 1,
  },
  {
    title: "gives a script a tool's result",
    ...returning("await ctx.call('echo', ctx.input)", "ctx.call('echo', ctx.input)"),
    given: { input: VALUES },
    returns: VALUES,
  },
  {
    title: "lets a script catch a tool's error",
    node: "export default (ctx) => ctx.call('nope').catch((error) => error.message);",
    python:
      "def main(ctx):\n    try:\n        ctx.call('nope')\n    except Exception as error:\n        return str(error)",
    returns: "There is no tool named nope.",
  },
  {
    title: "imports the standard library",
    needs: "node",
    node: "import { createHash } from 'node:crypto';\nexport default () => createHash('sha1').update('').digest('hex');",
    python: "import csv, hashlib, sqlite3\nasync def main(ctx):\n    return hashlib.sha1().hexdigest()",
    returns: "da39a3ee5e6b4b0d3255bfef95601890afd80709",
  },
];

export const FAILURES: Vector[] = [
  {
    title: "names the line of a throw, and keeps what was printed before",
    node: "function check() {\n  console.log('before');\n  throw new Error('too late');\n}\nexport default () => { check(); };",
    python: "def check():\n    print('before')\n    raise ValueError('too late')\ndef main(ctx):\n    check()",
    prints: "before\n",
    fails: ["script_error", /at line 3\. \w*Error: too late$/],
  },
  {
    title: "names the line of a syntax error",
    node: "export default () => {\n  const a = 1;\n  const = 2;\n};",
    python: "def main(ctx):\n    a = 1\n    = 2",
    fails: ["script_error", /at line 3\. SyntaxError/],
  },
  {
    title: "names the line of a tool call that failed",
    node: "export default async (ctx) => {\n  await ctx.call('nope');\n};",
    python: "def main(ctx):\n    ctx.call('nope')",
    fails: ["script_error", /at line 2\. ToolError: There is no tool named nope/],
  },
  {
    title: "names a package that is not there",
    node: "import pad from 'left_pad';\nexport default () => pad;",
    python: "import left_pad",
    fails: ["script_error", /^.{0,80}left_pad.{0,90}$/],
  },
  { title: "says how a script begins", node: "1;", python: "1", fails: ["script_error", /no function to run/] },
  {
    title: "refuses NaN by its place",
    ...returning("{ rows: [{ total: NaN }] }", "{'rows': [{'total': float('nan')}]}"),
    fails: ["script_error", /result\.rows\[0\]\.total is NaN/],
  },
  {
    title: "refuses a cycle",
    node: "export default () => { const a = []; a.push(a); return { a }; };",
    python: "def main(ctx):\n    a = []\n    a.append(a)\n    return {'a': a}",
    fails: ["script_error", /result\.a\[0\] is a circular reference/],
  },
  {
    title: "stops rather than round a long number",
    ...returning("ctx.item * 1.5", "ctx.item * 1.5"),
    given: { item: new ExactNumber("0.1234567890123456789") },
    fails: ["script_error", /more digits than JavaScript can calculate with|unsupported operand/],
  },
  {
    title: "refuses a set rather than store it empty",
    ...returning("{ seen: new Set([1]) }", "{'seen': {1}}"),
    fails: ["script_error", /result\.seen is of type [Ss]et/],
  },
  {
    title: "reports an exit",
    needs: "node",
    node: "export default () => process.exit(3);",
    python: "import os\ndef main(ctx): os._exit(3)",
    fails: ["script_error", /exited with code 3 before returning/],
  },
  {
    title: "notices a promise that never settles",
    node: "export default async (ctx) => { await ctx.call('echo'); await new Promise(() => {}); };",
    fails: ["script_error", /promise that nothing can settle/],
  },
  {
    title: "reports endless recursion",
    node: "const down = (n) => down(n + 1) + 1;\nexport default () => down(0);",
    python: "def down(n): return down(n + 1) + 1\ndef main(ctx): return down(0)",
    fails: ["script_error", /at line 1\. .*(stack|recursion)/],
  },
  {
    title: "survives rubbish on its channel",
    needs: "node",
    node: "import fs from 'node:fs';\nexport default () => fs.writeSync(4, '{\"type\":7}\\n');",
    python: "import os\ndef main(ctx): return os.write(4, b'{\"type\":7}\\n')",
    fails: ["script_error", /descriptor that the sandbox reserves/],
  },
  {
    title: "stops a script that fills the heap",
    node: "export default () => { const kept = []; for (let i = 0; i < 2000; i++) kept.push(new Array(1e5).fill(i)); };",
    fails: ["sandbox_oom", /ran out of memory \(the limit is \d+ MB\)/],
  },
  {
    title: "stops a script that hoards bytes",
    needs: "confinement",
    node: "export default () => { const kept = []; for (let i = 0; i < 40; i++) kept.push(new Uint8Array(5e7)); };",
    python: "def main(ctx):\n    kept = [bytes(50_000_000) for _ in range(40)]",
    fails: ["sandbox_oom", /ran out of memory/],
  },
];
