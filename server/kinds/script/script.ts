import { tablesReachedBy } from "../../../shared/app/reach.ts";
import type { ArtifactDef, StageOf } from "../../../shared/app/stage.ts";
import { connectsOf, skillIdsOf } from "../../../shared/app/stage-skills.ts";
import { isExactNumber, isRecord } from "../../../shared/json.ts";
import { describeIssue } from "../../../shared/result.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { restoreHeader } from "../../../shared/table/records.ts";
import { csvInParts, readStoredCsv, streamStoredText } from "../../../shared/table/stored-csv.ts";
import { itemValue, type StageContext, type StageOutputs } from "../../kernel/index.ts";
import { contentFromValue, contentToValue } from "../../platform/content/index.ts";
import {
  type SandboxSession,
  SCRIPT_LIMITS,
  type ScriptRequest,
  type ScriptTable,
  type ScriptValue,
} from "../../platform/sandbox/index.ts";
import { ScriptCalls } from "./script-calls.ts";

export async function runScriptStage(
  context: StageContext<StageOf<"script">>,
  session: SandboxSession,
): Promise<StageOutputs> {
  const { stage, flow } = context;
  const headers = new Map<string, string[]>();
  const prints = new ScriptPrints((entry) => context.trace(entry));
  const hasTools = context.tools.length > 0;
  const calls = new ScriptCalls(context, hasTools ? await context.memos() : []);
  try {
    const result = await session.run(
      {
        language: stage.script_lang,
        code: stage.script_code,
        input: context.input,
        ...scriptPorts(context, headers),
        item: flow.item && itemValue(flow.item),
        flow: flowOf(context),
        declared: {
          input: context.definition.input_schema.map(({ id }) => id),
          artifacts: context.stage.artifact_inputs.map(({ id }) => id),
        },
        signal: context.signal,
        owner: context.owner,
        untimed: context.untimed,
        rewind: () => calls.rewind(),
        print: (text) => prints.add(text),
        recording: hasTools ? calls : undefined,
        call(tool, args) {
          prints.flush();
          return calls.call(tool, args);
        },
      },
      rightsOf(context),
    );
    const outputs = await scriptOutputs(result, stage.artifact_defs);
    return withHeader(outputs, headers);
  } finally {
    prints.flush();
    await calls.settled();
  }
}

/** `ctx.run`, `ctx.callbacks`, `ctx.vars`, `ctx.round` and `ctx.previous`. */
function flowOf({ flow: { run, callbacks, vars = {}, round, previous } }: StageContext): ScriptRequest["flow"] {
  const results = Object.entries(previous ?? {}).map(([stageId, { facts, outputs }]) => {
    const values = Object.entries(outputs).map(([id, { content, type }]) => [id, contentToValue(content, type, id)]);
    return [stageId, { ...facts, ...Object.fromEntries(values) }];
  });
  return { run, callbacks, vars, round: round ?? null, previous: previous ? Object.fromEntries(results) : null };
}

function withHeader(outputs: StageOutputs, headers: Map<string, string[]>): StageOutputs {
  const [source] = headers.values();
  if (!source) return outputs;
  return Object.fromEntries(
    Object.entries(outputs).map(([id, content]) => [
      id,
      content.format === "csv" ? { ...content, table: restoreHeader(content.table, source) } : content,
    ]),
  );
}

/**
 * A script can leave code behind in its interpreter, which could then use the next stage's tools. Those depend on more
 * than their names: on the connects behind them, and on whether writes need approval.
 */
function rightsOf({ definition, tools, stage, approvesWrites }: StageContext): string {
  if (tools.length === 0) return "";
  return JSON.stringify([
    tools.map((tool) => tool.name).sort(),
    skillIdsOf(definition, stage),
    connectsOf(definition, stage),
    tablesReachedBy(definition, stage),
    approvesWrites,
    stage.idempotent ?? false,
  ]);
}

/** The first row of a stored table. */
const HEADER = /^[^"\n]*(?:"[^"]*"[^"\n]*)*\n/;

/**
 * A stage's ports as `ctx.artifacts`. A table goes as text, which the runner parses. `headers` gets each table's
 * columns, in the order of the ports, by the time that it has been sent.
 */
function scriptPorts(
  { stage, ports, storedPorts }: StageContext,
  headers: Map<string, string[]>,
): Pick<ScriptRequest, "artifacts" | "tables"> {
  const artifacts = new Map<string, ScriptValue>();
  const tables: ScriptTable[] = [];
  for (const key of new Set([...stage.artifact_inputs.map(({ id }) => id), ...Object.keys(ports)])) {
    const unread = Object.hasOwn(storedPorts, key) ? storedPorts[key] : undefined;
    const port = Object.hasOwn(ports, key) ? ports[key] : undefined;
    if (unread) {
      artifacts.set(key, []);
      headers.set(key, []);
      const parts = async function* (): AsyncGenerator<string> {
        for await (const part of streamStoredText(unread.chunks())) {
          if (headers.get(key)?.length === 0) headers.set(key, readStoredCsv(HEADER.exec(part)?.[0] ?? "").columns);
          yield part;
        }
      };
      tables.push({ key, declared: unread.type.columns ?? [], bytes: unread.stored.size, parts });
    }
    if (!port) continue;
    const { content, type, readFiles } = port;
    const files = readFiles?.map((file) => contentToValue(file.content, file.type));
    artifacts.set(key, files ?? (type.format === "csv" ? [] : contentToValue(content, type, key)));
    if (content.format !== "csv") continue;
    headers.set(key, content.table.columns);
    if (type.format === "csv")
      tables.push({ key, declared: type.columns ?? [], parts: () => csvInParts(content.table) });
  }
  return { artifacts: Object.fromEntries(artifacts), tables };
}

const NAMED_AT_MOST = 5;

/** Checks what a script returned against the stage's artifacts, and names everything that does not fit. */
async function scriptOutputs(result: ScriptValue, declared: readonly ArtifactDef[]): Promise<StageOutputs> {
  if (result === null && declared.length === 0) return {};
  if (!isRecord(result) || result instanceof Uint8Array) {
    const shape = declared.map(({ id }) => `"${id}": …`).join(", ");
    const expected = shape ? `an object with a key for each artifact: { ${shape} }` : "nothing, or declare an artifact";
    throw mismatch([`The script returned ${kindOf(result)}. Have it return ${expected}.`]);
  }
  const values = new Map(Object.entries(result));
  const outputs: StageOutputs = {};
  const problems: string[] = [];
  for (const artifact of declared) {
    const { id } = artifact;
    const content = values.has(id) ? await contentFromValue(values.get(id), artifact) : undefined;
    values.delete(id);
    if (!content) problems.push(`The script returned no "${id}". Add that key to its result.`);
    else if (content.ok) outputs[id] = content.value;
    else problems.push(`"${id}" does not fit its declaration: ${someOf(content.issues.map(describeIssue), " ")}`);
  }
  if (values.size > 0) {
    const keys = [...values.keys()].map((key) => `"${key.slice(0, 60)}"`);
    problems.push(
      `The stage declares no artifact for ${someOf(keys, ", ")}. Declare it, or leave it out of the result.`,
    );
  }
  if (problems.length > 0) throw mismatch(problems);
  return outputs;
}

function mismatch(problems: string[]): StageFailure {
  return new StageFailure("artifact_format_mismatch", problems.join(" "));
}

function someOf(all: string[], separator: string): string {
  const rest = all.length - NAMED_AT_MOST;
  return all.slice(0, NAMED_AT_MOST).join(separator) + (rest > 0 ? ` (and ${rest} more)` : "");
}

function kindOf(value: ScriptValue): string {
  if (value === null) return "nothing";
  if (value instanceof Uint8Array) return "bytes";
  if (typeof value === "string") return "text";
  if (isExactNumber(value)) return "a number";
  return Array.isArray(value) ? "a list" : `a ${typeof value}`;
}

const BATCH_MS = 50;

/** Carries what a script prints to the trace: a few entries rather than one for each line, and only so much. */
class ScriptPrints {
  readonly #trace: (entry: TraceEntry) => void;
  #batch = "";
  #room: number = SCRIPT_LIMITS.printedChars;
  #timer: NodeJS.Timeout | undefined;

  constructor(trace: (entry: TraceEntry) => void) {
    this.#trace = trace;
  }

  add(text: string): void {
    if (this.#room < 0) return;
    this.#batch += text.slice(0, this.#room);
    this.#room -= text.length;
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
    if (this.#room >= 0) return;
    this.flush();
    const limit = SCRIPT_LIMITS.printedChars.toLocaleString("en");
    this.#trace({ kind: "notice", level: "warning", text: `Only the first ${limit} printed characters are shown.` });
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#batch) this.#trace({ kind: "print", text: this.#batch.replace(/\n$/, "") });
    this.#batch = "";
  }
}
