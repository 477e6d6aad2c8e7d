import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import { sameJson } from "../../../shared/json.ts";
import { answersFor } from "../../../shared/schedules/saved-answers.ts";
import type { Db } from "../../platform/db/index.ts";
import { usersView } from "../accounts/index.ts";
import { type Caller, loadApp, loadDefinition, runningVersion } from "../apps/index.ts";
import { misfitOf, nameOf, needsAnswer, selectTriggers } from "./triggers.ts";

/** A save is warned of beforehand on screen, and afterwards over REST. */
async function replacedBy(db: Db, appId: string, definition: AppDefinition): Promise<AppDefinition> {
  const app = await loadApp(db, appId);
  const running = await loadDefinition(db, appId, runningVersion(app));
  const isSaved =
    app.live_version === null &&
    app.current_version > 1 &&
    sameJson(running.input_schema, definition.input_schema) &&
    sameJson(running.stages, definition.stages);
  return isSaved ? loadDefinition(db, appId, app.current_version - 1) : running;
}

/** A warning for each trigger that could not start this version, or that would lose an answer to it. */
export async function brokenTriggers(
  { db, actor }: Caller,
  appId: string,
  definition: AppDefinition,
): Promise<Problem[]> {
  const triggers = await selectTriggers(db)
    .innerJoin(usersView, "users.id", "owner_id")
    .select("users.name as owner_name")
    .where("app_id", "=", appId)
    .where("enabled", "=", true)
    .orderBy("seq")
    .execute();
  if (triggers.length === 0) return [];
  const fields = definition.input_schema;
  const asked = (await replacedBy(db, appId, definition)).input_schema.filter(needsAnswer).map(({ id }) => id);
  const newlyAsked = fields.find((field) => needsAnswer(field) && !asked.includes(field.id));
  return triggers.flatMap((trigger): Problem[] => {
    const whose = { [actor.id]: "Your", [appId]: "The App’s" }[trigger.owner_id];
    const subject = whose ? `${whose} trigger “${nameOf(trigger)}”` : `A trigger of ${trigger.owner_name}`;
    const misfit = misfitOf(trigger, definition);
    const mapping = trigger.is_plain ? [] : (trigger.mapping ?? []);
    const lost = mapping.find(({ uid, id }) => !fields.some((field) => field.uid === uid || field.id === id));
    // With no field left to fill, nothing can have been meant to take its place.
    const isDropped = lost && Object.keys(answersFor(fields, mapping)).length < fields.length;
    const takesNames = trigger.kind === "webhook" && !trigger.mapping;
    const message =
      (misfit && `${subject} cannot run this version. ${misfit}`) ||
      (isDropped && `${subject} fills the field ${lost.id}, which this version does not have.`) ||
      (takesNames &&
        newlyAsked &&
        `${subject} starts no run unless its sender gives ${newlyAsked.id}, which is now required.`);
    return message ? [{ severity: "warning", code: "breaks_trigger", path: "input_schema", place: {}, message }] : [];
  });
}
