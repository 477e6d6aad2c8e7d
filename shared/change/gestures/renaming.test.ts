import { describe, expect, it } from "vitest";
import type { AppDefinition } from "../../app/definition.ts";
import { readDefinition } from "../../app/read-definition.ts";
import { validate } from "../../app/validate.ts";
import { renameField } from "../rename.ts";
import { stageOf, unwrap } from "../testing/sample-app.ts";
import { type Gesture, updateStage } from "../update.ts";
import { applyFix } from "./apply-fix.ts";
import { nameArtifact } from "./artifacts.ts";
import { clipOf, paste, withNewUids } from "./clipboard.ts";
import { labelField, scriptMissingField } from "./fields.ts";
import { inSteps } from "./keep-starters.ts";
import { labelOption } from "./options.ts";
import { renameData, renamingColumns, scriptLeftBehind } from "./rename-data.ts";
import { nameStage } from "./stages.ts";
import { edited, errorsIn, pipeline, portsOf } from "./testing/pipeline.ts";

interface Written {
  id: string;
  [key: string]: unknown;
}

/** Each field's and stage's uid is its id. */
function appOf(fields: Written[], stages: Written[], examples: object[] = []): AppDefinition {
  const keyed = (part: Written): Written => ({ uid: part.id, ...part });
  return unwrap(readDefinition({ name: "Test", input_schema: fields.map(keyed), stages: stages.map(keyed), examples }));
}

function sound(definition: AppDefinition): AppDefinition {
  expect(errorsIn(definition)).toEqual([]);
  return definition;
}

const taking = (...froms: string[]) => ({ artifact_inputs: froms.map((from) => ({ from })) });
const agent = (id: string, rest: object = {}): Written => ({
  id,
  goal: "Work.",
  artifact_inputs: [],
  artifact_defs: [{ id: "text", format: "markdown" }],
  ...rest,
});
const script = (id: string, body: string, rest: object = {}): Written => ({
  id,
  stage_type: "script",
  script_code: `export default (ctx) => (${body});`,
  artifact_inputs: [],
  artifact_defs: [{ id: "text", format: "markdown" }],
  ...rest,
});
const tool = (id: string, name: string, args: object, ...froms: string[]): Written => ({
  id,
  stage_type: "tool",
  tool: name,
  arguments: args,
  ...taking(...froms),
  artifact_defs: [{ id, format: name === "chart" ? "image" : "csv" }],
});

describe("an id", () => {
  const greeting = appOf(
    [{ id: "name", label: "Name", type: "text" }],
    [script("greet", '{ text: "Hello " + ctx.input.name }')],
  );

  it("stays when a script reads it", () => {
    expect(sound(labelField("name", "Full name")(greeting)).input_schema).toMatchObject([
      { id: "name", label: "Full name" },
    ]);
  });

  it("follows a label that passes through a word which a script merely has", () => {
    const app = appOf(
      [{ id: "text", label: "Text", type: "text" }],
      [script("greet", "{ text: [].map((city) => city) }")],
    );
    const typed = inSteps(labelField("text", "City"), labelField("text", "City hall"))(app);
    expect(typed.input_schema[0]?.id).toBe("city_hall");
  });

  it("stays once a version has it", () => {
    const saved = pipeline();
    const named = edited(
      labelField("icp", "Profile", saved),
      nameStage("enrich", "Study", saved),
      nameArtifact("draft", "drafts", "Mail", saved),
    );
    expect([
      named.input_schema[0]?.id,
      stageOf(named, "enrich").id,
      stageOf(named, "draft").artifact_defs[0]?.id,
    ]).toEqual(["icp", "enrich", "drafts"]);
  });

  it("stays on a script's port and artifact", () => {
    const named = sound(edited(nameArtifact("find", "leads", "Firms"), nameArtifact("drop", "fresh", "New ones")));
    expect(portsOf(named, "drop")).toMatchObject({ leads: "find.firms" });
    expect(portsOf(named, "enrich")).toEqual({ fresh: "drop.fresh" });
  });

  it("is held back while a script reads it in a way that no error would show", () => {
    const reading = (body: string) => appOf([{ id: "name", type: "text" }], [script("greet", `{ text: ${body} }`)]);
    const bodies = [
      '["name"].map((key) => ctx.input[key])',
      '["who"].map((name) => ctx.input[name])',
      "ctx.input.name",
    ];
    expect(bodies.map((body) => scriptMissingField(reading(body), "name", "who")?.id)).toEqual([
      "greet",
      undefined,
      undefined,
    ]);
  });

  it("that is changed by hand leaves an error, whose fix finds the field by its label", () => {
    const renamed = renameField(greeting, "name", "who");
    const [problem] = validate(renamed);
    expect(problem?.message).toBe(
      "Greet reads the field `name` on line 1, but the form has no such field. Did you mean `who`?",
    );
    expect(problem?.fix && stageOf(sound(applyFix(problem.fix)(renamed)), "greet")).toMatchObject({
      script_code: expect.stringContaining("ctx.input.who"),
    });
  });
});

describe("an option", () => {
  const tone = { id: "tone", type: "select", options: ["Formal", "Casual"], default: "Formal" };

  it("is reworded in all that compares with it, and nowhere else", () => {
    const app = appOf(
      [tone, { id: "topics", type: "multiselect", options: ["Formal"], show_if: "'Formal' == tone" }],
      [agent("write", { run_if: 'input.tone != "Formal" || topics.includes("Formal")' })],
      [
        {
          id: "one",
          input: { tone: "Formal", topics: ["Formal"] },
          checks: [{ artifact: "write.text", kind: "condition", value: 'input.tone == "Formal"' }],
        },
      ],
    );
    const reworded = sound(labelOption("tone", "Formal", 'Very "formal"')(app));
    expect(reworded).toMatchObject({
      input_schema: [{ default: 'Very "formal"' }, { show_if: '"Very \\"formal\\"" == tone' }],
      stages: [{ run_if: 'input.tone != "Very \\"formal\\"" || topics.includes("Formal")' }],
      examples: [
        {
          input: { tone: 'Very "formal"', topics: ["Formal"] },
          checks: [{ value: 'input.tone == "Very \\"formal\\""' }],
        },
      ],
    });
    expect(sound(labelOption("topics", "Formal", "Law")(app))).toMatchObject({
      stages: [{ run_if: 'input.tone != "Formal" || topics.includes("Law")' }],
      examples: [{ input: { tone: "Formal", topics: ["Law"] } }],
    });
  });

  it.each([
    script("pick", '{ text: ctx.input.tone === "Formal" ? "Sir" : "Hi" }'),
    script("lower", '{ text: ctx.input.tone.toLowerCase() === "formal" ? "Sir" : "Hi" }'),
    script("begin", '{ text: ctx.input.tone.startsWith("F") ? "Sir" : "Hi" }'),
    { id: "child", stage_type: "app", app_id: "app_1", input: { tone: "{{tone}}" } },
  ])("keeps its value for the stage $id", (stage) => {
    expect(labelOption("tone", "Formal", "Polite")(appOf([tone], [stage])).input_schema[0]).toMatchObject({
      options: [{ label: "Polite", value: "Formal" }, {}],
    });
  });
});

describe("a condition", () => {
  const fields = [
    { id: "tone", type: "select", options: ["Formal", "Casual"] },
    { id: "stars", type: "radio", options: ["1", "5"] },
    { id: "topics", type: "multiselect", options: ["Law", "Tax"] },
    { id: "count", type: "number" },
    { id: "urgent", type: "boolean" },
    { id: "due", type: "date" },
    { id: "note", type: "text" },
  ];
  const errorsOf = (run_if: string): string[] => errorsIn(appOf(fields, [agent("write", { run_if })]));

  it.each([
    'tone == "Formal" && tone != "" && tone != null && tone.includes("orm")',
    'stars == 5 || stars >= 3 || topics.includes("Tax") || topics[0] == "Law" || topics.length > 1',
    'count == "5" || count > -1 || urgent == false || due >= "2027-01-31" || due > "2027" || note > 3 || note == tone',
  ])("may say %s", (condition) => expect(errorsOf(condition)).toEqual([]));

  it.each([
    'tone == "formal"',
    'tone != "Terse"',
    "tone > 3",
    "tone == true",
    "stars == 3",
    'topics.includes("La")',
    'topics == "Law"',
    'count == "many"',
    'urgent == "true"',
    'due == "soon"',
    "note == true",
  ])("may not say %s", (condition) => expect(errorsOf(condition)).toHaveLength(1));

  it("that is pasted and only asks for a tick brings its own tick box", () => {
    const source = appOf([{ id: "tone", type: "boolean" }], [agent("write", { run_if: "!tone" })]);
    const pasted = sound(paste(withNewUids(clipOf(source, new Set(["write"]))), { x: 0, y: 0 })(appOf(fields, [])));
    expect(pasted.stages[0]?.run_if).toBe("!tone_2");
    expect(pasted.input_schema.at(-1)).toMatchObject({ id: "tone_2", type: "boolean" });
  });
});

describe("a column", () => {
  const columns = [
    { name: "city", options: ["Lyon", "Oslo"] },
    { name: "length", type: "number" },
  ];
  const file = { id: "orders", type: "file", format: "csv", columns };
  const report = appOf(
    [file, { ...file, id: "others" }],
    [
      { id: "review", stage_type: "human", ...taking("input.orders") },
      tool(
        "near",
        "table_filter",
        { condition: 'item.city == "Lyon" && item.length < orders.length' },
        "review.orders",
      ),
      tool("both", "table_join", { on: [{ column: "city" }] }, "near.near", "input.others"),
      tool("sums", "table_group", { by: ["city"], measures: [{ kind: "sum", column: "length" }] }, "both.both"),
      tool("top", "table_sort", { by: [{ column: "sum_length" }] }, "sums.sums"),
      tool("bars", "chart", { labels: "city", values: ["sum_length"] }, "top.top"),
      tool("few", "table_pick", { columns: [{ column: "city", as: "place" }] }, "top.top"),
      agent("visit", {
        goal: "Visit {{item.city}}, not the city of {{others.[0].city}}.",
        artifact_inputs: [{ from: "top.top", columns: ["city"] }, { from: "input.others" }],
        for_each: { over: "top", keep_columns: ["city"] },
        artifact_defs: [{ id: "notes", format: "csv", columns: ["note"] }],
      }),
      agent("end", { goal: "{{notes.[0].city}} {{few.[0].place}}", ...taking("visit.notes", "few.few") }),
    ],
    [
      {
        id: "one",
        input: { orders: { name: "a.csv", text: "City;length\nLyon;3\n" } },
        checks: [{ artifact: "top.top", kind: "condition", value: 'row.city != "Lyon"' }],
      },
    ],
  );

  it("is renamed through reviews, table tools, loops, needs and examples", () => {
    expect(sound(renameData("input.orders", { path: ["city"], to: "Home town" })(sound(report)))).toMatchObject({
      stages: [
        {},
        { arguments: { condition: 'item["Home town"] == "Lyon" && item.length < orders.length' } },
        { arguments: { on: [{ column: "Home town", equals: "city" }] } },
        { arguments: { by: ["Home town"] } },
        {},
        { arguments: { labels: "Home town" } },
        { arguments: { columns: [{ column: "Home town", as: "place" }] } },
        {
          goal: "Visit {{item.[Home town]}}, not the city of {{others.[0].city}}.",
          for_each: { keep_columns: ["Home town"] },
        },
        { goal: "{{notes.[0].[Home town]}} {{few.[0].place}}" },
      ],
      examples: [
        {
          input: { orders: { text: "Home town;length\nLyon;3\n" } },
          checks: [{ value: 'row["Home town"] != "Lyon"' }],
        },
      ],
    });
  });

  it("takes with it the columns that are named after it, and is not taken for a table's length", () => {
    const renamed = sound(renameData("input.orders", { path: ["length"], to: "size" })(report));
    expect(stageOf(renamed, "near")).toMatchObject({
      arguments: { condition: 'item.city == "Lyon" && item.size < orders.length' },
    });
    expect(stageOf(renamed, "bars")).toMatchObject({ arguments: { values: ["sum_size"] } });
  });

  it("has its allowed values reworded downstream", () => {
    expect(sound(renameData("input.orders", { path: ["city"], value: "Lyon", to: "Lyons" })(report))).toMatchObject({
      stages: expect.arrayContaining([
        expect.objectContaining({ arguments: { condition: expect.stringContaining('item.city == "Lyons"') } }),
      ]),
      examples: [{ input: { orders: { text: "City;length\nLyons;3\n" } }, checks: [{ value: 'row.city != "Lyons"' }] }],
    });
  });

  it("that a table tool names is followed too", () => {
    const call: Gesture = (app) =>
      updateStage(app, "few", (stage) => ({ ...stage, arguments: { columns: [{ column: "city", as: "spot" }] } }));
    expect(stageOf(sound(renamingColumns("few", call)(report)), "end")).toMatchObject({
      goal: "{{notes.[0].city}} {{few.[0].spot}}",
    });
  });

  it("is renamed past a script that hands it on unread", () => {
    const renamed = sound(edited(renameData("find.leads", { path: ["website"], to: "site" })));
    expect(stageOf(renamed, "drop").artifact_defs[0]?.columns).toEqual([{ name: "company" }, { name: "site" }]);
  });

  it("that a script reads leaves an error", () => {
    expect(errorsIn(edited(renameData("find.leads", { path: ["company"], to: "firm" })))).toEqual([
      "Drop customers needs the column `company`, which Find companies does not produce. Its code uses `company`: change the code, then what the port needs.",
    ]);
  });

  describe("in rows that a script hands on without declaring them", () => {
    const rename = { path: ["city"], to: "town" };
    const after = (rows: string, ...later: Written[]) =>
      appOf(
        [file],
        [
          script("keep", `{ rows: ctx.artifacts.orders.${rows} }`, {
            ...taking("input.orders"),
            artifact_defs: [{ id: "rows", format: "csv" }],
          }),
          tool("top", "table_sort", { by: [{ column: "city" }] }, "keep.rows"),
          agent("visit", { goal: "Visit {{item.city}}.", ...taking("top.top"), for_each: { over: "top" } }),
          ...later,
        ],
      );

    it.each([
      ["slice(1)", "town"],
      ["filter((row) => row.city)", "town"],
      ["map((row) => ({ ...row, seen: true }))", "town"],
      ["map((row) => ({ city: row.town }))", "city"],
    ])("by %s is then called %s", (rows, name) => {
      expect(scriptLeftBehind(after(rows), "input.orders", rename)).toBeUndefined();
      expect(renameData("input.orders", rename)(after(rows)).stages.slice(1)).toMatchObject([
        { arguments: { by: [{ column: name }] } },
        { goal: `Visit {{item.${name}}}.` },
      ]);
    });

    it("is held back for a script that reads it there, or that may be making it anew", () => {
      const reader = script("read", "{ text: ctx.artifacts.top[0].city }", taking("top.top"));
      const apps = [after("slice(1)", reader), after("map((row) => ({ city: row.city }))")];
      expect(apps.map((app) => scriptLeftBehind(app, "input.orders", rename)?.id)).toEqual(["read", "keep"]);
    });
  });

  it.each([
    ["python", '"{city:>9}".format(**row)', undefined],
    ["python", '"%(city)s" % row', undefined],
    ["python", 'row["city"].lower() == "lyon"', "Lyon"],
    ["node", "/^(Lyon|Oslo)$/.test(row.city)", "Lyon"],
  ])("that %s code uses as in %s leaves an error", (script_lang, use, value) => {
    const script_code =
      script_lang === "node"
        ? `export default (ctx) => ({ text: ctx.artifacts.orders.map((row) => ${use}).join() });`
        : `def main(ctx):\n    return {"text": str([${use} for row in ctx.artifacts["orders"]])}`;
    const app = sound(appOf([file], [script("list", "", { script_lang, script_code, ...taking("input.orders") })]));
    expect(errorsIn(renameData("input.orders", { path: ["city"], value, to: "Other" })(app))).toHaveLength(1);
  });

  it("that a script makes leaves an error, or is held back where the code cannot be judged", () => {
    const making = (rows: string) =>
      appOf(
        [],
        [script("make", `{ rows: ${rows} }`, { artifact_defs: [{ id: "rows", format: "csv", columns: ["city"] }] })],
      );
    const rename = { path: ["city"], to: "town" };
    const [plain, parsed] = [making('[{ city: "Lyon" }]'), making("JSON.parse(text).map((city) => ({ city }))")];
    expect(errorsIn(renameData("make.rows", rename)(sound(plain)))).toEqual([
      expect.stringContaining("promises the column `town`"),
    ]);
    expect([plain, parsed].map((app) => scriptLeftBehind(app, "make.rows", rename)?.id)).toEqual([undefined, "make"]);
  });
});

describe("a property", () => {
  const place = { type: "object", properties: { city: { type: "string" } } };
  const schema = {
    type: "array",
    items: { type: "object", properties: { place, city: { type: "string" } }, required: ["place"] },
  };
  const find = agent("find", { artifact_defs: [{ id: "firms", format: "json", schema }] });
  const rename = renameData("find.firms", { path: ["place", "city"], to: "town" });

  it("is renamed at its own depth alone", () => {
    const visit = agent("visit", {
      goal: "{{item.place.city}} {{item.city}}",
      ...taking("find.firms"),
      for_each: { over: "firms" },
    });
    const checks = [{ artifact: "find.firms", kind: "equals", value: [{ place: { city: "a" }, city: "b" }] }];
    expect(sound(rename(appOf([], [find, visit], [{ id: "one", checks }])))).toMatchObject({
      stages: [{}, { goal: "{{item.place.town}} {{item.city}}" }],
      examples: [{ checks: [{ value: [{ place: { town: "a" }, city: "b" }] }] }],
    });
  });

  it("that a script reads leaves an error", () => {
    const first = script("first", "{ text: ctx.artifacts.firms[0].place.city }", taking("find.firms"));
    expect(errorsIn(rename(sound(appOf([], [find, first]))))).toEqual([
      expect.stringContaining("Its code uses `city`"),
    ]);
  });
});
