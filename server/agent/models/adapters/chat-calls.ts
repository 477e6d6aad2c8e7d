import { z } from "zod";
import { jsonValue, stringifyJson } from "../../../../shared/json.ts";
import { newId } from "../../../platform/db/index.ts";
import { argumentsOf } from "../call-arguments.ts";
import type { ModelCall } from "../conversation.ts";
import { mergeExtras } from "./extras.ts";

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
