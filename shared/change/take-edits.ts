import type { AppDefinition } from "../app/definition.ts";
import { applyPatch, reasonOf } from "./apply-patch.ts";
import type { Edit, Revision, SyncReply } from "./draft-protocol.ts";
import { patchBetween } from "./patch-between.ts";
import { carryTyping, rebasePatches, type Typing, typingsIn } from "./typing.ts";

interface Taken {
  definition: AppDefinition;
  /** Each with the patch that it came to after merging, which is what the other editors are sent. */
  accepted: Edit[];
  refused: SyncReply["refused"];
}

/**
 * Edits that were made on the revision before this one, as they apply after it, and without the one that it is. The
 * browser and the server both do this, and so agree on where each letter goes. `heard` is its typing, after the edits.
 */
export function rebaseEdits(edits: readonly Edit[], { edit_id, patch }: Revision): { edits: Edit[]; heard: Typing[] } {
  const others = edits.filter(({ id }) => id !== edit_id);
  if (!patch || others.length < edits.length) return { edits: others, heard: [] };
  const { patches, typings } = rebasePatches(
    edits.map((edit) => edit.patch),
    typingsIn(patch),
  );
  return { edits: edits.map((edit, index) => ({ ...edit, patch: patches[index] ?? edit.patch })), heard: typings };
}

/**
 * Applies edits in order, leaving out those that would do damage and those whose id has been `seen`. `missed` are the
 * revisions that their author had not heard of.
 */
export function takeEdits(
  definition: AppDefinition,
  edits: Edit[],
  seen: Iterable<string | null>,
  missed: Revision[],
): Taken {
  const done = new Set(seen);
  const taken: Taken = { definition, accepted: [], refused: [] };
  const rebased = missed.reduce((pending, revision) => rebaseEdits(pending, revision).edits, edits);
  for (const { id, patch } of rebased) {
    if (done.has(id)) continue;
    done.add(id);
    const result = applyPatch(taken.definition, patch);
    if (result.ok) {
      const outcome = patchBetween(taken.definition, result.value);
      taken.accepted.push({ id, patch: carryTyping(patch, outcome) });
      taken.definition = result.value;
    } else {
      taken.refused.push({ id, message: reasonOf(result.issues) });
    }
  }
  return taken;
}
