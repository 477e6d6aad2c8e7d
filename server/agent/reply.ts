import { z } from "zod";
import type { TraceEntry } from "../../shared/run/events.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { shorten } from "../../shared/service-reply.ts";
import type { Reservation } from "../kernel/index.ts";
import { cutAt, fit } from "./context-window.ts";
import { countAfter, meteredReply, quoteReply } from "./metering.ts";
import {
  assistantMessageSchema,
  type ModelReply,
  type ModelRequest,
  splitThinking,
  withoutHalfTag,
} from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import { ModelFault } from "./models/model-fault.ts";
import {
  inputCut,
  NO_QUIRKS,
  type Prepared,
  promptFor,
  quirksSchema,
  type Turn,
  wasBlind,
} from "./prompt-for-model.ts";
import { withRetries } from "./retries.ts";

/**
 * The output that is reserved when the stage sets no limit. Few replies need more than `usual`, and reserving `longest`
 * for each would keep calls from running side by side.
 */
const RESERVED_OUTPUT = { usual: 16_384, longest: 128_000 };
/** Of a prompt that proved too long, the share that the next one may have. */
const SHRINKAGE = 0.7;
/** No tokenizer beats the estimate by more. */
const MOST_THRIFT = 3;
const UNCOUNTED = "The model's server reports no token counts, so these are estimates.";

const replySchema = z.object({
  message: assistantMessageSchema,
  ending: z.enum(["finished", "cut_off", "declined"]),
  quirks: quirksSchema,
  /** Of a reply that the budget cut off: what to tell the user. */
  shortfall: z.string().optional(),
  /** Of a reply that was cut off: the work is to be done in parts, and not asked for again. */
  divides: z.boolean().optional(),
});
type Reply = z.output<typeof replySchema>;
const divisionSchema = z.enum(["halves", "rows"]);
type Division = z.output<typeof divisionSchema>;
/** A step that ends in `divide` asked for no reply, or got none. */
const stepSchema = z.union([replySchema, z.object({ divide: divisionSchema })]);

/**
 * Ends the conversation of a `divisible` agent. It is to go on in halves when its input or reply is too long, and row
 * by row on a local model without native tools, which loses track of rows in a table.
 */
export class TooMuchAtOnce extends Error {
  readonly division: Division;

  constructor(division: Division) {
    super("The work is too much for one conversation.");
    this.division = division;
  }
}

/** The model's next whole reply. One that was cut off is journaled too, since it was paid for, and asked for again. */
export async function nextReply(turn: Turn, step: string): Promise<Reply> {
  async function ask(name: string, { quirks }: Pick<Turn, "quirks">): Promise<Reply> {
    const reply = await turn.journal.step(name, stepSchema, () => requestReply({ ...turn, quirks }));
    if ("divide" in reply) throw new TooMuchAtOnce(reply.divide);
    if (reply.divides) throw new TooMuchAtOnce("halves");
    return reply;
  }
  let reply = await ask(step, turn);
  if (reply.quirks.long && !turn.quirks.long) reply = await ask(`${step}-longer`, reply);
  if (reply.ending === "cut_off" && !reply.shortfall) reply = await ask(`${step}-again`, reply);
  if (reply.shortfall) throw new StageFailure("budget_exceeded", reply.shortfall);
  switch (reply.ending) {
    case "finished":
      return reply;
    case "cut_off": {
      const advice = "Raise the limit on output tokens or the server's context size, or ask for less at a time.";
      throw new StageFailure("model_error", `The model's reply was cut off at its length limit, twice. ${advice}`);
    }
    case "declined": {
      const said = shorten(reply.message.text) || "its provider's content filter stopped it";
      throw new StageFailure("model_error", `The model declined to answer (${said}). Reword the goal or the input.`);
    }
  }
}

interface ReplyStep {
  value: z.output<typeof stepSchema>;
  trace: TraceEntry[];
  usage?: Usage;
}

async function requestReply(turn: Turn): Promise<ReplyStep> {
  const { agent, journal } = turn;
  // What one try finds out holds for the next.
  const quirks = { ...turn.quirks };
  const fallback = quirks.onFallback ? undefined : agent.fallback;
  const model = (quirks.onFallback && agent.fallback) || agent.model;
  async function attempt(refused: string[]): Promise<ReplyStep> {
    quirks.refused = [...new Set([...quirks.refused, ...refused])];
    return tryReply({ ...turn, quirks }, await model());
  }
  try {
    return await withRetries(journal, quirks.refused, attempt, fallback !== undefined);
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    const { kind } = error.fault;
    if (kind === "too_long") {
      if (agent.divisible) return { value: { divide: "halves" }, trace: [] };
      throw namingLargestInput(error, turn);
    }
    if (!fallback || (kind !== "passing" && kind !== "not_found")) throw error;
    journal.trace({ kind: "notice", level: "warning", text: `${error.reason} The second model takes over.` });
    return requestReply({ ...turn, quirks: { ...NO_QUIRKS, onFallback: true } }).catch((failure: unknown) => {
      if (!(failure instanceof StageFailure) || !failure.code.startsWith("model_")) throw failure;
      throw new StageFailure(failure.code, `${error.reason} The second model could not take over. ${failure.message}`);
    });
  }
}

/** One request, reserved before it is sent and paid for however it ends. It is repeated in a form that may suit better. */
async function tryReply(turn: Turn, model: Model): Promise<ReplyStep> {
  const { agent, journal, quirks } = turn;
  const prepared = await promptFor(turn, model);
  const { prompt } = prepared;
  const isLocalAndSmall = prepared.tools === "prompted" && !model.price?.input_usd;
  if (agent.divisible && isLocalAndSmall && !prompt.toolsInPrompt) return { value: { divide: "rows" }, trace: [] };
  const isWhole = prepared.pagedOut + prepared.forgotten === 0 && !prepared.isPaged;
  const wanted = agent.maxOutputTokens ?? RESERVED_OUTPUT[quirks.long ? "longest" : "usual"];
  const quote = quoteReply(model, prompt, wanted, isWhole ? quirks.counted : undefined);
  const reservation = await journal.reserve(quote);
  const imposed = imposedLimit(turn, model, prepared, reservation);
  const live = new LiveReply((entry) => journal.trace(entry), agent.answerIn);
  const request: ModelRequest = {
    ...{ ...prompt, temperature: agent.temperature, refused: quirks.refused, signal: journal.signal },
    maxOutputTokens: imposed ?? agent.maxOutputTokens,
    onDelta: (delta) => live.add(delta),
  };
  const metered = await meteredReply(model, request, { budget: journal, quote, reservation }).catch(
    (error: unknown) => {
      journal.signal.throwIfAborted();
      live.discard();
      if (!(error instanceof ModelFault && adapt(turn, error, prepared, imposed))) throw error;
    },
  );
  if (!metered) return tryReply(turn, model);
  const { reply, usage, duration_ms, unpaid } = metered;
  const { message, ending, tokens } = reply;

  let isSound = false;
  try {
    isSound = await readItAll(turn, model, prepared, reply);
  } finally {
    if (!isSound) {
      if (unpaid) await journal.charge(unpaid);
      live.discard();
    }
  }
  if (!isSound) return tryReply(turn, model);

  const told = quirks.told ?? [];
  const news = prepared.notices.filter((text) => !told.includes(text));
  const trace: TraceEntry[] = [
    ...news.map((text) => ({ kind: "notice", level: "info", text }) as const),
    { kind: "reply", ...live.read(message.text), model: model.name, usage, duration_ms },
  ];
  if (!tokens && !quirks.warned) trace.push({ kind: "notice", level: "warning", text: UNCOUNTED });
  const value: Reply = { message, ending, quirks: { ...quirks, warned: quirks.warned || !tokens } };
  if (news.length > 0) value.quirks.told = [...told, ...news];
  value.quirks.prompted = prompt.toolsInPrompt;
  if (tokens) value.quirks.thrift = Math.min(Math.max(prepared.size / tokens.input, 1), MOST_THRIFT);
  if (ending === "finished") value.quirks.counted = isWhole ? countAfter(prompt, reply) : undefined;
  if (ending === "cut_off") {
    trace.push({ kind: "notice", level: "warning", text: "That reply was cut off, so it is not used." });
    // Well short of the limit, it was the server's context that ran out.
    const metLimit = imposed !== undefined && (tokens?.output ?? imposed) >= imposed * 0.9;
    if (metLimit && imposed < wanted) value.shortfall = reservation?.shortfall;
    else if (agent.divisible) value.divides = true;
    else if (metLimit) value.quirks.long = true;
    else if (tokens && tokens.input + tokens.output >= (prepared.context ?? Infinity) * 0.95)
      value.quirks.room = prepared.size * SHRINKAGE;
  }
  return { value, trace, usage: unpaid };
}

/** False when the model lacked its tools or part of its input, and can be asked in a way that gives it them. */
async function readItAll(turn: Turn, model: Model, prepared: Prepared, reply: ModelReply): Promise<boolean> {
  if (await wasBlind(turn, model, prepared, reply)) return false;
  const context = reply.tokens && (await cutAt(model, turn.journal, prepared, reply.tokens));
  if (!context) return true;
  if (makeRoom(turn, prepared)) return false;
  throw inputCut(model, context, prepared.size);
}

/** Notes in the turn's quirks how a refused request can be put instead, and says whether it can. */
function adapt(turn: Turn, error: ModelFault, prepared: Prepared, imposed: number | undefined): boolean {
  const { agent, quirks } = turn;
  const { fault, reason } = error;
  if (fault.kind === "parameter" && fault.name === "tools") {
    quirks.refused = [...quirks.refused, fault.name];
    return true;
  }
  const isOurLimit = imposed !== undefined && agent.maxOutputTokens === undefined;
  if (isOurLimit && (fault.kind === "output_limit" || fault.kind === "too_long")) {
    quirks.tooMany = imposed;
    quirks.tooManyFrom = fault.kind === "too_long" ? prepared.size : 0;
    return true;
  }
  if (imposed !== undefined && fault.kind === "lasting" && reason.includes("max_completion_tokens")) {
    const advice = "A budget can hold only on a server that takes a limit on output tokens. Choose another model.";
    throw new StageFailure("model_error", `${reason} ${advice}`);
  }
  return fault.kind === "too_long" && makeRoom(turn, prepared);
}

function makeRoom({ agent, quirks }: Turn, { whole, size }: Prepared): boolean {
  const room = Math.min(size, quirks.room ?? Infinity) * SHRINKAGE;
  if (fit(whole, room, agent).size >= size) return false;
  quirks.room = room;
  return true;
}

/** The limit that must be sent to keep a reply within its reservation, unless another limit already does that. */
function imposedLimit(
  { agent, quirks }: Turn,
  model: Model,
  { size }: Prepared,
  reservation: Reservation | undefined,
): number | undefined {
  if (!reservation || !model.price?.output_usd) return undefined;
  const { outputTokens } = reservation;
  const tooMany = size >= (quirks.tooManyFrom ?? 0) ? quirks.tooMany : undefined;
  return outputTokens < Math.min(agent.maxOutputTokens ?? Infinity, tooMany ?? Infinity) ? outputTokens : undefined;
}

function namingLargestInput(fault: ModelFault, { agent }: Turn): StageFailure {
  const tools = { name: "the description of the tools", length: JSON.stringify(agent.tools).length };
  const [largest] = [...agent.inputs, ...(agent.tools.length > 0 ? [tools] : [])].sort((a, b) => b.length - a.length);
  const culprit =
    largest && `The largest part is ${largest.name}, at ${largest.length.toLocaleString("en")} characters.`;
  return new StageFailure("model_error", [fault.reason, culprit, fault.advice].filter(Boolean).join(" "));
}

interface Written {
  text: string;
  reasoning: string;
}

const NOTHING: Written = { text: "", reasoning: "" };
/** Each look reads the whole reply. Waiting for it to grow by a share keeps the total work linear. */
const GROWTH_BETWEEN_LOOKS = 1.001;

/** Shows a reply as it is written, the way that it will read once finished: thinking apart, and the answer alone. */
export class LiveReply {
  readonly #trace: (entry: TraceEntry) => void;
  readonly #answerIn: (text: string) => string;
  #received = NOTHING;
  #shown = NOTHING;
  #lookedAt = 0;

  constructor(trace: (entry: TraceEntry) => void, answerIn: (text: string) => string) {
    this.#trace = trace;
    this.#answerIn = answerIn;
  }

  add(delta: Written): void {
    const { text, reasoning } = this.#received;
    this.#received = { text: text + delta.text, reasoning: reasoning + delta.reasoning };
    const length = this.#received.text.length + this.#received.reasoning.length;
    if (length <= this.#lookedAt * GROWTH_BETWEEN_LOOKS) return;
    this.#lookedAt = length;
    this.#show(this.read(withoutHalfTag(this.#received.text)));
  }

  /** Takes back what has been shown, before another attempt. */
  discard(): void {
    this.#received = NOTHING;
    this.#lookedAt = 0;
    this.#show(NOTHING);
  }

  read(reply: string): Written {
    const { text, reasoning } = splitThinking(reply);
    return { text: this.#answerIn(text), reasoning: (this.#received.reasoning + reasoning).trim() };
  }

  #show(next: Written): void {
    const shown = this.#shown;
    this.#shown = next;
    if (next.text.startsWith(shown.text) && next.reasoning.startsWith(shown.reasoning)) {
      const added = {
        text: next.text.slice(shown.text.length),
        reasoning: next.reasoning.slice(shown.reasoning.length),
      };
      if (added.text || added.reasoning) this.#trace({ kind: "delta", ...added });
    } else {
      this.#trace({ kind: "delta", ...next, restart: true });
    }
  }
}
