import { z } from "zod";
import type { Json } from "../../shared/json.ts";
import type { TraceEntry } from "../../shared/run/events.ts";
import type { Journal, ToolAnswer } from "./agent.ts";

/** The same journal for a conversation on the side: its steps go under `prefix`, and only some of its trace is shown. */
export function sideJournal(journal: Journal, prefix: string, isShown: (entry: TraceEntry) => boolean): Journal {
  return {
    signal: journal.signal,
    reserve: (quote) => journal.reserve(quote),
    charge: (usage) => journal.charge(usage),
    trace: (entry) => void (isShown(entry) && journal.trace(entry)),
    step: (name, schema, produce, options) =>
      journal.step(
        `${prefix}-${name}`,
        schema,
        async () => {
          const record = await produce();
          return { ...record, trace: record.trace?.filter(isShown) };
        },
        options,
      ),
  };
}

/** For work that is done again on every pass, but belongs in the trace once. */
export async function traceOnce(journal: Journal, step: string, trace: TraceEntry[]): Promise<void> {
  await journal.step(step, z.boolean(), async () => ({ value: true, trace }), { isLocal: true });
}

export async function traceCall(
  journal: Journal,
  step: string,
  call: { tool: string; arguments: Json },
  answer: ToolAnswer,
): Promise<ToolAnswer> {
  const outcome = answer.ok ? "ok" : "error";
  await traceOnce(journal, `${step}-trace`, [{ kind: "tool", ...call, result: answer.text, outcome, duration_ms: 0 }]);
  return answer;
}
