import type { AppDefinition } from "../../../shared/app/definition.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { ownForEach, type Stage, stageName } from "../../../shared/app/stage.ts";
import { appToolsOf, childAppOf, routesOf } from "../../../shared/kinds/registry.ts";
import type { Issue } from "../../../shared/result.ts";
import { type Path, WHOLE_STAGE } from "../../../shared/run/path.ts";
import {
  type ArtifactRow,
  copyArtifact,
  type EffectRow,
  type NewArtifact,
  type Resource,
  type RunRow,
  type StageRow,
  type StageSeed,
} from "../../kernel/index.ts";
import type { Answers } from "./basis.ts";
import { hasFinished, type StageRecord } from "./stored-run.ts";

/** The run that is to build on an earlier one. */
export interface NextRun extends Pick<RunRow, "dry_run" | "max_items"> {
  definition: AppDefinition;
  /** Given where a real run may build on a test run, as a child run that is taken up does. */
  is_test?: boolean;
  /** Absent where they are not known yet, and are taken to be as before. */
  answers?: Answers;
  /** Which finished work it keeps where it can: none, all, or all but a stage and what lies downstream of it. */
  reuse: "nothing" | "everything" | { from: Stage };
  /** Each stands in for its original. */
  revisions?: ArtifactRow[];
  /** By stage id. */
  pins?: ReadonlyMap<string, NewArtifact[]>;
  /** The stages that it has, if not all. */
  only?: ReadonlySet<Stage>;
  /** The uids of the stages whose writes a person has agreed to repeat, if not all. Any other goes on from its own. */
  mayRepeat?: ReadonlySet<string>;
}

export interface Rerun {
  /** By path. */
  seeds: Map<Path, StageSeed>;
  /** By stage id: why finished work that the request would have kept is done again. */
  reasons: Map<string, string>;
  /** The stages whose outcome may be another. */
  open: Set<Stage>;
  /** Writes of the prior run that happen again, under new keys. */
  repeated: EffectRow[];
  /** The uids of the stages of which finished work is done again. */
  redone: Set<string>;
  /** Revisions that cannot be used. */
  misfits: Issue[];
}

/** Why a result cannot stand. It has no reason where the request itself says so. */
export interface Objection {
  reason?: string;
}

/** A stage, as the rule of reuse sees it. */
export interface Judged {
  left: StageRecord | undefined;
  objection: Objection | undefined;
  uses: Resource[];
  pins: NewArtifact[] | undefined;
  /** With any revisions in place. */
  outputs: NewArtifact[];
}

export function handsOut(wait: Stage): Objection {
  return { reason: `It hands out the address of ${stageName(wait)}, which has a new one in each run.` };
}

/** The writes of these records that would happen again, if the next run knew nothing of them. */
export function writesOf({ dry_run }: NextRun, records: StageRecord[]): EffectRow[] {
  return dry_run
    ? []
    : records.flatMap(({ effects }) => effects.filter(({ status }) => status !== "dry_run" && status !== "failed"));
}

/** How many items the next run would take. */
function itemsWanted({ items }: StageRow, { for_each }: Stage, { max_items }: NextRun): number {
  return Math.min(items?.available ?? 0, Math.ceil((max_items ?? Infinity) / (for_each?.batch_size ?? 1)));
}

/** Items that failed are no gap for a stage that skips them. */
export function isWhole({ row }: StageRecord, stage: Stage, next: NextRun): boolean {
  const { completed = 0, failed = 0 } = row.items ?? {};
  const ended = completed + (stage.for_each?.on_error === "skip" ? failed : 0);
  return hasFinished(row) && ended >= itemsWanted(row, stage, next);
}

/** It keeps its items, keys and effects too, for a later re-run that takes it up or repeats it. */
export function reused(
  definition: AppDefinition,
  stage: Stage,
  { run, row, units, parts, effects }: StageRecord,
  outputs: NewArtifact[],
  uses: Resource[],
  pinned: boolean,
): StageSeed {
  const { response, items, error, key_root } = row;
  // The route that it took may have another id by now.
  const taken = routesOf(run.stage(stage.uid)).find(({ id }) => id === row.facts?.route);
  const facts = row.facts && { ...row.facts, route: routesOf(stage).find(({ uid }) => uid === taken?.uid)?.id };
  const status = row.status === "skipped" || row.status === "failed" ? row.status : "reused";
  return {
    settled: { status, outputs: asOutputsOf(definition, stage, outputs), response, items, error, facts, pinned },
    uses,
    keyRoot: key_root,
    units: units.map(({ key_root: keyRoot, ...unit }) => ({ ...unit, keyRoot })),
    itemOutputs: asOutputsOf(definition, stage, parts),
    effects: effects.filter(({ status }) => status !== "dry_run"),
  };
}

/** Unfinished stages and items keep their keys and effects, so that what they did is not done again. */
export function runAgain(
  rerun: Rerun,
  next: NextRun,
  stage: Stage,
  { row, units, parts, effects }: StageRecord,
  objection: Objection | undefined,
  uses: Resource[],
  path: Path = stage.id,
): void {
  const statuses = new Map(units.map(({ item, status }) => [item, status]));
  const finished = (item: number): boolean =>
    statuses.has(item) ? statuses.get(item) === "completed" : hasFinished(row);
  const hasItemsLeft = row.items ? row.items.completed < itemsWanted(row, stage, next) : !hasFinished(row);
  const keepsItems = !objection && ownForEach(stage) !== undefined && hasItemsLeft;
  const mayRepeat = !keepsItems && (next.mayRepeat?.has(stage.uid) ?? true);
  const repeats = (item: number): boolean => mayRepeat && finished(item);
  const made = next.dry_run ? [] : effects.filter(({ status }) => status !== "dry_run");
  // A child run that is taken up brings its own.
  const isInherited = (item: number): boolean => (childAppOf(stage) ? keepsItems && finished(item) : !repeats(item));

  rerun.seeds.set(path, {
    uses: keepsItems ? uses : [],
    leftOut: keepsItems && appToolsOf(stage).length > 0 ? row.facts?.left_out : undefined,
    keyRoot: repeats(WHOLE_STAGE) ? undefined : row.key_root,
    units: units.map(({ item, key_root, fingerprint }) => ({
      item,
      fingerprint,
      status: keepsItems && finished(item) ? "completed" : "pending",
      keyRoot: repeats(item) ? undefined : key_root,
    })),
    itemOutputs: keepsItems ? asOutputsOf(next.definition, stage, parts) : [],
    effects: made.filter(({ item }) => isInherited(item)),
  });
  rerun.repeated.push(...made.filter(({ item, status }) => status !== "failed" && repeats(item)));
  if (keepsItems || ![WHOLE_STAGE, ...statuses.keys()].some(finished)) return;
  rerun.redone.add(stage.uid);
  const isAskedFor = typeof next.reuse === "object" && next.reuse.from === stage && !hasItemsLeft;
  if (objection?.reason && !isAskedFor) rerun.reasons.set(stage.id, objection.reason);
}

/** Under the ids that the stage has for them now. */
function asOutputsOf(
  definition: AppDefinition,
  stage: Stage,
  stored: (NewArtifact & { item?: number })[],
): (NewArtifact & { item: number })[] {
  return outputsOf(definition, stage).flatMap((def) =>
    stored
      .filter(({ def_uid }) => def_uid === def.uid)
      .map((found) => ({ ...copyArtifact(found, def), item: found.item ?? WHOLE_STAGE })),
  );
}
