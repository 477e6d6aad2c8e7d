import { afterAll, describe, expect, it } from "vitest";
import type { ModelRequest } from "../../../e2e/scripted-model/request.ts";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import type { Traits } from "../../../e2e/scripted-model/traits.ts";
import { startLoopbackService } from "../../../e2e/support/loopback-service.ts";
import { uploadFile } from "../../entry/http/testing/upload-file.ts";
import { agent } from "../../kernel/testing/stages.ts";
import { startAgentBench } from "./testing/agent-bench.ts";

const service = await startLoopbackService();
const shop = service.route(() => ({ body: "In stock: 4317" }));
const bench = await startAgentBench({ STAGECRAFT_ALLOW_HOSTS: service.host });
afterAll(() => Promise.all([bench.close(), service.close()]));

const DOT = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const STOCK = { skills: ["http"], goal: `Fetch ${shop.url} and say how many are in stock.` };
const call = (tool: string, args: object) => JSON.stringify({ tool, arguments: args });
const answer = (value: unknown) => call("final_answer", { answer: value });

/** Makes up a figure unless the tool is described to it. */
function smallModel({ system, last }: ModelRequest): string {
  if (!system.includes("http_request")) return "10 items";
  return last.startsWith("Task:")
    ? call("http_request", { url: shop.url })
    : answer(`${/\d{4}/.exec(last.split("In stock")[1] ?? "")} items`);
}

async function provider(script: Parameters<typeof startScriptedModel>[0], traits: Traits) {
  const model = await startScriptedModel(script, traits);
  const { id } = await bench.user.trpc.models.saveProvider.mutate({ name: model.url, base_url: model.url });
  return { model, id, runner: bench.runner };
}

describe("a model without native tools", () => {
  it.each([
    ["dropped", "chat"],
    ["refused", "chat"],
    ["refused", "responses"],
  ] as const)("calls them through its prompt when they are %s over %s", async (tools, protocol) => {
    const work = await bench.run(smallModel, { stage: STOCK, server: { tools }, protocol });
    expect(await work.artifact()).toBe("4317 items");
    expect(await work.traced("tool")).toMatchObject([{ tool: "http_request", outcome: "ok" }]);
    expect(await work.traced("notice")).toMatchObject([{ text: expect.stringMatching(/described in the prompt/) }]);
    expect(work.model.requests.map(({ tools }) => tools)).toEqual([[], []]);
  });

  it("is held to a call or an answer, and sees a history that any chat template takes", async () => {
    const { model } = await bench.run(smallModel, { stage: STOCK, server: { tools: "dropped" } });
    const { messages, response_format } = model.requests[1].body;
    expect(messages.map(({ role }) => role).join()).toMatch(/^system(,user,assistant)+,user$/);
    const choices = response_format.json_schema.schema.anyOf.map(({ properties }) => properties.tool.const);
    expect(choices).toEqual(["http_request", "ask_user", "give_up", "final_answer"]);
    expect(JSON.stringify(response_format)).not.toMatch(/propertyNames|"additionalProperties":\{\}/);
  });

  it("gives a table as rows, and keeps a long number exact", async () => {
    const columns = ["city", "code"];
    const work = await bench.run(['[{"city": "Lyon, FR", "code": 12345678901234567890}]'], {
      stage: { artifact_defs: [{ id: "answer", format: "csv", columns }] },
      server: { tools: "dropped" },
    });
    expect(await work.artifact()).toContain('"Lyon, FR",12345678901234567890');
    expect(work.model.requests[0].system).not.toContain("CSV");
  });

  it("is not held to a rule about a value, which a grammar would keep by changing the value", async () => {
    const schema = { type: "object", properties: { count: { type: "integer", maximum: 1000 } } };
    const { run, model } = await bench.run(['{"count": 4317}'], {
      stage: { artifact_defs: [{ id: "answer", format: "json", schema }] },
      server: { tools: "dropped" },
    });
    expect(run.error?.code).toBe("artifact_format_mismatch");
    expect(JSON.stringify(model.requests.map(({ body }) => body.response_format))).not.toContain("1000");
  });

  it("can ask a person, and goes on after the answer", async () => {
    const work = await bench.run([call("ask_user", { question: "Which?" }), answer("Lyon.")], {
      stage: { goal: "Ask me which city, and name it." },
      server: { tools: "dropped" },
    });
    await work.answer("Lyon");
    expect([await work.artifact(), work.model.requests[1].last]).toEqual(["Lyon.", expect.stringContaining("Lyon")]);
  });

  it.each([
    [200, /^Result of http_request:\n\{"n":1\}\nlink: <\/next>$/],
    [422, /failed: 422 \{"n":1\}.*Mend the call/s],
    [404, /failed: 404 \{"n":1\}\nlink: <\/next>$/],
  ])("reads a %i without the usual headers, and is urged to mend only its arguments", async (status, shown) => {
    const { url } = service.route(() => ({ status, headers: { link: "</next>" }, body: { n: 1 } }));
    const script = [call("http_request", { url }), answer("Done.")];
    const { model } = await bench.run(script, { stage: STOCK, server: { tools: "dropped" } });
    expect(model.requests[1].last).toMatch(shown);
  });

  it("is sent back when it answers before it has called anything", async () => {
    const script = [answer("10 items"), call("http_request", { url: shop.url }), answer("4317 items")];
    const work = await bench.run(script, { stage: STOCK, server: { tools: "dropped" } });
    expect([await work.artifact(), work.model.requests[1].last]).toEqual([
      "4317 items",
      expect.stringMatching(/no tool/),
    ]);
  });

  it("serves chat, which offers it no tool for files until there is one", async () => {
    const { model, id, runner } = await provider(smallModel, { tools: "dropped" });
    await bench.user.trpc.models.setDefault.mutate({ id });
    const chat = await runner.call("POST", "/api/chats", {});
    const { messages } = await runner.call("POST", `/api/chats/${chat.id}/messages?wait=30`, { text: STOCK.goal });
    expect(messages.at(-1)).toMatchObject({ role: "assistant", text: "4317 items" });
    expect(model.requests[0].system).not.toMatch(/^- (read_document|table_filter|save_app) /m);
    await model.close();
  });

  it("is told of a broken call, which never becomes the answer", async () => {
    const work = await bench.run(['{"tool": "http_request", "arguments": {"url": ', answer("Done.")], {
      stage: STOCK,
      server: { tools: "dropped" },
    });
    expect(work.model.requests[1].last).toMatch(/not a valid JSON object/);
  });

  it.each(["dropped", "refused"] as const)("fails the stage when they are %s and it calls in no way", async (tools) => {
    const { run } = await bench.run(["10 items"], { stage: STOCK, server: { tools, schema: "ignored" } });
    expect(run).toMatchObject({
      artifacts: [],
      error: { message: expect.stringMatching(/cannot call tools.*Choose/) },
    });
  });

  it("still does a stage that needs none", async () => {
    const work = await bench.run(["Hello."], { server: { tools: "refused", schema: "refused" } });
    expect(await work.artifact()).toBe("Hello.");
  });

  it("is believed over its trial once it makes a call", async () => {
    const script = [{ calls: [{ name: "http_request", arguments: { url: shop.url } }] }, "4317"];
    const work = await bench.run(script, { stage: STOCK, server: { tools: "dropped", schema: "ignored" } });
    expect(await work.artifact()).toBe("4317");
  });
});

describe("trials", () => {
  it("are made once, only for what is needed, and charged to the run that needed them", async () => {
    const { model, id, runner } = await provider(["Done."], {});
    const run = (keys: object) => runner.saveAndRun([agent("work", { provider: id, goal: "Say hello.", ...keys })]);
    await run({});
    expect(model.trials).toHaveLength(0);
    const [first, second] = [await run(STOCK), await run(STOCK)];
    expect(model.trials).toHaveLength(1);
    expect(first.usage.input_tokens).toBeGreaterThan(second.usage.input_tokens);
    await model.close();
  });

  it("are made again when another model has been loaded under the same name", async () => {
    const traits: Traits = {};
    const { model, id, runner } = await provider(smallModel, traits);
    await bench.user.trpc.models.test.mutate({ base_url: model.url });
    traits.tools = "dropped";
    const run = await runner.saveAndRun([agent("work", { provider: id, ...STOCK })]);
    expect(String(await runner.output(run, "work"))).toBe("4317 items");
    await model.close();
  });

  it.each<[Traits, object]>([
    [{}, { tools: "native", schema: true, images: true, context: { tokens: 1_000_000, cuts: false } }],
    [
      { tools: "dropped", images: "refused", context: { tokens: 8192, statedBy: "list" } },
      { tools: "prompted", schema: true, images: false, context: { tokens: 8192, cuts: false } },
    ],
    [
      {
        tools: "refused",
        schema: "refused",
        images: "dropped",
        context: { tokens: 4096, cuts: "half", statedBy: "ollama" },
      },
      { tools: "none", schema: false, images: false, context: { tokens: 4096, cuts: true } },
    ],
    [{ context: { tokens: 4096, cuts: "half" } }, { context: { tokens: 4096, cuts: true } }],
    [{ context: { tokens: 4000, cuts: "to size" } }, { context: { tokens: 4000, cuts: true } }],
    [{ context: { tokens: 6000 } }, { context: { tokens: 6000, cuts: false } }],
    [{ context: { tokens: 200_000 } }, { context: { tokens: null, at_least: 9000 } }],
  ])("in Test connection tell of a server like %j", async (traits, abilities) => {
    const { model, id } = await provider(["OK."], traits);
    expect(await bench.user.trpc.models.test.mutate({ base_url: model.url })).toMatchObject({ ok: true, abilities });
    expect(await bench.user.trpc.models.providers.query()).toContainEqual(
      expect.objectContaining({ id, abilities: expect.objectContaining({ context: expect.anything() }) }),
    );
    await model.close();
  });

  it("keep a picture from a model that would never see it", async () => {
    const { model, id, runner } = await provider(["A cat."], { images: "dropped" });
    const input_schema = [{ id: "photo", type: "file", format: "image" }];
    const app = await runner.save([agent("work", { provider: id })], { input_schema });
    const run = await runner.run(app, { input: { photo: await uploadFile(bench.user, "dot.png", DOT) } });
    expect([run.error?.message, model.requests]).toEqual([expect.stringMatching(/cannot read images/), []]);
    await model.close();
  });
});

describe("a second model", () => {
  const DOWN = { status: 503, error: { message: "Overloaded." }, headers: { "retry-after-ms": "1" } };

  it("goes on from the calls of a first that is down, and keeps the stage after a wait", async () => {
    const second = await provider([call("ask_user", { question: "Sure?" }), answer("4317 items")], {
      tools: "dropped",
    });
    const script = [{ calls: [{ name: "http_request", arguments: { url: shop.url } }] }, DOWN];
    const work = await bench.run(script, { stage: { ...STOCK, fallback: { provider: second.id } } });
    const asked = work.model.requests.length;
    await work.answer("Yes.");
    expect(await work.artifact()).toBe("4317 items");
    expect(second.model.requests[0].last).toContain("In stock: 4317");
    expect(work.model.requests).toHaveLength(asked);
    expect(await work.traced("notice")).toContainEqual(
      expect.objectContaining({ text: expect.stringMatching(/Overloaded.*second model takes over/) }),
    );
    await second.model.close();
  });

  it("takes over from a provider that cannot even be asked for its model", async () => {
    const [first, second] = [await provider([], {}), await provider(["Hello."], {})];
    await first.model.close();
    const stage = agent("work", { provider: first.id, fallback: { provider: second.id } });
    const run = await first.runner.saveAndRun([stage]);
    expect(String(await first.runner.output(run, "work"))).toBe("Hello.");
    await second.model.close();
  });

  it("takes over at once from a first that asks for a long wait", async () => {
    const second = await provider(["Hello."], {});
    const limited = { status: 429, error: { message: "Slow down." }, headers: { "retry-after": "500" } };
    const work = await bench.run([limited], { stage: { fallback: { provider: second.id } } });
    expect(await work.artifact()).toBe("Hello.");
    await second.model.close();
  });

  it("that fails too is named beside the first's fault", async () => {
    const { run } = await bench.run([DOWN], { stage: { fallback: { provider: "gone" } } });
    expect(run.error?.message).toMatch(/Overloaded.*second model could not take over.*“gone”/);
  });

  it("is not asked when the first refuses the request", async () => {
    const second = await provider(["Hello."], {});
    const refusal = { status: 400, error: { message: "Bad role." } };
    const { run } = await bench.run([refusal], { stage: { fallback: { provider: second.id } } });
    expect([run.error?.message, second.model.requests]).toEqual([expect.stringContaining("Bad role"), []]);
    await second.model.close();
  });
});
