import { z } from "zod";
import {
  type AgentTool,
  abilityOf,
  contextFor,
  estimateTokens,
  type Message,
  type Model,
  withRetries,
} from "../../../../agent/index.ts";
import { QuestionsAsked, type Turn } from "../../turn/turn.ts";
import { buildInstructions } from "../instructions.ts";
import { buildInSteps } from "./guided-builder.ts";

/** Beside the instructions: the tools' definitions, the App that the model reads, and the one that it writes. */
const WORKING_ROOM_TOKENS = 3000;
const WAYS_TO_BUILD = ["start_builder", "save_app"];

/** Takes over from the builder's instructions and tools, for a model that cannot work with those. */
export class Guide {
  readonly #turn: Turn;
  readonly #model: () => Promise<Model>;
  readonly #history: { earlier: Message[]; request: string };
  #tookOver: Promise<boolean> | undefined;

  constructor(turn: Turn, model: () => Promise<Model>, history: { earlier: Message[]; request: string }) {
    this.#turn = turn;
    this.#model = model;
    this.#history = history;
  }

  /** Whether the chat is a builder's, and its message has been answered here. */
  async answers(): Promise<boolean> {
    const { kind, artifact_id } = this.#turn.chat;
    return kind !== "plain" && !artifact_id && this.#takeOver();
  }

  /** The same tools, but one that turns plain chat to building leads here when it has to. */
  watching(tools: AgentTool[]): AgentTool[] {
    return tools.map((tool): AgentTool => {
      if (!WAYS_TO_BUILD.includes(tool.name)) return tool;
      const run: AgentTool["run"] = async (...call) => {
        if (await this.#takeOver()) throw new QuestionsAsked();
        return tool.run(...call);
      };
      return { ...tool, run };
    });
  }

  #takeOver(): Promise<boolean> {
    const { journal, chat } = this.#turn;
    const { earlier, request } = this.#history;
    this.#tookOver ??= journal
      .step("guided", z.boolean(), async () => ({ value: await withRetries(journal, [], () => this.#isNeeded()) }))
      .then(async (isNeeded) => {
        if (!isNeeded) return false;
        const isPlain = chat.kind === "plain";
        if (isPlain) await journal.write(async (change) => Object.assign(change.chat, { kind: "build" }));
        const conversation = isPlain ? earlier.flatMap(({ role, text }) => (role === "user" ? text : [])) : [];
        await buildInSteps({ turn: this.#turn, model: this.#model, request, conversation });
        return true;
      });
    return this.#tookOver;
  }

  async #isNeeded(): Promise<boolean> {
    const { journal, capabilities } = this.#turn;
    const model = await this.#model();
    if ((await abilityOf(model, journal, "tools")) !== "native" && (await abilityOf(model, journal, "schema")))
      return true;
    const needed = estimateTokens(buildInstructions(capabilities).length) + WORKING_ROOM_TOKENS;
    return ((await contextFor(model, journal, needed))?.tokens ?? Infinity) < needed;
  }
}
