import type { PortValue, StageOutputs } from "./stage-context.ts";

/** The ports as they came in, which is how a review passes on what nobody edited. */
export function contentsOf(ports: Record<string, PortValue>): StageOutputs {
  return Object.fromEntries(Object.entries(ports).map(([id, { content }]) => [id, content]));
}
