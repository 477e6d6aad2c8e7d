import { covers } from "../../../shared/team/token-scope.ts";
import {
  type ArtifactRow,
  artifactsView,
  findArtifactFor,
  findGates,
  findRun,
  type GateRow,
  type RunRow,
  runsView,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal, type TokenRule, type TokenSubject } from "../../platform/rpc/index.ts";
import { findApp, rightsOver } from "../apps/index.ts";

// A run may hold its runner's private data, so it is open to the runner alone. The App's editors see its status,
// time and cost, and a reviewer sees a gate and what is wired into it.

function missing(what: string): Refusal {
  return new Refusal("not_found", `There is no such ${what}, or it is not yours to see.`);
}

export function isRunner(actor: Actor, run: Pick<RunRow, "runner_id">): boolean {
  return run.runner_id === actor.id;
}

export function isReviewer(actor: Actor, gate: GateRow): boolean {
  return gate.reviewer_ids.includes(actor.id);
}

/** A token that is meant to start runs must not also be what lets their writes go out, or go out again. */
export function tokenMayAnswer({ token }: Actor, { kind }: GateRow, action?: GateRow["status"]): boolean {
  return !token || covers(token.scope, kind === "approval" || action === "retry" ? "write" : "run");
}

export async function requireRun(db: Db, id: string): Promise<RunRow> {
  const run = await findRun(db, id);
  if (!run) throw missing("run");
  return run;
}

export async function requireOwnRun(db: Db, actor: Actor, id: string): Promise<RunRow> {
  const run = await requireRun(db, id);
  if (!isRunner(actor, run)) throw missing("run");
  return run;
}

async function editsApp(db: Db, actor: Actor, appId: string): Promise<boolean> {
  const app = await findApp(db, actor, appId);
  return app !== undefined && rightsOver(app, actor).edit;
}

/** For a run that the caller may know of, though perhaps only in outline. */
export async function requireKnownRun(db: Db, actor: Actor, id: string): Promise<RunRow> {
  const run = await requireRun(db, id);
  if (!isRunner(actor, run) && (run.is_test || !(await editsApp(db, actor, run.app_id)))) throw missing("run");
  return run;
}

/** `runId` may name the gate's own run, or the root above it. The run returned is the gate's own. */
export async function requireGate(
  db: Db,
  actor: Actor,
  runId: string,
  gateId: string,
): Promise<{ gate: GateRow; run: RunRow }> {
  const [gate] = await findGates(db, [gateId]);
  if (!gate || ![gate.run_id, gate.root_run_id].includes(runId)) throw missing("gate");
  const run = await requireRun(db, gate.run_id);
  if (!isRunner(actor, run) && !isReviewer(actor, gate)) throw missing("gate");
  return { gate, run };
}

export async function requireArtifact(db: Db, actor: Actor, id: string): Promise<ArtifactRow> {
  const artifact = await findArtifactFor(db, actor.id, id);
  if (!artifact) throw missing("artifact");
  return artifact;
}

export function aboutRun(key: string): TokenSubject {
  return { key, part: { noun: "run", belongsTo: isRunOf } };
}

export const READ_ARTIFACT: TokenRule = ["read", { key: "id", part: { noun: "artifact", belongsTo: isArtifactOf } }];

/** A child run belongs to the App whose run started it, as well as to its own. */
async function isRunOf(db: Db, appId: string, runId: string): Promise<boolean> {
  const run = await db
    .selectFrom(runsView)
    .select(["app_id", "root_run_id"])
    .where("id", "=", runId)
    .executeTakeFirst();
  if (run?.app_id === appId) return true;
  return run?.root_run_id != null && run.root_run_id !== runId && isRunOf(db, appId, run.root_run_id);
}

async function isArtifactOf(db: Db, appId: string, id: string): Promise<boolean> {
  const artifact = await db.selectFrom(artifactsView).select("run_id").where("id", "=", id).executeTakeFirst();
  return artifact !== undefined && isRunOf(db, appId, artifact.run_id);
}
