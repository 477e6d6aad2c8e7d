import { z } from "zod";
import { isRecord, type Json, type JsonObject, jsonValue, stringifyJson } from "../../../../shared/json.ts";
import { newId } from "../../../platform/db/index.ts";
import { argumentsOf, type ModelCall } from "../conversation.ts";

const textSchema = jsonValue
  .optional()
  .transform((value) => (typeof value === "string" ? value : value == null ? "" : stringifyJson(value)));

export const callPieceSchema = z
  .object({
    index: z.number().nullish(),
    id: textSchema,
    type: z.string().nullish(),
    function: z.object({ name: textSchema, arguments: textSchema }).nullish(),
  })
  .catchall(jsonValue)
  .transform(({ index, id, type: _, function: called, ...extras }) => ({
    index: index ?? null,
    id,
    name: called?.name ?? "",
    arguments: called?.arguments ?? "",
    extras,
  }));
export type CallPiece = z.output<typeof callPieceSchema>;

/**
 * Joins the streamed pieces of tool calls. Servers leave out `index` or `id`, give every call the same one,
 * repeat the name on each piece or split it across several, so no one field says where a piece belongs.
 */
export function assembleCalls(pieces: CallPiece[]): ModelCall[] {
  const calls: CallPiece[] = [];
  for (const piece of pieces) {
    const candidates = calls.filter(({ index }) => index === null || piece.index === null || index === piece.index);
    const call = candidates.findLast(({ id }) => id !== "" && id === piece.id) ?? candidates.at(-1);
    if (call && !startsAnother(call, piece)) extend(call, piece);
    else calls.push({ ...piece, extras: mergeExtras({}, piece.extras) });
  }
  return calls
    .filter((call) => call.name !== "" || call.arguments !== "")
    .map(({ index: _, ...call }, position, all) => {
      const usable = call.id !== "" && all.findIndex(({ id }) => id === call.id) === position;
      return usable ? call : { ...call, id: newId("call") };
    });
}

function startsAnother(call: CallPiece, piece: CallPiece): boolean {
  if (!piece.name || !call.name) return false;
  if (piece.id && call.id && piece.id !== call.id) return true;
  const sameName = piece.name === call.name;
  const unlabelled = piece.index === null && !piece.id;
  if (call.arguments === "") return !sameName && unlabelled;
  return argumentsOf(call) !== undefined && (piece.arguments.trim() !== "" || !sameName || unlabelled);
}

function extend(call: CallPiece, piece: CallPiece): void {
  call.id ||= piece.id;
  if (piece.name !== call.name) call.name += piece.name;
  const placeholder = call.arguments === "{}" && piece.arguments.trim() !== "";
  call.arguments = (placeholder ? "" : call.arguments) + piece.arguments;
  call.extras = mergeExtras(call.extras, piece.extras);
}

const TEXT_FIELDS = new Map<Json | undefined, string>([
  ["reasoning.text", "text"],
  ["reasoning.summary", "summary"],
]);

/** Adds one chunk's share of the fields that only the server understands. */
export function mergeExtras(sum: JsonObject, part: JsonObject): JsonObject {
  const merged = new Map(Object.entries(sum));
  for (const [key, value] of Object.entries(part)) {
    if (value !== null) merged.set(key, mergeValue(key, merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

function mergeValue(key: string, before: Json | undefined, part: Json): Json {
  if (typeof before === "string" && typeof part === "string") {
    // A label repeats on every chunk, but thinking may say the same word twice.
    return before === part && !/reasoning|thinking/.test(key) ? before : before + part;
  }
  if (key === "reasoning_details" && Array.isArray(part)) {
    return part.reduce(addReasoningPiece, Array.isArray(before) ? before : []);
  }
  if (Array.isArray(before) && Array.isArray(part)) return [...before, ...part];
  return isRecord(before) && isRecord(part) ? mergeExtras(before, part) : part;
}

/**
 * OpenRouter streams a block of reasoning in pieces that share its `index`, and its signature, which comes last, holds
 * only for the whole text. An encrypted block arrives whole.
 */
function addReasoningPiece(blocks: Json[], piece: Json): Json[] {
  if (!isRecord(piece)) return [...blocks, piece];
  const field = TEXT_FIELDS.get(piece.type);
  const place = blocks.findLastIndex((block) => isRecord(block) && block.index === piece.index);
  const block = blocks[place];
  if (!field || !isRecord(block) || !continues(block, piece, field)) return [...blocks, piece];
  const given = Object.entries(piece).filter(([, value]) => value !== null && value !== "");
  const text = [block[field], piece[field]].filter((part) => typeof part === "string").join("");
  return blocks.with(place, { ...block, ...Object.fromEntries(given), [field]: text });
}

/** An index may be used again for another block. */
function continues(block: JsonObject, piece: JsonObject, field: string): boolean {
  const differs = (key: string): boolean => Boolean(block[key] && piece[key]) && block[key] !== piece[key];
  const followsSignature = Boolean(block.signature && piece[field]) && !piece.signature;
  return block.type === piece.type && !differs("id") && !differs("signature") && !followsSignature;
}
