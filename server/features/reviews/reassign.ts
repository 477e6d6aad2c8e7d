import { type Expression, sql } from "kysely";
import { sameJson } from "../../../shared/json.ts";
import { type Directory, nameInWords } from "../../../shared/team/directory.ts";
import {
  type GateRouting,
  type GateRow,
  gatesView,
  holdGates,
  type Reassignment,
  type RunRow,
  reassignGates,
  runsView,
} from "../../kernel/index.ts";
import { type Db, inTransaction, sweep } from "../../platform/db/index.ts";
import { publishAll } from "../../platform/pubsub/index.ts";
import { loadDirectory } from "../groups/index.ts";
import { INBOX_CHANNEL, requireRun } from "../runs/index.ts";
import { announceMoves, type Move, withPeopleBehind } from "./review-notices.ts";
import { holdersOf, type ReviewedRun, type Reviewers, reviewersOf, TO_THE_RUNNER } from "./routing.ts";

export type Pass = GateRouting["passes"][number];

const ALL_OF = new Intl.ListFormat("en-GB");

const STAND_INS = {
  editors: "None of its reviewers can answer it, so it went to the App's owner and editors.",
  admins: "None of its reviewers can answer it, so it went to the admins.",
  nobody: "Nobody can answer it. It waits until it is passed on, or until it has a reviewer again.",
};

/** The gates that have just opened, or whose time to be passed on has come. */
export async function routeDueReviews(db: Db): Promise<void> {
  const due = await db
    .selectFrom(gatesView)
    .select(["id", "run_id"])
    .where(sql<boolean>`status = 'pending' and route_at <= now()`)
    // Rows that keep failing would otherwise fill every batch.
    .orderBy(sql`random()`)
    .limit(2000)
    .execute();
  await sweep(idsByRun(due), ([runId, ids]) => reassign(db, runId, ids));
}

/** Brings up to date the open gates that `which` picks. Only a run that has something to change is locked. */
export async function refreshReviewers(db: Db, which: Expression<boolean>): Promise<void> {
  const gates = await db
    .selectFrom(gatesView)
    .innerJoin(runsView, "runs.id", "gates.run_id")
    .select(["gates.id", "run_id", "routing", "reviewer_ids", "stand_in"])
    .select(["app_id", "runner_id", "started_by", "is_public", "inherited_from"])
    .where("gates.status", "=", sql.lit("pending"))
    .where(which)
    .orderBy("runs.created_at")
    .execute();
  const resolve = resolver(db);
  const stale: typeof gates = [];
  for (const gate of gates) {
    const { reviewer_ids, stand_in } = await resolve(gate, gate.routing ?? TO_THE_RUNNER);
    if (stand_in !== gate.stand_in || !sameJson(reviewer_ids, gate.reviewer_ids)) stale.push(gate);
  }
  // A transaction ends with its first failure, which its caller must get as it is to know a deadlock.
  if (db.isTransaction) for (const [runId, ids] of idsByRun(stale)) await reassign(db, runId, ids);
  else await sweep(idsByRun(stale), ([runId, ids]) => reassign(db, runId, ids));
}

/** Works out whom some of a run's gates are for, after `byHand` and any passing on that is due. Returns those still open. */
export function reassign(db: Db, runId: string, ids: string[], byHand?: Pass): Promise<GateRow[]> {
  return inTransaction(db, async (trx) => {
    const gates = await holdGates(trx, runId, ids);
    if (gates.length === 0) return gates;
    const run = await requireRun(trx, runId);
    const resolve = resolver(trx);
    let directory: Directory | undefined;
    const changes: (Reassignment & Move)[] = [];
    for (const gate of gates) {
      const routing = withPasses(gate, byHand);
      const passes = routing?.passes.slice(gate.routing?.passes.length) ?? [];
      if (passes.length > 0) directory ??= await loadDirectory(trx);
      const reviewers = await resolve(run, routing ?? TO_THE_RUNNER);
      const route_at = routing?.pass_on ? new Date(routing.pass_on.at) : null;
      const { stand_in } = reviewers;
      const isNews = stand_in !== gate.stand_in || isFirstLook(gate);
      const notes = passes.map((pass) => passInWords(pass, directory));
      if (isNews && stand_in !== null && stand_in !== "heir") notes.push(STAND_INS[stand_in]);
      const isStranded = isNews && stand_in === "nobody";
      changes.push({ gate, ...reviewers, routing, route_at, note: notes.join(" "), pass: passes.at(-1), isStranded });
    }
    await reassignGates(trx, runId, changes);
    await announceMoves(trx, run, changes);
    await tellInboxes(trx, run, changes);
    return gates;
  });
}

function isFirstLook({ route_at, routing }: GateRow): boolean {
  return route_at !== null && route_at.toISOString() !== routing?.pass_on?.at;
}

function withPasses({ routing: stored, expires_at }: GateRow, byHand: Pass | undefined): GateRouting | null {
  const now = new Date();
  let routing = stored;
  // After a long stop, it may be past its time to answer as well.
  const hasExpired = expires_at !== null && expires_at <= now;
  if (routing?.pass_on && new Date(routing.pass_on.at) <= now && !hasExpired) {
    const { pass_on, passes, ...rest } = routing;
    routing = { ...rest, passes: [...passes, { at: now.toISOString(), by: null, to: pass_on.to, keep: true }] };
  }
  if (!byHand) return routing;
  const before = routing ?? TO_THE_RUNNER;
  return { ...before, passes: [...before.passes, byHand] };
}

function passInWords({ by, to, keep }: Pass, directory: Directory | undefined): string {
  const names = ALL_OF.format(to.map((name) => nameInWords(name, directory)));
  if (by === null) return `Not answered in time, so it was passed on to ${names} as well.`;
  return `${by} passed it on to ${names}${keep ? " as well" : ""}.`;
}

/** The many gates of a list, or of one App's runs, all come to the same. */
function resolver(db: Db): (run: ReviewedRun, routing: GateRouting) => Promise<Reviewers> {
  const known = new Map<string, Reviewers>();
  return async (run, routing) => {
    const { named, runner_may_review, is_held } = routing;
    const { app_id, runner_id, started_by, is_public, inherited_from } = run;
    const key = JSON.stringify([
      app_id,
      runner_id,
      started_by,
      is_public,
      inherited_from,
      named,
      runner_may_review,
      is_held,
      holdersOf(routing),
    ]);
    const reviewers = known.get(key) ?? (await reviewersOf(db, run, routing));
    known.set(key, reviewers);
    return reviewers;
  };
}

async function tellInboxes(trx: Db, run: RunRow, changes: Reassignment[]): Promise<void> {
  const people = changes
    .filter(({ gate, reviewer_ids, note }) => note || !sameJson(gate.reviewer_ids, reviewer_ids))
    .flatMap(({ gate, reviewer_ids }) => [run.runner_id, ...gate.reviewer_ids, ...reviewer_ids]);
  await publishAll(
    trx,
    (await withPeopleBehind(trx, [...new Set(people)])).map((id) => [INBOX_CHANNEL, id]),
  );
}

export function idsByRun(gates: Pick<GateRow, "id" | "run_id">[]): Map<string, string[]> {
  const byRun = new Map<string, string[]>();
  for (const { id, run_id } of gates) {
    const ids = byRun.get(run_id) ?? [];
    ids.push(id);
    byRun.set(run_id, ids);
  }
  return byRun;
}
