import { sql } from "kysely";
import type { ReviewStage } from "../../../shared/kinds/kind.ts";
import { normalName } from "../../../shared/team/directory.ts";
import type { GateRouting, GateRow, ReviewOpening, RunRow } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { usersView } from "../accounts/index.ts";
import { editorIdsOf } from "../apps/index.ts";
import { findPeople } from "../groups/index.ts";

// A gate's `routing` says whom it is for, by address and group. Its `reviewer_ids` are what that comes to today, and are
// worked out again whenever that may have changed. So everything that reads a gate needs to know only of those.

export type Reviewers = Pick<GateRow, "reviewer_ids" | "stand_in">;

export type ReviewedRun = Pick<RunRow, "app_id" | "runner_id" | "started_by" | "is_public" | "inherited_from">;

/** Whose own work a run is: its runner's, or that of the editor who started one of the App's own by hand. */
export function starterOf({ started_by, runner_id }: ReviewedRun): string {
  return started_by ?? runner_id;
}

/** Of a stage that names nobody. */
export const TO_THE_RUNNER: GateRouting = { named: [], passes: [] };

/** False for a review that simply waits for its runner. */
export function needsRouting({ reviewers = [], pass_on_to = [], remind_every_ms }: ReviewStage): boolean {
  return reviewers.length > 0 || pass_on_to.length > 0 || remind_every_ms !== undefined;
}

export async function routeReview(db: Db, run: RunRow, stage: ReviewStage): Promise<ReviewOpening> {
  const { reviewers = [], pass_on_to = [], pass_on_after_ms, remind_every_ms, runner_may_review } = stage;
  const now = Date.now();
  const routing: GateRouting = { named: reviewers.map(normalName), passes: [], runner_may_review, remind_every_ms };
  if (pass_on_after_ms !== undefined && pass_on_to.length > 0)
    routing.pass_on = { at: new Date(now + pass_on_after_ms).toISOString(), to: pass_on_to.map(normalName) };
  return {
    ...(await reviewersOf(db, run, routing)),
    routing,
    // A group may change before the gate is stored, and so miss it. It is therefore looked at once more.
    route_at: new Date(now),
    remind_at: remind_every_ms === undefined || run.is_test ? null : new Date(now + remind_every_ms),
  };
}

/** The names that it is with now, and whether it is with the runner because its stage names nobody. */
export function holdersOf({ named, passes, is_held }: GateRouting): { names: string[]; withRunner: boolean } {
  const last = passes.findLastIndex(({ keep }) => !keep);
  const passed = passes.slice(Math.max(last, 0)).flatMap(({ to }) => to);
  return {
    names: [...new Set([...(last < 0 ? named : []), ...passed])],
    withRunner: last < 0 && named.length === 0 && !is_held,
  };
}

/** Whether the stage's author chose that the runner may answer. A visitor's request or an inherited run is not their own work. */
export async function isRunnerAllowed(db: Db, run: ReviewedRun, routing: GateRouting): Promise<boolean> {
  if (routing.is_held) return false;
  if (run.is_public || run.inherited_from !== null || routing.runner_may_review || routing.named.length === 0)
    return true;
  const runner = await db.selectFrom(usersView).select("email").where("id", "=", starterOf(run)).executeTakeFirst();
  return runner !== undefined && routing.named.includes(runner.email);
}

export async function reviewersOf(db: Db, run: ReviewedRun, routing: GateRouting): Promise<Reviewers> {
  const { names, withRunner } = holdersOf(routing);
  const all = await findPeople(db, names);
  const isAllowed = all.some(({ id }) => id === starterOf(run)) && (await isRunnerAllowed(db, run, routing));
  const found = all.filter(({ id }) => isAllowed || id !== starterOf(run));
  const reviewer_ids = [...new Set([...(withRunner ? [run.runner_id] : []), ...found.map(({ id }) => id)])].sort();
  if (reviewer_ids.length > 0) return { reviewer_ids, stand_in: all.some(({ as }) => as === "heir") ? "heir" : null };
  if (routing.is_held && routing.passes.length === 0) return { reviewer_ids: [], stand_in: "nobody" };
  const { editors, admins } = await lastResorts(db, run);
  if (editors.length > 0) return { reviewer_ids: editors, stand_in: "editors" };
  return { reviewer_ids: admins, stand_in: admins.length > 0 ? "admins" : "nobody" };
}

/** The App's owner and editors, and the admins. Never the runner. */
export async function lastResorts(db: Db, run: ReviewedRun): Promise<{ editors: string[]; admins: string[] }> {
  const editorIds = await editorIdsOf(db, run.app_id);
  const people = await db
    .selectFrom(usersView)
    .select(["id", "role"])
    .where(sql<boolean>`(role = 'admin' or id = any(${editorIds})) and removed_at is null and heir_id is null`)
    .where("id", "!=", starterOf(run))
    .execute();
  const idsOf = (some: typeof people): string[] => some.map(({ id }) => id).sort();
  return {
    editors: idsOf(people.filter(({ id }) => editorIds.includes(id))),
    admins: idsOf(people.filter(({ role }) => role === "admin")),
  };
}
