import {
  Agent,
  OpenAIChatCompletionsModel,
  type RunItem,
  Runner,
  type Tool as SdkTool,
  setTracingDisabled,
  tool,
} from "@openai/agents";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { Endpoint } from "../../server/agent/models/client.ts";
import { createPatientDispatcher, ModelClient } from "../../server/agent/models/client.ts";
import { listModels, pickModel } from "../../server/agent/models/model-list.ts";
import type { Tool } from "../../server/kernel/tool.ts";
import { webFetchSkill } from "../../server/tools/built-in/web-fetch.ts";
import { HTTP_LIMITS, httpRequestTool } from "../../server/tools/http-request.ts";
import type { Column } from "../../shared/app/data-type.ts";
import { jsonValue, stringifyJson } from "../../shared/json.ts";
import { OPENAI_BASE_URL } from "../../shared/models/provider.ts";
import { writeCsv } from "../../shared/table/stored-csv.ts";
import { liveModel } from "./live-product.ts";
import { type Outcome, RUN_LIMITS, type Task, type TaskRunner } from "./task.ts";
import type { TaskService } from "./task-service.ts";

const INSTRUCTIONS = "You do the user's task accurately. Invent no values.";
const TOOL_INSTRUCTIONS = "Use your tools to get what the task needs. If a call fails, read the error and correct it.";

/** Does each task with OpenAI's Agents SDK, over Chat Completions, on the model that the product would use. */
export async function startBaselineRunner(service: TaskService): Promise<TaskRunner> {
  setTracingDisabled(true);
  const runner = new Runner({
    model: await connectModel(),
    modelSettings: { temperature: RUN_LIMITS.temperature, maxTokens: RUN_LIMITS.maxOutputTokens },
    toolNotFoundBehavior: "return_error_to_model",
    tracingDisabled: true,
  });
  const skills = {
    http: [httpRequestTool({ allowHosts: [service.host], ...HTTP_LIMITS })],
    "web-fetch": webFetchSkill([service.host]).tools,
  };
  return (task) => {
    const tools = task.service ? skills[task.service.skill] : [];
    return runTask(
      runner,
      task,
      tools.map((one) => asFunctionTool(one, service)),
    );
  };
}

/** The client is the product's, since the default one gives up on a slow server after five minutes. */
async function connectModel(): Promise<OpenAIChatCompletionsModel> {
  const env = liveModel();
  const endpoint: Endpoint = {
    name: "The baseline's server",
    baseUrl: env.OPENAI_BASE_URL || OPENAI_BASE_URL,
    protocol: "chat",
    apiKey: env.OPENAI_API_KEY || null,
  };
  const dispatcher = createPatientDispatcher();
  onTestFinished(() => dispatcher.destroy());
  const client = new ModelClient(endpoint, dispatcher).withOptions({ maxRetries: 2 });
  const name = env.OPENAI_MODEL || pickModel(await listModels(client, endpoint, AbortSignal.timeout(60_000)));
  if (!name) throw new Error("The server lists no model. Set OPENAI_MODEL.");
  return new OpenAIChatCompletionsModel(client, name);
}

async function runTask(runner: Runner, task: Task, tools: SdkTool[]): Promise<Outcome> {
  const trace: string[] = [];
  const results: unknown[] = [];
  try {
    for (const { data, rowCount } of inputsOf(task)) {
      const outputType = outputTypeOf(task, rowCount);
      const instructions = [
        INSTRUCTIONS,
        ...(tools.length > 0 ? [TOOL_INSTRUCTIONS] : []),
        ...(rowCount ? ["Give one result for each row of the input, with its id."] : []),
        // A local server holds a reply to the schema, but does not show it to the model.
        ...(outputType === "text" ? [] : [`Answer with JSON that fits this schema: ${describeSchema(outputType)}`]),
      ].join("\n");
      const agent = new Agent({ name: "Worker", instructions, tools, outputType });
      const run = await runner.run(agent, [task.goal, data].filter(Boolean).join("\n\n"), {
        stream: true,
        maxTurns: RUN_LIMITS.maxSteps,
        signal: AbortSignal.timeout(RUN_LIMITS.timeoutMs),
      });
      for await (const event of run) if (event.type === "run_item_stream_event") trace.push(describeItem(event.item));
      await run.completed;
      if (run.finalOutput === undefined) throw new Error("The run ended with no output.");
      results.push(run.finalOutput);
    }
  } catch (error) {
    return { completed: false, error: String(error), trace };
  }
  if (task.wanted.format !== "csv") return { completed: true, result: results[0], trace };
  const tables = z.array(z.object({ rows: z.array(z.unknown()) })).parse(results);
  return { completed: true, result: tables.flatMap(({ rows }) => rows), trace };
}

/** One for each run of the agent: the task's document, or each of its batches. */
function inputsOf({ text, batches }: Task): { data?: string; rowCount?: number }[] {
  if (!batches) return [{ data: text }];
  const { table, size } = batches;
  return Array.from({ length: Math.ceil(table.rows.length / size) }, (_, index) => {
    const rows = table.rows.slice(index * size, (index + 1) * size);
    return { data: writeCsv({ ...table, rows }, "\n"), rowCount: rows.length };
  });
}

function outputTypeOf({ wanted }: Task, rowCount: number | undefined): "text" | z.ZodObject {
  if (wanted.format === "markdown") return "text";
  if (wanted.format === "json") {
    const declared = z.fromJSONSchema(wanted.schema);
    if (!(declared instanceof z.ZodObject)) throw new Error("The SDK takes only an object as its output type.");
    return z.object(declared.shape);
  }
  const cells = Object.fromEntries(wanted.columns.map((column) => [column.name, cellType(column)]));
  if (!rowCount) return z.object({ rows: z.array(z.object(cells)) });
  return z.object({ rows: z.array(z.object({ id: z.string(), ...cells })).length(rowCount) });
}

function cellType({ type = "string", options }: Column): z.ZodType {
  if (options) return z.enum(options);
  return { string: z.string(), number: z.number(), boolean: z.boolean(), date: z.iso.date() }[type];
}

function describeSchema(type: z.ZodObject): string {
  return stringifyJson({ ...z.toJSONSchema(type), $schema: undefined });
}

const parametersSchema = z.object({
  type: z.literal("object"),
  properties: z.record(z.string(), z.record(z.string(), z.unknown())),
  required: z.array(z.string()),
  additionalProperties: z.literal(true),
});

/** The product's own tool. It reaches only the task's service, whatever address the model makes up. */
function asFunctionTool(own: Tool, service: TaskService): SdkTool {
  return tool({
    name: own.name,
    description: own.description,
    // A strict tool can have neither optional arguments nor a body of any shape.
    strict: false,
    parameters: parametersSchema.parse({ ...own.parameters, additionalProperties: true }),
    async execute(input): Promise<string> {
      const args = z.record(z.string(), jsonValue).parse(input);
      if (URL.parse(String(args.url))?.origin !== service.url) return `The call failed: ${args.url} cannot be reached.`;
      const outcome = await own.call({
        arguments: args,
        key: crypto.randomUUID(),
        signal: AbortSignal.timeout(RUN_LIMITS.timeoutMs),
        principal: { userId: null, runId: null, appId: null, privateHosts: true },
        ports: () => ({}),
      });
      const value = outcome.value === undefined ? "" : stringifyJson(outcome.value);
      return outcome.status === "ok" ? value : `The call failed: ${outcome.message}\n${value}`;
    },
  });
}

function describeItem(item: RunItem): string {
  return `  [${item.type}] ${stringifyJson(item.type === "message_output_item" ? item.content : item.rawItem).slice(0, 400)}`;
}
