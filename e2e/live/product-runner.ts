import { uploadFile } from "../../server/entry/http/testing/upload-file.ts";
import type { Runner } from "../../server/kernel/testing/runner.ts";
import { WatchedRun } from "../../server/kinds/agent/testing/watched-run.ts";
import type { Column } from "../../shared/app/data-type.ts";
import { parseJsonText } from "../../shared/json.ts";
import { readStoredCsv, writeCsv } from "../../shared/table/stored-csv.ts";
import { describeEntry } from "./describe-entry.ts";
import { startLiveProduct } from "./live-product.ts";
import { type Outcome, type Row, RUN_LIMITS, type Task, type TaskRunner, type Wanted } from "./task.ts";
import type { TaskService } from "./task-service.ts";

/** Does each task as an App of one agent stage, all in one product and over REST. */
export async function startProductRunner(service: TaskService): Promise<TaskRunner> {
  const runner = await startLiveProduct({ STAGECRAFT_ALLOW_HOSTS: service.host });
  return (task) => runTask(runner, task);
}

async function runTask(runner: Runner, task: Task): Promise<Outcome> {
  const file = fileOf(task);
  const input_schema = file ? [{ id: file.id, type: "file", format: file.format, required: true }] : [];
  const appId = await runner.save([stageOf(task)], { name: task.name, input_schema });
  const input = file ? { [file.id]: await uploadFile(runner.client, file.name, file.content) } : {};
  const watched = new WatchedRun(runner, await runner.start(appId, { input }));
  const run = await watched.settle();
  // A task says all that it needs, and the baseline has nobody to ask.
  if (run.waiting) await runner.cancel(run);
  const trace = (await watched.trace()).map(describeEntry);
  if (run.status === "completed") {
    return { completed: true, result: readResult(task.wanted, await watched.artifact()), trace };
  }
  const error = run.waiting ? "It stopped to ask a person." : `${run.error?.code}: ${run.error?.message}`;
  return { completed: false, error, trace };
}

function fileOf({ text, batches }: Task): { id: string; format: string; name: string; content: string } | undefined {
  if (batches) return { id: "rows", format: "csv", name: "rows.csv", content: writeCsv(batches.table) };
  return text === undefined ? undefined : { id: "document", format: "markdown", name: "document.txt", content: text };
}

function stageOf({ goal, batches, service, wanted }: Task): Record<string, unknown> {
  const artifact = {
    id: "answer",
    format: wanted.format,
    ...(wanted.format === "json" && { schema: wanted.schema }),
    ...(wanted.format === "csv" && { columns: wanted.columns }),
  };
  return {
    id: "work",
    goal,
    skills: service ? [service.skill] : [],
    artifact_defs: [artifact],
    ...(batches && { for_each: { over: "rows", batch_size: batches.size, keep_columns: ["id"], concurrency: 1 } }),
    temperature: RUN_LIMITS.temperature,
    max_steps: RUN_LIMITS.maxSteps,
    max_output_tokens: RUN_LIMITS.maxOutputTokens,
    timeout_ms: RUN_LIMITS.timeoutMs,
  };
}

function readResult(wanted: Wanted, stored: string): unknown {
  if (wanted.format === "markdown") return stored;
  if (wanted.format === "json") return parseJsonText(stored);
  const { columns, rows } = readStoredCsv(stored);
  const types = columns.map((name) => wanted.columns.find((column) => column.name === name)?.type);
  return rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, readCell(row[at] ?? "", types[at])])));
}

function readCell(cell: string, type: Column["type"]): Row[string] {
  if (cell === "") return cell;
  if (type === "number") return Number(cell);
  return type === "boolean" ? cell === "true" : cell;
}
