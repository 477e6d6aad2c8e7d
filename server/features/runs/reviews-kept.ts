import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { mayWriteOutside } from "../../../shared/app/reach.ts";
import { type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { childAppOf, reviewOf } from "../../../shared/kinds/registry.ts";
import { normalName } from "../../../shared/team/directory.ts";
import type { RunRow } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findUser } from "../accounts/index.ts";
import {
  type AppRow,
  editorIdsOf,
  findApp,
  loadApp,
  loadDefinition,
  requireApp,
  rightsOver,
  runningVersion,
  versionAuthors,
} from "../apps/index.ts";
import { findPeople } from "../groups/index.ts";

// Someone who can neither answer a review nor edit its App must not get round it.

/** The ways in which a run departs from a whole run of the version that runs now. */
interface Departures {
  definition: AppDefinition;
  /** It runs one stage alone, or on pins. */
  isPartial?: boolean;
  /** The uids of the artifacts that the runner has revised. */
  revised?: string[];
}

export async function requireReviewsKept(
  { db, skills }: Pick<Services, "db" | "skills">,
  actor: Actor,
  appId: string,
  { definition, isPartial, revised = [] }: Departures,
): Promise<void> {
  const app = await requireApp(db, actor, appId, "read");
  const lacked = await reviewLackedBy(db, actor, app, definition);
  if (lacked)
    throw new Refusal("forbidden", `That version lacks ${lacked} as it is now, so only the App's editors can run it.`);
  if (!isPartial && revised.length === 0) return;
  const sends = mayWriteOutside(definition, skills.describe(actor.id));
  for (const review of await reviewsBinding(db, actor, app, definition)) {
    const name = stageName(review);
    if (isPartial)
      throw new Refusal("forbidden", `Only the App's editors can test a part of it, which could leave out ${name}.`);
    const unseen = sends ? unseenBy(definition, review) : outputsOf(definition, review).map(({ uid }) => uid);
    if (unseen.some((uid) => revised.includes(uid))) {
      const message = `Its reviewers have not seen that revision. Revise what goes into ${name}, and re-run from there.`;
      throw new Refusal("forbidden", message);
    }
  }
}

/** The name of a review that `runner` would meet in the version that runs, and would not in `definition`. */
export async function reviewLackedBy(
  db: Db,
  runner: Actor,
  app: AppRow,
  definition: AppDefinition,
): Promise<string | undefined> {
  if (isFreeIn(app, runner)) return undefined;
  const running = await loadDefinition(db, app.id, runningVersion(app));
  const kept = await reviewsBinding(db, runner, app, definition);
  const graph = graphOf(definition);
  const lacked = (await reviewsBinding(db, runner, app, running)).find((review) => {
    const same = kept.find(({ uid }) => uid === review.uid);
    if (!same || !opensAlike(same, review)) return true;
    const held = [...graphOf(running).downstreamOf(review)].flatMap(({ uid }) => graph.byUid.get(uid) ?? []);
    return held.some((stage) => !graph.downstreamOf(same).has(stage));
  });
  return lacked && stageName(lacked);
}

/**
 * Whether one of a child App's editors has saved the parent since it came to name this version of the child. The
 * parent's owner answers for an author who has been removed.
 */
export async function isPinnedByEditor(db: Db, parent: RunRow, appId: string, pinned: number): Promise<boolean> {
  const editors = await editorIdsOf(db, appId);
  for (const { version, author_id } of (await versionAuthors(db, parent.app_id)).toReversed()) {
    if (version > (parent.app_version ?? version)) continue;
    const children = (await loadDefinition(db, parent.app_id, version)).stages.map(childAppOf);
    if (!children.some((child) => child?.app_id === appId && child.app_version === pinned)) return false;
    const author = (await findUser(db, { id: author_id }))?.id ?? (await loadApp(db, parent.app_id)).owner_id;
    if (editors.includes(author)) return true;
  }
  return false;
}

function isFreeIn(app: AppRow, runner: Actor): boolean {
  return rightsOver(app, runner).edit || app.id === runner.id;
}

/** The reviews that are for others than `runner`, and the stages that run an App which has one. */
async function reviewsBinding(
  db: Db,
  runner: Actor,
  app: AppRow,
  definition: AppDefinition,
  known = new Map<string, boolean>([[app.id, false]]),
): Promise<Stage[]> {
  if (isFreeIn(app, runner)) return [];
  const reviews: Stage[] = [];
  for (const stage of definition.stages) {
    const id = childAppOf(stage)?.app_id;
    if (id !== undefined && !known.has(id)) {
      // Before it is known, since Apps may call each other.
      known.set(id, false);
      const child = await findApp(db, runner, id);
      const below = child && (await loadDefinition(db, id, runningVersion(child)));
      if (child && below) known.set(id, (await reviewsBinding(db, runner, child, below, known)).length > 0);
    }
    if (id === undefined ? await isForOthers(db, runner, stage) : known.get(id)) reviews.push(stage);
  }
  return reviews;
}

/** The uids of what a review passes on, of all that is made after it, and of what gets there without leading into it. */
function unseenBy(definition: AppDefinition, review: Stage): string[] {
  const graph = graphOf(definition);
  const takenBy = (stages: Stage[]): Set<string> =>
    new Set(stages.flatMap(({ artifact_inputs }) => artifact_inputs.flatMap(sourcesOf)));
  const after = [review, ...graph.downstreamOf(review)];
  const seen = takenBy([review, ...graph.upstreamOf(review)]);
  const used = takenBy(after.flatMap((stage) => [stage, ...graph.upstreamOf(stage)]));
  return definition.stages.flatMap((stage) =>
    outputsOf(definition, stage)
      .filter(({ id }) => after.includes(stage) || (used.has(`${stage.id}.${id}`) && !seen.has(`${stage.id}.${id}`)))
      .map(({ uid }) => uid),
  );
}

function opensAlike(a: Stage, b: Stage): boolean {
  return (
    (!a.run_if || a.run_if === b.run_if) &&
    (a.on_error !== "skip" || b.on_error === "skip") &&
    childAppOf(a)?.app_id === childAppOf(b)?.app_id
  );
}

async function isForOthers(db: Db, actor: Actor, stage: Stage): Promise<boolean> {
  const { reviewers = [], runner_may_review } = reviewOf(stage) ?? {};
  if (reviewers.length === 0 || reviewers.map(normalName).includes(actor.email)) return false;
  return !runner_may_review || !(await findPeople(db, reviewers)).some(({ id }) => id === actor.id);
}
