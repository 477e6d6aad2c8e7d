import { expect, it } from "vitest";
import { splitMessage } from "./problem-message.tsx";

it("finds code and whole stage names, whatever characters a name holds", () => {
  const pieces = splitMessage("Agent 2 needs `Agent`, which C++ (new) and Agents lack.", [
    "Agent",
    "Agent 2",
    "C++ (new)",
  ]);
  expect(pieces.map(({ kind, text }) => [kind, text])).toEqual([
    ["name", "Agent 2"],
    ["text", " needs "],
    ["code", "Agent"],
    ["text", ", which "],
    ["name", "C++ (new)"],
    ["text", " and Agents lack."],
  ]);
});
