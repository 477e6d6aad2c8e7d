import { z } from "zod";
import { questionSchema } from "../../../../shared/chat/chat.ts";
import { isRecord, stringifyJson } from "../../../../shared/json.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { ok, type Result } from "../../../../shared/result.ts";
import { StageFailure } from "../../../../shared/run/run-error.ts";
import {
  type AgentTool,
  type Conclusion,
  localTool,
  markAsData,
  type ToolAnswer,
  traceCall,
  unfence,
} from "../../../agent/index.ts";
import { type ArtifactRow, findArtifacts, lastEvents, loadStages, type RunRow } from "../../../kernel/index.ts";
import { contentToText, loadContent } from "../../../platform/content/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { ChatJournal } from "../turn/chat-journal.ts";
import { type Brief, QuestionsAsked, type Turn } from "../turn/turn.ts";
import { APP_EDITS } from "./app-edits.ts";
import { type CopyState, WorkingCopy } from "./working-copy.ts";

const MOST_REPAIRS = 3;
const DONE: Conclusion<null> = { done: true, value: null };

/** The builder's tools, and its judgement of a reply that calls none. */
export function builderTools(
  turn: Turn,
  start: CopyState,
  isAsked: () => boolean = () => true,
): Pick<Brief, "tools" | "conclude"> {
  const { journal } = turn;
  const copy = new WorkingCopy(turn, start);
  let refusals = 0;
  let unmended: string | undefined;

  function count(answer: ToolAnswer): void {
    unmended = answer.ok ? undefined : answer.text;
    if (answer.ok || ++refusals <= MOST_REPAIRS) return;
    const advice = "Say it another way, ask for less at a time, or use a larger model.";
    throw new StageFailure(
      "agent_gave_up",
      `The model made no valid App in ${refusals} tries. ${advice}\n${answer.text}`,
    );
  }

  const saveApp = localTool(journal, {
    name: "save_app",
    description: "Validate a whole App. A valid new App is saved; a change to an existing one is proposed to the user.",
    arguments: z.object({ definition: z.preprocess(parsedIfText, z.record(z.string(), z.unknown())) }),
    answer: ({ definition }, step) => copy.save(step, ok(definition)),
    afterwards: (_, answer) => count(answer),
  });
  const edits = APP_EDITS.map((edit) =>
    localTool(journal, {
      ...edit,
      answer: (apply, step) => copy.edit(step, apply),
      afterwards(): void {
        unmended = undefined;
      },
    }),
  );

  async function judge(step: string, written: Result<unknown> | undefined): Promise<ToolAnswer> {
    const answer = await (written ? copy.save(step, written) : copy.handInEdits(step));
    if (written || !answer.ok) await traceCall(journal, step, { tool: "save_app", arguments: {} }, answer);
    count(answer);
    return answer;
  }

  async function conclude(reply: string, step: string): Promise<Conclusion<null>> {
    const written = isAsked() || refusals > 0 || isPlainlyAnApp(reply) ? definitionIn(reply) : undefined;
    if (!written && !copy.isEdited) {
      // It is told once. If it still stops, its reply says why the App cannot be had.
      const problems = unmended;
      unmended = undefined;
      return problems ? again(`${problems}\nMend this yourself and call save_app again.`) : DONE;
    }
    const answer = await judge(step, written);
    if (answer.ok) return DONE;
    const remedy = written ? "Reply again with only the whole App as JSON." : "Mend this with your tools.";
    return again(`${answer.text}\n${remedy}`);
  }

  const ask = askQuestions(journal, async (step) => copy.isEdited && copy.handInEdits(step));
  return { tools: [...(start.base ? edits : []), saveApp, ask], conclude };
}

function again(text: string): Conclusion<null> {
  return { done: false, feedback: { role: "user", text } };
}

function parsedIfText(value: unknown): unknown {
  const parsed = typeof value === "string" ? parseJson(value) : undefined;
  return parsed?.ok ? parsed.value : value;
}

function askQuestions(journal: ChatJournal, keepEdits: (step: string) => Promise<unknown>): AgentTool {
  return localTool(journal, {
    name: "ask_questions",
    description: "Ask the user one to five questions about the App, and end your turn. Only for what is missing.",
    arguments: z.object({ questions: z.array(z.preprocess(asQuestion, questionSchema)).min(1).max(5) }),
    answer: () => ({ ok: true, text: "Asked. The user's next message has the answers." }),
    async afterwards({ questions }, _, step): Promise<never> {
      await keepEdits(`${step}-edits`);
      const text = questions.map(({ question }, index) => `${index + 1}. ${question}`).join("\n");
      await journal.commit(step, z.number(), async ({ messages }) =>
        messages.push({ role: "assistant", text, reasoning: "", questions }),
      );
      throw new QuestionsAsked();
    },
  });
}

function asQuestion(value: unknown): unknown {
  return typeof value === "string" ? { question: value } : value;
}

/** The App in a reply that is just its JSON, as models without tools write it. Undefined for any other reply. */
function definitionIn(reply: string): Result<unknown> | undefined {
  const text = unfence(reply, "json").trim();
  if (!text.startsWith("{") || !text.includes('"stages"') || !text.includes('"name"')) return undefined;
  const parsed = parseJson(text);
  return parsed.ok ? ok(unwrapped(parsed.value)) : parsed;
}

/** Many things have a `name` and `stages`: a CI pipeline, a recipe, a plan. This asks for what only an App has. */
function isPlainlyAnApp(reply: string): boolean {
  const written = definitionIn(reply);
  const app = written?.ok ? written.value : undefined;
  if (!isRecord(app) || !Array.isArray(app.stages)) return false;
  const keys = new Set(app.stages.filter(isRecord).flatMap((stage) => Object.keys(stage)));
  const hasForm = Array.isArray(app.input_schema);
  return keys.has("artifact_defs") || (hasForm && (keys.has("goal") || keys.has("stage_type")));
}

/** Such models also write out the call that they could not make. */
function unwrapped(value: unknown): unknown {
  const inner = isRecord(value) && !("stages" in value) && (value.definition ?? value.arguments ?? value.parameters);
  return inner ? unwrapped(inner) : value;
}

const LONGEST_WHOLE = 12_000;
const LONGEST_PEEK = 1500;
const LARGEST_READ_BYTES = 2 * 1024 * 1024;
const MOST_ARTIFACTS = 12;
const EVENTS_SEARCHED = 1000;
const MOST_TRACE_LINES = 40;

/** What a diagnosis needs of a run: its input, error, stages, the end of its trace, and the start of each artifact. */
export async function runReport(turn: Turn, run: RunRow): Promise<string[]> {
  const { db, pagedTexts } = turn;
  const { id: run_id, status, error, input, app_version } = run;
  const stages = (await loadStages(db, run_id)).map((stage) => ({
    id: stage.stage_id,
    status: stage.status,
    duration_ms: stage.duration_ms,
    items: stage.items ?? undefined,
    error: stage.error?.message,
  }));
  const artifacts = [
    ...(await findArtifacts(db, { run_id, role: "input" })),
    ...(await findArtifacts(db, { run_id, role: "output" })),
  ];
  const data = (id: string, text: string): string => markAsData(`id="${id}"`, pagedTexts.show(id, text, LONGEST_WHOLE));
  const report = [
    `The run, of ${app_version === null ? "the draft" : `v${app_version}`}:`,
    data("run", stringifyJson({ status, error, stages })),
    data("input", stringifyJson(input)),
    data("trace", await traceOf(db, run_id, error?.stage_id ?? null)),
  ];
  for (const artifact of artifacts.slice(-MOST_ARTIFACTS)) report.push(await peekAt(turn, artifact));
  return report;
}

async function peekAt({ db, pagedTexts }: Turn, artifact: ArtifactRow): Promise<string> {
  const { stage_id, def_id, format, size } = artifact;
  const id = `${stage_id}.${def_id}`;
  const attributes = `id="${id}" format="${format}" bytes="${size}"`;
  const text = size <= LARGEST_READ_BYTES ? contentToText(await loadContent(db, artifact)) : undefined;
  if (text === undefined) return markAsData(attributes, "[Not shown: it is not text, or too large.]");
  pagedTexts.show(id, text, Number.POSITIVE_INFINITY);
  const more = text.length > LONGEST_PEEK ? "\n[This is its start. read_artifact has all of it.]" : "";
  return markAsData(attributes, text.slice(0, LONGEST_PEEK) + more);
}

/** The last lines of one stage, or of the whole run. */
async function traceOf(db: Db, runId: string, stageId: string | null): Promise<string> {
  const events = await lastEvents(db, runId, EVENTS_SEARCHED);
  const lines = events.flatMap(({ body }) => {
    if (body.type !== "trace" || (stageId !== null && body.stage_id !== stageId)) return [];
    const { type: _, ...entry } = body;
    const line = stringifyJson(entry);
    return line.length > LONGEST_PEEK ? `${line.slice(0, LONGEST_PEEK)}…` : line;
  });
  return lines.slice(0, MOST_TRACE_LINES).reverse().join("\n") || "Nothing was traced.";
}
