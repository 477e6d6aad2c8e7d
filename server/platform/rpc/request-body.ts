import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { FastifyRequest } from "fastify";
import type { Json } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { JsonLimitError, type JsonLimits, JsonReader, WIDE } from "../json/index.ts";
import { Refusal } from "./refusal.ts";

/** The limit of a request's body, its files aside: the largest definition, and room for what comes with it. */
export const BODY_BYTES = LIMITS.definitionBytes + 1024 * 1024;

const MB = 1024 * 1024;

/** Finding the line of a fault takes one step, so it is done only for a body this short. */
const EXPLAINED_CHARACTERS = 500_000;

const AS_A_FILE = "Send large data as a file: upload it to /api/files, and give its id to a file field.";

/** What follows the parsing, such as validation, takes time by the value and cannot pause. */
const SHAPE: JsonLimits = {
  depth: LIMITS.requestDepth,
  members: LIMITS.requestValues,
  wideKeys: 10_000,
  token: 100_000,
};
const PAST_SHAPE: Record<keyof JsonLimits, () => Refusal> = {
  depth: () =>
    new Refusal("invalid", `The request is nested deeper than the limit of ${SHAPE.depth} levels. Make it flatter.`),
  members: () =>
    new Refusal(
      "too_large",
      `The request holds more than the limit of ${SHAPE.members.toLocaleString("en")} values. ${AS_A_FILE}`,
    ),
  wideKeys: () =>
    new Refusal(
      "too_large",
      `The request's objects of over ${WIDE} keys hold more than the limit of ${SHAPE.wideKeys.toLocaleString("en")} keys. ${AS_A_FILE}`,
    ),
  token: () =>
    new Refusal(
      "too_large",
      `The request holds a key, a number or a run of spaces longer than the limit of ${SHAPE.token.toLocaleString("en")} characters. Shorten it.`,
    ),
};

/** A body as it arrives. It is refused by its declared length, or else at the first byte past `limit`. */
export async function* limitedChunks(
  request: FastifyRequest,
  payload: IncomingMessage,
  limit: number,
  advice: string = AS_A_FILE,
): AsyncGenerator<Buffer> {
  const tooLarge = (): Refusal =>
    new Refusal("too_large", `The request is larger than the limit of ${limit / MB} MB. ${advice}`);
  if (Number(request.headers["content-length"]) > limit) throw tooLarge();
  let size = 0;
  for await (const chunk of payload.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    yield chunk;
    // A socket hands over many chunks in one turn of the event loop.
    if (!payload.complete) await setImmediate();
  }
}

export function readJsonBody(
  request: FastifyRequest,
  payload: IncomingMessage,
  limit: number,
): Promise<Json | undefined> {
  async function* decoded(): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    for await (const chunk of limitedChunks(request, payload, limit)) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  }
  return readJsonText(decoded());
}

async function readJsonText(pieces: AsyncIterable<string>): Promise<Json | undefined> {
  const reader = new JsonReader(SHAPE);
  let start = "";
  try {
    for await (const text of pieces) {
      if (start.length <= EXPLAINED_CHARACTERS) start += text;
      reader.add(text);
    }
    return start.length <= EXPLAINED_CHARACTERS && start.trim() === "" ? undefined : reader.end();
  } catch (error) {
    if (error instanceof JsonLimitError) throw PAST_SHAPE[error.limit]();
    if (!(error instanceof SyntaxError)) throw error;
    const parsed = start.length <= EXPLAINED_CHARACTERS ? parseJson(start) : undefined;
    const fault = parsed?.ok === false ? parsed.issues[0]?.message : "Check its commas, quotes and brackets.";
    throw new Refusal("bad_request", `The request's body is not valid JSON. ${fault}`);
  }
}

const SLICE = 64 * 1024;

/** Under the limits of every other JSON body. Blank text is undefined. */
export function parseJsonBody(text: string): Promise<Json | undefined> {
  async function* inSlices(): AsyncGenerator<string> {
    for (let at = 0; at < text.length; at += SLICE) {
      if (at > 0) await setImmediate();
      yield text.slice(at, at + SLICE);
    }
  }
  return readJsonText(inSlices());
}

/** The query's names and values, in the order sent. */
export function queryOf({ url }: FastifyRequest): [string, string][] {
  return [...new URLSearchParams(url.replace(/^[^?]*/, ""))];
}
