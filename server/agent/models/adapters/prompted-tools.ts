import type { ToolDescription } from "../../../../shared/app/capabilities.ts";
import { isRecord, type Json, type JsonObject, parseJsonText, stringifyJson } from "../../../../shared/json.ts";
import { newId } from "../../../platform/db/index.ts";
import type { AssistantMessage, Message, ModelRequest, Prompt } from "../conversation.ts";
import { splitThinking } from "../conversation.ts";
import { closedObject, notationOf, portableSchema, shapeOf } from "../schemas.ts";
import type { Adapter, AdapterReply } from "./adapter.ts";

const FINAL = "final_answer";
const OPENING = /^\s*(?:```(?:json)?\s*)?(?=\{\s*"(?:tool|answer)"\s*:)/;
const CLOSING = /(```|<\/tool_call>)\s*$/;
const ANSWER_SO_FAR =
  /^\{\s*(?:"tool"\s*:\s*"final_answer"\s*,\s*"arguments"\s*:\s*\{\s*)?"answer"\s*:\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*)?/u;

/** A small model that is only told of tools makes up their results. Shown these turns, it calls, reads and mends. */
const EXAMPLE: Message[] = [
  [
    "Example task: Look up account 12. Then write to its owner, and give the message number.",
    "find_account",
    '{"account": 12}',
  ],
  ['Result of find_account:\n{"account":12,"owner_id":"u907"}', "send_note", '{"id": "u907"}'],
  ['Result of send_note:\nThe call failed: {"error":"Write the id in capitals."}', "send_note", '{"id": "U907"}'],
  ['Result of send_note:\n{"number":"N-35"}', FINAL, '{"answer": "The message number is N-35."}'],
].flatMap(([text = "", tool = "", args = ""]): Message[] => [
  { role: "user", text },
  { role: "assistant", text: callText(tool, args), calls: [], extras: {}, origin: "" },
]);

/**
 * Gives tools to a model whose server has no tool calls. They are described in the system message, and each reply is
 * one JSON object: a call or an answer. The conversation is kept with ordinary calls, so any model can go on from it.
 */
export function withPromptedTools(adapter: Adapter): Adapter {
  return {
    expendable: (request) => adapter.expendable(promptedRequest(request)),
    async stream(client, model, request): Promise<AdapterReply> {
      const live = new LiveAnswer(request);
      const reply = await adapter.stream(client, model, { ...promptedRequest(request), onDelta: live.add });
      return reply.calls.length > 0 ? reply : { ...reply, ...readReply(reply.text, request) };
    },
  };
}

/** The prompt as the model reads it. */
export function asRead(prompt: Prompt): Prompt {
  return prompt.toolsInPrompt ? withToolsInPrompt(prompt) : prompt;
}

function withToolsInPrompt({ system, messages, tools, answer }: Prompt): Prompt {
  const rules = [
    'You do a task with tools, one call at a time. Reply with one JSON object: {"tool": name, "arguments": {...}}. Never guess what a tool would return.',
    "",
    "Tools:",
    ...tools.map(describeTool),
    `- ${FINAL} {answer}: Give the answer, once the results hold it.${answer ? ` It is ${answer.shape}` : ""}`,
  ];
  const turns = plainMessages(messages).map((message, index) =>
    index === 0 ? { ...message, text: `Task: ${message.text}` } : message,
  );
  return { system: `${system}\n\n${rules.join("\n")}`, messages: [...EXAMPLE, ...turns], tools: [] };
}

/** The answer is a call too, since a model that may choose between two forms of reply leaps to the answer. */
function promptedRequest(request: ModelRequest): ModelRequest {
  const { tools, replySchema, answer } = request;
  const call = (name: string, parameters: JsonObject): JsonObject =>
    closedObject({ tool: { const: name }, arguments: parameters });
  const final = call(FINAL, closedObject({ answer: shapeOf(replySchema ?? answer?.schema ?? { type: "string" }) }));
  const calls = tools.map(({ name, parameters }) => call(name, shapeOf(parameters)));
  const schema = portableSchema(replySchema ? final : { anyOf: [...calls, final] });
  return { ...request, ...withToolsInPrompt(request), replySchema: schema };
}

function describeTool({ name, description, parameters }: ToolDescription): string {
  const remarks = Object.entries(isRecord(parameters.properties) ? parameters.properties : {}).flatMap(([key, part]) =>
    isRecord(part) && typeof part.description === "string" ? [`\n  ${key}: ${part.description}`] : [],
  );
  return `- ${name} ${notationOf(parameters)}: ${description}${remarks.join("")}`;
}

/** Chat templates without tools want the user and the model to take turns. */
function plainMessages(messages: Message[]): Message[] {
  const plain: Message[] = [];
  for (const message of messages) {
    const last = plain.at(-1);
    if (message.role === "assistant") {
      plain.push({ ...message, text: asWritten(message), calls: [] });
      continue;
    }
    const said =
      message.role === "user" ? message : { text: `Result of ${message.call.name}:\n${message.brief ?? message.text}` };
    if (last?.role === "user") plain.splice(-1, 1, { ...last, ...said, text: `${last.text}\n\n${said.text}` });
    else plain.push({ role: "user", ...said });
  }
  return plain;
}

function asWritten({ text, calls }: AssistantMessage): string {
  if (calls.length > 0) return calls.map((call) => callText(call.name, call.arguments)).join("\n");
  const answer = splitThinking(text).text;
  const value = parsed(answer);
  return callText(FINAL, `{"answer": ${isRecord(value) || Array.isArray(value) ? answer : JSON.stringify(answer)}}`);
}

function callText(tool: string, args: string): string {
  return `{"tool": ${JSON.stringify(tool)}, "arguments": ${args}}`;
}

/** Where the server cannot hold a reply to the form, one in plain words is the answer, and a broken one goes back. */
function readReply(reply: string, request: ModelRequest): Pick<AssistantMessage, "text" | "calls"> {
  const { text, reasoning } = splitThinking(reply);
  const thinking = reasoning ? `<think>${reasoning}</think>` : "";
  const written = text.slice(Math.max(0, text.indexOf("{"))).replace(CLOSING, "");
  const value = parsed(written);
  const { name, args } = callIn(value, written, request) ?? {};
  if (name === undefined) return { text: reply, calls: [] };
  const answer = name === FINAL && isRecord(args) ? args.answer : undefined;
  if (answer !== undefined) {
    const isText = typeof answer === "string" && !takesString(request.answer?.schema);
    return { text: thinking + (isText ? answer : stringifyJson(answer)), calls: [] };
  }
  const call = { id: newId("call"), name, arguments: args === undefined ? written : stringifyJson(args), extras: {} };
  return { text: thinking, calls: [call] };
}

/** Models that are not held to the form write a call as they were trained to, so any that names a tool is one. */
function callIn(
  value: Json | undefined,
  written: string,
  { tools }: ModelRequest,
): { name: string; args?: Json } | undefined {
  const isOffered = (name: unknown): name is string => name === FINAL || tools.some((tool) => tool.name === name);
  if (!isRecord(value)) {
    const [, key, name = ""] = /"(tool|name)"\s*:\s*"([^"]+)"/.exec(written) ?? [];
    return isOffered(name) || (key === "tool" && written.includes('"arguments"')) ? { name } : undefined;
  }
  const { tool, arguments: args, parameters = args, ...others } = value;
  const name = tool ?? value.name;
  if (isOffered(name) || (typeof name === "string" && tool && args)) return { name, args: parameters ?? others };
  return Object.keys(value).join() === "answer" ? { name: FINAL, args: value } : undefined;
}

function takesString({ type, enum: choices, const: only }: JsonObject = {}): boolean {
  return [type].flat().includes("string") || [choices, only].flat().some((choice) => typeof choice === "string");
}

function parsed(text: string): Json | undefined {
  try {
    return parseJsonText(text);
  } catch {
    return undefined;
  }
}

/** Passes on an answer's own text as it is written, without the JSON around it. */
class LiveAnswer {
  readonly #request: ModelRequest;
  #written = "";
  #shown = 0;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  readonly add = ({ text, reasoning }: { text: string; reasoning: string }): void => {
    this.#written += text;
    const added = this.#answer().slice(this.#shown);
    this.#shown += added.length;
    this.#request.onDelta({ text: added, reasoning });
    this.#request.onArguments?.(text.slice(added.length));
  };

  #answer(): string {
    const text = splitThinking(this.#written).text.trimStart();
    if (!/^[{`]/.test(text)) return text;
    const object = text.slice(OPENING.exec(text)?.[0].length ?? 0);
    const [opening, string] = ANSWER_SO_FAR.exec(object) ?? [];
    if (!opening) return "";
    return string ? String(parsed(`${string}"`) ?? "") : object.slice(opening.length).replace(/[\s}]*$/, "");
  }
}
