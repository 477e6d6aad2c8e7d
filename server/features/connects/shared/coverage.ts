import type { SkillDescription, TableDescription } from "../../../../shared/app/capabilities.ts";
import { forAnyRunner, impersonal } from "../../../../shared/connects/impersonal.ts";
import type { IntegrationView, PermissionView } from "../../../../shared/connects/integration.ts";
import type { Grant, Need, SharedUse } from "../../../../shared/connects/readiness.ts";
import { appsRunBy } from "../../../../shared/kinds/registry.ts";
import { TRIGGERS, type Trigger } from "../../../../shared/run/trigger.ts";
import type { Group } from "../../../../shared/team/directory.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { isAppAccount } from "../../accounts/index.ts";
import type { AppRow } from "../../apps/index.ts";
import { listGroups } from "../../groups/index.ts";
import { describeTables } from "../../stored-tables/index.ts";
import { type AppSource, appTree, stagesOf, type TreeApp } from "../consent/app-tree.ts";
import { grantsOf, isGranted, isPermission, othersEdits } from "../consent/grants.ts";
import { needsOf } from "../consent/needs.ts";
import { describeSharedLapse } from "../credential.ts";
import { providerViews } from "../own-connects.ts";
import {
  ASK_AGAIN,
  describeRevoked,
  describeUngranted,
  describeUnwatched,
  type GrantRow,
  loadGrants,
} from "./app-grants.ts";

// A grant belongs to the App at the top of a run, and covers all that runs below it. What one stage reads, any other
// can pass on, so the whole tree's reach counts, and an App's grant gives nothing to another App that calls it.

const MOST_NAMED = 3;

/** How a run comes about. */
export interface Occasion {
  /** Nobody is there to be refused, so its child Apps may stay on the versions that were granted. */
  isUnattended?: boolean;
  /** Its answers are what the App's own trigger read. */
  isWatching?: boolean;
  /** The `shared_grants` of the run above it. */
  began?: Record<string, string> | null;
}

export function occasionOf(runnerId: string, trigger: Trigger | undefined): Occasion {
  const traits = trigger && TRIGGERS[trigger];
  return { isUnattended: traits?.isUnattended, isWatching: traits?.readsAsRunner && isAppAccount(runnerId) };
}

/** A provider at which the runner's own connect is not used. */
export interface Binding {
  /** With the shared connect as its `connect`. */
  provider: IntegrationView;
  grant?: GrantRow;
  /** What the tree wants beyond the grant. */
  excess: Grant[];
  /** Why no run may start, whichever stages would take their turn. */
  refusal?: string;
}

export interface Coverage {
  tree: TreeApp[];
  bindings: Binding[];
  /** The runner's view of each provider, or the binding's. */
  providers: IntegrationView[];
  /** Where child Apps stay on older versions: those versions, and the bindings that the newer ones outgrew. */
  held?: { versions: Record<string, number>; outgrown: Binding[] };
}

/** Which shared connects a run of the first of `sources` would use, and whether their grants cover it. */
export async function cover(
  db: Db,
  skills: readonly SkillDescription[],
  runner: Actor,
  sources: [AppSource, ...AppSource[]],
  occasion: Occasion = {},
): Promise<Coverage> {
  const own = await providerViews(db, runner.id);
  async function coverAt(versions?: Record<string, number>): Promise<Coverage> {
    const tree = await appTree(db, runner, sources, undefined, versions);
    const bindings = await bind(db, skills, runner, { tree, providers: own }, occasion);
    const providers = own.map((view) => bindings.find(({ provider }) => provider.id === view.id)?.provider ?? view);
    return { tree, bindings, providers };
  }
  const latest = await coverAt();
  const outgrown = outgrownIn(latest);
  // A child run is checked when it starts, so what another child has become meanwhile need not stop it.
  if (outgrown.length === 0 || latest.tree.length === 1 || !(occasion.isUnattended || occasion.began)) return latest;
  const versions = Object.fromEntries(outgrown.flatMap(({ grant }) => Object.entries(grant?.versions ?? {})));
  const earlier = await coverAt(versions);
  return outgrownIn(earlier).length === 0 ? { ...earlier, held: { versions, outgrown } } : latest;
}

export function outgrownIn({ bindings }: Pick<Coverage, "bindings">): Binding[] {
  return bindings.filter(({ excess }) => excess.length > 0);
}

async function bind(
  db: Db,
  skills: readonly SkillDescription[],
  runner: Actor,
  { tree, providers }: Pick<Coverage, "tree" | "providers">,
  { isWatching, began }: Occasion,
): Promise<Binding[]> {
  const used = providersUsedBy(tree, skills);
  if (used.length === 0 && !isWatching && !began) return [];
  const grants = (await loadGrants(db, { app_id: tree.map(({ appId }) => appId) })).filter(({ for_runs }) => for_runs);
  const bindings: Binding[] = [];
  for (const view of providers) {
    const [own, ...others] = tree.map(({ appId }) =>
      grants.find(({ app_id, provider_id }) => app_id === appId && provider_id === view.id),
    );
    const beganWith = began?.[view.id];
    const isUsed = used.includes(view.id) || beganWith !== undefined || (isWatching && own?.watches.length);
    // With the runner's own account in place of the team's, a child would do its work on the wrong data.
    const foreign = others.find(
      (other) =>
        other &&
        (!own || (other.connect_id !== null && own.connect_id !== null && other.connect_id !== own.connect_id)) &&
        providersUsedBy(below(tree, other.app_id), skills).includes(view.id),
    );
    if (!isUsed || !(own || foreign || beganWith || isAppAccount(runner.id))) continue;
    const provider = { ...view, connect: await connectOf(db, own) };
    const excess = own?.connect_id ? await excessOf(db, skills, runner, tree, own) : [];
    let refusal = own && excess.length > 0 ? describeOutgrown(own.name, excess) : undefined;
    if (own?.connect_id && !began && !coversRunner(own, tree[0]?.row, runner))
      refusal ??= `The shared connect “${own.name}” was granted to this App before it was opened to you. ${ASK_AGAIN}`;
    if (foreign) refusal = describeForeign(tree, foreign);
    if (beganWith && (own?.id !== beganWith || !own.connect_id))
      refusal = `The shared ${view.name} connect that this run began with is no longer granted.`;
    bindings.push({ provider, grant: own, excess, refusal });
  }
  return bindings;
}

function coversRunner({ runners }: GrantRow, app: AppRow | undefined, { id, role }: Actor): boolean {
  return (
    runners === "everyone" ||
    runners === `${role}s` ||
    isAppAccount(id) ||
    app?.owner_id === id ||
    app?.is_editor === true
  );
}

export function providersUsedBy(tree: AppSource[], skills: readonly SkillDescription[]): string[] {
  return needsOf(stagesOf(tree), skills, []).map(({ id }) => id);
}

export async function connectOf(db: Db, grant: GrantRow | undefined): Promise<IntegrationView["connect"]> {
  if (!grant?.connect_id) return null;
  return (await providerViews(db, grant.connect_id)).find(({ id }) => id === grant.provider_id)?.connect ?? null;
}

/** One App of a tree, and those that it can run. */
function below(tree: TreeApp[], appId: string): TreeApp[] {
  const ids = new Set([appId]);
  // The loop also visits what it adds.
  for (const id of ids) {
    const stages = stagesOf(tree.filter((app) => app.appId === id));
    for (const child of stages.flatMap(({ stage }) => appsRunBy(stage))) ids.add(child.app_id);
  }
  return tree.filter((app) => ids.has(app.appId));
}

/** All that a tree can do, with every edit of its skills. Tables and groups only give the labels their names. */
export function reachOfTree(
  tree: TreeApp[],
  skills: readonly SkillDescription[],
  tables: TableDescription[] = [],
  groups: Group[] = [],
): Grant[] {
  return grantsOf(tree, skills, othersEdits(stagesOf(tree), skills, ""), tables, groups);
}

/** The same, in words that fit whoever runs it. */
export async function describeReach(
  db: Db,
  skills: readonly SkillDescription[],
  viewer: Actor,
  tree: TreeApp[],
): Promise<Grant[]> {
  const grants = reachOfTree(tree, skills, await describeTables(db, viewer), await listGroups(db));
  return grants.map((each) => ({ ...each, label: (isPermission(each) ? impersonal : forAnyRunner)(each.label) }));
}

export function beyond({ reach }: Pick<GrantRow, "reach">, wanted: Grant[]): Grant[] {
  const keys = reach.map(({ key }) => key);
  return wanted.filter((each) => !isGranted(each, keys));
}

/** Names are looked up only once there is something to say. */
export async function excessOf(
  db: Db,
  skills: readonly SkillDescription[],
  viewer: Actor,
  tree: TreeApp[],
  grant: GrantRow,
): Promise<Grant[]> {
  if (beyond(grant, reachOfTree(tree, skills)).length === 0) return [];
  return beyond(grant, await describeReach(db, skills, viewer, tree));
}

const LEADS: Record<Grant["kind"], string> = {
  read: "Read ",
  write: "Change ",
  host: "",
  skill: "Use ",
  app: "Run ",
  reviewer: "Show results to ",
};

/** A line that stands by itself, outside its group. */
export function wordsFor(grant: Grant): string {
  const { kind, label } = grant;
  return isPermission(grant)
    ? label
    : `${LEADS[kind]}${label.replace(/^(The stored|Whoever|A group|An App)/, (start) => start.replace(/^./, (first) => first.toLowerCase()))}`;
}

export function listExcess(excess: Grant[]): string {
  const more = excess.length > MOST_NAMED ? `, and ${excess.length - MOST_NAMED} more` : "";
  return `${excess
    .slice(0, MOST_NAMED)
    .map((each) => `“${wordsFor(each)}”`)
    .join(", ")}${more}`;
}

function describeOutgrown(name: string, excess: Grant[]): string {
  return `This version wants more than the grant of the shared connect “${name}” covers: ${listExcess(excess)}. ${ASK_AGAIN}`;
}

function describeForeign(tree: TreeApp[], { app_id, name }: GrantRow): string {
  const child = tree.find(({ appId }) => appId === app_id)?.definition.name;
  return `This App runs ${child}, which works with the shared connect “${name}”. It needs its own grant of that connect. An editor can ask an admin for one, in the App's settings.`;
}

/** `need` is what the stages that will take their turn want of the provider. */
export function sharedUseOf(binding: Binding, need: Need | undefined): SharedUse {
  const { provider, grant, refusal } = binding;
  const [status, problem] = troubleOf(binding, need);
  return {
    provider: { id: provider.id, name: provider.name },
    name: grant?.name ?? null,
    account: provider.connect?.account ?? null,
    status,
    problem,
    blocks: refusal !== undefined || (problem !== null && need?.required === true),
  };
}

function troubleOf(binding: Binding, need: Need | undefined): [SharedUse["status"], string | null] {
  const { provider, grant, refusal } = binding;
  if (refusal) return [grant?.connect_id ? "outgrown" : "ungranted", refusal];
  if (!grant) return ["ungranted", describeUngranted(provider.name)];
  if (!grant.connect_id) return ["revoked", describeRevoked(grant.name)];
  const { connect, permissions } = provider;
  if (!connect || connect.lapsed) return ["lapsed", describeSharedLapse(grant.name)];
  if (need?.status !== "too_narrow") return ["ready", null];
  const lacking = permissions.filter(({ id }) => need.permissions.includes(id) && !connect.permissions.includes(id));
  return ["too_narrow", describeTooNarrow(grant.name, lacking)];
}

function describeTooNarrow(name: string, lacking: PermissionView[]): string {
  const labels = lacking.map(({ label }) => `“${impersonal(label)}”`).join(", ");
  return `The shared connect “${name}” lacks ${labels}. An admin can add that in Settings → Connects.`;
}

/** Why an App's own triggers cannot read with this permission. Undefined if they can. */
export async function whyUnwatched(
  db: Db,
  appId: string,
  provider: IntegrationView,
  permission: PermissionView,
): Promise<string | undefined> {
  const [grant] = await loadGrants(db, { app_id: appId, provider_id: provider.id });
  if (!grant) return describeUngranted(provider.name);
  if (!grant.connect_id) return describeRevoked(grant.name);
  if (!grant.watches.includes(permission.id)) return describeUnwatched(grant.name, permission);
  const connect = await connectOf(db, grant);
  if (!connect || connect.lapsed) return describeSharedLapse(grant.name);
  return connect.permissions.includes(permission.id) ? undefined : describeTooNarrow(grant.name, [permission]);
}
