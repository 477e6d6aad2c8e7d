import { sql } from "kysely";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import type { Dependent } from "../../../shared/team/dependent.ts";
import { gatesView, runsView, stageIdIn } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { setHeir } from "../accounts/index.ts";
import { type Removal, runDefinition } from "../apps/index.ts";
import { groupsOf, leaveGroups } from "../groups/index.ts";
import { requireRun } from "../runs/index.ts";
import { stagesNaming } from "./named-in-apps.ts";
import { refreshReviewers } from "./reassign.ts";

/**
 * Makes `heirId` stand in for a member wherever a review names them, and takes them out of their groups. Call it in
 * the removal's transaction, once their runs have been cancelled or given another runner, and again after the commit,
 * for the gates that opened meanwhile.
 */
export async function handOverReviews(db: Db, memberId: string, heirId: string): Promise<void> {
  await setHeir(db, memberId, heirId);
  await leaveGroups(db, memberId);
  // Any review may be affected: a run that has passed to the heir is no longer theirs to review.
  await refreshReviewers(db, sql`(routing is not null or reviewer_ids @> ${[memberId]})`);
}

/** The reviews of other people's runs that wait for a member, the stages that name them, and their groups. */
export async function reviewDependents({ db, member, heir }: Removal): Promise<Dependent[]> {
  const note = `${heir.name} stands in for ${member.name}, except in runs that ${heir.name} starts.`;
  const stages = await stagesNaming(db, member.email);
  return [
    ...(await waitingFor(db, member, heir)),
    ...stages.map(
      ({ app_id, stage_name: name }): Dependent => ({
        ...{ kind: "stage", name, app_id, fate: "passes", note },
        path: `/apps/${app_id}`,
      }),
    ),
    ...(await groupsOf(db, member.id)).map(
      ({ name, members }): Dependent => ({
        ...{ kind: "group", name, fate: "stays" },
        note: members.length > 1 ? "It goes on without them." : "It will be empty.",
      }),
    ),
  ];
}

async function waitingFor(db: Db, member: Removal["member"], heir: Removal["heir"]): Promise<Dependent[]> {
  const isHeirsRun = sql<boolean>`runner_id = ${heir.id} and not is_public`;
  const isNamed = sql<boolean>`stand_in is not distinct from 'heir' or strpos(routing::text, ${JSON.stringify(member.email)}) > 0`;
  const lists = await db
    .selectFrom(gatesView)
    .innerJoin(runsView, "runs.id", "gates.run_id")
    .select(["app_id", stageIdIn("stage_id").as("stage"), isHeirsRun.as("is_heirs_run"), isNamed.as("is_named")])
    .select([sql<number>`count(*)::int`.as("count"), sql<string>`min(run_id)`.as("run_id")])
    .where(sql<boolean>`gates.status = 'pending' and reviewer_ids @> ${[member.id]} and runner_id <> ${member.id}`)
    .groupBy(["app_id", "stage", "is_heirs_run", "is_named"])
    .execute();
  const dependents: Dependent[] = [];
  for (const { app_id, stage, is_heirs_run, is_named, count, run_id } of lists) {
    const definition = await runDefinition(db, await requireRun(db, run_id));
    const name = stageName(graphOf(definition).byId.get(stage) ?? { id: stage });
    const cause = is_heirs_run ? `${heir.name} started the run, and may not review it. ` : "";
    const note = `${cause}It goes to its other reviewers, or else to the App's editors or the admins.`;
    const fate: Pick<Dependent, "fate" | "note" | "path"> =
      is_named && !is_heirs_run ? { fate: "passes", path: "/inbox" } : { fate: "stays", note };
    dependents.push({ kind: "review", name, app_id, count, ...fate });
  }
  return dependents;
}
