import { z } from "zod";
import { type Edit, editSchema } from "../../../shared/change/draft-protocol.ts";
import { parseJsonText, stringifyJson } from "../../../shared/json.ts";

const entrySchema = editSchema.extend({
  order: z.number(),
  /** Another tab has taken it up, and may have sent it as it is. */
  adopted: z.boolean().optional(),
  /** Why the draft did not take it. It is then kept for its author, and not sent. */
  refusal: z.string().optional(),
});
type Entry = z.output<typeof entrySchema>;

export type RefusedEdit = Edit & { refusal: string };

export type OutboxStorage = Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;

/** Edits that the server has not confirmed, kept in the browser. Each has its own key, so tabs never overwrite each other. */
export class Outbox {
  readonly #storage: OutboxStorage;
  readonly #prefix: string;
  readonly #onFull: () => void;
  #lastOrder = 0;
  #lastPut: string | undefined;

  constructor(storage: OutboxStorage, owner: { userId: string; appId: string }, onFull: () => void) {
    this.#storage = storage;
    this.#prefix = `stagecraft.edit.${owner.userId}.${owner.appId}.`;
    this.#onFull = onFull;
  }

  put({ id, patch }: Edit, refusal?: string): void {
    this.#lastOrder = Math.max(this.#lastOrder + 1, Date.now());
    this.#lastPut = this.#write({ id, patch, order: this.#lastOrder, refusal });
  }

  remove(id: string): void {
    this.#storage.removeItem(this.#prefix + id);
  }

  /** Whether this is the edit last put, and no other tab knows of it, so that it can still be changed. */
  isPrivate(id: string): boolean {
    return this.#storage.getItem(this.#prefix + id) === this.#lastPut;
  }

  /** Those that wait to be sent, oldest first. */
  all(): Entry[] {
    return this.#entries().filter(({ refusal }) => refusal === undefined);
  }

  refused(): RefusedEdit[] {
    return this.#entries().flatMap(({ id, patch, refusal }) => (refusal === undefined ? [] : { id, patch, refusal }));
  }

  #entries(): Entry[] {
    return Array.from({ length: this.#storage.length }, (_, index) => this.#storage.key(index) ?? "")
      .flatMap((key) => (key.startsWith(this.#prefix) && this.#read(key)) || [])
      .sort((a, b) => a.order - b.order);
  }

  /** What other tabs, open or closed, have left, oldest first. */
  adopt(known: ReadonlySet<string>): Edit[] {
    const entries = this.all().filter(({ id }) => !known.has(id));
    for (const entry of entries) {
      this.#lastOrder = Math.max(this.#lastOrder, entry.order);
      this.#write({ ...entry, adopted: true });
    }
    return entries.map(({ id, patch }) => ({ id, patch }));
  }

  #read(key: string): Entry | undefined {
    try {
      return entrySchema.parse(parseJsonText(this.#storage.getItem(key) ?? ""));
    } catch {
      return undefined;
    }
  }

  #write(entry: Entry): string {
    const text = stringifyJson(entry);
    try {
      this.#storage.setItem(this.#prefix + entry.id, text);
    } catch {
      this.#onFull();
    }
    return text;
  }
}
