import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Frame, frameId, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { type Repeat, STAGE_DEFAULTS, type Stage } from "../../../shared/app/stage.ts";
import { sameJson } from "../../../shared/json.ts";
import { type Path, splitPath, stepsTo } from "../../../shared/run/path.ts";
import { isSettled } from "../../../shared/run/plan.ts";
import { pathSeenFrom } from "../../../shared/run/seen-from.ts";
import type { StageSeed } from "../../kernel/index.ts";
import { callbacksGivenBy, repeatOf } from "./basis.ts";
import { type Part, Redone } from "./redone.ts";
import { handsOut, isWhole, type Judged, type NextRun, type Rerun, reused, runAgain, writesOf } from "./seeds.ts";
import type { InnerRecord, StoredRun } from "./stored-run.ts";

// A frame that is not reused whole starts again from its first round or item, and finds each finished part in place.
// So the rule of reuse is applied to each stage's part in each iteration, and `until` is decided anew.

interface PriorFrame {
  /** One that lies in no other. */
  frame: Frame;
  stored: StoredRun;
  /** By their paths in the prior run. */
  inner: ReadonlyMap<Path, InnerRecord>;
  judged: ReadonlyMap<Stage, Judged>;
}

export function planFrame(rerun: Rerun, next: NextRun, prior: PriorFrame): void {
  const { frame, stored, inner, judged } = prior;
  const { definition, reuse } = next;
  const stages = [...frame.stages];
  const chosen = typeof reuse === "object" && frame.stages.has(reuse.from) ? reuse.from : undefined;
  const isAlike = sameJson(shapeOf(definition, stages), shapeOf(stored.contents.definition, stages));
  const parts = new Map((isAlike ? partsOf(definition, prior) : []).map((part) => [part.path, part]));
  const takesMore = (next.max_items ?? Infinity) > (stored.row.max_items ?? Infinity);
  const changed = stages.filter(
    (stage) => !isAlike || takesMore || judged.get(stage)?.objection || judged.get(stage)?.left?.row.facts?.omitted,
  );
  const status = parts.get(frame.id)?.record.row.status;

  if (changed.length === 0 && !chosen) {
    if (status === "skipped") return;
    const endsAlike = stages.every((stage) =>
      sameJson(repeatOf(definition, stage), repeatOf(stored.contents.definition, stage)),
    );
    if ((status === "completed" || status === "reused") && endsAlike) {
      keepWhole(rerun, definition, judged, parts);
      return;
    }
  }

  const redone = new Redone(definition, parts);
  for (const stage of changed) redone.everywhere(stage);
  if (chosen) redone.from(chosen);
  for (const loop of framesOf(definition).all) {
    if (isAlike && loop.parent && frame.stages.has(loop.last) && mayEndElsewhere(definition, loop, stored))
      redone.after(loop);
  }
  handOutAgain(rerun, definition, frame, parts, redone);

  for (const [stage, { left, objection, uses, pins }] of judged) {
    rerun.open.add(stage);
    rerun.seeds.set(stage.id, pins ? { pins } : { uses: objection ? [] : uses });
    const unknown = isAlike ? [] : [...inner.values()].filter(({ row }) => row.stage_uid === stage.uid);
    if (!pins) rerun.repeated.push(...writesOf(next, [...unknown, ...(left ? [left] : [])]));
  }
  for (const part of parts.values()) {
    const { path, stage, record, isOwn } = part;
    const { objection, uses = [], pins } = judged.get(stage) ?? {};
    if (splitPath(path).id === frameId("group", stage.id)) rerun.seeds.set(path, { units: pendingUnits(record) });
    if (!isOwn || pins || record.row.pinned) continue;
    if (redone.keeps(part) && (redone.isSealed(part) || isWhole(record, stage, next)))
      rerun.seeds.set(path, reused(definition, stage, record, record.outputs, uses, false));
    else if (record.row.status !== "skipped")
      runAgain(rerun, next, stage, record, redone.isStale(part) ? (objection ?? {}) : undefined, uses, path);
  }
}

/** Whether a loop that came to its end might now do so in another round. One that failed at its limit had no end. */
function mayEndElsewhere(definition: AppDefinition, { kind, last }: Frame, stored: StoredRun): boolean {
  if (kind !== "loop") return false;
  const [then, now] = [repeatOf(stored.contents.definition, last), repeatOf(definition, last)];
  if (sameJson(then, now)) return false;
  const limitOf = (repeat: Repeat | undefined): number => repeat?.max_rounds ?? STAGE_DEFAULTS.max_rounds;
  const wentOnAtLimit = then?.on_limit === "continue" || stored.stage(last.uid).on_error === "skip";
  return wentOnAtLimit || then?.until !== now?.until || limitOf(now) < limitOf(then);
}

/** A stage runs again wherever it handed out the address of a wait that does. That may bring back a further wait. */
function handOutAgain(
  rerun: Rerun,
  definition: AppDefinition,
  frame: Frame,
  parts: ReadonlyMap<Path, Part>,
  redone: Redone,
): void {
  let handed = [...parts.values()].flatMap(({ path, stage, isOwn }) =>
    (isOwn ? callbacksGivenBy(definition, stage) : [])
      .filter((wait) => frame.stages.has(wait))
      .map((wait) => ({ stage, wait, waitPath: pathSeenFrom(definition, splitPath(path).iteration, wait.id) })),
  );
  for (let count = Infinity; handed.length < count; ) {
    count = handed.length;
    handed = handed.filter(({ stage, wait, waitPath }) => {
      const waited = parts.get(waitPath);
      if (waited && redone.keeps(waited)) return true;
      redone.within(splitPath(waitPath).iteration, stage);
      rerun.reasons.set(stage.id, handsOut(wait).reason ?? "");
      return false;
    });
  }
}

/** Only which item each iteration was for is kept, so that it can be found in a list of another order. */
function pendingUnits({ units }: InnerRecord): NonNullable<StageSeed["units"]> {
  return units.map(({ item, fingerprint }) => ({ item, fingerprint, status: "pending" }));
}

function keepWhole(
  rerun: Rerun,
  definition: AppDefinition,
  judged: PriorFrame["judged"],
  parts: Map<Path, Part>,
): void {
  for (const [stage, { left, outputs, uses, pins }] of judged) {
    if (left) rerun.seeds.set(stage.id, reused(definition, stage, left, outputs, uses, pins !== undefined));
  }
  for (const { path, stage, record } of parts.values()) {
    if (isSettled(record.row))
      rerun.seeds.set(path, reused(definition, stage, record, record.outputs, [], record.row.pinned));
  }
}

/** Which frames hold each of these stages, and what else those hold. */
function shapeOf(definition: AppDefinition, stages: Stage[]): unknown {
  return stages.map((stage) =>
    framesOf(definition)
      .around(stage)
      .map(({ kind, first, last, stages: held }) => [kind, first.uid, last.uid, held.size]),
  );
}

function partsOf(definition: AppDefinition, { frame, stored, inner }: PriorFrame): Part[] {
  const [then, now] = [graphOf(stored.contents.definition), graphOf(definition)];
  const renamed = (path: Path): Path =>
    path.replace(/(?<=^|\/)\w+/g, (id) => now.byUid.get(then.byId.get(id)?.uid ?? "")?.id ?? id);
  return [...inner].flatMap(([oldPath, record]): Part[] => {
    const stage = now.byUid.get(record.row.stage_uid);
    if (!stage || !frame.stages.has(stage)) return [];
    const path = renamed(oldPath);
    const { iteration, id } = splitPath(path);
    return [
      {
        path,
        stage,
        record,
        isOwn: id === stage.id && stepsTo(iteration).length === framesOf(definition).around(stage).length,
      },
    ];
  });
}
