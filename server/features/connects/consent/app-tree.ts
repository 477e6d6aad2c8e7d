import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { appsRunBy } from "../../../../shared/kinds/registry.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import { type AppRow, findApp, loadDefinition, runningVersion } from "../../apps/index.ts";

export interface PlacedStage {
  definition: AppDefinition;
  stage: Stage;
}

export interface AppSource {
  appId: string;
  /** Null for the draft. */
  version: number | null;
  definition: AppDefinition;
}

export interface TreeApp extends AppSource {
  /** Undefined when the person can no longer see it. */
  row: AppRow | undefined;
}

/** `roots`, and every App below them that the person can see, at the version that would run now, or that `held` names. */
export async function appTree(
  db: Db,
  person: Actor,
  roots: AppSource[],
  willRun: (stage: Stage) => boolean = () => true,
  held: Record<string, number> = {},
): Promise<TreeApp[]> {
  const tree: TreeApp[] = [];
  for (const root of roots) tree.push({ ...root, row: await findApp(db, person, root.appId) });
  // The loop also visits what it adds.
  for (const [index, { definition }] of tree.entries()) {
    for (const child of definition.stages.filter((stage) => index > 0 || willRun(stage)).flatMap(appsRunBy)) {
      const row = await findApp(db, person, child.app_id);
      const version = child.app_version ?? held[child.app_id] ?? (row ? runningVersion(row) : 0);
      if (!row || version > row.current_version) continue;
      if (tree.some((known) => known.appId === row.id && known.version === version)) continue;
      tree.push({ appId: row.id, version, row, definition: await loadDefinition(db, row.id, version) });
    }
  }
  return tree;
}

/** `willRun` is about the stages of the first App. */
export function stagesOf(tree: AppSource[], willRun: (stage: Stage) => boolean = () => true): PlacedStage[] {
  return tree.flatMap(({ definition }, index) =>
    definition.stages.filter((stage) => index > 0 || willRun(stage)).map((stage) => ({ definition, stage })),
  );
}

export function personOf(db: Db, userId: string): Promise<Actor> {
  return db
    .selectFrom(usersView)
    .select(["id", "name", "email", "role"])
    .where("id", "=", userId)
    .executeTakeFirstOrThrow();
}
