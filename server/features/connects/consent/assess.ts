import type { SkillDescription, TableDescription } from "../../../../shared/app/capabilities.ts";
import { peopleNamedBy } from "../../../../shared/app/named-people.ts";
import { tablesReachedBy } from "../../../../shared/app/reach.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import type { ConsentRequest, Grant, Need, SignInNeed } from "../../../../shared/connects/readiness.ts";
import { isGroupId } from "../../../../shared/team/directory.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { loadDefinition, requireApp, runningVersion } from "../../apps/index.ts";
import { listGroups } from "../../groups/index.ts";
import { describeTables, hadTableRights } from "../../stored-tables/index.ts";
import { providerViews } from "../own-connects.ts";
import { type AppSource, appTree, type TreeApp } from "./app-tree.ts";
import { holdsOthersWork, lastFamiliarRun, otherWriters } from "./authorship.ts";
import { grantsOf, isGranted, othersEdits, type SkillEdit } from "./grants.ts";
import { editsSinceSignIn, needsOf, type PlacedStage, signInsOf } from "./needs.ts";
import { standingReads } from "./standing-reads.ts";

export interface Assessment {
  tree: TreeApp[];
  needs: Need[];
  signIns: SignInNeed[];
  /** The run would act as the person, on work that is not all their own. */
  wantsConsent: boolean;
  grants: ConsentRequest["grants"];
  /** Those of the grants that are other people's edits of skills, and that they have not allowed. */
  unseenEdits: SkillEdit[];
  /** The versions that they last saw, by App id. Undefined before their first consent. */
  seen: Record<string, number> | undefined;
  /** Every version of an App that they have allowed, by App id. */
  accepted: Record<string, number[]>;
}

/** Consent is given to the first of `sources`, and covers every App that runs below it. */
export async function assess(
  db: Db,
  skills: readonly SkillDescription[],
  person: Actor,
  sources: [AppSource, ...AppSource[]],
): Promise<Assessment> {
  const tree = await appTree(db, person, sources);
  const stages = stagesOf(tree);
  const needs = needsOf(stages, skills, await providerViews(db, person.id));
  const signIns = await signInsOf(db, stages, skills, person.id);
  const reads = await standingReads(db, person.id, sources[0].appId);
  const used = stages.flatMap(({ definition, stage }) => tablesReachedBy(definition, stage));
  const tables = used.length > 0 ? await describeTables(db, person) : [];
  const groups = stages.some(({ stage }) => peopleNamedBy(stage).some(isGroupId)) ? await listGroups(db) : [];
  const usesConnects =
    reads.length > 0 ||
    (await lendsTables(db, person, tree, used, tables)) ||
    needs.some(({ required, provider }) => provider && (required || provider.connect));
  const consent = await db
    .selectFrom("consents")
    .select(["grants", "versions", "earlier_versions"])
    .where((eb) => eb.and({ user_id: person.id, app_id: sources[0].appId }))
    .executeTakeFirst();
  const edits = othersEdits(stages, skills, person.id);
  async function isOthersWork(): Promise<boolean> {
    const foreign = usesConnects ? edits : await editsSinceSignIn(db, person.id, edits);
    return foreign.length > 0 || anyHoldsOthersWork(db, person, tree);
  }
  const isNew = (grant: Grant): boolean => !isGranted(grant, consent?.grants ?? []);
  return {
    tree,
    needs,
    signIns,
    wantsConsent: (usesConnects || signIns.length > 0) && (await isOthersWork()),
    grants: [...reads, ...grantsOf(tree, skills, edits, tables, groups)].map((grant) => ({
      ...grant,
      is_new: isNew(grant),
    })),
    unseenEdits: edits.filter(isNew),
    seen: consent?.versions,
    accepted: Object.fromEntries(
      Object.entries(consent?.versions ?? {}).map(([id, last]) => [
        id,
        [...(consent?.earlier_versions[id] ?? []), last],
      ]),
    ),
  };
}

/** Whether a run would do with a stored table what the person may, and someone who wrote in the App may not. */
async function lendsTables(
  db: Db,
  person: Actor,
  tree: TreeApp[],
  used: { id: string; writes: boolean }[],
  own: TableDescription[],
): Promise<boolean> {
  const allows = (tables: TableDescription[], { id, writes }: (typeof used)[number]): boolean =>
    tables.some((table) => table.id === id && (table.can.write || !writes));
  const ofAnyone = own
    .filter(({ visibility }) => visibility === "team")
    .map((table) => ({ ...table, can: { write: table.team_writes } }));
  const special = used.filter((use) => allows(own, use) && !allows(ofAnyone, use));
  if (special.length === 0) return false;
  const { ids, hasImports } = await otherWriters(db, person.id, tree);
  if (hasImports) return true;
  for (const id of ids) if (!(await hadTableRights(db, id, special))) return true;
  return false;
}

export function lacksConsent({ wantsConsent, grants }: Assessment): boolean {
  return wantsConsent && grants.some(({ is_new }) => is_new);
}

/** `willRun` is about the stages of the first App. */
export function stagesOf(tree: AppSource[], willRun: (stage: Stage) => boolean = () => true): PlacedStage[] {
  return tree.flatMap(({ definition }, index) =>
    definition.stages.filter((stage) => index > 0 || willRun(stage)).map((stage) => ({ definition, stage })),
  );
}

async function anyHoldsOthersWork(db: Db, person: Actor, tree: TreeApp[]): Promise<boolean> {
  for (const app of tree) if (await holdsOthersWork(db, person.id, app)) return true;
  return false;
}

/**
 * The version of an App that may run unattended as `person`. That is the one that runs, unless someone else has changed
 * what runs with their connects since they last looked. Null when they have accepted none. For a child App, `under`
 * names the App at the top, whose consent covers it.
 */
export async function acceptedVersion(
  db: Db,
  skills: readonly SkillDescription[],
  person: Actor,
  appId: string,
  under?: { appId: string; version: number },
): Promise<number | null> {
  const app = await requireApp(db, person, appId, "run");
  const top = under ?? { appId, version: runningVersion(app) };
  const definition = await loadDefinition(db, top.appId, top.version);
  const { wantsConsent, accepted } = await assess(db, skills, person, [{ ...top, definition }]);
  if (!wantsConsent) return runningVersion(app);
  return lastFamiliarRun(db, person.id, app, accepted[appId] ?? []);
}
