import { describe, expect, it } from "vitest";
import { renameInScript, scriptFacts } from "./script.ts";

const node = (script_code: string) => ({ script_lang: "node", script_code }) as const;
const python = (script_code: string) => ({ script_lang: "python", script_code }) as const;
const inNode = (body: string) => node(`export default async function (ctx) {\n${body}\n}`);
const inPython = (body: string) => python(`def main(ctx):\n${body.replace(/^/gm, "    ")}\n`);

function named(script: Parameters<typeof scriptFacts>[0]): string {
  return scriptFacts(script)
    .references.map(({ group, name }) => `${group}.${name}`)
    .join(" ");
}

describe("JavaScript", () => {
  it.each([
    ["ctx.input.a + ctx.artifacts.b.length", "input.a artifacts.b"],
    ["ctx?.input?.['a']; ctx['input'][`b`]; ctx.input /* why */ .c", "input.a input.b input.c"],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a script's text
    ["`Hello ${ctx.input.a}`", "input.a"],
    ["const { a, b: c, d = 1, 'e': f, g: { h }, ...rest } = ctx.input", "input.a input.b input.d input.e input.g"],
    ["const { input, artifacts: ports } = ctx; input.a; ports.b", "input.a artifacts.b"],
    ["const x = 1, form = ctx.input ?? {}; form.a; 'b' in form", "input.a input.b"],
    ["function greet(form) { return form.a } greet(ctx.input); greet(ctx.input)", "input.a"],
    ["const form = { b: 1, ...ctx.input }; form.a + form.b; ctx.input.c ??= 2", "input.a input.c"],
    ["const usual = { b: 1 }; const form = { ...usual, c: 2, ...ctx.input }; form.a + form.b + form.c", "input.a"],
    ["const copy = { ...ctx.input, a: ctx.input.a }; copy.a", "input.a"],
    [
      "const { a, ...rest } = ctx.input; rest.b; structuredClone(ctx.input).c; Object.assign({}, ctx.input).d",
      "input.a input.b input.c input.d",
    ],
    ["const count = ({ artifacts }) => artifacts.a; count(ctx)", "artifacts.a"],
    ["rows.map(() => { return { z: ctx.input.a } }); const b = 1; return { b, 'c': 2 }", "input.a result.b result.c"],
  ])("sees the names in %s", (body, names) => expect(named(inNode(body))).toBe(names));

  it.each([
    "// ctx.input.a\n/* ctx.input.b */ 'ctx.input.c'; /ctx.input.d/",
    "rows.map((ctx) => ctx.input.a); rows.map(ctx => ctx.input.a)",
    "{ const ctx = other; ctx.input.a } for (const ctx of rows) ctx.input.b; try {} catch (ctx) { ctx.input.c }",
    "const other = { m(ctx) { return ctx.input.a } }; other.ctx.input.b; ctx.item.input.c",
    "let form = ctx.input; form = other; form.a",
    "let form = ctx.input; ({ form } = other); form.a",
    "ctx.input.a = 1; ctx.input.a",
    "const form = { ...defaults, ...ctx.input }; form.a",
    "const usual = {}; usual.a = 1; const form = { ...usual, ...ctx.input }; form.a",
    "const usual = {}; fill(usual); const form = { ...usual, ...ctx.input }; form.a",
    "const usual = { ...more }; const form = { ...usual, ...ctx.input }; form.a",
    "function run(usual = {}) { return { ...usual, ...ctx.input }.a } run({ a: 1 })",
    "const form = { ...ctx.artifacts, ...ctx.input }; form.a",
    "Object.assign(ctx.input, defaults); ctx.input.a",
    "ctx.input = { ...ctx.input, a: 1 }; ctx.input.a",
    "ctx.input.hasOwnProperty(key); ctx.input[key]; ctx.input['a' + key]; const { [key]: value } = ctx.input",
    "function show(thing) { return thing.a } show(ctx.input); show(other)",
    "return { ...others, a: 1 }",
    "ctx.input.a +",
  ])("claims nothing of %s", (body) => expect(named(inNode(body))).toBe(""));

  it.each([
    "export default ({ input: { a } }) => ({ b: a })",
    "export default context => context.input.a",
    "const run = async (c) => { c.input.a }; export default run;",
    "function run({ input }) { input.a } export { run as default };",
  ])("finds the entry of %s", (code) => expect(named(node(code))).toContain("input.a"));

  it("renames a read and leaves the script's own variables alone", () => {
    const script = inNode("const { a } = ctx.input; return { a, b: ctx.input['a'] + ctx.artifacts.a };");
    expect(renameInScript(script, "input", "a", "z")).toContain(
      "const { z: a } = ctx.input; return { a, b: ctx.input['z'] + ctx.artifacts.a };",
    );
    expect(renameInScript(script, "result", "a", "z")).toContain("return { z: a, b:");
  });
});

describe("Python", () => {
  it.each([
    ['ctx.input["a"] + ctx.artifacts[\'b\'][0]["c"]', "input.a artifacts.b"],
    ['ctx.input.get("a", 1)\n"b" in ctx.input\n"c" not in ctx.input', "input.a input.b input.c"],
    ["f\"Hello {ctx.input['a']}\"", "input.a"],
    ['form: dict = ctx.input or {}\nprint(form["a"], form=1)', "input.a"],
    ['form = {"b": 1, **ctx.input}\nform.get("a", form["b"])', "input.a"],
    ['usual = {"b": 1}\nform = {**usual, **ctx.input}\nform.get("a", form["b"])', "input.a"],
    ['usual = other = {}\nother["a"] = 1\nform = {**usual, **ctx.input}\nform["a"] + ctx.input["c"]', "input.c"],
    ['other = usual = {}\nother["a"] = 1\nform = {**usual, **ctx.input}\nform["a"] + ctx.input["c"]', "input.c"],
    ['dict(ctx.input).get("a")\nform = ctx.input.copy()\nform.get("b")\ndict(ctx.input, c=1)["c"]', "input.a input.b"],
    ['def greet(form):\n    return form["a"]\ngreet(ctx.input)', "input.a"],
    ['[row for row in ctx.artifacts["a"]]\nreturn {"b": 1, "c": {"d": 2}}', "artifacts.a result.b result.c"],
  ])("sees the names in %s", (body, names) => expect(named(inPython(body))).toBe(names));

  it.each([
    '# ctx.input["a"]\n\'ctx.input["b"]\'\n"""ctx.input["c"]"""',
    '[ctx.input["a"] for ctx in rows]\nsum(ctx.input["b"] for _, ctx in rows)\nlambda ctx: ctx.input["c"]',
    'def inner(ctx):\n    return ctx.input["a"]',
    'form = ctx.input\nfor form in rows:\n    form["a"]',
    'form, other = other, ctx.input\nform["a"]',
    'ctx.input["a"] = 1\nctx.input["a"]',
    'ctx.input.setdefault("a", 1)\nctx.input["a"]',
    'ctx.input.items()\nctx.input[key]\nctx.input.get(key)\nctx.input[f"a{n}"]\nctx.input["a" + key]',
  ])("claims nothing of %s", (body) => expect(named(inPython(body))).toBe(""));
});

it("parses a text once, whichever stage holds it", () => {
  expect(scriptFacts(inNode("ctx.input.once"))).toBe(scriptFacts(inNode("ctx.input.once")));
});

it.each([
  `function f(c) { c.input.a } ${"{ const ctx = 1; }".repeat(2500)} ${"f(ctx);".repeat(5000)}`,
  `function f(c) { c.input.a } f(${"ctx,".repeat(20_000)} 1)`,
  `const a0 = ctx.input; ${Array.from({ length: 4000 }, (_, n) => `const a${n + 1} = a${n};`).join("")} a4000.a`,
])("gives up on a script that is too tangled, and then promises nothing (%#)", (body) => {
  expect(scriptFacts(inNode(body)).hidden).toContain("input");
});

it("follows a long script that passes its context around", () => {
  const helpers = Array.from({ length: 100 }, (_, n) => `function f${n}(ctx) { return ctx.input.a } f${n}(ctx);`);
  expect(scriptFacts(inNode(helpers.join("\n"))).references).toHaveLength(100);
});

it("knows a key however it is written", () => {
  const { strings, names } = scriptFacts(
    inNode(String.raw`use({ 'Owner\'s': 1, 'Size 5"': 1, "caf\u00e9": 1, 2024: 1 })`),
  );
  expect([...strings, ...names]).toEqual(expect.arrayContaining(["Owner's", 'Size 5"', "café", "2024"]));
});

it("does not claim to know the columns that a CSV writer is given", () => {
  expect(scriptFacts(inPython('out.writerow("a b".split())')).spellsOutKeys).toBe(false);
});
