import type { SkillDescription, TableDescription } from "../../../../shared/app/capabilities.ts";
import { peopleNamedBy } from "../../../../shared/app/named-people.ts";
import { tablesReachedBy } from "../../../../shared/app/reach.ts";
import { impersonal } from "../../../../shared/connects/impersonal.ts";
import type { ConsentRequest, Grant, Need, SharedUse, SignInNeed } from "../../../../shared/connects/readiness.ts";
import { isGroupId } from "../../../../shared/team/directory.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { isAppAccount } from "../../accounts/index.ts";
import { listGroups } from "../../groups/index.ts";
import { describeTables, hadTableRights } from "../../stored-tables/index.ts";
import { type Binding, type Coverage, cover, type Occasion, sharedUseOf } from "../shared/coverage.ts";
import { type AppSource, stagesOf, type TreeApp } from "./app-tree.ts";
import { holdsOthersWork, otherWriters } from "./authorship.ts";
import { grantsOf, grantsPermission, isGranted, othersEdits, type SkillEdit } from "./grants.ts";
import { editsSinceSignIn, needsOf, signInsOf } from "./needs.ts";
import { standingReads } from "./standing-reads.ts";

export interface Assessment extends Coverage {
  /** Of the person's own connects. */
  needs: Need[];
  shared: SharedUse[];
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
  occasion?: Occasion,
): Promise<Assessment> {
  const coverage = await cover(db, skills, person, sources, occasion);
  const { tree, bindings } = coverage;
  const stages = stagesOf(tree);
  const { needs, shared } = splitNeeds(needsOf(stages, skills, coverage.providers), bindings);
  const signIns = await signInsOf(db, stages, skills, person.id);
  const facts = { ...coverage, needs, shared, signIns };
  // It has nothing of its own to lend, and nobody to ask.
  if (isAppAccount(person.id))
    return { ...facts, wantsConsent: false, grants: [], unseenEdits: [], seen: undefined, accepted: {} };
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
    ...facts,
    wantsConsent: (usesConnects || signIns.length > 0) && (await isOthersWork()),
    grants: [...reads, ...grantsOf(tree, skills, edits, tables, groups)].flatMap((grant) => {
      const binding = bindings.find(({ provider }) =>
        provider.permissions.some((each) => grantsPermission([grant], provider.id, each)),
      );
      if (!binding) return { ...grant, is_new: isNew(grant) };
      // A shared connect needs no consent, but what is written with it may hold what the person's own connects read.
      if (grant.kind === "read") return [];
      const label = `${impersonal(grant.label)}, with the shared connect “${binding.grant?.name}”`;
      const apart = { ...grant, key: `shared ${grant.key}`, label };
      return { ...apart, is_new: isNew(grant) && isNew(apart) };
    }),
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

export function splitNeeds(all: Need[], bindings: Binding[]): Pick<Assessment, "needs" | "shared"> {
  return {
    needs: all.filter(({ id }) => !bindings.some(({ provider }) => provider.id === id)),
    shared: bindings.map((binding) =>
      sharedUseOf(
        binding,
        all.find(({ id }) => id === binding.provider.id),
      ),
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

function allows(tables: TableDescription[], { id, writes }: { id: string; writes: boolean }): boolean {
  return tables.some((table) => table.id === id && (table.can.write || !writes));
}

/** An App's own account cannot be asked, so it lends a child App no table that the child's editors could not use. */
export async function tableLentToChild(
  db: Db,
  account: Actor,
  [, ...children]: TreeApp[],
): Promise<string | undefined> {
  for (const { appId, definition } of children) {
    const used = definition.stages.flatMap((stage) => tablesReachedBy(definition, stage));
    if (used.length === 0) continue;
    const [own, theirs] = [await describeTables(db, account), await describeTables(db, { id: appId })];
    const lent = used.find((use) => allows(own, use) && !allows(theirs, use));
    const table = own.find(({ id }) => id === lent?.id);
    if (table)
      return `The child App ${definition.name} uses the stored table ${table.name}, which not all of its editors may use. Share the table with them, then retry.`;
  }
  return undefined;
}

export function lacksConsent({ wantsConsent, grants }: Assessment): boolean {
  return wantsConsent && grants.some(({ is_new }) => is_new);
}

async function anyHoldsOthersWork(db: Db, person: Actor, tree: TreeApp[]): Promise<boolean> {
  for (const app of tree) if (await holdsOthersWork(db, person.id, app)) return true;
  return false;
}
