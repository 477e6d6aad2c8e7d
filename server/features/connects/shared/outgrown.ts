import { breakage } from "../../../../shared/app/breakage.ts";
import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Problem } from "../../../../shared/app/problem.ts";
import { type Db, inTransaction } from "../../../platform/db/index.ts";
import { type AppRow, type Caller, loadDefinition, runningSpans, runningVersion } from "../../apps/index.ts";
import { notify } from "../../notices/index.ts";
import type { AppSource } from "../consent/app-tree.ts";
import type { SkillEdit } from "../consent/grants.ts";
import { ASK_AGAIN, grantPath, grantTopic, loadGrants } from "./app-grants.ts";
import { type Binding, beyond, cover, excessOf, listExcess, providersUsedBy, reachOfTree } from "./coverage.ts";

/**
 * The versions that ran before the present one, back to those that were granted. One whose own stages already want too
 * much is passed over, which spares a look at its tree.
 */
export async function* earlierVersions(
  db: Db,
  skills: readonly SkillDescription[],
  app: AppRow,
  outgrown: Binding[],
): AsyncGenerator<AppSource & { version: number }> {
  const grants = outgrown.flatMap(({ grant }) => grant ?? []);
  const floors = new Set(grants.map(({ versions }) => versions[app.id]));
  for (const { first, last } of await runningSpans(db, app)) {
    for (let version = last; version >= first && floors.size > 0; version--) {
      floors.delete(version);
      if (version === runningVersion(app)) continue;
      const source = { appId: app.id, version, row: app, definition: await loadDefinition(db, app.id, version) };
      const [used, wanted] = [providersUsedBy([source], skills), reachOfTree([source], skills)];
      if (!grants.some((grant) => used.includes(grant.provider_id) && beyond(grant, wanted).length > 0)) yield source;
    }
  }
}

/** Once for each thing that is wanted, however many runs are held back. */
export async function tellOfHolding(db: Db, app: AppRow, version: number, outgrown: Binding[]): Promise<void> {
  for (const { grant, excess } of outgrown) {
    const told = JSON.stringify([version, excess.map(({ key }) => key)]);
    if (!grant || grant.told === told) continue;
    const isChild = version === runningVersion(app);
    await inTransaction(db, async (trx) => {
      const { numUpdatedRows } = await trx
        .updateTable("shared_grants")
        .set({ told })
        .where("id", "=", grant.id)
        .where("told", "is distinct from", told)
        .executeTakeFirst();
      if (numUpdatedRows === 0n) return;
      await notify(trx, {
        ...{ user_id: app.id, app_id: app.id, topic: grantTopic(grant), kind: "grant", path: grantPath(app.id) },
        title: `Unattended runs of ${app.name} stay on ${isChild ? "an earlier version of a child App" : `v${version}`}`,
        // What is wanted was worked out with one runner's rights, so each editor reads it in the settings with their own.
        body: `${isChild ? "A child App now" : `v${runningVersion(app)}`} wants more than the grant of the shared connect “${grant.name}” covers. ${ASK_AGAIN}`,
      });
    });
  }
}

/** The grants, its own or those of the Apps that run it, that would not cover this version. */
export async function outgrownGrants(caller: Caller, appId: string, definition: AppDefinition): Promise<Problem[]> {
  const {
    db,
    actor,
    capabilities: { skills },
  } = caller;
  const grants = (await loadGrants(db, {})).filter(({ for_runs }) => for_runs);
  if (grants.length === 0) return [];
  const { tree, bindings } = await cover(db, skills, actor, [{ appId, version: null, definition }], {
    isWatching: true,
  });
  const used = providersUsedBy(tree, skills);
  const messages = bindings.flatMap(({ grant, excess, refusal }) =>
    grant && excess.length > 0
      ? `It wants more than the grant of the shared connect “${grant.name}” covers: ${listExcess(excess)}. Until an admin grants that, ${used.includes(grant.provider_id) ? "runs by hand are refused, and schedules and triggers" : "the App's own mail triggers and polls"} stay on the last version that is covered.`
      : (refusal ?? []),
  );
  for (const grant of grants.filter((each) => each.connect_id && each.app_id !== appId && appId in each.versions)) {
    const excess = await excessOf(db, skills, actor, tree, grant);
    if (excess.length === 0) continue;
    messages.push(
      `Another App runs this one with the shared connect “${grant.name}”, and its grant does not cover ${listExcess(excess)}. That App needs a new grant to run this version.`,
    );
  }
  return [...new Set(messages)].map((message) => breakage("needs_grant", message));
}

/** Why a run that began with these grants may not take up these edits of its skills. Undefined if it may. */
export async function whyUngranted(
  db: Db,
  grants: Record<string, string>,
  edits: SkillEdit[],
): Promise<string | undefined> {
  for (const id of Object.values(grants)) {
    const [grant] = await loadGrants(db, { id });
    const edit = edits.find((each) => beyond({ reach: grant?.reach ?? [] }, [each]).length > 0);
    if (edit)
      return `${edit.writer} has changed the skill “${edit.skill}”, and the grant of this run's shared connect does not cover that. ${ASK_AGAIN}`;
  }
  return undefined;
}
