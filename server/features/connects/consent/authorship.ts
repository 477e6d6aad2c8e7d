import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { sameJson } from "../../../../shared/json.ts";
import type { Db } from "../../../platform/db/index.ts";
import {
  type AppRow,
  findDraft,
  loadDefinition,
  runningSpans,
  runningVersion,
  type VersionSource,
  versionAuthors,
} from "../../apps/index.ts";
import type { TreeApp } from "./app-tree.ts";

/** These bring in the work of another App, whoever saves them. */
const IMPORTS: VersionSource[] = ["fork", "pull", "proposal"];

/** Whether anyone but this person wrote part of it. That goes by what was written, and not by who may edit today. */
export async function holdsOthersWork(db: Db, userId: string, { row, version, definition }: TreeApp): Promise<boolean> {
  if (!row) return true;
  // The draft is read first, because a save moves its writers to a version.
  const isShared = version === null && (await draftWriters(db, row.id)).some((id) => id !== userId);
  const versions = await othersVersions(db, userId, row.id);
  if (versions.some((other) => version === null || other <= version)) return true;
  return isShared && !sameJson(behaviour(definition), behaviour(await loadDefinition(db, row.id, row.current_version)));
}

/** Whose work a tree holds besides this person's. A version that was brought in names only whoever saved it. */
export async function otherWriters(
  db: Db,
  userId: string,
  tree: TreeApp[],
): Promise<{ ids: string[]; hasImports: boolean }> {
  const ids = new Set<string>();
  let hasImports = false;
  for (const { row, version } of tree) {
    if (!row) continue;
    const saved = (await versionAuthors(db, row.id)).filter((each) => each.version <= (version ?? row.current_version));
    const unsaved = version === null ? await draftWriters(db, row.id) : [];
    for (const id of [...unsaved, ...saved.flatMap(({ author_id, coauthors }) => [author_id, ...coauthors])])
      ids.add(id);
    hasImports ||= saved.some(({ source }) => IMPORTS.includes(source));
  }
  ids.delete(userId);
  return { ids: [...ids], hasImports };
}

async function draftWriters(db: Db, appId: string): Promise<string[]> {
  return (await findDraft(db, appId))?.writers ?? [];
}

/** The versions that brought someone else's work in, or back, oldest first. */
async function othersVersions(db: Db, userId: string, appId: string): Promise<number[]> {
  const versions: number[] = [];
  for (const { version, author_id, coauthors, source, restored_from } of await versionAuthors(db, appId)) {
    const isRestored = (restored_from ?? 0) >= (versions[0] ?? Infinity);
    if (isRestored || IMPORTS.includes(source) || [author_id, ...coauthors].some((id) => id !== userId)) {
      versions.push(version);
    }
  }
  return versions;
}

/** The newest version up to `last` that someone who has seen `seen` (0 for none) need not look at. */
export async function lastFamiliar(db: Db, userId: string, app: AppRow, seen: number, last: number): Promise<number> {
  for (const version of await othersVersions(db, userId, app.id)) {
    if (version <= seen || version > last) continue;
    if (version === 1) return 0;
    const before = await loadDefinition(db, app.id, version - 1);
    if (!sameJson(behaviour(before), behaviour(await loadDefinition(db, app.id, version)))) return version - 1;
  }
  return last;
}

/** Of the versions that someone has allowed, the one from which `version` grew. 0 for none. */
export function seenUpTo(accepted: number[], version: number): number {
  return Math.max(0, ...accepted.filter((each) => each <= version));
}

/** Having allowed a later version does not count: they may never have seen what it put right. */
export async function isFamiliar(
  db: Db,
  userId: string,
  app: AppRow,
  accepted: number[],
  version: number,
): Promise<boolean> {
  return (await lastFamiliar(db, userId, app, seenUpTo(accepted, version), version)) === version;
}

/** The familiar version that ran most recently. One that was saved but never live is unfinished work, and is passed over. */
export async function lastFamiliarRun(db: Db, userId: string, app: AppRow, accepted: number[]): Promise<number | null> {
  if (await isFamiliar(db, userId, app, accepted, runningVersion(app))) return runningVersion(app);
  for (const { first, last } of await runningSpans(db, app)) {
    const familiar = await lastFamiliar(db, userId, app, seenUpTo(accepted, last), last);
    if (familiar >= first) return familiar;
  }
  return null;
}

/** What decides a run, without what only decides how the App looks. */
function behaviour({ input_schema, resources, stages }: AppDefinition): unknown {
  return { input_schema, resources: resources ?? {}, stages: stages.map(({ position: _, ...stage }) => stage) };
}
