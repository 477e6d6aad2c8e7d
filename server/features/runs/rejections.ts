import { sql } from "kysely";
import { z } from "zod";
import { framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { ownForEach } from "../../../shared/app/stage.ts";
import { childAppOf } from "../../../shared/kinds/registry.ts";
import { isUnder, type Path, pathOf, splitPath, stepsTo, WHOLE_STAGE } from "../../../shared/run/path.ts";
import { type GateRow, gatesView, type RunRow, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { runDefinition } from "../apps/index.ts";
import { isReviewer, isRunner, requireRun, type Viewer } from "./run-access.ts";

// A rejection fails its review, and the failure spreads outwards until an `on_error` takes it.

export const rejectionSchema = z.object({
  ends: z.enum(["item", "stage", "run"]).describe("What fails with it. The run goes on without an item or a stage"),
  withdraws: z.int().describe("How many other open reviews go with that"),
});
type Rejection = z.output<typeof rejectionSchema>;

interface Reach {
  ends: Rejection["ends"];
  run: RunRow;
  /** Absent for the whole run. */
  path?: Path;
}

async function reachOf(db: Db, run: RunRow, stagePath: Path, item: number): Promise<Reach> {
  const definition = await runDefinition(db, run);
  const { iteration, id } = splitPath(stagePath);
  const stage = graphOf(definition).byId.get(id);
  if (stage && item !== WHOLE_STAGE && ownForEach(stage)?.on_error === "skip")
    return { ends: "item", run, path: pathOf(stagePath, item) };
  if (stage?.on_error === "skip") return { ends: "stage", run, path: stagePath };
  const leftOut = stepsTo(iteration).findLast(
    ({ isRound, frameId }) => !isRound && framesOf(definition).byId.get(frameId)?.owner.for_each?.on_error === "skip",
  );
  if (leftOut) return { ends: "item", run, path: leftOut.path };
  if (run.parent_run_id === null || run.parent_stage_id === null) return { ends: "run", run };
  const parent = await requireRun(db, run.parent_run_id);
  const caller = graphOf(await runDefinition(db, parent)).byId.get(splitPath(run.parent_stage_id).id);
  // An agent is told that its call failed, and goes on.
  if (!childAppOf(caller)) return { ends: "run", run };
  return reachOf(db, parent, run.parent_stage_id, run.parent_item ?? WHOLE_STAGE);
}

type GatePlace = Pick<GateRow, "run_id" | "stage_id" | "item">;

/** Tells whether one of these gates lies within a reach, in that run itself or in a child run. */
async function withinReach(db: Db, gates: GatePlace[]): Promise<(reach: Reach, gate: GatePlace) => boolean> {
  const runs = new Map<string, Pick<RunRow, "parent_run_id" | "parent_stage_id" | "parent_item">>();
  for (let ids = gates.map(({ run_id }) => run_id); ids.length > 0; ) {
    const rows = await db
      .selectFrom(runsView)
      .select(["id", "parent_run_id", "parent_stage_id", "parent_item"])
      .where(sql<boolean>`id = any(${[...new Set(ids)]})`)
      .execute();
    for (const row of rows) runs.set(row.id, row);
    ids = rows.flatMap(({ parent_run_id }) => parent_run_id ?? []);
  }
  return function isWithin(reach, { run_id, stage_id, item }): boolean {
    if (run_id === reach.run.id) return reach.path === undefined || isUnder(pathOf(stage_id, item), reach.path);
    const { parent_run_id, parent_stage_id, parent_item } = runs.get(run_id) ?? {};
    if (!parent_run_id || !parent_stage_id) return false;
    return isWithin(reach, { run_id: parent_run_id, stage_id: parent_stage_id, item: parent_item ?? WHOLE_STAGE });
  };
}

/** What rejecting an open review would do. */
export async function foreseeRejection(db: Db, run: RunRow, gate: GateRow): Promise<Rejection | null> {
  if (gate.kind !== "review" || gate.status !== "pending") return null;
  const reach = await reachOf(db, run, gate.stage_id, gate.item);
  const others = await db
    .selectFrom(gatesView)
    .select(["run_id", "stage_id", "item"])
    .where((eb) => eb.and({ root_run_id: gate.root_run_id, kind: "review", status: "pending" }))
    .where("id", "!=", gate.id)
    .execute();
  const isWithin = await withinReach(db, others);
  return { ends: reach.ends, withdraws: others.filter((other) => isWithin(reach, other)).length };
}

/** A run acts on a rejection at once, so the cause is among the last few. */
const LATEST_REJECTIONS = 10;

const ENDED = { item: "left this item out", stage: "ended this stage", run: "stopped the run" };

/** Why a gate was withdrawn. A reviewer learns who rejected only a review that was theirs too, and never an error. */
export async function explainWithdrawal(db: Db, viewer: Viewer, run: RunRow, gate: GateRow): Promise<string | null> {
  if (gate.status !== "cancelled") return null;
  const rejected = await db
    .selectFrom(gatesView)
    .selectAll()
    .where((eb) => eb.and({ root_run_id: gate.root_run_id, kind: "review", status: "rejected" }))
    .where("closed_at", "<=", gate.closed_at ?? new Date())
    .orderBy("closed_at", "desc")
    .limit(LATEST_REJECTIONS)
    .execute();
  const isWithin = await withinReach(db, [gate]);
  for (const other of rejected) {
    const reach = await reachOf(db, await requireRun(db, other.run_id), other.stage_id, other.item);
    if (!isWithin(reach, gate)) continue;
    const person = (isRunner(viewer, run) || isReviewer(viewer, other)) && other.decided_by;
    const cause = person ? `${person} rejected another review` : "Another review was rejected";
    return `${cause}, which ${ENDED[reach.ends]}.`;
  }
  if (run.status === "cancelled") return "The run has been cancelled.";
  if (run.status === "failed") return "The run has failed.";
  return "The item or the stage that it belongs to failed, and the run went on without it.";
}
