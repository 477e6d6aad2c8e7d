import type { Capabilities } from "../../../../../shared/app/capabilities.ts";
import { distinct, FORM, fieldFor, type WrittenField } from "./fields.ts";
import { asksToSendBack, roundsIn, waitIn } from "./flow-wording.ts";
import type { Ask } from "./question.ts";
import { bracketedChoices, figuresIn, isOneClause, spelledIn, withFigures } from "./request-wording.ts";
import { doerOf, type Made, resultFor, type Step, stageFor, stepsIn, TEXT, waitStage } from "./stages.ts";

interface Design {
  /** Absent when the request held nothing that could become a stage. */
  document?: object;
  lacks: string[];
}

/** A new App, put together from the answers to small questions. */
export async function designApp(ask: Ask, request: string, capabilities: Capabilities): Promise<Design> {
  const planned = withFlow(await stepsIn(ask, request), request);
  if (planned.length === 0) return { lacks: [] };

  const form = await ask(FORM, request);
  const fields: WrittenField[] = [];
  const takenIds: string[] = [];
  for (const input of distinct(form.from, ({ label }) => label)) {
    const field = await fieldFor(ask, request, input, takenIds);
    fields.push(field.type === "boolean" ? field : { ...field, required: true });
    takenIds.push(field.id);
  }

  const hasTable = fields.some((field) => field.type === "file" && field.format === "csv");
  const stages: Written[] = [];
  const tasks: string[] = [];
  const lacks: string[] = [];
  let columns: string[] | undefined = hasTable ? [] : undefined;
  // With no table to work on, the first step can only be a model's.
  const steps = planned.map((step, index) =>
    index === 0 && doerOf(step) === "table" && !hasTable ? { ...step, action: "extract" as const } : step,
  );
  const lastForModel = steps.findLast((step) => doerOf(step) === "model" && waitOnly(step) === undefined);
  for (const step of steps) {
    const wait_ms = waitOnly(step);
    if (wait_ms !== undefined) {
      const wait = waitStage(wait_ms, takenIds);
      stages.push(wait);
      takenIds.push(wait.id);
      continue;
    }
    const result = step === lastForModel ? await resultFor(ask, request) : TEXT;
    const task =
      step === lastForModel
        ? withFigures(step.task, figuresLost(request, [steps, fields, roundsIn(request)]), request)
        : step.task;
    const made = await stageFor({ ...step, task }, { ask, request, capabilities, fields, takenIds, columns, result });
    if (made.lacks) lacks.push(made.lacks);
    if (!made.stage) continue;
    stages.push(made.stage);
    tasks.push(step.task);
    const [artifact] = made.stage.artifact_defs ?? [];
    takenIds.push(made.stage.id, ...(artifact ? [artifact.id] : []));
    if (artifact) columns = artifact.format === "csv" ? (artifact.columns ?? []).map(({ name }) => name) : undefined;
  }
  if (stages.length === 0) return { lacks };
  const joined = joinedUp(stages, request);
  if (asksToSendBack(request) && !joined.some(({ repeat }) => repeat)) lacks.push("Sending it back for changes.");
  if (waitIn(request) !== undefined && !joined.some(({ wait_ms }) => wait_ms))
    lacks.push("The wait. Ask for it again, and say which stage it follows.");
  const waits = steps.filter((step) => waitOnly(step) !== undefined);
  const lost = figuresLost(request, [joined, waits, fields, lacks]);
  if (lost.length > 0) lacks.push(`Your request has ${lost.join(" and ")} in it, and the App does not.`);
  const written = JSON.stringify([stages, fields]);
  for (const choices of bracketedChoices(request)) {
    if (choices.every((choice) => spelledIn(written, choice))) continue;
    lacks.push(`Your request has a choice of ${choices.join(" or ")}, and the form does not.`);
  }
  return { document: { name: form.app, description: tasks.join(" "), input_schema: fields, stages: joined }, lacks };
}

type Written = NonNullable<Made["stage"]>;

/** The length of a step that does nothing but wait. */
function waitOnly({ task }: Step): number | undefined {
  return /^(?:then )?(?:wait|pause)\b/i.test(task) && isOneClause(task) ? waitIn(task) : undefined;
}

/** Sending back is no task of its own, but something that a review can do. */
function withFlow(steps: Step[], request: string): Step[] {
  if (!asksToSendBack(request)) return steps;
  const kept = steps.filter((step, index) => index === 0 || doerOf(step) === "person" || !asksToSendBack(step.task));
  const review: Step = { task: "Approve it, or request changes.", action: "human review" };
  return kept.length === 0 || kept.some((step) => doerOf(step) === "person") ? kept : [...kept, review];
}

/** A review goes back to the agent before it, if that is asked for, and what follows a wait takes what came before. */
function joinedUp(stages: Written[], request: string): Written[] {
  const max_rounds = roundsIn(request);
  return stages.map((stage, index) => {
    const earlier = stages.slice(0, index);
    const previous = earlier.at(-1);
    if (stage.human_message && previous?.goal && asksToSendBack(request))
      return { ...stage, repeat: { from: previous.id, ...(max_rounds && { max_rounds }) } };
    if (previous?.wait_ms === undefined) return stage;
    const source = earlier.findLast(({ wait_ms }) => wait_ms === undefined);
    const [made] = earlier.findLast(({ artifact_defs }) => artifact_defs)?.artifact_defs ?? [];
    return source && made
      ? { ...stage, after: [previous.id], artifact_inputs: [{ from: `${source.id}.${made.id}` }] }
      : stage;
  });
}

/** A figure is the detail that a small model most often drops, and the one whose loss code can see. */
function figuresLost(request: string, kept: unknown): string[] {
  const present = new Set(figuresIn(JSON.stringify(kept)));
  return [...new Set(figuresIn(request))].filter((figure) => !present.has(figure));
}
