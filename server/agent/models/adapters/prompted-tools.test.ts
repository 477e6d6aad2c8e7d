import { afterAll, expect, it } from "vitest";
import { startScriptedModel } from "../../../../e2e/scripted-model/scripted-model.ts";
import { ModelClient } from "../client.ts";
import { createModel } from "../model.ts";

const server = await startScriptedModel();
afterAll(server.close);
const endpoint = { name: "Test", baseUrl: server.url, protocol: "chat", apiKey: null } as const;
const model = createModel(new ModelClient(endpoint), endpoint, "scripted", null);

const anything = { type: "object", propertyNames: { type: "string" }, additionalProperties: {} };
const tool = {
  name: "save",
  description: "Save it.",
  parameters: { type: "object", properties: { propertyNames: anything, list: { type: "array", items: {} } } },
};

async function ask(reply: string, keys = {}) {
  server.script([{ text: [...reply] }]);
  let shown = "";
  const { message } = await model.reply({
    ...{ system: "Work.", messages: [{ role: "user", text: "Go." }], tools: [tool], toolsInPrompt: true, refused: [] },
    ...keys,
    signal: new AbortController().signal,
    onDelta: ({ text }) => {
      shown += text;
    },
  });
  return { ...message, shown };
}

it.each([
  [
    '{"tool": "final_answer", "arguments": {"answer": "Line\\n\\u00e9 \\"one\\" \\ud83d\\ude00."}}',
    'Line\né "one" 😀.',
  ],
  ['```json\n{ "answer" : "Yes."}\n```', "Yes."],
  ["In plain words.", "In plain words."],
])("streams the text of %j, and none of the JSON around it", async (reply, text) => {
  expect(await ask(reply)).toMatchObject({ text, shown: text, calls: [] });
});

it.each([
  '{"tool": "save", "arguments": {"list": [1]}}',
  '<think>Hm.</think>\n```json\n{"tool": "save", "arguments": {"list": [1]}}\n```',
  'I will save it: {"tool": "save", "arguments": {"list": [1]}}',
  '<tool_call>\n{"name": "save", "arguments": {"list": [1]}}\n</tool_call>',
  '{"name": "save", "parameters": {"list": [1]}}',
  '{"arguments": {"list": [1]}, "tool": "save"}',
  '{"tool": "save", "list": [1]}',
])("reads a call in %j", async (reply) => {
  expect((await ask(reply)).calls).toMatchObject([{ name: "save", arguments: '{"list":[1]}' }]);
});

it.each(['{"answer": 42, "confidence": 0.9}', '{"name": "Lyon"}', 'Use {"tool": "hammer"} here.'])(
  "takes %j whole as the answer",
  async (reply) => {
    expect(await ask(reply)).toMatchObject({ text: reply, calls: [] });
  },
);

it("keeps the quotes of an answer that is declared to be a JSON string", async () => {
  expect((await ask('{"answer": "12"}', { answer: { shape: "JSON.", schema: { type: "string" } } })).text).toBe('"12"');
});

it("sends a native tool in terms that llama.cpp can make a grammar of", async () => {
  await ask("Done.", { toolsInPrompt: false });
  expect(server.requests[0].body.tools[0].function.parameters.properties).toEqual({
    propertyNames: { type: "object", additionalProperties: true },
    list: { type: "array", items: { description: "Any JSON value" } },
  });
});
