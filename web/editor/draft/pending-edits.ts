import { newUid } from "../../../shared/app/ids.ts";
import { type Edit, MOST_EDITS_AT_ONCE, type Revision } from "../../../shared/change/draft-protocol.ts";
import { joinPatches, type Patch } from "../../../shared/change/patch.ts";
import { rebaseEdits } from "../../../shared/change/take-edits.ts";
import type { Typing } from "../../../shared/change/typing.ts";
import type { Outbox } from "./outbox.ts";

/** Well within the server's limit on a request, even at three bytes a character. */
const BATCH_CHARACTERS = 1_000_000;

/** This tab's edits that the server has not confirmed, in order, and mirrored in the outbox. */
export class PendingEdits {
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
