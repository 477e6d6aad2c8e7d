import type { Field } from "../../../shared/app/field.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { type Gesture, updateField, updateStage } from "../../../shared/change/update.ts";
import { useDraftActions } from "../draft/draft-context.ts";

/** Edits the draft. Those made while the focus stays in one box marked `data-typing` are undone together. */
export function useEdit(): (gesture: Gesture) => void {
  const { edit } = useDraftActions();
  return (gesture) => edit(gesture, { coalesce: document.activeElement?.getAttribute("data-typing") ?? undefined });
}

/** Changes the given settings of a stage. One that is `undefined` is removed. */
export function useStageEdit<S extends Stage>({ uid }: S): (changes: Partial<S>) => void {
  const edit = useEdit();
  return (changes) => edit((definition) => updateStage(definition, uid, (stage) => ({ ...stage, ...changes })));
}

/** An empty text or list is stored as no setting at all, so that emptying one is not a change since the last version. */
export function orNothing<T extends { length: number }>(value: T): T | undefined {
  return value.length > 0 ? value : undefined;
}

/** Changes the given settings of a field. One that is `undefined` is removed. */
export function useFieldEdit<F extends Field>({ uid }: F): (changes: Partial<F>) => void {
  const edit = useEdit();
  return (changes) => edit((definition) => updateField(definition, uid, (field) => ({ ...field, ...changes })));
}
