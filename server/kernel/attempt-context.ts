import { attemptBudget } from "../features/execution/attempt-budget.ts";
import { StageTools } from "../features/execution/stage-tools.ts";
import { putBlob } from "../platform/blobs/index.ts";
import { runChild } from "./child-run.ts";
import { HandOver } from "./interruptions.ts";
import { askPerson, reviewPorts } from "./person-gates.ts";
import type { StageContext } from "./stage-context.ts";
import { type Step, ToolCaller } from "./tool-caller.ts";
import type { Attempt } from "./unit.ts";

/** The engine's side of `StageContext`. */
export function attemptContext(attempt: Attempt): { context: StageContext; caller: ToolCaller } {
  const { shift, unit, journal, signal } = attempt;
  const { hold } = shift;
  const numbered = (name: string): string => `${attempt.number}:${name}`;
  const step: Step = (name, schema, produce) =>
    journal.step(numbered(name), schema, async () => {
      signal.throwIfAborted();
      if (shift.stopping.aborted) throw new HandOver();
      return produce();
    });
  const tools = new StageTools(shift, unit.stage);
  const caller = new ToolCaller(attempt, tools, step);

  const context: StageContext = {
    definition: shift.definition,
    stage: unit.stage,
    input: hold.run.input,
    ports: unit.ports,
    storedPorts: unit.storedPorts,
    owner: hold.run.runner_id,
    putBlob: (source) => hold.read((db) => putBlob(db, source)),
    scope: unit.scope,
    signal,
    tools: tools.offered,
    step,
    callTool: (name, tool, args, options) => caller.call(name, { ...options, tool, args }),
    earlierWrites: () => caller.earlierWrites(),
    memos: () => caller.memos(),
    ask: (name, question) => askPerson(attempt, numbered(name), question),
    review: (request) => reviewPorts(attempt, request),
    runChild: (request) => runChild(attempt, request),
    trace: (entry) => hold.trace(unit.item, entry),
    untimed: (work) => attempt.time.excluding(work),
    ...attemptBudget(attempt),
  };
  return { context, caller };
}
