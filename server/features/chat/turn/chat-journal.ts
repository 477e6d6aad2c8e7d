import type { z } from "zod";
import { stringifyJson } from "../../../../shared/json.ts";
import type { Quote } from "../../../../shared/models/price.ts";
import type { TraceEntry } from "../../../../shared/run/events.ts";
import type { Path } from "../../../../shared/run/path.ts";
import { preview, previewArguments } from "../../../../shared/run/preview.ts";
import { addUsage, NO_USAGE, type Usage } from "../../../../shared/run/usage.ts";
import type { Journal } from "../../../agent/index.ts";
import { type Budget, type Lease, LeaseLost, type Reservation, storeStep } from "../../../kernel/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/index.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { type Ledger, type Payer, personBudget, recordPersonSpending } from "../../budgets/index.ts";
import { CHAT_CHANGED, type ChatChange, changeChat } from "../chat-change.ts";
import type { ChatRow, RowBody } from "../tables.ts";
import { dropDeltas } from "./end-turn.ts";

const FLUSH_MS = 80;

/** The path of every step of a turn. */
export const TURN: Path = "";

/** A turn under its lease. Every write checks that, so a worker that was stopped or given up for dead changes nothing. */
export class ChatJournal implements Journal {
  readonly signal: AbortSignal;
  readonly #db: Db;
  readonly #chat: ChatRow;
  readonly #lease: Lease;
  readonly #budget: Budget;
  readonly #steps: ReadonlyMap<string, unknown>;
  readonly #unwritten: RowBody[] = [];
  #flush: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(ledger: Ledger, chat: ChatRow, lease: Lease, steps: ReadonlyMap<string, unknown>, signal: AbortSignal) {
    this.#db = ledger.db;
    this.#lease = lease;
    this.#chat = chat;
    this.#steps = steps;
    this.signal = signal;
    this.#budget = personBudget(ledger, { kind: "chat", user_id: chat.user_id, chat_id: chat.id }, signal);
  }

  async step<T>(
    name: string,
    schema: z.ZodType<T>,
    produce: () => Promise<{ value: T; trace?: TraceEntry[]; usage?: Usage }>,
  ): Promise<T> {
    if (this.#steps.has(name)) return schema.parse(this.#steps.get(name));
    this.signal.throwIfAborted();
    const { value, trace = [], usage } = await produce();
    return this.commit(name, schema, async (change) => {
      if (trace.some(({ kind }) => kind === "reply")) await dropDeltas(change);
      change.messages.push(...trace.flatMap(toRows));
      if (usage) change.chat.usage = addUsage(change.chat.usage, usage);
      if (usage?.cost_usd) await recordPersonSpending(change.db, change.chat.user_id, usage.cost_usd);
      return value;
    }).catch(async (error: unknown) => {
      // The turn was stopped, or its chat deleted, too late to save the cost.
      if (usage && (error instanceof LeaseLost || error instanceof Refusal)) await this.charge(usage);
      throw error;
    });
  }

  /** A step whose work is all in the database, and so happens exactly once. */
  async commit<T>(name: string, schema: z.ZodType<T>, work: (change: ChatChange) => Promise<T>): Promise<T> {
    if (this.#steps.has(name)) return schema.parse(this.#steps.get(name));
    return this.write(
      async (change) => {
        const value = await work(change);
        await storeStep(change.db, this.#lease.id, { path: TURN, name, value: stringifyJson(value), usage: undefined });
        return value;
      },
      { isProgress: true },
    );
  }

  /** Writes take turns, and each carries the trace that has gathered since the last. */
  write<T>(work: (change: ChatChange) => Promise<T>, { isProgress = false } = {}): Promise<T> {
    clearTimeout(this.#flush);
    this.#flush = undefined;
    const written = this.#writing.then(() =>
      changeChat(this.#db, this.#chat.id, async (change) => {
        await this.#lease.fence(change.db, { isProgress });
        change.messages.push(...this.#unwritten.splice(0));
        return work(change);
      }),
    );
    this.#writing = written.catch(() => undefined);
    return written;
  }

  trace(entry: TraceEntry): void {
    for (const row of toRows(entry)) {
      const last = this.#unwritten.at(-1);
      if (row.role === "delta" && !row.restart && last?.role === "delta") {
        last.text += row.text;
        last.reasoning += row.reasoning;
      } else {
        this.#unwritten.push(row);
      }
    }
    // If this fails, so will the next step's write, which reports it.
    this.#flush ??= setTimeout(() => this.write(async () => undefined).catch(() => undefined), FLUSH_MS);
  }

  reserve(quote: Quote): Promise<Reservation | undefined> {
    return this.#budget.reserve(quote);
  }

  charge(usage: Usage): Promise<void> {
    return this.#budget.charge(usage);
  }
}

function toRows(entry: TraceEntry): RowBody[] {
  switch (entry.kind) {
    case "delta":
      return [{ role: "delta", text: entry.text, reasoning: entry.reasoning, restart: entry.restart }];
    case "reply": {
      const { text, reasoning } = entry;
      return text.trim() || reasoning ? [{ role: "assistant", text, reasoning: preview(reasoning) }] : [];
    }
    case "tool": {
      const call = { tool: entry.tool, arguments: previewArguments(entry.arguments) };
      return [{ role: "tool", ...call, ok: entry.outcome === "ok", text: preview(entry.result) }];
    }
    case "notice":
      return [{ role: "notice", level: entry.level, text: entry.text }];
    default:
      return [];
  }
}

export async function showChatCost(trx: Db, payer: Payer, usage: Usage): Promise<void> {
  if (payer.kind !== "chat") return;
  const id = payer.chat_id;
  const row = await trx.selectFrom("chats").select("usage").where("id", "=", id).forNoKeyUpdate().executeTakeFirst();
  const total = JSON.stringify(addUsage(row?.usage ?? NO_USAGE, usage));
  await trx.updateTable("chats").set({ usage: total }).where("id", "=", id).execute();
  await publish(trx, CHAT_CHANGED, id);
}
