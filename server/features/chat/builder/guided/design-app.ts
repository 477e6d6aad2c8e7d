import type { Capabilities } from "../../../../../shared/app/capabilities.ts";
import { distinct, FORM, fieldFor, type WrittenField } from "./fields.ts";
import type { Ask } from "./question.ts";
import { bracketedChoices, figuresIn, spelledIn, withFigures } from "./request-wording.ts";
import { doerOf, type Made, resultFor, stageFor, stepsIn, TEXT } from "./stages.ts";

interface Design {
  /** Absent when the request held nothing that could become a stage. */
  document?: object;
  lacks: string[];
}

/** A new App, put together from the answers to small questions. */
export async function designApp(ask: Ask, request: string, capabilities: Capabilities): Promise<Design> {
  const planned = await stepsIn(ask, request);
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
  const stages: NonNullable<Made["stage"]>[] = [];
  const tasks: string[] = [];
  const lacks: string[] = [];
  let columns: string[] | undefined = hasTable ? [] : undefined;
  // With no table to work on, the first step can only be a model's.
  const steps = planned.map((step, index) =>
    index === 0 && doerOf(step) === "table" && !hasTable ? { ...step, action: "extract" as const } : step,
  );
  const lastForModel = steps.findLast((step) => doerOf(step) === "model");
  for (const step of steps) {
    const result = step === lastForModel ? await resultFor(ask, request) : TEXT;
    const task =
      step === lastForModel ? withFigures(step.task, figuresLost(request, [steps, fields]), request) : step.task;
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
  const lost = figuresLost(request, [stages, fields, lacks]);
  if (lost.length > 0) lacks.push(`Your request has ${lost.join(" and ")} in it, and the App does not.`);
  const written = JSON.stringify([stages, fields]);
  for (const choices of bracketedChoices(request)) {
    if (choices.every((choice) => spelledIn(written, choice))) continue;
    lacks.push(`Your request has a choice of ${choices.join(" or ")}, and the form does not.`);
  }
  return { document: { name: form.app, description: tasks.join(" "), input_schema: fields, stages }, lacks };
}

/** A figure is the detail that a small model most often drops, and the one whose loss code can see. */
function figuresLost(request: string, kept: unknown): string[] {
  const present = new Set(figuresIn(JSON.stringify(kept)));
  return [...new Set(figuresIn(request))].filter((figure) => !present.has(figure));
}
