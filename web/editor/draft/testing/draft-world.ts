import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Revision, SyncReply, SyncRequest } from "../../../../shared/change/draft-protocol.ts";
import { takeEdits } from "../../../../shared/change/take-edits.ts";
import { createDraft, type OpenDraft } from "../draft-store.ts";
import type { DraftSync } from "../draft-sync.ts";
import { Outbox, type OutboxStorage } from "../outbox.ts";

export type Fate = "arrives" | "request lost" | "reply lost";

export interface Tab extends OpenDraft {
  sync: DraftSync;
  refusals: string[];
}

function overTheWire<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

export function browserStorage(): OutboxStorage {
  const items = new Map<string, string>();
  return {
    get length(): number {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
}

export function outboxIn(storage: OutboxStorage): Outbox {
  return new Outbox(storage, { userId: "user", appId: "app" }, () => {});
}

/**
 * Real editors and the server's real `takeEdits`, joined by a network in which nothing moves until a test moves it.
 * Each timer, request, reply and broadcast waits in `inFlight`.
 */
export class DraftWorld {
  definition: AppDefinition;
  readonly #base: AppDefinition;
  readonly #revisionsKept: number;
  readonly #revisions: Revision[] = [];
  readonly #tabs = new Set<DraftSync>();
  readonly #inFlight: ((fate: Fate) => void)[] = [];
  readonly #timers = new WeakSet<object>();

  /** By default few revisions are kept, so that a tab that falls behind soon needs a snapshot. */
  constructor(base: AppDefinition, revisionsKept = 6) {
    this.#revisionsKept = revisionsKept;
    this.#base = base;
    this.definition = base;
  }

  async open(storage: OutboxStorage = browserStorage()): Promise<Tab> {
    const refusals: string[] = [];
    const waitingBefore = this.#inFlight.length;
    let draft: OpenDraft | undefined;
    const sync: DraftSync = createDraft({
      capabilities: { script_langs: ["node"], skills: [] },
      outbox: outboxIn(storage),
      send: (request) => this.#send(sync, overTheWire(request)),
      later: (task) => {
        this.#timers.add(task);
        this.#inFlight.push(task);
      },
      onRefused: (message) => refusals.push(message),
      lockoutOf: () => undefined,
      onFailure: () => {},
      onOpen: (opened) => {
        draft = opened;
      },
    });
    this.#tabs.add(sync);
    sync.resume();
    while (!draft) await this.deliver(waitingBefore);
    return { ...draft, sync, refusals };
  }

  /** A request that is already on its way still arrives, but the tab hears no more. */
  close(tab: Tab): void {
    this.#tabs.delete(tab.sync);
  }

  async deliver(index: number, fate: Fate = "arrives"): Promise<void> {
    this.#inFlight.splice(index % this.#inFlight.length, 1)[0]?.(fate);
    await new Promise(setImmediate);
  }

  /** To the editors, a save is a revision without a patch. */
  save(): void {
    this.#broadcast({ revision: this.#revisions.length + 1, edit_id: null, patch: null });
  }

  /** Delivers all that the network holds, while no time passes. */
  async settleNetwork(): Promise<void> {
    const next = (): number => this.#inFlight.findIndex((waiting) => !this.#timers.has(waiting));
    while (next() >= 0) await this.deliver(next());
  }

  async settle(): Promise<void> {
    while (this.#inFlight.length > 0) await this.deliver(0);
  }

  #send(tab: DraftSync, request: SyncRequest): Promise<SyncReply> {
    return new Promise((resolve, reject) => {
      if (!this.#tabs.has(tab)) return;
      this.#inFlight.push((fate) => {
        const reply = fate === "request lost" ? undefined : overTheWire(this.#serve(request));
        this.#inFlight.push(() => {
          if (!this.#tabs.has(tab)) return;
          if (reply && fate === "arrives") resolve(reply);
          else reject(new Error(fate));
        });
      });
    });
  }

  #serve({ revision: known, edits }: SyncRequest): SyncReply {
    const seen = this.#revisions.map(({ edit_id }) => edit_id);
    const { definition, accepted, refused } = takeEdits(this.definition, edits, seen, this.#since(known));
    this.definition = overTheWire(definition);
    for (const { id, patch } of accepted) this.#broadcast({ revision: this.#revisions.length + 1, edit_id: id, patch });
    const revision = this.#revisions.length;
    if (known !== null && this.#since(known).every(({ patch }) => patch)) {
      return { refused, news: { kind: "revisions", revisions: this.#revisions.slice(known) } };
    }
    const snapshot = { revision, definition, base: this.#base, base_version: 1, clashes: [], discards: [] };
    return { refused, news: { kind: "snapshot", snapshot, revisions: this.#since(known) } };
  }

  #since(known: number | null): Revision[] {
    const pruned = this.#revisions.length - this.#revisionsKept;
    const revisions = known === null ? [] : this.#revisions.slice(known);
    return revisions.map((step) => (step.revision > pruned ? step : { ...step, patch: null }));
  }

  #broadcast(revision: Revision): void {
    this.#revisions.push(revision);
    for (const tab of this.#tabs) {
      this.#inFlight.push((fate) => {
        if (!this.#tabs.has(tab)) return;
        // A broadcast is lost only with its connection, and reconnecting resumes.
        if (fate === "arrives") tab.hear(overTheWire(revision));
        else this.#inFlight.push(() => this.#tabs.has(tab) && tab.resume());
      });
    }
  }
}
