import { type Dependent, KINDS_IN_ORDER, type ShownDependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { findRunner } from "../accounts/index.ts";
import { findApp, listAutomations, type Removal, visibleApps } from "../apps/index.ts";
import { lackedReach, unattendedSource } from "../runs/index.ts";
import { visibleTables } from "../stored-tables/index.ts";

/** All that depends on a member, by kind. It holds private names: show it through `shownTo`. */
export async function listDependents(removal: Removal): Promise<Dependent[]> {
  const dependents = await brokenAutomations(removal);
  for (const feature of removal.features) dependents.push(...((await feature.dependents?.(removal)) ?? []));
  return dependents.sort((a, b) => KINDS_IN_ORDER.indexOf(a.kind) - KINDS_IN_ORDER.indexOf(b.kind));
}

/** What belongs to an App may use what all its editors may. So a new owner can take something from it. */
async function brokenAutomations(removal: Removal): Promise<Dependent[]> {
  const { db, heir, appIds } = removal;
  const dependents: Dependent[] = [];
  for (const app_id of appIds) {
    const account = await findRunner(db, app_id);
    // An archived App is out of its own account's sight.
    if (!account || !(await findApp(db, account, app_id))) continue;
    const lacking = await lackedReach(db, account, await unattendedSource(removal, account, app_id, null));
    const note = `It belongs to its App, which ${lacking} that not all its editors may use, ${heir.name} included.`;
    for (const { kind, name, enabled, path } of lacking ? await listAutomations(removal, { owner_id: app_id }) : [])
      if (enabled && kind !== "webhook") dependents.push({ kind, name, app_id, path, fate: "fails", note });
  }
  return dependents;
}

/** The names of the Apps and the ids of the tables that someone can see. */
interface Sight {
  apps: Map<string, string>;
  tables: Set<string>;
}

export async function sightOf(db: Db, person: Actor): Promise<Sight> {
  const apps = await visibleApps(db, person).clearSelect().select(["apps.id", "apps.name"]).execute();
  const tables = await visibleTables(db, person).clearSelect().select("stored_tables.id").execute();
  return { apps: new Map(apps.map(({ id, name }) => [id, name])), tables: new Set(tables.map(({ id }) => id)) };
}

const VAGUE_NOTES: Partial<Record<Dependent["fate"], string>> = {
  paused: "Already paused, or in need of a connect, a consent or a right that the heir lacks.",
  fails: "Its App uses something that the heir may not.",
};

/** What is out of sight is only counted, by its kind and its fate. */
export function shownTo({ apps, tables }: Sight, dependents: Dependent[]): ShownDependent[] {
  const shown: ShownDependent[] = [];
  const unnamed = new Map<string, ShownDependent>();
  for (const { kind, name, app_id, table_id, fate, note = null, path = null, count = 1 } of dependents) {
    if ((!app_id || apps.has(app_id)) && (!table_id || tables.has(table_id))) {
      const app_name = apps.get(app_id ?? "") ?? null;
      shown.push({ kind, name, app_name: app_name === name ? null : app_name, fate, note, path, count });
      continue;
    }
    const key = `${kind} ${fate}`;
    const hidden = { name: null, app_name: null, note: VAGUE_NOTES[fate] ?? null, path: null };
    unnamed.set(key, { kind, fate, ...hidden, count: (unnamed.get(key)?.count ?? 0) + count });
  }
  return [...shown, ...unnamed.values()];
}
