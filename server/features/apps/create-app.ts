import type { AppDefinition } from "../../../shared/app/definition.ts";
import { inTransaction, newId, storableJson } from "../../platform/db/index.ts";
import { recordAudit } from "../audit/record-audit.ts";
import type { AppRow } from "./access.ts";
import { type AppReply, getApp } from "./app-reply.ts";
import type { Caller } from "./caller.ts";
import type { VersionSource } from "./tables.ts";
import { requireReadable, requireRestorable, requireSavable } from "./versions/savable.ts";
import { cardOf } from "./versions/save-version.ts";

interface Provenance extends Partial<Pick<AppRow, "template_id" | "upstream_id" | "upstream_version">> {
  source: VersionSource;
  summary: string;
}

export async function createApp(caller: Caller, document: unknown): Promise<AppReply> {
  const definition = requireReadable(document);
  await requireSavable(caller, definition);
  return insertApp(caller, definition, { source: "new", summary: "Created the App" });
}

export async function importApp(caller: Caller, document: unknown): Promise<AppReply> {
  const definition = requireReadable(document);
  await requireRestorable(caller, definition);
  return insertApp(caller, definition, { source: "new", summary: "Created the App" });
}

/** Makes a private App whose first version is `definition`, which is known to be valid. */
export function insertApp(
  caller: Caller,
  definition: AppDefinition,
  { source, summary, ...origin }: Provenance,
): Promise<AppReply> {
  const { actor } = caller;
  const id = newId("app");
  return inTransaction(caller.db, async (db) => {
    await db
      .insertInto("apps")
      .values({ id, owner_id: actor.id, current_version: 1, ...cardOf(definition), ...origin })
      .execute();
    await db
      .insertInto("app_versions")
      .values({ app_id: id, version: 1, definition: storableJson(definition), author_id: actor.id, source, summary })
      .execute();
    const action = source === "fork" ? "app.forked" : "app.created";
    await recordAudit(db, { actor, action, app_id: id, detail: { from: origin.upstream_id ?? origin.template_id } });
    return getApp({ ...caller, db }, id);
  });
}
