import { z } from "zod";
import { type JsonObject, jsonValue, parseJsonText } from "../../../shared/json.ts";
import type { ModelCall } from "./conversation.ts";

const argumentsSchema = z.record(z.string(), jsonValue);

/** A call's arguments, unless the model wrote something that is not a JSON object. */
export function argumentsOf(call: Pick<ModelCall, "arguments">): JsonObject | undefined {
  try {
    return argumentsSchema.parse(parseJsonText(call.arguments.trim() || "{}"));
  } catch {
    return undefined;
  }
}
