import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Protocol } from "../../../../shared/models/provider.ts";
import { startLoopbackServer } from "../../../tools/testing/loopback-server.ts";
import { ModelClient } from "../client.ts";
import { createModel } from "../model.ts";
import { ModelFault } from "../model-fault.ts";

const anyText = fc.string({ unit: "grapheme", maxLength: 12 });
const cuts = fc.array(fc.nat(), { maxLength: 8 });

function cutUp<T extends { length: number; slice(from: number, to?: number): T }>(whole: T, at: number[]): T[] {
  const places = [0, ...at.map((n) => n % (whole.length + 1)).toSorted((a, b) => a - b)];
  return places.map((from, index) => whole.slice(from, places[index + 1]));
}

/** Gives a function that has the real client read some events, whose bytes arrive in arbitrary packets. */
async function startReader(protocol: Protocol) {
  let sent: Uint8Array[] = [];
  const server = await startLoopbackServer(async (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const packet of sent) {
      await new Promise((written) => response.write(packet, written));
      await setImmediate();
    }
    response.end();
  });
  const endpoint = { name: "Model", baseUrl: server.url, protocol, apiKey: null };
  const model = createModel(new ModelClient(endpoint), endpoint, "any", null);
  return async (events: unknown[], packets: number[], kept = 1) => {
    const bytes = new TextEncoder().encode(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
    sent = cutUp(bytes.slice(0, bytes.length * kept), packets);
    const shown: unknown[] = [];
    const request = { system: "", messages: [], tools: [], refused: [] };
    const reply = await model
      .reply({ ...request, signal: new AbortController().signal, onDelta: ({ text }) => void shown.push(text) })
      .catch((error: unknown) => {
        expect(error).toBeInstanceOf(ModelFault);
      });
    return { reply, shown };
  };
}

const call = fc.record({ name: fc.constantFrom("find", "send"), value: anyText, cuts });
const answer = fc.record({ text: anyText, cuts, calls: fc.array(call, { maxLength: 3 }) });
type Answer = typeof answer extends fc.Arbitrary<infer T> ? T : never;

const callsOf = ({ calls }: Answer) =>
  calls.map(({ name, value }, index) => ({ id: `call_${index}`, name, arguments: JSON.stringify({ value }) }));

const STREAMS: Record<Protocol, (answer: Answer) => object[]> = {
  chat: (answer) => [
    ...[
      ...cutUp(answer.text, answer.cuts).map((content) => ({ content })),
      ...callsOf(answer).flatMap(({ id, name, arguments: written }, index) => [
        { tool_calls: [{ index, id, function: { name } }] },
        ...cutUp(written, answer.calls[index]?.cuts ?? []).map((piece) => ({
          tool_calls: [{ index, function: { arguments: piece } }],
        })),
      ]),
    ].map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason: "stop" }] },
  ],
  responses: (answer) => {
    const calls = callsOf(answer).map((made) => ({ type: "function_call", call_id: made.id, ...made }));
    const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: answer.text }] };
    return [
      ...cutUp(answer.text, answer.cuts).map((delta) => ({ type: "response.output_text.delta", delta })),
      { type: "response.completed", response: { status: "completed", output: [message, ...calls] } },
    ];
  },
};

const PROTOCOLS = ["chat", "responses"] as const;

test.each(PROTOCOLS)("a %s stream reads the same wherever its pieces and packets are cut", async (protocol) => {
  const read = await startReader(protocol);
  const check = async (sent: Answer, packets: number[]) => {
    const { reply, shown } = await read(STREAMS[protocol](sent), packets);
    expect(reply).toMatchObject({ message: { text: sent.text, calls: callsOf(sent) } });
    expect(shown.join("")).toBe(sent.text);
  };
  await fc.assert(fc.asyncProperty(answer, cuts, check), { seed: 1, numRuns: 150 });
});

test.each(PROTOCOLS)("a %s stream that breaks off is a fault, never a shorter reply", async (protocol) => {
  const read = await startReader(protocol);
  const check = async (sent: Answer, percent: number) => {
    const { reply } = await read(STREAMS[protocol](sent), [], percent / 100);
    if (reply) expect(reply.message).toMatchObject({ text: sent.text, calls: callsOf(sent) });
  };
  await fc.assert(fc.asyncProperty(answer, fc.nat(99), check), { seed: 2, numRuns: 150 });
});

/** The events, with the nth value in them, at any depth, replaced. */
function spoil(events: object[], nth: number, junk: unknown): unknown[] {
  let total = 0;
  JSON.stringify(events, (_key, value) => (total++ < 0 ? undefined : value));
  let left = 1 + (nth % (total - 1));
  return JSON.parse(JSON.stringify(events, (_key, value) => (left-- === 0 ? junk : value)));
}

test.each(PROTOCOLS)("junk anywhere in a %s stream gives a fault or a well-formed reply", async (protocol) => {
  const read = await startReader(protocol);
  const check = async (sent: Answer, nth: number, junk: unknown) => {
    const { reply, shown } = await read(spoil(STREAMS[protocol](sent), nth, junk), []);
    const written = reply
      ? [reply.message.text, ...reply.message.calls.flatMap((c) => [c.id, c.name, c.arguments])]
      : [];
    expect([...shown, ...written].filter((text) => typeof text !== "string")).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(answer, fc.nat(), fc.jsonValue({ maxDepth: 2 }), check), { seed: 3, numRuns: 400 });
});
