import type { AppDefinition } from "../../../shared/app/definition.ts";
import { framesOf } from "../../../shared/app/frames.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { reviewOf } from "../../../shared/kinds/registry.ts";
import { type Path, pathIn, pathOf, splitPath, stepsTo, WHOLE_RUN } from "../../../shared/run/path.ts";
import { type ArtifactRow, frameStagesOf, loadStages, type StageRow } from "../../kernel/index.ts";
import type { StoredContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { SavedExampleRow } from "./tables.ts";

interface Approvals {
  reviews: SavedExampleRow["reviews"];
  /** The key under which an artifact is kept, if it went with one of them. */
  keyOf(artifact: ArtifactRow): string | undefined;
}

/** A review's uid, then its item in each group around it. It has no round, since a check approves at once. */
function reviewKey(stageUid: string, path: Path): string {
  const items = stepsTo(splitPath(path).iteration).flatMap(({ isRound, number }) => (isRound ? [] : number));
  return [stageUid, ...items].join("#");
}

/** The reviews that were approved in a run: in a loop that of the last round, and in a group each item's. */
export async function approvalsIn(db: Db, runId: string, definition: AppDefinition): Promise<Approvals> {
  const rows = [...(await loadStages(db, runId)), ...(await frameStagesOf(db, runId))];
  const byPath = new Map(rows.map((row) => [row.stage_id, row]));
  const approved = new Map<Path, StageRow>();
  const reviews = definition.stages.filter(reviewOf).flatMap((stage) => {
    const parts = rows.filter((row) => isApproval(row) && isFinalPart(definition, stage, row, byPath));
    if (parts.length === 0) return [];
    for (const part of parts) approved.set(part.stage_id, part);
    const notes = new Map(parts.map(({ stage_id, response }) => [reviewKey(stage.uid, stage_id), response]));
    const ofItems = [...notes].flatMap(([key, note]) => (key !== stage.uid && note ? [[key, note]] : []));
    return { stage_uid: stage.uid, response: notes.get(stage.uid) ?? null, item_notes: Object.fromEntries(ofItems) };
  });
  return {
    reviews,
    keyOf({ stage_id, role }): string | undefined {
      const part = approved.get(stage_id);
      // A re-run that reused a review has only its outcome.
      const isKept = part?.status === "reused" ? role === "output" || role === "inner" : role === "edit";
      return part && isKept ? reviewKey(part.stage_uid, stage_id) : undefined;
    },
  };
}

function isApproval({ status, facts }: StageRow): boolean {
  return (status === "completed" || status === "reused") && !facts?.changes_requested;
}

/** Whether a row is the stage's own work, and not a summing-up, in the last round of each loop around it. */
function isFinalPart(
  definition: AppDefinition,
  stage: Stage,
  { stage_id }: StageRow,
  byPath: ReadonlyMap<Path, StageRow>,
): boolean {
  const { iteration, id } = splitPath(stage_id);
  const steps = stepsTo(iteration);
  if (id !== stage.id || steps.length !== framesOf(definition).around(stage).length) return false;
  return steps.every(({ isRound, frameId, number }, depth) => {
    if (!isRound) return true;
    const outer = steps[depth - 1]?.path ?? WHOLE_RUN;
    const last = byPath.get(pathIn(outer, id))?.facts?.round;
    return last ? number === last : !byPath.has(pathIn(pathOf(pathIn(outer, frameId), number + 1), id));
  });
}

/** How a saved example's run answered the review at `path`: its note, and what was edited or written for this item. */
export async function findRecordedReview(
  db: Db,
  { example_id, stage_uid, path, item }: { example_id: string; stage_uid: string; path: Path; item: number },
): Promise<{ response: string | null; files: (StoredContent & { def_uid: string })[] } | undefined> {
  const example = await db
    .selectFrom("saved_examples")
    .select("reviews")
    .where("id", "=", example_id)
    .executeTakeFirst();
  const recorded = example?.reviews.find((review) => review.stage_uid === stage_uid);
  if (!recorded) return undefined;
  const key = reviewKey(stage_uid, path);
  const files = await db
    .selectFrom("saved_example_files")
    .selectAll()
    .where((eb) => eb.and({ example_id, stage_uid: key, item }))
    .execute();
  return { response: key === stage_uid ? recorded.response : (recorded.item_notes?.[key] ?? null), files };
}
