import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { mayWriteOutside } from "../../../shared/app/reach.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { reviewOf } from "../../../shared/kinds/registry.ts";
import { normalName } from "../../../shared/team/directory.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { loadDefinition, requireApp, rightsOver, runningVersion } from "../apps/index.ts";
import { findPeople } from "../groups/index.ts";

/** The ways in which a run departs from a whole run of the version that runs now. */
interface Departures {
  definition: AppDefinition;
  /** It runs one stage alone, or on pins. */
  isPartial?: boolean;
  /** The uids of the artifacts that the runner has revised. */
  revised?: string[];
}

/** Someone who can neither answer a review nor edit its App must not get round it. */
export async function requireReviewsKept(
  { db, skills }: Pick<Services, "db" | "skills">,
  actor: Actor,
  appId: string,
  departures: Departures,
): Promise<void> {
  const { definition, isPartial, revised = [] } = departures;
  const app = await requireApp(db, actor, appId, "read");
  if (rightsOver(app, actor).edit || app.id === actor.id) return;
  const running = await loadDefinition(db, appId, runningVersion(app));
  const graph = graphOf(definition);
  for (const review of running.stages) {
    if (!(await isForOthers(db, actor, review))) continue;
    const name = stageName(review);
    const same = graph.byUid.get(review.uid);
    if (!same || !(await isForOthers(db, actor, same)) || !opensAlike(same, review))
      throw new Refusal("forbidden", `That version lacks ${name} as it is now, so only the App's editors can run it.`);
    if (isPartial)
      throw new Refusal("forbidden", `Only the App's editors can test a part of it, which could leave out ${name}.`);
    const approved = mayWriteOutside(definition, skills.describe(actor.id))
      ? [same, ...graph.downstreamOf(same)]
      : [same];
    if (approved.flatMap((stage) => outputsOf(definition, stage)).some(({ uid }) => revised.includes(uid))) {
      const message = `Its reviewers have not seen that revision. Revise what goes into ${name}, and re-run from there.`;
      throw new Refusal("forbidden", message);
    }
  }
}

function opensAlike(a: Stage, b: Stage): boolean {
  return (!a.run_if || a.run_if === b.run_if) && (a.on_error !== "skip" || b.on_error === "skip");
}

async function isForOthers(db: Db, actor: Actor, stage: Stage): Promise<boolean> {
  const { reviewers = [], runner_may_review } = reviewOf(stage) ?? {};
  if (reviewers.length === 0 || reviewers.map(normalName).includes(actor.email)) return false;
  return !runner_may_review || !(await findPeople(db, reviewers)).some(({ id }) => id === actor.id);
}
