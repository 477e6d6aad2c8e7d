import fc from "fast-check";
import { expect, it } from "vitest";
import type { TraceEntry } from "../../shared/run/events.ts";
import { splitThinking } from "./models/conversation.ts";
import { LiveReply } from "./reply.ts";

type Delta = Extract<TraceEntry, { kind: "delta" }>;

function watch(): { live: LiveReply; deltas: Delta[] } {
  const deltas: Delta[] = [];
  const live = new LiveReply(
    (entry) => entry.kind === "delta" && deltas.push(entry),
    (text) => text,
  );
  return { live, deltas };
}

it.each([
  ['<think>maybe {"score":1}</think>{"score":9}', '{"score":9}', 'maybe {"score":1}'],
  ["\n<thinking>\nhm\n</thinking>\n\nYes.", "Yes.", "hm"],
  ["hm\n</think>\n\nYes.", "Yes.", "hm"],
  ["<think>never finished", "", "never finished"],
  ["Models write <think>this</think> first.", "Models write <think>this</think> first.", ""],
  ["Like so:\n<think>\nhm\n</think>\nYes.", "Like so:\n<think>\nhm\n</think>\nYes.", ""],
])("parts %j into its answer and its thinking", (reply, text, reasoning) => {
  expect(splitThinking(reply)).toEqual({ text, reasoning });
});

it("never shows a piece of a tag or of the thinking as text, however the reply is split", () => {
  const reply = "<think>is 1 < 2?</think>\n\nYes, 1 < 2 and <b>so on</b>.";
  const property = fc.property(fc.uniqueArray(fc.nat(reply.length)), (cuts) => {
    const { live, deltas } = watch();
    const bounds = [0, ...cuts.sort((a, b) => a - b)];
    for (const [index, start] of bounds.entries())
      live.add({ text: reply.slice(start, bounds[index + 1]), reasoning: "" });
    expect(deltas.some(({ restart }) => restart)).toBe(false);
    expect(deltas.map(({ text }) => text).join("")).toBe("Yes, 1 < 2 and <b>so on</b>.");
    expect(deltas.map(({ reasoning }) => reasoning).join("")).toBe("is 1 < 2?");
  });
  fc.assert(property, { seed: 1 });
});

it("moves text to the thinking once a lone closing tag shows what it was", () => {
  const { live, deltas } = watch();
  for (const text of ["hm\n", "</think>\nYes."]) live.add({ text, reasoning: "" });
  expect(deltas.at(-1)).toEqual({ kind: "delta", text: "Yes.", reasoning: "hm", restart: true });
});

it("takes back a reply that broke off", () => {
  const { live, deltas } = watch();
  live.add({ text: "Half a", reasoning: "" });
  live.discard();
  expect(deltas.at(-1)).toEqual({ kind: "delta", text: "", reasoning: "", restart: true });
});
