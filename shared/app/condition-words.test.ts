import { expect, it } from "vitest";
import { conditionInWords } from "./condition-words.ts";

it.each([
  ['verdict.score >= 8 && tone != "rude"', "verdict.score is at least 8 and tone is not “rude”"],
  ["round > 2 || stages.reply.timed_out == true", "the round is more than 2 or Reply timed out"],
  ['stages.sort_ticket.route == "billing"', "the route of Sort ticket is “billing”"],
  ["reply.next == null", "reply.next is empty"],
])("says %s in words", (source, words) => {
  expect(conditionInWords(source)).toBe(words);
});

it.each(["(a || b) && c", "!done", "a + b > 3", "a >"])("leaves %s, which words would blur, as it is", (source) => {
  expect(conditionInWords(source)).toBe(source);
});

it.each([
  ["previous.fetch.failed == true", "Fetch failed last round"],
  ["!stages.fetch.failed", "Fetch did not fail"],
  ['previous.fetch.reply.status == "done"', "Fetch's reply.status from last round is “done”"],
])("%s reads as a sentence", (condition, words) => {
  expect(conditionInWords(condition)).toBe(words);
});
