import { APIError } from "openai";
import { describe, expect, it } from "vitest";
import { describeFault, type ModelFault } from "./model-fault.ts";

const endpoint = { name: "Server", baseUrl: "http://model.example.com/v1", protocol: "chat", apiKey: "sk-1" } as const;

/** With no status, the error came in the middle of a stream. */
function faultOf(status: number | undefined, error: object, expendable = ["tools"]): ModelFault {
  return describeFault(new APIError(status, error, undefined, new Headers()), { endpoint, model: "m", expendable });
}

describe("tools", () => {
  it.each([
    ["Ollama", 400, "registry.ollama.ai/library/gemma3:1b does not support tools"],
    ["vLLM", 400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
    ["OpenRouter", 404, 'No endpoints found that support tool use. Try disabling "give_up".'],
    ["llama.cpp", 500, "tools param requires --jinja flag"],
    ["Groq", 400, "`tool calling` is not supported with this model"],
    ["Gemini", 400, "Function calling is not enabled for models/gemma-3-27b-it"],
    ["Azure", 400, "Unrecognized request arguments supplied: tool_choice, tools"],
  ])("are refused by %s for a model that takes none", (_, status, message) => {
    expect(faultOf(status, { message }, ["tools", "response_format"]).fault).toEqual({
      kind: "parameter",
      name: "tools",
    });
    expect(faultOf(status, { message }, ["response_format"]).fault).toEqual({ kind: "lasting" });
  });

  it.each([
    ["Invalid 'tools': array too long. Expected an array with maximum length 128.", "tools"],
    ["'tools' : maximum number of items is 128", null],
    ["Invalid schema for function 'find': array schema missing items.", "tools[3].function.parameters"],
    ["Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions.", "reasoning_effort"],
    ["json mode cannot be combined with tool/function calling", "response_format"],
    ["No endpoints found that support the provided 'tool_choice' value.", null],
    ["Parallel tool calling is not supported.", null],
  ])("are not refused by “%s”", (message, param) => {
    expect(faultOf(400, { message, param }).fault).toEqual({ kind: "lasting" });
  });
});

describe("a rate limit", () => {
  it.each([
    ["Please try again in 494ms. Visit the docs.", 494],
    ["Please try again in 1m3.5s. Need more tokens?", 63_500],
    ["Please retry in 2h5m.", 7_500_000],
    ["Please retry after 8 seconds. Please go here.", 8000],
    ["Please try again later.", undefined],
  ])("takes its wait from “%s”", (message, waitMs) => {
    expect(faultOf(429, { message }).fault).toEqual({ kind: "passing", rateLimited: true, waitMs });
  });

  it("takes the longer of Gemini's two delays, and neither when the quota is a day's", () => {
    const exhausted = (quotaId: string): ModelFault =>
      faultOf(429, {
        message: "You exceeded your current quota.\nPlease retry in 41.5s.",
        details: [{ violations: [{ quotaId }] }, { retryDelay: "41s" }],
      });
    expect(exhausted("GenerateRequestsPerMinutePerProjectPerModel").fault).toMatchObject({ waitMs: 41_500 });
    expect(exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier")).toMatchObject({
      fault: { waitMs: 86_400_000 },
      reason: expect.stringMatching(/quota for the day/),
    });
  });

  it.each([{ code: "too_many_requests" }, { type: "rate_limit_error" }, { code: 429 }])(
    "is known in a stream by %j, and costs nothing",
    (labels) => {
      expect(faultOf(undefined, { message: "Slow down.", ...labels })).toMatchObject({
        fault: { rateLimited: true },
        mayBeBilled: false,
      });
    },
  );

  it.each([429, 413])("is not waited out at status %d when one request is over a minute's quota", (status) => {
    const message = "Request too large for gpt-4o in organization org-a on tokens per min (TPM): Limit 30000.";
    expect(faultOf(status, { message, code: "rate_limit_exceeded" })).toMatchObject({
      fault: { kind: "lasting" },
      advice: expect.stringMatching(/Send less/),
    });
  });
});

describe("other errors", () => {
  it("do not blame the address for what OpenRouter cannot serve", () => {
    const message = "No endpoints found that support image input";
    expect(faultOf(404, { message }).reason).toBe(`Server refused the request (404 ${message}).`);
  });

  it.each<[string, unknown, string]>([
    ["JSON", '{"error":{"message":"prompt is too long: 210000 tokens"}}', "too_long"],
    ["a list", '[{"error":{"message":"The input is too long."}}]', "too_long"],
    ["an object", { message: "Bad input.", code: "context_length_exceeded" }, "too_long"],
    ["text", "This model does not support tools", "parameter"],
  ])("are classified by the cause that OpenRouter passes on as %s", (_, raw, kind) => {
    expect(faultOf(400, { message: "Provider returned error", metadata: { raw } }).fault.kind).toBe(kind);
  });

  it.each<[number, object, RegExp]>([
    [400, { message: "API key not valid. Please pass a valid API key." }, /refused the API key/],
    [400, { message: "Invalid model: m", type: "invalid_model", code: "1500" }, /no model called “m”/],
    [404, { message: "model 'm' not found" }, /no model called “m”/],
    [404, { message: "It does not exist.", code: "DeploymentNotFound" }, /no deployment called “m”/],
    [400, { message: "Failed to call a function.", code: "tool_use_failed" }, /could not read.*Try again/],
  ])("are not blamed on the reply's schema: %d %j", (status, error, message) => {
    expect(faultOf(status, error, ["response_format"]).message).toMatch(message);
  });
});
