import { z } from "zod";
import { jsonValue } from "../../../../../shared/json.ts";
import { parseJson } from "../../../../../shared/parse-json.ts";
import { StageFailure } from "../../../../../shared/run/run-error.ts";
import {
  type Conclusion,
  type Journal,
  type Message,
  type Model,
  runAgent,
  sideJournal,
  unfence,
} from "../../../../agent/index.ts";
import { jsonSchemaOf } from "../instructions.ts";

/** One small decision. Its instruction and examples never vary, so that a server can keep them cached. */
export interface Question<Answer> {
  /** What the user reads meanwhile. */
  progress: string;
  instruction: string;
  /** Model-written. */
  examples: [text: string, answer: object][];
  answer: z.ZodType<Answer>;
}

export type Ask = <Answer>(question: Question<Answer>, text: string) => Promise<Answer>;

/** More than the longest answer that any question's schema allows. */
const LONGEST_ANSWER_TOKENS = 1000;

/** Steps are named by their order, so questions must be asked one at a time, and each must follow from the answers so far. */
export function askerFor(journal: Journal, model: () => Promise<Model>): Ask {
  let asked = 0;
  return <Answer>({ progress, instruction, examples, answer }: Question<Answer>, text: string): Promise<Answer> => {
    const { $schema: _, ...schema } = jsonSchemaOf(answer);
    const replySchema = z.record(z.string(), jsonValue).parse(schema);
    const shown = examples.flatMap(([text, reply]): Message[] => [
      { role: "user", text },
      { role: "assistant", text: JSON.stringify(reply), calls: [], extras: {}, origin: "" },
    ]);
    journal.trace({ kind: "delta", text: `${progress}…`, reasoning: "", restart: true });
    return runAgent(
      {
        model,
        system: `${instruction} Reply in JSON.`,
        messages: [...shown, { role: "user", text, replySchema }],
        inputs: [{ name: "your message", length: text.length }],
        tools: [],
        needsTools: false,
        temperature: 0,
        maxOutputTokens: LONGEST_ANSWER_TOKENS,
        maxReplies: 2,
        answerIn: (reply) => unfence(reply, "json").trim(),
        async conclude(reply, step): Promise<Conclusion<Answer>> {
          const json = parseJson(reply);
          const read = answer.safeParse(json.ok ? json.value : undefined);
          if (read.success) return { done: true, value: read.data };
          if (step !== "answer-1") {
            const advice = "Say it another way, or use a larger model.";
            throw new StageFailure("agent_gave_up", `The model gave no usable answer in two tries. ${advice}`);
          }
          const again = `Reply again, with only JSON that fits this schema: ${JSON.stringify(replySchema)}`;
          return { done: false, feedback: { role: "user", text: again, replySchema } };
        },
      },
      sideJournal(journal, `question-${++asked}`, ({ kind }) => kind !== "delta" && kind !== "reply"),
    );
  };
}

/** Every string is bounded, since a small model may never close one. */
export function words(longest: number): z.ZodString {
  return z.string().min(1).max(longest);
}
