import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { outlineOf } from "../../../shared/app/outline.ts";
import { readDefinition } from "../../../shared/app/read-definition.ts";
import { neededConnects, neededSkills } from "../../../shared/app/stage-skills.ts";
import { isError, isLatent, validate } from "../../../shared/app/validate.ts";
import { withTableColumns } from "../../../shared/change/gestures/stored-tables.ts";
import { inTransaction, newId, storableJson } from "../../platform/db/index.ts";
import { issueSchema } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import { recordAudit } from "../audit/index.ts";
import type { Caller } from "./access.ts";
import { type AppRow, auditedApp } from "./access.ts";
import { type AppReply, cardSchema, getApp } from "./app-reply.ts";
import { withTables } from "./known-tables.ts";
import type { VersionSource } from "./tables.ts";
import { cardOf, requireReadable, requireRestorable, requireSavable, savingErrors } from "./versions/save-version.ts";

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
  written: AppDefinition,
  { source, summary, ...origin }: Provenance,
): Promise<AppReply> {
  const { actor } = caller;
  const id = newId("app");
  return inTransaction(caller.db, async (db) => {
    // Or an App that is made while its owner is removed would be nobody's.
    await holdMember(db, actor.id);
    const definition = withTableColumns(written, (await withTables({ ...caller, db }, written)).tables);
    await db
      .insertInto("apps")
      .values({ id, owner_id: actor.id, current_version: 1, ...cardOf(definition), ...origin })
      .execute();
    await db
      .insertInto("app_versions")
      .values({ app_id: id, version: 1, definition: storableJson(definition), author_id: actor.id, source, summary })
      .execute();
    const action = source === "fork" ? "app.forked" : "app.created";
    await recordAudit(db, {
      actor,
      action,
      app: auditedApp(id),
      detail: { from: origin.upstream_id ?? origin.template_id },
    });
    return getApp({ ...caller, db }, id);
  });
}

const issuesSchema = z.array(issueSchema);

export const importCheckSchema = z.object({
  /** Null for a document that does not have the shape of an App. */
  app: cardSchema.nullable(),
  skills: z.array(z.object({ id: z.string(), installed: z.boolean() })),
  connects: z.array(z.object({ id: z.string(), known: z.boolean() })),
  /** These stop the import. Warnings do not. */
  problems: issuesSchema,
  warnings: issuesSchema,
});
type ImportCheck = z.output<typeof importCheckSchema>;

/** What importing `document` would meet on this server. It creates nothing. */
export async function checkImport(caller: Caller, document: unknown): Promise<ImportCheck> {
  const read = readDefinition(document);
  if (!read.ok) return { app: null, skills: [], connects: [], problems: read.issues, warnings: [] };
  const definition = read.value;
  const { skills } = caller.capabilities;
  return {
    app: { name: definition.name, ...outlineOf(definition) },
    skills: neededSkills(definition, skills).map((id) => ({ id, installed: skills.some((skill) => skill.id === id) })),
    connects: neededConnects(definition, skills),
    problems: (await savingErrors(caller, definition)).filter((problem) => !isLatent(problem)),
    warnings: validate(definition, await withTables(caller, definition)).filter(
      (problem) => !isError(problem) || isLatent(problem),
    ),
  };
}
