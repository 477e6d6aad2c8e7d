import { expect, test } from "vitest";
import { readUsage } from "./usage.ts";

const CHAT = { prompt_tokens: 100, completion_tokens: 30, total_tokens: 130 };

test.each([
  { ...CHAT, prompt_tokens_details: { cached_tokens: 64 }, completion_tokens_details: { reasoning_tokens: 20 } },
  { input_tokens: 100, output_tokens: 30, total_tokens: 130, input_tokens_details: { cached_tokens: 64 } },
  { ...CHAT, prompt_tokens_details: null, cached_tokens: 64 },
  { ...CHAT, prompt_cache_hit_tokens: 64, prompt_cache_miss_tokens: 36 },
  { ...CHAT, num_cached_tokens: 64 },
  { ...CHAT, cache_read_input_tokens: 64 },
  { ...CHAT, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 64 } },
  { prompt_tokens: 100, total_tokens: 130, prompt_tokens_details: { cached_tokens: 64 } },
])("cached input is found, and thinking is counted once, in %j", (usage) => {
  expect(readUsage(usage)).toEqual({ input: 100, cachedInput: 64, output: 30 });
});

test("input that is written to the cache is counted apart", () => {
  const usage = { ...CHAT, prompt_tokens_details: { cached_tokens: 64, cache_write_tokens: 20 } };
  expect(readUsage(usage)).toEqual({ input: 100, cachedInput: 64, cacheWrite: 20, output: 30 });
});

test("no more is cached than was sent, and a total of nothing is ignored", () => {
  expect(readUsage({ ...CHAT, total_tokens: 0, cached_tokens: 900 })).toEqual({
    input: 100,
    cachedInput: 100,
    output: 30,
  });
});

test.each([null, {}, { prompt_tokens: 0, completion_tokens: 0 }, { prompt_tokens: 9 }])(
  "%j holds no counts",
  (usage) => {
    expect(readUsage(usage)).toBeNull();
  },
);
