import { stageName } from "../../../shared/app/stage.ts";
import type { LastRound, PortValue } from "../../kernel/index.ts";
import type { AgentContext } from "./batch.ts";

/** When a loop comes back to an agent, its last result and the feedback join its inputs, and its goal says what they are. */
export function withLastRound(context: AgentContext, { results, feedback }: LastRound): AgentContext {
  const inputs = (prefix: string, ports: Record<string, PortValue>): [string, PortValue][] =>
    Object.entries(ports).map(([id, port]) => [`${prefix}-${id}`, port]);
  const listed = (entries: [string, PortValue][]): string => entries.map(([id]) => `"${id}"`).join(", ");
  const own = inputs("last", results);
  const judged = feedback.map(({ stage, outputs }) => inputs(`feedback-${stage.id}`, outputs));
  const lines = [
    `This is another round of the same task.${own.length > 0 ? ` Your last result is the input ${listed(own)}.` : ""}`,
    ...feedback.flatMap(({ stage, note }, index) => [
      ...(judged[index]?.length
        ? [`The feedback from ${stageName(stage)} is the input ${listed(judged[index])}.`]
        : []),
      ...(note ? [`The reviewer's note: ${note}`] : []),
    ]),
    feedback.length > 0
      ? "Give the whole result again. Change what the feedback asks for, and keep the rest."
      : "Give the whole result again, improved.",
  ];
  // As a value, so that nothing in a note is read as a template.
  const values = Object.defineProperties(
    { [NOTES]: lines.join("\n") },
    Object.getOwnPropertyDescriptors(context.scope.values),
  );
  return {
    ...context,
    stage: { ...context.stage, goal: `${context.stage.goal}\n\n{{${NOTES}}}` },
    ports: { ...context.ports, ...Object.fromEntries([...own, ...judged.flat()]) },
    scope: { ...context.scope, values },
  };
}

/** No field or port can have this name. */
const NOTES = "LastRound";
