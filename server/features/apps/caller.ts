import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Problem } from "../../../shared/app/problem.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import type { AppRow } from "./access.ts";

/** The part of a procedure's context that reading and saving an App need. */
export interface Caller {
  db: Db;
  actor: Actor;
  capabilities: Capabilities;
}

/** A caller of what asks other features for their part. */
export type FeatureCaller = Caller & Pick<Services, "features">;

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** What of the feature's own would stop working if `definition` were the App's current version. */
    versionWarnings?(caller: Caller, appId: string, definition: AppDefinition): Promise<Problem[]>;
    /** In the transaction that says who may see an App, even if that is as it was. */
    onVisibilitySet?(trx: Db, appId: string, visibility: AppRow["visibility"]): Promise<void>;
  }
}

export async function versionWarnings(
  caller: FeatureCaller,
  appId: string,
  definition: AppDefinition,
): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const feature of caller.features)
    warnings.push(...((await feature.versionWarnings?.(caller, appId, definition)) ?? []));
  return warnings;
}
