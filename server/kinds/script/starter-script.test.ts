import { pino } from "pino";
import { afterAll, expect, it } from "vitest";
import { FORMATS } from "../../../shared/app/data-type.ts";
import { readDefinition } from "../../../shared/app/read-definition.ts";
import { stageOf, unwrap } from "../../../shared/change/testing/sample-app.ts";
import { starterScript } from "../../../shared/kinds/script/starter-script.ts";
import { contentFromValue } from "../../platform/content/parse-content.ts";
import { createSandbox } from "../../platform/sandbox/sandbox.ts";

const sandbox = await createSandbox({ backend: "auto", log: pino({ level: "silent" }) });
afterAll(() => sandbox.close());

const ODD = 'Order "No"\n\u2028*/';
const ROW = { [ODD]: "00742", total: 3.5 };
const COLUMNS = [ODD, { name: "total", type: "number" }];
const SCHEMA = {
  type: "object",
  required: ["ok", "tone", "inner"],
  properties: {
    ok: { type: "boolean" },
    tone: { enum: ["warm", "cold"] },
    inner: { type: "object", required: ["score"], properties: { score: { type: "integer", minimum: 1 } } },
  },
};
const TABLES = [
  { id: "same", format: "csv", columns: COLUMNS },
  { id: "wider", format: "csv", columns: [...COLUMNS, "note", { name: "due", type: "date" }] },
];
const EVERYTHING = [
  ...FORMATS.map((format) => ({ id: format, format })),
  ...TABLES,
  { id: "verdict", format: "json", schema: SCHEMA },
];
// `class` is a keyword in both languages.
const TAKES = [{ id: "class", from: "input.orders" }];

const WIRINGS = {
  "no ports": { artifact_inputs: [], artifact_defs: EVERYTHING },
  "a table": { artifact_inputs: TAKES, artifact_defs: EVERYTHING },
  "each row of a table": { artifact_inputs: TAKES, artifact_defs: TABLES, for_each: { over: "class" } },
};

for (const language of sandbox.status.languages) {
  it.each(Object.entries(WIRINGS))(`a ${language} starter for %s returns valid artifacts`, async (_name, wiring) => {
    const definition = unwrap(
      readDefinition({
        name: "Starter",
        input_schema: [{ id: "orders", type: "file", format: "csv", columns: COLUMNS }],
        stages: [{ uid: "work", id: "work", stage_type: "script", script_lang: language, ...wiring }],
      }),
    );
    const stage = stageOf(definition, "work");
    if (stage.stage_type !== "script") throw new Error("The stage should be a script.");
    const session = sandbox.session();
    const result = await session.run(
      {
        language,
        code: starterScript(definition, stage),
        input: {},
        artifacts: { class: stage.for_each ? ROW : [ROW] },
        item: ROW,
        signal: new AbortController().signal,
        call: () => Promise.reject(new Error("A starter calls no tool.")),
        print: () => undefined,
      },
      "",
    );
    session.close();
    for (const artifact of stage.artifact_defs) {
      expect(await contentFromValue(Reflect.get(Object(result), artifact.id), artifact), artifact.id).toMatchObject({
        ok: true,
      });
    }
  });
}
