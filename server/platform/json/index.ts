export { collectChunks, concatInTurns, inTurns, slicesInTurns } from "./in-turns.ts";
export { JsonLimitError, type JsonLimits, JsonReader, parseInTurns, readJsonChunks, WIDE } from "./json-reader.ts";
export { fingerprint, jsonChunks, stringifyInTurns } from "./json-writer.ts";
