import type { RunEventBody, TraceEntry } from "../../shared/run/events.ts";
import { preview, previewArguments } from "../../shared/run/preview.ts";
import { deltaLabel, type RunChange } from "./run-change.ts";
import type { StageRow } from "./tables.ts";
import { toItem } from "./views.ts";

type TraceEvent = Extract<RunEventBody, { type: "trace" }>;

export function traceEvent(stageId: string, item: number, entry: TraceEntry): TraceEvent {
  return { type: "trace", stage_id: stageId, item: toItem(item), ...shortened(entry) };
}

/** The journal and the artifacts have the whole text. */
function shortened(entry: TraceEntry): TraceEntry {
  switch (entry.kind) {
    case "goal":
      return { ...entry, text: preview(entry.text) };
    case "reply":
      return { ...entry, text: preview(entry.text), reasoning: preview(entry.reasoning) };
    case "tool":
      return { ...entry, arguments: previewArguments(entry.arguments), result: preview(entry.result) };
    default:
      return entry;
  }
}

/** A stage's trace entries between two writes. Token deltas in a row become one. */
export class TraceBuffer {
  readonly #stageId: string;
  #events: TraceEvent[] = [];
  #streamed: boolean;

  constructor({ stage_id, claim }: StageRow) {
    this.#stageId = stage_id;
    // An earlier claim may have left deltas behind.
    this.#streamed = claim > 1;
  }

  add(item: number, entry: TraceEntry): void {
    const event = traceEvent(this.#stageId, item, entry);
    const last = this.#events.findLast((earlier) => earlier.item === event.item);
    this.#streamed ||= event.kind === "delta";
    if (event.kind === "delta" && !event.restart && last?.kind === "delta") {
      last.text += event.text;
      last.reasoning += event.reasoning;
    } else {
      this.#events.push(event);
    }
  }

  take(): TraceEvent[] {
    return this.#events.splice(0);
  }

  /** Deletes the deltas of one item, or of all, once the whole message is stored or will never come. */
  async dropDeltas(change: RunChange, item?: number): Promise<void> {
    if (!this.#streamed) return;
    const label = deltaLabel(this.#stageId, item === undefined ? null : toItem(item));
    change.events = change.events.filter(
      (event) =>
        event.type !== "trace" || event.kind !== "delta" || (item !== undefined && event.item !== toItem(item)),
    );
    await change.db
      .deleteFrom("run_events")
      .where("run_id", "=", change.run.id)
      .where("delta_of", item === undefined ? "^@" : "=", label)
      .execute();
  }
}
