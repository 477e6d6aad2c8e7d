import type { AppDefinition } from "../../../shared/app/definition.ts";
import { withTableColumns } from "../../../shared/change/gestures/stored-tables.ts";
import { inTransaction, newId, storableJson } from "../../platform/db/index.ts";
import { holdMember } from "../accounts/index.ts";
import { recordAudit } from "../audit/index.ts";
import type { Caller } from "./access.ts";
import { type AppRow, auditedApp } from "./access.ts";
import { capabilitiesFor } from "./app-capabilities.ts";
import { type AppReply, getApp } from "./app-reply.ts";
import type { VersionSource } from "./tables.ts";
import { cardOf, requireReadable, requireSavable } from "./versions/save-version.ts";

interface Provenance extends Partial<Pick<AppRow, "template_id" | "upstream_id" | "upstream_version">> {
  source: VersionSource;
  summary: string;
}

export async function createApp(caller: Caller, document: unknown): Promise<AppReply> {
  const definition = requireReadable(document);
  await requireSavable(caller, definition);
  return insertApp(caller, definition, { source: "new", summary: "Created the App" });
}

/** Makes a private App whose first version is `definition`, which is known to be valid. */
export function insertApp(caller: Caller, definition: AppDefinition, provenance: Provenance): Promise<AppReply> {
  const id = newId("app");
  return inTransaction(caller.db, async (db) => {
    await insertVersions({ ...caller, db }, id, [definition], provenance);
    return getApp({ ...caller, db }, id);
  });
}

/** Makes a private App with these versions, from v1. Call it in a transaction. */
export async function insertVersions(
  caller: Caller,
  id: string,
  versions: AppDefinition[],
  { source, summary, ...origin }: Provenance,
): Promise<void> {
  const { db, actor } = caller;
  // Or an App that is made while its owner is removed would be nobody's.
  await holdMember(db, actor.id);
  const definitions: AppDefinition[] = [];
  for (const written of versions)
    definitions.push(withTableColumns(written, (await capabilitiesFor(caller, written)).tables));
  const latest = definitions.at(-1);
  if (!latest) throw new Error("An App has at least one version.");
  await db
    .insertInto("apps")
    .values({ id, owner_id: actor.id, current_version: definitions.length, ...cardOf(latest), ...origin })
    .execute();
  const saved = { app_id: id, author_id: actor.id, source, summary };
  await db
    .insertInto("app_versions")
    .values(
      definitions.map((definition, index) => ({ ...saved, version: index + 1, definition: storableJson(definition) })),
    )
    .execute();
  const action = source === "fork" ? "app.forked" : "app.created";
  await recordAudit(db, {
    actor,
    action,
    app: auditedApp(id),
    detail: { from: origin.upstream_id ?? origin.template_id },
  });
}
