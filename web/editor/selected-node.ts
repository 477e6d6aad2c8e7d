import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";

export function nodeUidsOf({ stages, notes }: AppDefinition): string[] {
  return [FORM_UID, ...stages.map(({ uid }) => uid), ...notes.map(({ uid }) => uid)];
}

/** The uid of the stage, the note or the form that is selected, if it is the only one. */
export function selectedNode(definition: AppDefinition, selected: ReadonlySet<string>): string | undefined {
  const uids = [...selected].filter(
    (id) => id === FORM_UID || graphOf(definition).byUid.has(id) || definition.notes.some(({ uid }) => uid === id),
  );
  return uids.length === 1 ? uids[0] : undefined;
}
