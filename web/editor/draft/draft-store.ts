import { createStore, type StoreApi } from "zustand/vanilla";
import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { retouchedStages } from "../../../shared/app/retouch.ts";
import { createValidator, type TableRules } from "../../../shared/app/validator.ts";
import { applyPatch, reasonOf, sparing } from "../../../shared/change/apply-patch.ts";
import type { Clash } from "../../../shared/change/clash.ts";
import { pruningExamples } from "../../../shared/change/gestures/examples.ts";
import { keepingStarters } from "../../../shared/change/gestures/keep-starters.ts";
import { POSITION_KEYS } from "../../../shared/change/merge-value.ts";
import { invertPatch, joinPatches, type Patch, type PatchOperation } from "../../../shared/change/patch.ts";
import { patchBetween } from "../../../shared/change/patch-between.ts";
import { carryTyping, markTyping, rebasePatches, type Typing } from "../../../shared/change/typing.ts";
import type { Gesture } from "../../../shared/change/update.ts";
import { sameJson } from "../../../shared/json.ts";
import { DraftSync, type DraftView, type SyncPorts } from "./draft-sync.ts";
import { Keystrokes } from "./typist.ts";

export interface DraftState extends Pick<DraftView, "revision" | "unsent" | "refused" | "lockout" | "discards"> {
  definition: AppDefinition;
  /** The definition as of the last edit that was more than a move. Watch this to sit out drags; its positions are old. */
  content: AppDefinition;
  /** As of the last edit that was more than a move or typing. Watch this to sit out keystrokes; its stages' texts are old. */
  structure: AppDefinition;
  /** As of the last edit that was more than typing in a stage. The canvas is drawn from this; its stages' texts are old. */
  layout: AppDefinition;
  /** The definition of the version that the draft grew from. */
  base: AppDefinition;
  baseVersion: number;
  problems: Problem[];
  clashes: Clash[];
  sync: DraftView["sync"];
  /** Why the draft is offline. */
  failure: unknown;
  canUndo: boolean;
  canRedo: boolean;
}

export interface DraftActions {
  /** Edits under one `coalesce` key, such as the keystrokes in one box or the frames of one drag, are undone together. */
  edit(gesture: Gesture, options?: { coalesce?: string }): void;
  undo(): void;
  redo(): void;
  /** Resolves once the server has every edit so far, and rejects if it cannot be reached. */
  flush(): Promise<void>;
  current(): AppDefinition;
  /** Catches up after the server changed the draft at this person's request. Undo takes back `patch`. */
  reload(patch?: Patch): Promise<void>;
  /** Adds a step that only the server can take back. */
  undoWith(request: () => void): void;
  /** Checks the draft against these too from now on. */
  learn(facts: Pick<Capabilities, "tables" | "gaps" | "variables" | "directory">, rules?: TableRules): void;
  retryRefused(): void;
  dropRefused(): void;
}

export interface OpenDraft {
  store: StoreApi<DraftState>;
  actions: DraftActions;
  keystrokes: Keystrokes;
}

interface DraftPorts extends Omit<SyncPorts, "onView" | "onTyping"> {
  capabilities: Capabilities;
  /** Called once, when the draft has first arrived. */
  onOpen(draft: OpenDraft): void;
}

/** All that an editor knows of its draft, with no React in it. Nothing is fetched until `resume` is called. */
export function createDraft({ capabilities, onOpen, ...ports }: DraftPorts): DraftSync {
  const history = new History();
  let known = capabilities;
  let tableRules: TableRules | undefined;
  let validate = createValidator(known);
  const keystrokes = new Keystrokes();
  let store: StoreApi<DraftState> | undefined;
  let failure: unknown;

  function stateOf({ base_version, ...view }: DraftView, previous?: DraftState): DraftState {
    const onlyMoved = previous && differOnlyInLayout(previous.definition, view.definition);
    const retouched = previous && retouchedStages(previous.definition, view.definition);
    return {
      ...view,
      baseVersion: base_version,
      content: onlyMoved ? previous.content : view.definition,
      structure: retouched ? previous.structure : view.definition,
      layout: retouched && isLaidOutAlike(previous.definition, view.definition) ? previous.layout : view.definition,
      problems: onlyMoved ? previous.problems : reuseProblems(previous?.problems ?? [], validate(view.definition)),
      failure: view.sync === "offline" ? failure : undefined,
      canUndo: history.can("undo"),
      canRedo: history.can("redo"),
    };
  }

  const learn: DraftActions["learn"] = (facts, rules) => {
    known = { ...known, ...facts };
    tableRules = rules ?? tableRules;
    validate = createValidator(known, tableRules);
    store?.setState(({ problems, definition }) => ({ problems: reuseProblems(problems, validate(definition)) }));
  };

  const sync: DraftSync = new DraftSync({
    ...ports,
    onFailure(error: unknown): void {
      failure = error;
      ports.onFailure(error);
    },
    onTyping(typings: Typing[]): void {
      if (typings.length === 0) return;
      history.hear(typings);
      keystrokes.hear(typings);
    },
    onView(view: DraftView): void {
      if (store) {
        store.setState((previous) => stateOf(view, previous));
      } else {
        store = createStore(() => stateOf(view));
        onOpen({
          store,
          keystrokes,
          actions: { ...createActions(store, sync, history, keystrokes, ports.onRefused), learn },
        });
      }
    },
  });
  return sync;
}

function isLaidOutAlike(a: AppDefinition, b: AppDefinition): boolean {
  return a.notes === b.notes && a.stages.every(({ position }, index) => position === b.stages[index]?.position);
}

function createActions(
  store: StoreApi<DraftState>,
  sync: DraftSync,
  history: History,
  keystrokes: Keystrokes,
  refuse: SyncPorts["onRefused"],
): Omit<DraftActions, "learn"> {
  const current = (): AppDefinition => store.getState().definition;

  function edit(gesture: Gesture, options: { coalesce?: string } = {}): void {
    if (store.getState().lockout) return;
    const made = patchBetween(current(), pruningExamples(keepingStarters(gesture))(current()));
    const patch = keystrokes.typed ? markTyping(made, keystrokes.typed) : made;
    const result = applyPatch(current(), patch);
    if (!result.ok) {
      refuse(reasonOf(result.issues));
    } else if (result.value !== current()) {
      history.record(patch, options.coalesce);
      sync.submit(patch, result.value);
    }
  }

  function travel(direction: Direction): void {
    if (!history.can(direction) || store.getState().lockout) return;
    const { patch, outcome, obstacle } = history.travel(direction, current());
    if (patch.length > 0) sync.submit(patch, outcome);
    else store.setState({ canUndo: history.can("undo"), canRedo: history.can("redo") });
    if (obstacle) refuse(obstacle, direction === "undo" ? "That was not undone" : "That was not redone");
  }

  function reload(patch: Patch = []): Promise<void> {
    if (patch.length > 0) history.record(patch);
    sync.resume();
    return sync.flush();
  }

  return {
    edit,
    undo: () => travel("undo"),
    redo: () => travel("redo"),
    flush: () => sync.flush(),
    current,
    reload,
    undoWith: (request) => history.recordRequest(request),
    retryRefused: () => sync.retryRefused(),
    dropRefused: () => sync.dropRefused(),
  };
}

/** A problem that is still there is the same object, and so is the list if all are. */
function reuseProblems(previous: Problem[], next: Problem[]): Problem[] {
  const known = new Map(previous.map((problem) => [JSON.stringify(problem), problem]));
  const problems = next.map((problem) => known.get(JSON.stringify(problem)) ?? problem);
  const unchanged = problems.length === previous.length && problems.every((found, index) => found === previous[index]);
  return unchanged ? previous : problems;
}

function differOnlyInLayout(a: AppDefinition, b: AppDefinition): boolean {
  const sameUnplaced = (parts: object[], others: object[]): boolean =>
    parts.length === others.length &&
    parts.every(
      (part, index) => part === others[index] || sameJson({ ...part, position: 0 }, { ...others[index], position: 0 }),
    );
  const unplaced = { stages: 0, notes: 0, form_position: 0 };
  return (
    sameUnplaced(a.stages, b.stages) &&
    sameUnplaced(a.notes, b.notes) &&
    sameJson({ ...a, ...unplaced }, { ...b, ...unplaced })
  );
}

const MOST_STEPS = 200;
/** A longer pause in typing starts a new step. A drag is one step however long it rests. */
const PAUSE_MS = 1500;

type Direction = "undo" | "redo";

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
class History {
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
