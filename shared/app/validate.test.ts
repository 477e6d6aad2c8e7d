import { describe, expect, test } from "vitest";
import type { Problem } from "./problem.ts";
import { agent, CAPABILITIES, read, review, table } from "./testing/documents.ts";
import { validate } from "./validate.ts";
import { structuralDamage } from "./validation/identity.ts";

type Written = Record<string, unknown>;

function problemsOf(stages: Written[], rest: Written = {}): Problem[] {
  return validate(read({ stages, ...rest }), CAPABILITIES);
}

/** A warning is marked with a question mark. */
function brief(problems: Problem[]): string[] {
  return problems.map(({ code, path, severity }) => `${code}${severity === "warning" ? "?" : ""} ${path}`);
}

const find = agent("find", { artifact_defs: [table("leads", ["company", { name: "fit", type: "number" }])] });
const taking = (port: Written, settings: Written = {}): Written =>
  agent("next", { artifact_inputs: [{ from: "find.leads", ...port }], ...settings });
const calling = (settings: Written): Written => ({
  id: "call",
  stage_type: "tool",
  tool: "http_request",
  artifact_defs: [{ id: "reply", format: "json" }],
  ...settings,
});

test("every problem is reported, errors first", () => {
  const stages = [
    agent("a", { goal: "Help", after: ["b"] }),
    agent("b", { goal: "Write about {{nothing}}" }),
    agent("b", { artifact_inputs: [{ from: "ghost.rows" }] }),
    agent("item"),
  ];
  expect(brief(problemsOf(stages, { name: " ", icon: "ab" }))).toEqual([
    "missing_name name",
    "bad_icon icon",
    "duplicate_id stages[2].id",
    "reserved_id stages[3].id",
    "cycle stages[0]",
    "unknown_name stages[1].goal",
    "unknown_source stages[2].artifact_inputs[0].from",
    "vague_goal? stages[0].goal",
  ]);
});

test("a review that is tied to no other stage gets a warning", () => {
  const loose = { ...review("check"), artifact_inputs: [] };
  expect(brief(problemsOf([find, loose]))).toEqual(["loose_review? stages[1].artifact_inputs"]);
  expect(problemsOf([loose, find])).toEqual([]);
});

test("a cycle names its stages in order, and is damage even in a draft", () => {
  const definition = read({ stages: [agent("a", { after: ["c"] }), agent("b"), agent("c"), agent("d")] });
  expect(structuralDamage(definition)).toEqual([
    { path: "stages[0]", message: expect.stringContaining("`a` → `b` → `c` → `a`") },
  ]);
});

test("a missing column is blamed on the stage that declares the table, past a review, with a fix", () => {
  const draft = agent("draft", {
    name: "Draft emails",
    artifact_inputs: [{ from: "check.leads", columns: ["email"] }],
  });
  const definition = read({ stages: [{ ...find, name: "Enrich" }, review("check"), draft] });
  const [source, , target] = definition.stages;
  expect(validate(definition)).toEqual([
    {
      severity: "error",
      code: "missing_column",
      path: "stages[2].artifact_inputs[0]",
      message: "Draft emails needs the column `email`, which Enrich does not produce.",
      place: { stage: target?.uid, port: target?.artifact_inputs[0]?.uid, key: "artifact_inputs" },
      fix: { kind: "add_column", stage: source?.uid, source: source?.artifact_defs[0]?.uid, column: { name: "email" } },
    },
  ]);
});

describe("an edge", () => {
  test.each<[Written, string[]]>([
    [{}, []],
    [{ format: "file" }, []],
    [{ columns: [{ name: "email", required: false }] }, []],
    [{ format: "json" }, ["format_mismatch"]],
    [{ columns: [{ name: "company", type: "number" }, "email"] }, ["column_type", "missing_column"]],
    [{ format: "markdown", columns: ["a", "A"] }, ["needless_columns", "duplicate_column", "format_mismatch"]],
  ])("from a table to the port %j has the problems %j", (port, codes) => {
    expect(problemsOf([find, taking(port)]).map(({ code }) => code)).toEqual(codes);
  });

  const given = {
    required: ["n", "rows"],
    properties: { n: { type: "integer" }, maybe: { type: "string" }, rows: { items: { required: ["id"] } } },
  };
  test.each<[Written, string[]]>([
    [{ required: ["n"], properties: { n: { type: "number" } } }, []],
    [{ required: ["maybe"] }, ["Next needs the property `maybe`, which Find does not promise."]],
    [{ properties: { n: { type: "string" } } }, ["Next needs the property `n` as string, but Find produces integer."]],
    [{ properties: { rows: { items: { required: ["name"] } } } }, [expect.stringContaining("`rows[].name`")]],
    [{ type: "array" }, ["Next needs its JSON as array, but Find produces object."]],
  ])("from JSON to the schema %j", (schema, messages) => {
    const source = agent("find", { artifact_defs: [{ id: "leads", format: "json", schema: given }] });
    expect(problemsOf([source, taking({ schema })]).map(({ message }) => message)).toEqual(messages);
  });

  test("from a source that declares no columns is left to the run", () => {
    const vague = agent("find", { artifact_defs: [table("leads")] });
    expect(brief(problemsOf([vague, taking({ columns: ["email"] })]))).toEqual([
      "unchecked_edge? stages[1].artifact_inputs[0]",
    ]);
  });

  test("from a stage that repeats carries an array of its JSON results", () => {
    const each = taking(
      {},
      { for_each: { over: "leads" }, artifact_defs: [{ id: "score", format: "json", schema: { type: "number" } }] },
    );
    const sum = agent("sum", { artifact_inputs: [{ from: "next.score", schema: { items: { type: "number" } } }] });
    expect(problemsOf([find, each, sum])).toEqual([]);
  });

  test.each([
    ["bypasses_review", { from: "find.leads" }, "check.leads"],
    ["unknown_source", { from: "fnid.leads" }, "find.leads"],
    ["unknown_source", { from: "check.lead" }, "check.leads"],
    ["unconnected_port", { id: "leads", from: "" }, "check.leads"],
  ])("with the problem %s can be rewired", (code, port, from) => {
    expect(problemsOf([find, review("check"), taking(port)])).toMatchObject([{ code, fix: { kind: "rewire", from } }]);
  });

  test("that feeds a review does not bypass it", () => {
    const check = review("check", { artifact_inputs: [{ from: "find.leads" }, { from: "next.next_out" }] });
    expect(problemsOf([find, taking({}), check])).toEqual([]);
  });

  test("may not take the id of a field that it does not carry", () => {
    expect(problemsOf([find, taking({})], { input_schema: [{ id: "leads", type: "text" }] })).toMatchObject([
      { code: "port_shadows_field" },
    ]);
  });
});

describe("a name", () => {
  const input_schema = [
    { id: "topic", type: "text" },
    { id: "period", type: "daterange" },
    { id: "brief", type: "file" },
  ];
  const problemsWith = (settings: Written): Problem[] =>
    problemsOf([find, review("check"), agent("side"), taking({ from: "check.leads" }, settings)], { input_schema });
  const each = { for_each: { over: "leads" } };

  test.each<[string, Written]>([
    ["{{topic}} {{input.topic}} {{period.from}} {{leads}} {{leads.[0].company}}", {}],
    ["{{stages.find.leads}} {{stages.check.response}} {{#if stages.find.failed}}x{{/if}}", {}],
    ["{{item.company}} {{leads.fit}}", { ...each, run_if: "leads.length > 0" }],
  ])("in scope is accepted: %s", (names, settings) => {
    expect(problemsWith({ goal: `Write three lines on ${names}`, ...settings })).toEqual([]);
  });

  test.each<[string, Written, Written]>([
    ["topc", {}, { code: "unknown_name", fix: { kind: "replace_name", from: "topc", to: "topic" } }],
    ["constructor", {}, { code: "unknown_name", fix: { kind: "add_field", id: "constructor" } }],
    ["period.form", {}, { fix: { from: "period.form", to: "period.from" } }],
    ["item.email", each, { fix: { kind: "add_column", column: { name: "email" } } }],
    ["item", {}, { code: "no_item" }],
    ["topic", { ...each, run_if: "item.fit > 5" }, { code: "no_item", path: "stages[3].run_if" }],
    ["stages.side.side_out", {}, { code: "unwired_artifact", fix: { kind: "connect", from: "side.side_out" } }],
    ["side_out", {}, { code: "unwired_artifact", fix: { kind: "connect", from: "side.side_out" } }],
    ["stages.side.failed", {}, { code: "not_upstream" }],
    ["stages.next.next_out", {}, { code: "not_upstream" }],
    ["stages.find.response", {}, { code: "unknown_name" }],
    ["stages.find.laeds", {}, { fix: { to: "stages.find.leads" } }],
    ["brief", {}, { code: "unwired_file", severity: "warning", fix: { kind: "connect", from: "input.brief" } }],
    ["How many", {}, { code: "bad_syntax", fix: { kind: "replace_tag", tag: "{{How many}}", to: "how_many" } }],
    ["Signature", {}, { code: "unknown_name", fix: { kind: "replace_name", to: "signature" } }],
    ["#each leads", {}, { code: "bad_syntax", place: { key: "goal" } }],
  ])("{{%s}} is a problem", (name, settings, problem) => {
    expect(problemsWith({ goal: `Write three lines on {{${name}}}`, ...settings })).toMatchObject([problem]);
  });
});

test.each<[string, Written[], string[]]>([
  ["no stages", [], ["no_stages? stages"]],
  ["no artifact", [agent("a", { artifact_defs: [] })], ["no_artifact? stages", "no_artifact? stages[0].artifact_defs"]],
  ["a blank goal", [agent("a", { goal: " " })], ["missing_goal stages[0].goal"]],
  ["a goal of filler", [agent("a", { goal: "Please do the thing and make it good" })], ["vague_goal? stages[0].goal"]],
  ["a second model", [agent("a", { model: "large", fallback: {} })], []],
  [
    "a second model that is the first",
    [agent("a", { provider: "Office", fallback: { provider: "office" } })],
    ["same_fallback? stages[0].fallback"],
  ],
  ["a goal in Chinese", [agent("a", { goal: "總結本週的銷售報告" })], []],
  ["a wait for nothing", [agent("a", { after: ["b"] })], ["unknown_stage stages[0].after[0]"]],
  ["a loop over no port", [agent("a", { for_each: { over: "x" } })], ["unknown_port stages[0].for_each.over"]],
  [
    "a loop over text",
    [agent("a"), agent("b", { for_each: { over: "a_out" } })],
    ["not_a_list stages[1].for_each.over"],
  ],
  [
    "a loop that makes images",
    [find, agent("b", { for_each: { over: "leads" }, artifact_defs: [{ id: "x", format: "image" }] })],
    ["ungatherable_artifact stages[1].artifact_defs[0].format"],
  ],
  [
    "an empty script in a language that the server lacks",
    [find, { id: "b", stage_type: "script", script_lang: "python" }],
    ["missing_script stages[1].script_code", "script_lang_unavailable? stages[1].script_lang"],
  ],
  [
    "a review that declares what it passes on",
    [
      find,
      review("b", { reviewers: ["sales"], artifact_inputs: [{ from: "find.leads" }], artifact_defs: [table("leads")] }),
    ],
    ["bad_reviewer stages[1].reviewers[0]", "duplicate_id stages[1].artifact_defs[0].id"],
  ],
  ["no child App", [find, { id: "b", stage_type: "app" }], ["missing_app stages[1].app_id"]],
  ["a skill that is not installed", [agent("a", { skills: ["search"] })], ["skill_not_installed? stages[0].skills[0]"]],
  [
    "a tool outside its skills",
    [agent("a", { tools: ["http_request", "x"] })],
    ["missing_skill stages[0].tools[0]", "unknown_tool stages[0].tools[1]"],
  ],
  ["a sound call", [calling({ arguments: { url: "https://x.example" } })], []],
  ["an unknown tool", [calling({ tool: "http_get" })], ["unknown_tool stages[0].tool"]],
  [
    "wrong arguments",
    [calling({ arguments: { ulr: "x", method: "FETCH", headers: { a: "{{gone}}" } } })],
    [
      "missing_argument stages[0].arguments.url",
      "unknown_argument stages[0].arguments.ulr",
      "bad_argument stages[0].arguments.method",
      "unknown_name stages[0].arguments.headers.a",
    ],
  ],
])("an App with %s", (_title, stages, expected) => {
  expect(brief(problemsOf(stages))).toEqual(expected);
});

test.each<[Written, string[]]>([
  [{ type: "text", required: true, default: "x" }, ["unused_field", "required_with_default"]],
  [{ type: "select" }, ["no_options"]],
  [{ type: "radio", options: ["a", "a"], default: "b" }, ["duplicate_option", "bad_default"]],
  [{ type: "number", min: 2, max: 1 }, ["empty_range"]],
  [{ type: "date", default: "2027-02-30" }, ["bad_default"]],
  [{ type: "file", columns: ["a"] }, ["needless_columns"]],
  [{ type: "text", show_if: "other == 1" }, ["unknown_name"]],
  [{ type: "text", show_if: "region != 1" }, ["circular_show_if"]],
  [{ type: "text", show_if: "a = 1" }, ["bad_syntax"]],
])("the field %j has the problems %j", (field, codes) => {
  expect(problemsOf([agent("a")], { input_schema: [{ id: "region", ...field }] }).map(({ code }) => code)).toEqual(
    codes,
  );
});

test("a field that a script mentions counts as used", () => {
  const script = { id: "a", stage_type: "script", script_code: "ctx.input.region", artifact_defs: [table("rows")] };
  expect(problemsOf([script], { input_schema: [{ id: "region", type: "text", required: true }] })).toEqual([]);
});

test("a script that names a wait or a last round's stage that it cannot see has an error", () => {
  function messagesOf(script_lang: string, expression: string): string[] {
    const script_code =
      script_lang === "node"
        ? `export default (ctx) => ({ out: ${expression} })`
        : `def main(ctx):\n    return {"out": ${expression}}`;
    const repeat = { from: "ask", until: "round == 2" };
    const artifact_defs = [{ id: "out", format: "json" }];
    return problemsOf([
      { id: "ask", stage_type: "script", script_lang, script_code, artifact_defs, repeat },
      { id: "payment", stage_type: "wait", callback: true },
    ]).flatMap(({ code, message }) => (code === "undeclared_in_script" ? message : []));
  }
  expect(messagesOf("node", "[ctx.callbacks.payment, ctx.previous?.ask.out, ctx.run.id, ctx.round]")).toEqual([]);
  expect(messagesOf("python", '[ctx.callbacks.get("payment"), ctx.previous["ask"]]')).toEqual([]);
  expect([...messagesOf("node", "ctx.previous?.payment"), ...messagesOf("python", 'ctx.callbacks["paymnt"]')]).toEqual([
    expect.stringContaining("`ctx.previous.payment`, but no such stage is in a loop with it."),
    expect.stringContaining("Did you mean `payment`?"),
  ]);
});
