import { afterAll, describe, expect, it } from "vitest";
import type { Reply } from "../../../e2e/scripted-model/reply.ts";
import { startAgentBench } from "./testing/agent-bench.ts";

const bench = await startAgentBench();
afterAll(bench.close);

const RESPONSES = { protocol: "responses" } as const;

describe.concurrent("the Responses API", () => {
  it("traces reasoning summaries and usage, and stores nothing at the server", async () => {
    const work = await bench.run(
      [{ reasoning: "Think first.", text: "Lyon.", usage: { input: 90, output: 9 } }],
      RESPONSES,
    );
    expect(await work.artifact()).toBe("Lyon.");
    expect(await work.traced("reply")).toMatchObject([
      { reasoning: "Think first.", usage: { input_tokens: 90, output_tokens: 9 } },
    ]);
    expect(work.model.requests[0]).toMatchObject({
      protocol: "responses",
      body: { store: false, include: ["reasoning.encrypted_content"], reasoning: { summary: "auto" } },
    });
  });

  it("sends sealed reasoning back from the journal, in its place before the call", async () => {
    const ask = { name: "ask_user", arguments: '{"question":"Which?"}' };
    const work = await bench.run([{ reasoning: "Unclear.", text: "One moment.", calls: [ask] }, "Lyon."], RESPONSES);
    await work.answer("The first.");
    expect(work.model.requests[1]?.body.input).toMatchObject([
      { role: "user" },
      { type: "reasoning", id: "rs_0", encrypted_content: "sealed_0", summary: [{ text: "Unclear." }] },
      { type: "message", id: "msg_0", content: [{ type: "output_text", text: "One moment." }] },
      { type: "function_call", id: "fc_0_0", call_id: "call_0_0", ...ask },
      { type: "function_call_output", call_id: "call_0_0", output: "The first." },
    ]);
  });

  it("repairs broken arguments in the history", async () => {
    const { model } = await bench.run(
      [{ calls: [{ name: "give_up", arguments: '{"city":"Lyo' }] }, "Done."],
      RESPONSES,
    );
    expect(model.requests[1]?.body.input).toContainEqual(expect.objectContaining({ name: "give_up", arguments: "{}" }));
  });

  it("does without reasoning on a model that has none", async () => {
    const { run } = await bench.run(({ body }): Reply => {
      if (body.include)
        return { status: 400, error: { message: "Encrypted content is not supported with this model." } };
      return body.reasoning
        ? { status: 400, error: { message: "Not verified.", param: "reasoning.summary" } }
        : "Done.";
    }, RESPONSES);
    expect(run.status).toBe("completed");
  });

  it.each<[string, Reply]>([
    ["ends early", { chunks: [{ type: "response.output_text.delta", delta: "Half" }], end: "close" }],
    ["is incomplete", { text: "Half", cutOff: true }],
    [
      "fails",
      { chunks: [{ type: "response.failed", response: { error: { code: "server_error", message: "Oops." } } }] },
    ],
  ])("asks again when a response %s", async (_, reply) => {
    expect(await (await bench.run([reply, "Whole."], RESPONSES)).artifact()).toBe("Whole.");
  });

  it("takes a response that used up its output tokens as cut off, whatever the server calls it", async () => {
    const script = [{ text: "Half", usage: { input: 90, output: 25 } }, "Whole."];
    expect(await (await bench.run(script, { ...RESPONSES, stage: { max_output_tokens: 25 } })).artifact()).toBe(
      "Whole.",
    );
  });

  it("fails at once on a lasting error in the stream", async () => {
    const { run, model } = await bench.run(
      [{ chunks: [{ type: "error", code: "insufficient_quota", message: "No." }] }],
      RESPONSES,
    );
    expect(run.error?.message).toMatch(/billing/);
    expect(model.requests).toHaveLength(1);
  });
});
