/** How servers say that a model takes no tools at all, as against one tool's schema or too many of them. */
const NO_TOOLS = [
  // Ollama
  /does not support (tools|tool (use|calling)|function calling)(?! with| and| when|\[)/i,
  // OpenRouter
  /no endpoints found that support tool use/i,
  // vLLM
  /tool choice requires --enable-auto-tool-choice/i,
  // llama.cpp
  /tools param requires --jinja/i,
  // OpenAI, Groq and Gemini
  /(?<!(with|and|for|parallel) \W?)\b(tools|tool (use|calling)|function calling)\W? (is|are) not (supported|enabled)/i,
  // Azure
  /unrecognized request arguments? supplied: (\w+, )*tools\b/i,
];

/** Refusals that do not use the name under which the request knows the parameter. */
const WORDED: [RegExp, string][] = [
  [/response_format|text\.format|json mode/i, "response_format"],
  [/encrypted content is not supported/i, "include"],
  [/tool call id was .* but must be/i, "tool_call_id"],
  [/unexpected role 'user' after role 'tool'|assistant message must have either content/i, "message_order"],
];

const REMEDIES = new Map([
  ["max_tokens", "This model does not accept “max_tokens”, so that was sent as “max_completion_tokens”."],
  [
    "reasoning_effort",
    "Over Chat Completions this model takes tools only without reasoning, so “reasoning_effort” was set to “none”. With the provider's protocol set to Responses, it does both.",
  ],
  ["tool_call_id", "This model accepts only tool call ids of nine letters and digits, so the ids were rewritten."],
  ["message_order", "This model needs a reply of its own before each message of the user's, so a short one was added."],
]);

export function takesNoTools(words: string): boolean {
  return NO_TOOLS.some((pattern) => pattern.test(words));
}

/** The parameter among `expendable` that an error is about. Naming “tools” does not refuse them: see `takesNoTools`. */
export function namedParameter(words: string, expendable: string[]): string | undefined {
  const worded = WORDED.filter(([pattern]) => pattern.test(words)).map(([, name]) => name);
  return [...worded, ...words.split(/\W+/)].find((word) => word !== "tools" && expendable.includes(word));
}

/** For the trace: what the next request does about a refused parameter. */
export function describeRefusal(parameter: string): string {
  return REMEDIES.get(parameter) ?? `This model does not accept “${parameter}”, so that was left out.`;
}
