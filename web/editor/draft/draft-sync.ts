import type { AppDefinition } from "../../../shared/app/definition.ts";
import { newUid } from "../../../shared/app/ids.ts";
import { applyPatch } from "../../../shared/change/apply-patch.ts";
import {
  type DraftSnapshot,
  type Edit,
  MOST_EDITS_AT_ONCE,
  type Revision,
  type SyncReply,
  type SyncRequest,
} from "../../../shared/change/draft-protocol.ts";
import { PROSE_KEYS } from "../../../shared/change/merge-text.ts";
import { joinPatches, type Patch } from "../../../shared/change/patch.ts";
import { rebaseEdits } from "../../../shared/change/take-edits.ts";
import type { Typing } from "../../../shared/change/typing.ts";
import { kept, reuse } from "../../../shared/change/update.ts";
import type { Outbox, RefusedEdit } from "./outbox.ts";

/** Gathers the keystrokes or frames of a moment into one request. */
const BATCH_MS = 40;
/** The server reads and writes the whole draft for each request, so a large App's are further apart. */
const BATCH_MS_PER_STAGE = 0.5;
const RETRY_MS = 2000;

/** The refusals which mean that this person may not edit the App, for now. */
export const LOCKOUTS = ["unauthorized", "forbidden", "not_found"] as const;
export type Lockout = (typeof LOCKOUTS)[number];

/** The draft as its editor sees it: what the server has confirmed, with this tab's pending edits on top. */
export interface DraftView extends Omit<DraftSnapshot, "revision"> {
  sync: "saved" | "saving" | "offline";
  /** The revision that `definition` is. None while there are unsent edits. */
  revision: number | undefined;
  unsent: readonly Edit[];
  /** Writing that the draft did not take, kept until its author has seen to it. */
  refused: readonly RefusedEdit[];
  lockout: Lockout | undefined;
}

export interface SyncPorts {
  outbox: Outbox;
  send(request: SyncRequest): Promise<SyncReply>;
  later(task: () => void, ms: number): void;
  onView(view: DraftView): void;
  /** What others have typed, told just before the view that shows it. */
  onTyping(typings: Typing[]): void;
  onRefused(message: string, title?: string): void;
  onFailure(error: unknown): void;
  lockoutOf(error: unknown): Lockout | undefined;
}

/** Keeps one tab in step with the server. One request is out at a time; it sends edits and fetches what was missed. */
export class DraftSync {
  readonly #ports: SyncPorts;
  readonly #pending: PendingEdits;
  #refused: RefusedEdit[];
  #confirmed: DraftSnapshot | undefined;
  #shown: AppDefinition | undefined;
  #request: Promise<void> | undefined;
  #behind = true;
  #offline = false;
  #lockout: Lockout | undefined;
  #scheduled = false;

  constructor(ports: SyncPorts) {
    this.#ports = ports;
    this.#pending = new PendingEdits(ports.outbox);
    this.#refused = ports.outbox.refused();
  }

  /** Opens the draft, or catches up with it, sending whatever an earlier tab could not. */
  resume(): void {
    this.#pending.adopt();
    this.#behind = true;
    this.#flushQuietly();
  }

  /** `outcome` is the patch applied to the definition last shown. */
  submit(patch: Patch, outcome: AppDefinition): void {
    this.#pending.add(patch);
    this.#shown = outcome;
    this.#publish();
    this.#schedule(this.#batchMs);
  }

  /** For when what they were written in is back. */
  retryRefused(): void {
    this.#pending.resend(this.#refused);
    this.#refused = [];
    this.#rebase();
    this.#schedule(0);
  }

  dropRefused(): void {
    for (const { id } of this.#refused) this.#ports.outbox.remove(id);
    this.#refused = [];
    this.#publish();
  }

  /** A broadcast, which may come twice, late or out of order. */
  hear(revision: Revision): void {
    if (this.#advance(revision)) this.#rebase();
    if (this.#behind) this.#schedule(0);
  }

  /** Resolves once the server has every edit so far. Rejects when it cannot be reached; the edits are then tried again. */
  async flush(): Promise<void> {
    while (this.#isBusy) await this.#nextReply();
  }

  get #isBusy(): boolean {
    return this.#request !== undefined || this.#behind || this.#pending.all.length > 0;
  }

  get #batchMs(): number {
    return BATCH_MS + BATCH_MS_PER_STAGE * (this.#shown?.stages.length ?? 0);
  }

  #nextReply(): Promise<void> {
    this.#request ??= this.#exchange().finally(() => {
      this.#request = undefined;
    });
    return this.#request;
  }

  async #exchange(): Promise<void> {
    const edits = this.#pending.nextBatch();
    this.#behind = false;
    const reply = await this.#ports.send({ revision: this.#confirmed?.revision ?? null, edits }).catch((error) => {
      this.#fail(error);
      throw error;
    });
    this.#offline = false;
    this.#lockout = undefined;
    if (reply.news.kind === "snapshot") this.#restart(reply.news.snapshot, reply.news.revisions);
    else for (const revision of reply.news.revisions) this.#advance(revision);
    for (const { id } of edits) this.#pending.settle(id);
    this.#takeRefusals(edits, reply.refused);
    this.#rebase();
  }

  /** A choice is soon made again, so telling is enough. Writing is not. */
  #takeRefusals(sent: Edit[], refusals: SyncReply["refused"]): void {
    const told = new Set<string>();
    for (const { id, message } of refusals) {
      const edit = sent.find((each) => each.id === id);
      if (edit && isWriting(edit.patch)) {
        this.#ports.outbox.put(edit, message);
        this.#refused = [...this.#refused, { ...edit, refusal: message }];
      } else told.add(message);
    }
    for (const message of told) this.#ports.onRefused(message);
  }

  #fail(error: unknown): void {
    this.#behind = true;
    this.#offline = true;
    // Losing the connection gives nobody their right back.
    this.#lockout = this.#ports.lockoutOf(error) ?? this.#lockout;
    this.#ports.onFailure(error);
    this.#publish();
    this.#schedule(RETRY_MS);
  }

  #advance(step: Revision): boolean {
    const { revision, patch } = step;
    const confirmed = this.#confirmed;
    if (confirmed && revision <= confirmed.revision) return false;
    const next = patch && confirmed?.revision === revision - 1 ? applyPatch(confirmed.definition, patch) : undefined;
    if (!confirmed || !next?.ok) {
      this.#behind = true;
      return false;
    }
    this.#confirmed = { ...confirmed, revision, definition: next.value };
    this.#ports.onTyping(this.#pending.rebase(step));
    return true;
  }

  #restart(snapshot: DraftSnapshot, revisions: Revision[]): void {
    const previous = this.#confirmed ?? { ...snapshot, definition: snapshot.base };
    // Broadcasts may have overtaken the reply.
    if (snapshot.revision < previous.revision) {
      this.#behind = true;
      return;
    }
    for (const step of revisions)
      if (step.revision > previous.revision) this.#ports.onTyping(this.#pending.rebase(step));
    this.#confirmed = {
      ...snapshot,
      definition: reuse(previous.definition, snapshot.definition),
      base: reuse(previous.base, snapshot.base),
      clashes: kept(previous.clashes, snapshot.clashes),
      discards: kept(previous.discards, snapshot.discards),
    };
  }

  /** An edit that no longer applies is left out of the view but still sent: only the server refuses. */
  #rebase(): void {
    if (!this.#confirmed) return;
    const rebased = this.#pending.all.reduce((definition, { patch }) => {
      const result = applyPatch(definition, patch);
      return result.ok ? result.value : definition;
    }, this.#confirmed.definition);
    this.#shown = this.#shown ? reuse(this.#shown, rebased) : rebased;
    this.#publish();
  }

  #publish(): void {
    if (!this.#confirmed || !this.#shown) return;
    const unsent = this.#pending.all;
    const revision = unsent.length === 0 ? this.#confirmed.revision : undefined;
    const sync = this.#offline ? "offline" : unsent.length > 0 ? "saving" : "saved";
    const [definition, refused, lockout] = [this.#shown, this.#refused, this.#lockout];
    this.#ports.onView({ ...this.#confirmed, definition, revision, unsent, refused, sync, lockout });
  }

  #schedule(ms: number): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    this.#ports.later(() => {
      this.#scheduled = false;
      if (!this.#isBusy) return;
      // What is typed meanwhile waits its turn, or steady typing would send one request on the heels of another.
      this.#nextReply().then(
        () => this.#isBusy && this.#schedule(this.#behind ? 0 : this.#batchMs),
        () => {},
      );
    }, ms);
  }

  #flushQuietly(): void {
    // A failed request has been reported, and its retry scheduled.
    this.flush().catch(() => {});
  }
}

/** A rename rewrites texts too, but beside other settings, and nobody typed them. Nor is an undo writing. */
function isWriting(patch: Patch): boolean {
  if (patch.some((operation) => operation.op === "set" && operation.spare)) return false;
  return (
    patch.some((operation) => operation.op === "set" && operation.typed) ||
    patch.every((operation) => operation.op === "set" && PROSE_KEYS.has(operation.key))
  );
}

/** Well within the server's limit on a request, even at three bytes a character. */
const BATCH_CHARACTERS = 1_000_000;

/** This tab's edits that the server has not confirmed, in order, and mirrored in the outbox. */
class PendingEdits {
  readonly #outbox: Outbox;
  #edits: Edit[] = [];
  /** The id of the last edit, for as long as it has never been sent. */
  #unsent: string | undefined;

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  get all(): readonly Edit[] {
    return this.#edits;
  }

  /** An hour of typing offline stays one edit, where a copy of the text for each keystroke would fill the storage. */
  add(patch: Patch): void {
    const last = this.#edits.find(({ id }) => id === this.#unsent);
    const joined = last && this.#outbox.isPrivate(last.id) && joinPatches(last.patch, patch);
    const edit = joined ? { id: last.id, patch: joined } : { id: newUid(), patch };
    this.#edits = [...(joined ? this.#edits.filter((other) => other !== last) : this.#edits), edit];
    this.#unsent = edit.id;
    this.#outbox.put(edit);
  }

  /** They keep their ids, so that what two tabs both send again counts once. */
  resend(edits: readonly Edit[]): void {
    for (const edit of edits) this.#outbox.put(edit);
    this.#unsent = undefined;
    this.#edits = [...this.#edits, ...edits.map(({ id, patch }) => ({ id, patch }))];
  }

  adopt(): void {
    const adopted = this.#outbox.adopt(new Set(this.#edits.map(({ id }) => id)));
    if (adopted.length > 0) this.#unsent = undefined;
    this.#edits = [...this.#edits, ...adopted];
  }

  nextBatch(): Edit[] {
    let size = 0;
    const batch = this.#edits.slice(0, MOST_EDITS_AT_ONCE).filter((edit, index) => {
      size += JSON.stringify(edit).length;
      return index === 0 || size <= BATCH_CHARACTERS;
    });
    if (batch.at(-1)?.id === this.#unsent) this.#unsent = undefined;
    return batch;
  }

  /** Moves the edits past a revision, and gives what was typed in it. The outbox keeps them as they were made. */
  rebase(revision: Revision): Typing[] {
    const { edits, heard } = rebaseEdits(this.#edits, revision);
    this.#edits = edits;
    if (revision.edit_id) this.#outbox.remove(revision.edit_id);
    return heard;
  }

  settle(id: string): void {
    this.#edits = this.#edits.filter((edit) => edit.id !== id);
    this.#outbox.remove(id);
  }
}
