import { callableSkills, tablesReachedBy } from "../../../shared/app/reach.ts";
import { appsRunBy } from "../../../shared/kinds/registry.ts";
import { memoize } from "../../../shared/memoize.ts";
import type { Trigger } from "../../../shared/run/trigger.ts";
import type { Skill } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { findApp, type Removal, rightsOver } from "../apps/index.ts";
import { type AppSource, admitRun, appTree, assess } from "../connects/index.ts";
import { describeTables } from "../stored-tables/index.ts";
import { unattendedSource } from "./run-source.ts";

// The reasons are shown to an admin, so they name no App or table, which may be private.

interface Standing {
  app_id: string;
  pinned_version: number | null;
  trigger: Trigger;
}

const ALL_OF = new Intl.ListFormat("en-GB");

/** What is listed and what is then done go by one answer. */
const answersOf = memoize((_: Removal) => new Map<string, string | undefined>());

/** Why a schedule or a trigger cannot simply go on as the heir's, in a sentence. */
export async function whyHeirMustLook(removal: Removal, standing: Standing): Promise<string | undefined> {
  const answers = answersOf(removal);
  const key = `${standing.app_id} ${standing.pinned_version} ${standing.trigger}`;
  if (!answers.has(key)) answers.set(key, await obstacleOf(removal, standing));
  return answers.get(key);
}

async function obstacleOf(
  removal: Removal,
  { app_id, pinned_version, trigger }: Standing,
): Promise<string | undefined> {
  const { db, member, heir } = removal;
  const app = await findApp(db, heir, app_id);
  if (!app) return `${heir.name} has no access to its App.`;
  if (app.archived_at) return "Its App is archived.";
  if (!rightsOver(app, heir).run) return `Only ${app.run_role} may run its App.`;
  const source = await unattendedSource(removal, heir, app_id, pinned_version, trigger);
  if (source.barred) return `It is pinned to a version that lacks a review, which ${heir.name} may not leave out.`;
  const lacking = await lackedReach(db, heir, source);
  if (lacking) return `Its App ${lacking} that ${heir.name} may not use.`;

  const skills = removal.skills.describe(heir.id);
  const { version, definition } = source;
  const run = { app_id, app_version: version, runner_id: heir.id, trigger, definition, willRun: () => true };
  const { error } = await admitRun(db, skills, run);
  const { tree, needs, signIns } = await assess(db, skills, heir, [source]);
  const hadOwn = (await assess(db, skills, member, [source])).needs.filter(({ provider }) => provider?.connect);
  const used = needs.filter(
    ({ id, required, provider }) => required || provider?.connect || hadOwn.some((need) => need.id === id),
  );
  // Even where the heir has allowed the App, they have not allowed someone else's answers and recipients.
  const personal = [...used.map(({ id, provider }) => provider?.name ?? id), ...signIns.map(({ skill }) => skill)];
  if (personal.length > 0) return `It would use ${ALL_OF.format(personal)} as ${heir.name}, who has to allow that.`;
  if (error) return `It needs the consent of ${heir.name}, or a grant that its App lacks.`;

  const [theirs, heirs] = [await removal.skills.list(member.id), await removal.skills.list(heir.id)];
  const called = tree.flatMap((each) =>
    each.definition.stages.flatMap((stage) => callableSkills(each.definition, stage, theirs)),
  );
  const asHeirs = (id: string): Skill | undefined => heirs.find((skill) => skill.id === id);
  const keyless = called.find(({ id, notReady }) => !notReady && asHeirs(id)?.notReady);
  if (keyless) return `It uses the skill ${keyless.id}, whose secrets ${heir.name} has to enter.`;
  const changed = called.find(({ id, revision }) => revision !== asHeirs(id)?.revision);
  return (
    changed && `It ran with ${member.name}’s changes to the skill ${changed.id}, which an admin has yet to approve.`
  );
}

/** What an App, or one below it, does that `runner` has no right to. It follows "Its App". */
export async function lackedReach(db: Db, runner: Actor, source: AppSource): Promise<string | undefined> {
  const tree = await appTree(db, runner, [source]);
  const stages = tree.flatMap(({ definition }) => definition.stages.map((stage) => ({ definition, stage })));
  for (const { app_id } of stages.flatMap(({ stage }) => appsRunBy(stage))) {
    const child = await findApp(db, runner, app_id);
    if (!child || !rightsOver(child, runner).run) return "calls an App";
  }
  const used = stages.flatMap(({ definition, stage }) => tablesReachedBy(definition, stage));
  const tables = used.length > 0 ? await describeTables(db, runner) : [];
  const isMet = used.every(({ id, writes }) => tables.some((table) => table.id === id && (table.can.write || !writes)));
  return isMet ? undefined : "needs a table";
}
