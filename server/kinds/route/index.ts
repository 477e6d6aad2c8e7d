import { z } from "zod";
import { FORM, type StageOf, stageName } from "../../../shared/app/stage.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import type { ModelStage } from "../../../shared/kinds/kind.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { CHOICE } from "../../../shared/kinds/route/route.ts";
import { describeValues } from "../../../shared/language/condition.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { preview } from "../../../shared/run/preview.ts";
import type { Models } from "../../agent/index.ts";
import { decideCondition, type PortValue, type StageContext, type StageOutputs } from "../../kernel/index.ts";
import { runAgentStage } from "../agent/index.ts";

type RouteContext = StageContext<StageOf<"route">>;
type Choice = Omit<Extract<TraceEntry, { kind: "route" }>, "kind">;

export async function runRouteStage(context: RouteContext, models: Models): Promise<StageOutputs> {
  const chooser = modelCallOf(context.stage);
  const choice = chooser ? await askModel(context, chooser, models) : tryConditions(context);
  const record = async (): Promise<{ value: string | null; trace: TraceEntry[] }> => ({
    value: choice.route,
    trace: [{ kind: "route", ...choice }],
  });
  const route = await context.step("route", z.string().nullable(), record, { isLocal: true });
  if (route !== null) context.takeRoute(route);
  return {};
}

/** "Otherwise" is explained by the values that ruled the others out. */
function tryConditions({ stage, scope }: RouteContext): Choice {
  const taken = stage.routes.find((route) =>
    decideCondition(route.when ?? "", scope, `The condition of the route ${stageName(route)} of ${stageName(stage)}`),
  );
  const condition = taken?.when?.trim() || null;
  const tried = condition ? [condition] : stage.routes.map(({ when = "" }) => when);
  return {
    route: taken?.id ?? null,
    condition,
    reasons: [...new Set(tried.flatMap((each) => describeValues(each, scope)))],
  };
}

const choiceSchema = z.object({ value: z.object({ route: z.string(), reason: z.string() }) });

/** The agent's own checks hold the model to one of the routes. It is shown the answers and a group's item, which come down no edge. */
async function askModel(context: RouteContext, chooser: ModelStage, models: Models): Promise<Choice> {
  const { item } = context.flow;
  const ports = { ...answersUnnamed(context), ...(item && !context.stage.for_each && { item }), ...context.ports };
  const outputs = await runAgentStage({ ...context, stage: chooser, ports, tools: [] }, models);
  const { route, reason } = choiceSchema.parse(outputs[CHOICE]).value;
  return { route, condition: null, reasons: [preview(reason)] };
}

/** A description such as "the amount is large" speaks of an answer without inserting it. */
function answersUnnamed({ stage, input, definition }: RouteContext): Record<string, PortValue> {
  const named = pathsNamedBy(stage).map(([head, member]) => (head === FORM ? member : head));
  const fields = definition.input_schema.filter(
    ({ id, type }) => type !== "file" && Object.hasOwn(input, id) && !named.includes(id),
  );
  const value = Object.fromEntries(fields.map(({ id }) => [id, input[id] ?? null]));
  return fields.length > 0 ? { "form-answers": { type: { format: "json" }, content: { format: "json", value } } } : {};
}
