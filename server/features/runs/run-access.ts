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
import { type Actor, Refusal, type Services, type TokenRule, type TokenSubject } from "../../platform/rpc/index.ts";
import { isAppAccount, usersView } from "../accounts/index.ts";
import { findApp, isOpenTo, ownerIdsOpenTo, RIGHTS_CHANNEL, rightsOver } from "../apps/index.ts";

// A run may hold its runner's private data, so it is open to the runner alone. The App's editors see its status,
// time and cost, and a reviewer sees a gate and what is wired into it. Where the runner is an App's own
// account, whoever edits that App at the time stands for it, as runner and as reviewer.

function missing(what: string): Refusal {
  return new Refusal("not_found", `There is no such ${what}, or it is not yours to see.`);
}

export interface Viewer extends Actor {
  /** Their own id, and those of the Apps' accounts that they stand for. */
  accounts: string[];
}

/** Someone who looks at one run. A person's run costs no statement. */
export async function viewerOf(db: Db, actor: Actor, { runner_id }: Pick<RunRow, "runner_id">): Promise<Viewer> {
  const standsFor = runner_id !== actor.id && (await isOpenTo(db, actor, runner_id));
  return { ...actor, accounts: standsFor ? [actor.id, runner_id] : [actor.id] };
}

/** Someone who looks at a list. */
export async function viewerOfAll(db: Db, actor: Actor): Promise<Viewer> {
  const rows = await db.selectFrom(usersView).select("id").where("id", "in", ownerIdsOpenTo(db, actor)).execute();
  return { ...actor, accounts: rows.map(({ id }) => id) };
}

export function isRunner({ accounts }: Viewer, run: Pick<RunRow, "runner_id">): boolean {
  return accounts.includes(run.runner_id);
}

export function isReviewer({ accounts }: Viewer, gate: GateRow): boolean {
  return gate.reviewer_ids.some((id) => accounts.includes(id));
}

/** Calls `end` when someone who follows an App's own run no longer edits that App. Returns how to stop watching. */
export function whileOpen(
  { db, pubsub }: Pick<Services, "db" | "pubsub">,
  actor: Actor,
  { runner_id }: RunRow,
  end: () => void,
): () => void {
  if (!isAppAccount(runner_id)) return () => {};
  async function recheck(appId: string = runner_id): Promise<void> {
    if (appId === runner_id && !(await isOpenTo(db, actor, runner_id).catch(() => false))) end();
  }
  const stop = pubsub.subscribe(RIGHTS_CHANNEL, recheck, recheck);
  // Their rights may have ended between the first check and the subscription.
  void recheck();
  return stop;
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
  if (!(await isOpenTo(db, actor, run.runner_id))) throw missing("run");
  return run;
}

async function editsApp(db: Db, actor: Actor, appId: string): Promise<boolean> {
  const app = await findApp(db, actor, appId);
  return app !== undefined && rightsOver(app, actor).edit;
}

/** For a run that the caller may know of, though perhaps only in outline. */
export async function requireKnownRun(db: Db, actor: Actor, id: string): Promise<RunRow> {
  const run = await requireRun(db, id);
  if (await isOpenTo(db, actor, run.runner_id)) return run;
  if (run.is_test || !(await editsApp(db, actor, run.app_id))) throw missing("run");
  return run;
}

/** `runId` may name the gate's own run, or the root above it. The run returned is the gate's own. */
export async function requireGate(
  db: Db,
  actor: Actor,
  runId: string,
  gateId: string,
): Promise<{ gate: GateRow; run: RunRow; viewer: Viewer }> {
  const [gate] = await findGates(db, [gateId]);
  if (!gate || ![gate.run_id, gate.root_run_id].includes(runId)) throw missing("gate");
  const run = await requireRun(db, gate.run_id);
  const viewer = await viewerOf(db, actor, run);
  if (!isRunner(viewer, run) && !isReviewer(viewer, gate)) throw missing("gate");
  return { gate, run, viewer };
}

export async function requireArtifact(db: Db, actor: Actor, id: string): Promise<ArtifactRow> {
  const artifact = await findArtifactFor(db, ownerIdsOpenTo(db, actor), id);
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
