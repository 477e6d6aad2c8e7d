import { sql } from "kysely";
import { z } from "zod";
import { framesOf } from "../../../shared/app/frames.ts";
import { STAGE_DEFAULTS } from "../../../shared/app/stage.ts";
import { isInGroup, pathOf, splitPath, stepsTo, WHOLE_STAGE } from "../../../shared/run/path.ts";
import { artifactSchema, gateSchema } from "../../../shared/run/run.ts";
import {
  findArtifacts,
  type GateRow,
  gatesView,
  ITEMS_OF_GATE,
  itemBeginnings,
  type RunRow,
  reusedReviews,
  stageIdIn,
  toArtifact,
  toGate,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { runDefinition } from "../apps/index.ts";
import { isReviewer, isRunner, type Viewer } from "./run-access.ts";

// A review's neighbours are the same review in an earlier round, and for the other items of its group.

export const gateLoopSchema = z.object({
  round: z.int(),
  max_rounds: z.int(),
  on_limit: z.enum(["fail", "continue"]),
  takes_changes: z.boolean().describe("Whether it takes the action `changes_requested`"),
  earlier: z
    .object({
      gate: gateSchema,
      ports: z.array(z.object({ port_id: z.string(), artifact: artifactSchema, edited: z.boolean() })),
    })
    .nullable()
    .describe("The last earlier round of this review that you may open, with its ports as the reviewer left them"),
});
type GateLoop = z.output<typeof gateLoopSchema>;

export const gateListSchema = z.object({
  position: z.int().describe("From 1, among the items that have come to this review"),
  total: z.int(),
  left: z.int().describe("How many still wait for you"),
  previous: z.string().nullable().describe("The id of the nearest gate before it that waits for you"),
  next: z.string().nullable().describe("The nearest after it, or else the first"),
});

interface OpenGate {
  gate: GateRow;
  run: RunRow;
}

/** Null for a gate that is no review in a loop. */
export async function loopOfGate(
  db: Db,
  viewer: Viewer,
  { gate, run }: OpenGate,
  takes_changes: boolean,
): Promise<GateLoop | null> {
  const { iteration, id } = splitPath(gate.stage_id);
  const rounds = stepsTo(iteration).filter(({ isRound }) => isRound);
  const step = takes_changes ? rounds.find(({ frameId }) => frameId === `${id}.repeat`) : rounds.at(-1);
  if (!step || gate.kind !== "review") return null;
  const { repeat } = framesOf(await runDefinition(db, run)).byId.get(step.frameId)?.owner ?? {};
  const { max_rounds = STAGE_DEFAULTS.max_rounds, on_limit = "fail" } = repeat ?? {};
  // Items within a round come from that round's list, where the same place may hold something else.
  const hasEarlier = step.number > 1 && step.path === iteration && gate.item === WHOLE_STAGE;
  const loopPath = step.path.slice(0, step.path.lastIndexOf("#"));
  const paths = Array.from({ length: step.number - 1 }, (_, index) => `${pathOf(loopPath, index + 1)}/${id}`);
  const earlier = hasEarlier ? await lastSeen(db, viewer, run, paths) : null;
  return { round: step.number, max_rounds, on_limit, takes_changes, earlier };
}

async function lastSeen(db: Db, viewer: Viewer, run: RunRow, paths: string[]): Promise<GateLoop["earlier"]> {
  const gates = await db
    .selectFrom(gatesView)
    .selectAll()
    .where((eb) => eb.and({ run_id: run.id, kind: "review" }))
    .where(sql<boolean>`stage_id = any(${paths})`)
    .orderBy("created_at", "desc")
    .execute();
  const mayOpen = (each: GateRow): boolean => isRunner(viewer, run) || isReviewer(viewer, each);
  // Only its runner can repeat a run, so the earlier ones are theirs as well.
  const gate = gates.find(mayOpen) ?? (run.prior_run_id && (await reusedReviews(db, run.id, paths)).find(mayOpen));
  if (!gate) return null;
  const kept = await findArtifacts(db, { run_id: gate.run_id, gate_id: gate.id });
  const ports = kept
    .filter(({ role }) => role === "shown")
    .map((shown) => {
      const edit = kept.find(({ role, def_uid }) => role === "edit" && def_uid === shown.def_uid);
      return { port_id: shown.def_id, artifact: toArtifact(edit ?? shown), edited: edit !== undefined };
    });
  return { gate: toGate(gate), ports };
}

/** Where a review in a group stands among the caller's. An item keeps its place through all its rounds. */
export async function listOfGate(
  db: Db,
  viewer: Viewer,
  gate: GateRow,
): Promise<z.output<typeof gateListSchema> | null> {
  const { iteration, id } = splitPath(gate.stage_id);
  if (gate.kind !== "review" || !isInGroup(iteration) || !isReviewer(viewer, gate)) return null;
  const gates = await db
    .selectFrom(gatesView)
    .select(["id", "status"])
    .select(sql<number>`(dense_rank() over (order by ${ITEMS_OF_GATE}, item))::int`.as("position"))
    .where((eb) => eb.and({ run_id: gate.run_id, kind: "review" }))
    .where(stageIdIn("stage_id"), "=", id)
    .where((eb) => eb("reviewer_ids", "&&", eb.val(viewer.accounts)))
    .orderBy("position")
    .execute();
  const position = gates.find((each) => each.id === gate.id)?.position ?? 1;
  const pending = gates.filter(({ status }) => status === "pending");
  const others = pending.filter((each) => each.id !== gate.id);
  return {
    position,
    total: gates.at(-1)?.position ?? 1,
    left: pending.length,
    previous: others.findLast((each) => each.position < position)?.id ?? null,
    next: (others.find((each) => each.position > position) ?? others[0])?.id ?? null,
  };
}

/** By gate, what the run's page calls its item of the innermost group. */
export async function itemLabels(db: Db, gates: GateRow[]): Promise<Map<string, string>> {
  const wanted = gates.flatMap(({ id, run_id, stage_id }) => {
    const step = stepsTo(splitPath(stage_id).iteration).findLast(({ isRound }) => !isRound);
    return step ? { id, run_id, step } : [];
  });
  if (wanted.length === 0) return new Map();
  const begun = await itemBeginnings(
    db,
    wanted.map(({ run_id }) => run_id),
    wanted.map(({ step }) => step.number),
  );
  const labels = new Map(begun.map(({ run_id, path, label }) => [`${run_id} ${path}`, label]));
  return new Map(
    wanted.flatMap(({ id, run_id, step }) => {
      const label = labels.get(`${run_id} ${step.path}`);
      return label ? [[id, label]] : [];
    }),
  );
}

/** The same for all the gates of one review in a group, and else a gate's own. */
export const LIST_KEY = sql`case when gates.kind = 'review' and strpos(gates.stage_id, '.each#') > 0
  then gates.run_id || '/' || ${stageIdIn("gates.stage_id")} else gates.id end`;
