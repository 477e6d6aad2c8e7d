import { sql } from "kysely";
import { resolveArtifactReferences } from "../../../../shared/app/artifact-references.ts";
import type { Capabilities } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { outlineOf } from "../../../../shared/app/outline.ts";
import { diffDefinitions } from "../../../../shared/change/diff.ts";
import { summarize } from "../../../../shared/change/summarize.ts";
import { parseJsonText, sameJson } from "../../../../shared/json.ts";
import { type Db, storableJson, storableText } from "../../../platform/db/index.ts";
import type { Actor } from "../../../platform/rpc/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { auditedApp, lockApp } from "../access.ts";
import { mergeIntoDraft } from "../drafts/draft-merge.ts";
import type { VersionSource } from "../tables.ts";
import { loadDefinition } from "./load-definition.ts";
import { requireRestorable, requireSavable } from "./savable.ts";

interface Save {
  appId: string;
  actor: Actor;
  definition: AppDefinition;
  source: VersionSource;
  /** These two tell whose work the version holds, besides the actor's. */
  coauthors?: string[];
  restored_from?: number;
  /** Worked out from the changes when blank. */
  summary?: string;
  capabilities: Capabilities;
}

export interface SavedVersion {
  version: number;
  definition: AppDefinition;
  /** False when nothing had changed, and this is the version that was already current. */
  created: boolean;
}

/** The one way to a new version of an existing App. Call it in a transaction, for an actor who may edit. */
export async function saveVersion(trx: Db, save: Save): Promise<SavedVersion> {
  const { appId, actor, source, coauthors, restored_from, capabilities } = save;
  const current = await lockApp(trx, appId);
  const before = await loadDefinition(trx, appId, current);
  const definition = resolveArtifactReferences(save.definition);
  const text = storableJson(definition);
  if (sameJson(parseJsonText(text), before)) return { version: current, definition: before, created: false };
  const requireFit = source === "rollback" ? requireRestorable : requireSavable;
  await requireFit({ db: trx, actor, capabilities }, definition, { appId, definition: before });
  const summary = storableText(save.summary?.trim() || summarize(diffDefinitions(before, definition)));
  const origin = { author_id: actor.id, coauthors, source, restored_from };
  const stored = await trx
    .insertInto("app_versions")
    .values({ app_id: appId, version: current + 1, definition: text, summary, ...origin })
    .returning(["version", "definition"])
    .executeTakeFirstOrThrow();
  await trx
    .updateTable("apps")
    .set({ ...cardOf(definition), current_version: stored.version, updated_at: sql`now()` })
    .where("id", "=", appId)
    .execute();
  await mergeIntoDraft(trx, appId, stored.version);
  await recordAudit(trx, {
    actor,
    action: "app.version_saved",
    app: auditedApp(appId),
    detail: { version: stored.version, source },
  });
  return { ...stored, created: true };
}

/** The columns of `apps` that are copied from its current version. */
export function cardOf(definition: AppDefinition): { name: string; outline: string } {
  return { name: storableText(definition.name), outline: storableJson(outlineOf(definition)) };
}
