import type { AppDefinition } from "../../../shared/app/definition.ts";
import { applyPatch, reasonOf, sparing } from "../../../shared/change/apply-patch.ts";
import { POSITION_KEYS } from "../../../shared/change/merge-value.ts";
import { invertPatch, joinPatches, type Patch, type PatchOperation } from "../../../shared/change/patch.ts";
import { patchBetween } from "../../../shared/change/patch-between.ts";
import { carryTyping, rebasePatches, type Typing } from "../../../shared/change/typing.ts";
import { sameJson } from "../../../shared/json.ts";

const MOST_STEPS = 200;
/** A longer pause in typing starts a new step. A drag is one step however long it rests. */
const PAUSE_MS = 1500;

export type Direction = "undo" | "redo";

/** One undo: the patches that take it back, in the order to apply them, or the request that has the server do it. */
interface Step {
  patches: Patch[];
  request?: () => void;
}

interface Journey {
  patch: Patch;
  outcome: AppDefinition;
  /** Why something was left as it is. */
  obstacle?: string;
}

/** One person's own edits. Taking one back is a new edit, which leaves alone whatever others have changed since. */
export class History {
  /** The latest comes first. */
  readonly #steps: Record<Direction, Step[]> = { undo: [], redo: [] };
  #open: { key: string; at: number } | undefined;

  can(direction: Direction): boolean {
    return this.#steps[direction].length > 0;
  }

  /** Edits that follow one another under the same `key` make one step. */
  record(patch: Patch, key?: string): void {
    const [open, at] = [this.#open, Date.now()];
    const carriesOn = open && open.key === key && (at - open.at < PAUSE_MS || onlyMoves(patch));
    const patches = (carriesOn && this.#steps.undo.shift()?.patches) || [];
    const inverse = invertPatch(patch);
    const joined = patches[0] && joinPatches(inverse, patches[0]);
    this.#add({ patches: joined ? patches.with(0, joined) : [inverse, ...patches] });
    this.#open = key === undefined ? undefined : { key, at };
  }

  recordRequest(request: () => void): void {
    this.#add({ patches: [], request });
    this.#open = undefined;
  }

  /** Keeps each step aimed at its author's own letters while others type around them. */
  hear(typings: Typing[]): void {
    for (const steps of Object.values(this.#steps)) {
      let passing = typings;
      for (const step of steps) ({ patches: step.patches, typings: passing } = rebasePatches(step.patches, passing));
    }
  }

  /** Takes the latest step back. Its patch is empty if others have left nothing to take back. */
  travel(direction: Direction, definition: AppDefinition): Journey {
    this.#open = undefined;
    const { patches = [], request } = this.#steps[direction].shift() ?? {};
    request?.();
    let outcome = definition;
    let obstacle: string | undefined;
    for (const patch of patches) {
      const result = applyPatch(outcome, sparing(patch), "yield");
      if (result.ok) outcome = result.value;
      else obstacle ??= reasonOf(result.issues);
    }
    const patch = outcome === definition ? [] : carryTyping(patches.flat(), patchBetween(definition, outcome));
    if (patch.length > 0)
      this.#steps[direction === "undo" ? "redo" : "undo"].unshift({ patches: [invertPatch(patch)] });
    else if (!patches.flat().every(isIdle))
      obstacle ??= `Someone else has changed it since, so there was nothing left to ${direction}.`;
    // The server judges it again, by what has reached it meanwhile.
    return { patch: sparing(patch), outcome, obstacle };
  }

  #add(step: Step): void {
    this.#steps.undo = [step, ...this.#steps.undo].slice(0, MOST_STEPS);
    this.#steps.redo = [];
  }
}

/** Letters that were typed and deleted again. */
function isIdle(operation: PatchOperation): boolean {
  return operation.op === "set" && sameJson(operation.before, operation.after);
}

function onlyMoves(patch: Patch): boolean {
  return patch.every((operation) => operation.op === "set" && POSITION_KEYS.has(operation.key));
}
