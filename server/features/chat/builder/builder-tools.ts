import { z } from "zod";
import { questionSchema } from "../../../../shared/chat/chat.ts";
import { isRecord } from "../../../../shared/json.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { ok, type Result } from "../../../../shared/result.ts";
import { StageFailure } from "../../../../shared/run/run-error.ts";
import {
  type AgentTool,
  type Conclusion,
  localTool,
  type ToolAnswer,
  traceCall,
  unfence,
} from "../../../agent/index.ts";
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
