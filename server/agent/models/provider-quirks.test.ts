import { afterAll, describe, expect, it } from "vitest";
import { chatChunk } from "../../../e2e/scripted-model/chat-stream.ts";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { BENCH_KEY, startAgentBench } from "../../kinds/agent/testing/agent-bench.ts";

const bench = await startAgentBench();
afterAll(bench.close);

const WRITE = { name: "write_artifact", arguments: '{"id":"answer","content":"Written."}' };
const calling = (id: string): object => chatChunk({ tool_calls: [{ index: 0, id, function: WRITE }] }, "tool_calls");
const COUNTED = { choices: [], usage: { prompt_tokens: 900, completion_tokens: 9 } };
const COUNT = {
  artifact_defs: [{ id: "answer", format: "json", schema: { type: "object", required: ["count"] } }],
};

describe.concurrent("OpenAI", () => {
  it.each(["chat", "responses"] as const)("waits out a rate limit that is nested in a %s stream", async (protocol) => {
    const message = "Rate limit reached for gpt-4o on tokens per min (TPM). Please try again in 1.2s.";
    const error = { type: "tokens", code: "rate_limit_exceeded", message, param: null };
    const work = await bench.run([{ chunks: [{ type: "error", error, sequence_number: 2 }] }, "Done."], { protocol });
    expect(await work.traced("notice")).toMatchObject([
      { text: expect.stringMatching(/is limiting how often.*Trying again in 2 s/) },
    ]);
    expect(work.run.status).toBe("completed");
    expect(work.run.usage.estimated).toBeUndefined();
  });

  it("keeps GPT-5.6's tools over Chat Completions, by turning its reasoning off", async () => {
    const message =
      "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
    const work = await bench.run(({ body, tools, turn }): Reply => {
      if (tools.length > 0 && body.reasoning_effort !== "none") {
        return { status: 400, error: { message, type: "invalid_request_error", param: "reasoning_effort" } };
      }
      return turn === 0 ? { calls: [WRITE] } : "Done.";
    });
    expect(await work.artifact()).toBe("Written.");
    expect(work.model.requests.map(({ body, tools }) => [body.reasoning_effort, tools.includes(WRITE.name)])).toEqual([
      [undefined, true],
      ["none", true],
      ["none", true],
    ]);
    expect(await work.traced("notice")).toMatchObject([{ text: expect.stringMatching(/set to “none”/) }]);
  });

  it("holds a repair to its schema over the Responses API, and does without if that is refused", async () => {
    const message = "Invalid parameter: 'text.format' of type 'json_schema' is not supported with this model.";
    let wasRefused = false;
    const work = await bench.run(
      ({ body }): Reply => {
        if (!body.text) return wasRefused ? '{"count":3}' : "Three.";
        wasRefused = true;
        return { status: 400, error: { message, param: "text.format" } };
      },
      { protocol: "responses", stage: COUNT },
    );
    expect(work.model.requests.find(({ body }) => body.text)?.body.text).toMatchObject({
      format: { type: "json_schema", name: "reply", strict: false, schema: { required: ["count"] } },
    });
    expect(JSON.parse(await work.artifact())).toEqual({ count: 3 });
  });
});

describe.concurrent("OpenRouter", () => {
  const signed = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
  const summary = { type: "reasoning.summary", format: "openai-responses-v1" };
  const sealed = { type: "reasoning.encrypted", index: 1, id: "rs_1", data: "c2VhbGVk" };

  it.each<[string, object[], object[]]>([
    [
      "a signed block",
      [
        { ...signed, text: "so ", signature: "" },
        { ...signed, text: "so " },
        { ...signed, signature: "c2ln" },
      ],
      [{ ...signed, text: "so so ", signature: "c2ln" }],
    ],
    [
      "two signed blocks under one index",
      [
        { ...signed, text: "One." },
        { ...signed, signature: "MQ" },
        { ...signed, text: "Two." },
        { ...signed, signature: "Mg" },
      ],
      [
        { ...signed, text: "One.", signature: "MQ" },
        { ...signed, text: "Two.", signature: "Mg" },
      ],
    ],
    [
      "summaries around encrypted blocks",
      [
        { ...summary, index: 0, summary: "First " },
        { ...summary, index: 0, summary: "this." },
        sealed,
        { ...sealed, id: "rs_2" },
        { ...summary, index: 2, summary: "Then that." },
      ],
      [
        { ...summary, index: 0, summary: "First this." },
        sealed,
        { ...sealed, id: "rs_2" },
        { ...summary, index: 2, summary: "Then that." },
      ],
    ],
  ])("sends %s back whole", async (_, pieces, reasoning_details) => {
    const chunks = [...pieces.map((piece) => chatChunk({ reasoning_details: [piece] })), calling("c")];
    const { model } = await bench.run([{ chunks }, "Done."]);
    expect(model.requests[1]?.body.messages).toContainEqual(expect.objectContaining({ reasoning_details }));
  });

  it("gives the cause that the provider behind it gave, without the key", async () => {
    const raw = JSON.stringify({ type: "error", error: { message: `Invalid signature for ${BENCH_KEY}` } });
    const error = { message: "Provider returned error", code: 400, metadata: { raw, provider_name: "Google" } };
    const { run } = await bench.run([{ status: 400, body: { error } }]);
    expect(run.error?.message).toMatch(/Provider returned error: Invalid signature for \[redacted\]/);
  });
});

describe.concurrent("Gemini", () => {
  it("counts as output the thinking that only the total shows", async () => {
    const usage = { prompt_tokens: 20, completion_tokens: 424, total_tokens: 1016 };
    const { run } = await bench.run([{ chunks: [{ ...chatChunk({ content: "Hi" }, "stop"), usage }] }]);
    expect(run.usage).toMatchObject({ input_tokens: 20, output_tokens: 996 });
  });

  it("waits as long as its RetryInfo asks", async () => {
    const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "2s" }];
    const error = { code: 429, message: "You exceeded your current quota.", status: "RESOURCE_EXHAUSTED", details };
    const work = await bench.run([{ status: 429, body: [{ error }] }, "Done."]);
    expect(await work.traced("notice")).toMatchObject([{ text: expect.stringMatching(/Trying again in 2 s/) }]);
  });
});

describe.concurrent("Anthropic and Azure", () => {
  it("repairs without a schema, which Anthropic takes only in strict mode", async () => {
    let wasRefused = false;
    const work = await bench.run(
      ({ body }): Reply => {
        if (!body.response_format) return wasRefused ? '{"count":3}' : "Three.";
        wasRefused = true;
        return { status: 400, error: { message: "response_format.json_schema.strict: Field required" } };
      },
      { stage: COUNT },
    );
    expect(JSON.parse(await work.artifact())).toEqual({ count: 3 });
  });

  it("names a missing deployment, and does not blame the address", async () => {
    const error = { code: "DeploymentNotFound", message: "The API deployment for this resource does not exist." };
    const { run, model } = await bench.run([{ status: 404, error }]);
    expect(run.error?.message).toMatch(/has no deployment called “scripted”/);
    expect(model.requests).toHaveLength(1);
  });
});

describe.concurrent("Mistral", () => {
  const refusal = (status: number, message: unknown): Reply => ({ status, body: { object: "error", message } });

  it("does without stream_options, and reads thinking and counts from the stream", async () => {
    const detail = [
      { type: "extra_forbidden", loc: ["body", "stream_options"], msg: "Extra inputs are not permitted" },
    ];
    const thinking = chatChunk({ content: [{ type: "thinking", thinking: [{ type: "text", text: "Easy." }] }] });
    const last = { ...chatChunk({ content: "Lyon." }, "stop"), usage: COUNTED.usage };
    const work = await bench.run(({ body }) =>
      body.stream_options ? refusal(422, { detail }) : { chunks: [thinking, last] },
    );
    expect(await work.traced("reply")).toMatchObject([
      { text: "Lyon.", reasoning: "Easy.", usage: { input_tokens: 900 } },
    ]);
  });

  it("rewrites a call's id to nine characters, in the call and in its result", async () => {
    const work = await bench.run(({ body, turn }) => {
      if (turn === 0) return { chunks: [calling("call_of_another_model")] };
      const message = "Tool call id was call_of_another_model but must be a-z, A-Z, 0-9, with a length of 9.";
      return JSON.stringify(body).includes("call_of_another_model") ? refusal(400, message) : "Done.";
    });
    expect(work.run.status).toBe("completed");
    expect(JSON.stringify(work.model.requests.at(-1)?.body.messages)).toMatch(
      /"id":"([a-z\d]{9})".*"tool_call_id":"\1"/,
    );
  });

  it("goes on after an empty reply, which it refuses to be sent back", async () => {
    const work = await bench.run(({ body, turn }) => {
      if (turn === 0) return { chunks: [chatChunk({ content: "" }, "stop")] };
      const message = "Assistant message must have either content or tool_calls, but not none.";
      return JSON.stringify(body).includes('"content":""') ? refusal(400, message) : "Lyon.";
    });
    expect(await work.artifact()).toBe("Lyon.");
  });
});

describe.concurrent("Groq", () => {
  it("sends reasoning back without the channel that it refuses", async () => {
    const message =
      "'messages.2' : for 'role:assistant' the following must be satisfied[('messages.2' : property 'channel' is unsupported)]";
    const work = await bench.run(({ body, turn }): Reply => {
      if (turn === 0) return { chunks: [chatChunk({ reasoning: "Hm.", channel: "analysis" }), calling("c"), COUNTED] };
      return JSON.stringify(body).includes('"channel"') ? { status: 400, error: { message } } : "Done.";
    });
    expect(work.run.status).toBe("completed");
    expect(work.model.requests.at(-1)?.body.messages).toContainEqual(expect.objectContaining({ reasoning: "Hm." }));
  });

  it("asks again after a stream that it stopped early, and reads the counts from its own field", async () => {
    const work = await bench.run([
      { chunks: [{ ...chatChunk({ content: "Half" }, "stop"), x_groq: { error: "over_capacity" } }] },
      { chunks: [{ ...chatChunk({ content: "Whole." }, "stop"), x_groq: { usage: COUNTED.usage } }] },
    ]);
    expect(await work.artifact()).toBe("Whole.");
    expect((await work.traced("reply")).at(-1)?.usage).toMatchObject({ input_tokens: 900, output_tokens: 9 });
  });
});
