import type { AppDefinition } from "./definition.ts";
import type { Stage } from "./stage.ts";

/** A stage's running text and its place. The graph, the types that flow along it and other stages' cards ignore them. */
const STAGE_KEYS: ReadonlySet<string> = new Set(["goal", "system_prompt", "human_message", "script_code", "position"]);
const APP_KEYS: ReadonlySet<string> = new Set(["description", "notes", "stages"]);

/**
 * The stages of `after` that were retouched, which is to say typed in or moved, if nothing else tells it from `before`
 * but its notes and description. What was worked out about the rest of `before` then still holds, and a keystroke need
 * not pay for it again. Settings are compared by identity, so a copied one counts as changed.
 */
export function retouchedStages(before: AppDefinition, after: AppDefinition): Stage[] | undefined {
  if (before.stages.length !== after.stages.length || !differOnlyIn(APP_KEYS, before, after)) return undefined;
  const retouched: Stage[] = [];
  for (const [index, stage] of after.stages.entries()) {
    const old = before.stages[index];
    if (stage === old) continue;
    if (!old || !differOnlyIn(STAGE_KEYS, old, stage)) return undefined;
    retouched.push(stage);
  }
  return retouched;
}

export function differOnlyIn(keys: ReadonlySet<string>, a: object, b: object): boolean {
  return Object.keys({ ...a, ...b }).every((key) => keys.has(key) || Reflect.get(a, key) === Reflect.get(b, key));
}
