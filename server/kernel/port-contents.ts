import { type Content, isStored, type StoredContent } from "../platform/content/content.ts";
import type { PortValue, StageOutputs, StageResults } from "./stage-context.ts";

/** The ports as they came in, which is how a review passes on what nobody edited. */
export function contentsOf(ports: Record<string, PortValue>): StageOutputs {
  return Object.fromEntries(Object.entries(ports).map(([id, { content }]) => [id, content]));
}

/** For results that are worked on further, as an item's are. */
export async function loadResults(
  results: StageResults,
  read: (stored: StoredContent) => Promise<Content>,
): Promise<StageOutputs> {
  const outputs: StageOutputs = {};
  for (const [id, result] of Object.entries(results)) outputs[id] = isStored(result) ? await read(result) : result;
  return outputs;
}
