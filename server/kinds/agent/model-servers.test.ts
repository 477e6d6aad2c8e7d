import { afterAll, describe, expect, it } from "vitest";
import { chatChunk } from "../../../e2e/scripted-model/chat-stream.ts";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { BENCH_KEY, startAgentBench } from "./testing/agent-bench.ts";

const bench = await startAgentBench();
afterAll(bench.close);

const TABLE = { artifact_defs: [{ id: "answer", format: "csv", columns: ["city", "country"] }] };
const WRITE = { name: "write_artifact", arguments: '{"id":"answer","content":"Written."}' };

function refusal(message: string, param?: string): Reply {
  return { status: 400, error: { message, param } };
}

describe.concurrent("tool calls", () => {
  it("runs a call that has no index or id and ends with finish_reason stop", async () => {
    const work = await bench.run([{ chunks: [chatChunk({ tool_calls: [{ function: WRITE }] }, "stop")] }, "Done."]);
    expect(await work.artifact()).toBe("Written.");
  });

  it("sends a reply's extras back unchanged, even after a wait for a person, and keeps them out of the artifact", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const call = {
      index: 0,
      id: "c",
      extra_content,
      function: { name: "ask_user", arguments: '{"question":"Which?"}' },
    };
    const thoughts = ["so ", "so ", "hm"].map((reasoning_content) => chatChunk({ reasoning_content }));
    const work = await bench.run([{ chunks: [...thoughts, chatChunk({ tool_calls: [call] }, "tool_calls")] }, "Lyon."]);
    await work.answer("The first.");

    expect(work.model.requests[1]?.body.messages).toContainEqual(
      expect.objectContaining({
        reasoning_content: "so so hm",
        tool_calls: [expect.objectContaining({ extra_content })],
      }),
    );
    expect(await work.artifact()).toBe("Lyon.");
  });

  it("repairs broken arguments in the history, tells the model why, and traces the raw text", async () => {
    const work = await bench.run(({ turn, body }) => {
      if (turn === 0) return { calls: [{ name: "give_up", arguments: '{"city":"Lyo' }] };
      return JSON.stringify(body).includes("Lyo") ? refusal("Invalid JSON in history") : "Done.";
    });
    expect(work.run.status).toBe("completed");
    expect(work.model.requests[1]?.last).toMatch(/not a valid JSON object/);
    expect(await work.traced("tool")).toMatchObject([{ arguments: '{"city":"Lyo', outcome: "error" }]);
  });

  it("reads empty arguments as an empty object", async () => {
    const work = await bench.run([{ calls: [{ name: "ask_user", arguments: "" }] }, "Done."]);
    expect(await work.traced("tool")).toMatchObject([{ arguments: {}, result: expect.stringMatching(/question/) }]);
    expect(JSON.stringify(work.model.requests[1]?.body)).toContain('"arguments":"{}"');
  });

  it("stops at the third identical failing call, with the reason", async () => {
    const { run, model } = await bench.run([{ calls: [{ name: "weather", arguments: { city: "Lyon" } }] }]);
    expect(run.error).toMatchObject({ code: "tool_error", message: expect.stringMatching(/no tool called "weather"/) });
    expect(model.requests).toHaveLength(3);
  });
});

describe.concurrent("streams", () => {
  it("records the usage in a last chunk that has no choices", async () => {
    const usage = { prompt_tokens: 120, completion_tokens: 7 };
    const { run } = await bench.run([
      { chunks: [{ choices: [] }, chatChunk({ content: "Hi" }, "stop"), { choices: [], usage }] },
    ]);
    expect(run.usage).toEqual({ input_tokens: 120, output_tokens: 7, cost_usd: null });
  });

  it("estimates the usage, and says so, when the server reports none", async () => {
    const work = await bench.run([{ chunks: [chatChunk({ content: "Hello there." }, "stop")] }]);
    expect(work.run.usage.output_tokens).toBe(3);
    expect(await work.traced("notice")).toMatchObject([{ text: expect.stringMatching(/estimates/) }]);
  });

  it.each(["drop", "close", "done"] as const)(
    "asks again when the stream ends by %s half-way through a row",
    async (end) => {
      const half = { chunks: [chatChunk({ content: "city,country\nLyon,Fra" })], end };
      const work = await bench.run([half, "city,country\nLyon,France"], { stage: TABLE });
      expect(await work.artifact()).toContain("Lyon,France");
    },
  );

  it("fails clearly, with no artifact, when the stream always breaks off", async () => {
    const { run, model } = await bench.run([{ chunks: [chatChunk({ content: "Half a" })], end: "drop" }]);
    expect(run).toMatchObject({
      artifacts: [],
      error: { code: "model_error", message: expect.stringMatching(/broke off/) },
    });
    expect(model.requests).toHaveLength(4);
  });

  it("retries a reply that stops at its length limit, then fails, counting what both cost", async () => {
    const { run } = await bench.run(
      [{ text: "city,country\nLyon,Fra", cutOff: true, usage: { input: 100, output: 5 } }],
      { stage: TABLE },
    );
    expect(run).toMatchObject({ artifacts: [], usage: { input_tokens: 200 } });
    expect(run.error?.message).toMatch(/cut off at its length limit/);
  });

  it.each(['<think>maybe {"score":1}</think>{"score":9}', 'Here:\n```json\n{"score":9}\n```'])(
    "takes the answer alone from %j",
    async (reply) => {
      const work = await bench.run([reply], { stage: { artifact_defs: [{ id: "answer", format: "json" }] } });
      expect(JSON.parse(await work.artifact())).toEqual({ score: 9 });
      expect(await work.traced("reply")).toMatchObject([{ text: '{"score":9}' }]);
    },
  );

  it("closes the connection to the model when the run is cancelled", async () => {
    const hold = new Hold();
    const work = await bench.start([{ text: ["Endless ", hold] }]);
    await hold.reached;
    await bench.user.trpc.runs.cancel.mutate({ id: work.run.id });
    await work.model.requests[0]?.closed;
    expect((await work.settle()).status).toBe("cancelled");
    expect(work.model.requests).toHaveLength(1);
  });
});

describe.concurrent("parameters", () => {
  it("sends none that the author did not set", async () => {
    const { model } = await bench.run(["Done."]);
    expect(Object.keys(model.requests[0]?.body ?? {}).sort()).toEqual([
      "messages",
      "model",
      "stream",
      "stream_options",
      "tools",
    ]);
  });

  it("drops or renames a refused one once, and says so", async () => {
    const work = await bench.run(
      ({ body, turn }) => {
        if ("temperature" in body) return refusal("Unsupported value: 0.2.", "temperature");
        if ("max_tokens" in body) return refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
        return turn === 0 ? { calls: [WRITE] } : "Done.";
      },
      { stage: { temperature: 0.2, max_output_tokens: 50 } },
    );
    expect(work.model.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, undefined, 50, 50]);
    expect((await work.traced("notice")).map(({ text }) => text)).toEqual([
      expect.stringMatching(/temperature.* left out/),
      expect.stringMatching(/max_tokens.* sent as/),
    ]);
  });

  it("fails when the server goes on refusing one that is no longer sent", async () => {
    const { run, model } = await bench.run([refusal("No temperature here.")], { stage: { temperature: 0 } });
    expect(run.error?.message).toMatch(/refused the request.*No temperature here/);
    expect(model.requests).toHaveLength(2);
  });
});

describe.concurrent("errors", () => {
  it.each<[string, Reply, RegExp]>([
    ["an empty account", { status: 429, error: { message: "Over quota.", code: "insufficient_quota" } }, /billing/],
    ["a bad key", { status: 401, error: { message: `Wrong key ${BENCH_KEY}` } }, /refused the API key/],
    [
      "an unknown model",
      { status: 404, error: { message: "model 'scripted' not found" } },
      /no model called “scripted”/,
    ],
    [
      "a refusal that echoes the key",
      { status: 403, error: { message: `${BENCH_KEY} may not` } },
      /\[redacted\] may not/,
    ],
    ["a reason at the top of the body", { status: 400, body: { message: "Bad role." } }, /Bad role/],
    ["a reason in a list", { status: 400, body: [{ error: { message: "Bad role." } }] }, /Bad role/],
    ["a content filter", { chunks: [chatChunk({}, "content_filter")] }, /declined/],
  ])("fails at once on %s", async (_, reply, message) => {
    const { run, model } = await bench.run([reply]);
    expect(run.error).toMatchObject({ code: "model_error", message: expect.stringMatching(message) });
    expect(JSON.stringify(run)).not.toContain(BENCH_KEY);
    expect(model.requests).toHaveLength(1);
  });

  it("waits as long as Retry-After asks, and then succeeds", async () => {
    const work = await bench.run([
      { status: 429, error: { message: `Slow down, ${BENCH_KEY}.` }, headers: { "retry-after": "2" } },
      "Done.",
    ]);
    expect(work.run.status).toBe("completed");
    expect(await work.traced("notice")).toMatchObject([
      { text: expect.stringMatching(/\[redacted\].*Trying again in 2 s/) },
    ]);
  });

  it("ends a wait at the stage's timeout", async () => {
    const busy = { status: 503, error: { message: "Busy." }, headers: { "retry-after": "500" } };
    expect((await bench.run([busy], { stage: { timeout_ms: 1000 } })).run.error?.code).toBe("stage_timeout");
  });

  const LONG = {
    fields: [{ id: "essay", label: "Essay", type: "textarea" }],
    input: { essay: "word ".repeat(30_000) },
    stage: { goal: "Summarize this essay: {{essay}}" },
  };

  it("names the oversized input, and does not retry, when the context is too short", async () => {
    const { run, model } = await bench.run([refusal("This model's maximum context length is 8192 tokens.")], LONG);
    expect(run.error?.message).toMatch(/too long.*the field “essay”, at 1[45]\d,\d{3} characters/);
    expect(model.requests).toHaveLength(1);
  });
});
