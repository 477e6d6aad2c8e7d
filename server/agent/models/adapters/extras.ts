import { isRecord, type Json, type JsonObject } from "../../../../shared/json.ts";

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
