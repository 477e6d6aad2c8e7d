import type { z } from "zod";
import type { StageContext, ToolResult } from "../stages/stage-context.ts";
import { attemptBudget } from "./attempt-budget.ts";
import { runChild } from "./child-run.ts";
import { HandOver, Suspension } from "./interruptions.ts";
import type { JournalEntry } from "./journal.ts";
import { askPerson, reviewPorts } from "./person-gates.ts";
import { StageTools } from "./stage-tools.ts";
import { ToolCaller, toolResultSchema } from "./tool-caller.ts";
import type { Attempt } from "./unit.ts";

export interface AttemptContext {
  context: StageContext;
  /** Waits for the calls that the executor left in flight, and returns every suspension that any call met. */
  settle(): Promise<Suspension[]>;
}

/** The engine's side of `StageContext`. */
export function attemptContext(attempt: Attempt): AttemptContext {
  const { shift, unit, journal, signal } = attempt;
  const { hold } = shift;
  const tools = new StageTools(shift, unit.stage);
  const caller = new ToolCaller(attempt, tools);
  const lastCallByKey = new Map<string, Promise<unknown>>();
  const suspensions: Suspension[] = [];
  const numbered = (name: string): string => `${attempt.number}:${name}`;

  function step<T>(name: string, schema: z.ZodType<T>, produce: () => Promise<JournalEntry<T>>): Promise<T> {
    return journal.step(numbered(name), schema, async () => {
      signal.throwIfAborted();
      if (shift.stopping.aborted) throw new HandOver();
      return produce();
    });
  }

  const context: StageContext = {
    stage: unit.stage,
    input: hold.run.input,
    ports: unit.ports,
    scope: unit.scope,
    signal,
    tools: tools.offered,
    step,
    callTool(name, tool, args, { occurrence = 0 } = {}): Promise<ToolResult> {
      const request = { tool, args, occurrence };
      const key = caller.keyOf(request);
      // Identical calls side by side take turns, so that the second finds the first one's result.
      const result = Promise.resolve(lastCallByKey.get(key)).then(() =>
        step(name, toolResultSchema, () => caller.call(request)),
      );
      lastCallByKey.set(
        key,
        result.catch((error: unknown) => error instanceof Suspension && suspensions.push(error)),
      );
      return result;
    },
    ask: (name, question) => askPerson(attempt, numbered(name), question),
    review: (request) => reviewPorts(attempt, request),
    runChild: (request) => runChild(attempt, request),
    trace: (entry) => hold.trace(unit.item, entry),
    ...attemptBudget(attempt),
  };

  async function settle(): Promise<Suspension[]> {
    await Promise.all(lastCallByKey.values());
    return suspensions;
  }
  return { context, settle };
}
