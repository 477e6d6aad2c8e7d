import { z } from "zod";
import { type Breakage, breakageSchema } from "../../../../shared/app/breakage.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { type Change, diffDefinitions } from "../../../../shared/change/diff.ts";
import {
  aboutApp,
  memberRoute,
  type Page,
  pageInput,
  pageOf,
  Refusal,
  router,
  toPage,
} from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import type { Caller, FeatureCaller } from "../access.ts";
import { requireApp, saveWarnings } from "../access.ts";
import { type AppReply, appReplySchema, namedSchema, storedDefinitionSchema } from "../app-reply.ts";
import { loadDraft } from "../drafts/draft.ts";
import { editApp } from "../edit-app.ts";
import type { VersionSource } from "../tables.ts";
import { loadDefinition } from "./load-definition.ts";
import { saveVersion } from "./save-version.ts";

const versionSummarySchema = z.object({
  version: z.int(),
  author: namedSchema,
  source: z.custom<VersionSource>().meta({ type: "string", description: "What saved it, like `editor` or `api`" }),
  summary: z.string(),
  created_at: z.string(),
});
type VersionSummary = z.output<typeof versionSummarySchema>;

/** The newest first. */
async function listVersions(
  { db, actor }: Caller,
  { id, limit, cursor }: { id: string; limit: number; cursor?: string | null },
): Promise<Page<VersionSummary>> {
  const app = await requireApp(db, actor, id, "read");
  if (cursor && !/^\d{1,9}$/.test(cursor))
    throw new Refusal("bad_request", "This cursor is not one that a list of versions gave out.");
  const rows = await db
    .selectFrom("app_versions")
    .innerJoin(usersView, "users.id", "author_id")
    .select(["version", "source", "summary", "app_versions.created_at", "author_id", "users.name"])
    .where("app_id", "=", app.id)
    .where("version", "<", cursor ? Number(cursor) : app.current_version + 1)
    .orderBy("version", "desc")
    .limit(limit + 1)
    .execute();
  const versions = rows.map(({ author_id, name, created_at, ...version }) => ({
    ...version,
    author: { id: author_id, name },
    created_at: created_at.toISOString(),
  }));
  return toPage(versions, limit, (last) => String(last.version));
}

async function getVersion(
  { db, actor }: Caller,
  appId: string,
  version: number,
): Promise<AppDefinition & { id: string; version: number }> {
  const { id } = await requireApp(db, actor, appId, "read");
  return { id, version, ...(await loadDefinition(db, id, version)) };
}

/** By default, what the current version changed. */
async function diffVersions(
  { db, actor }: Caller,
  range: { id: string; from?: number; to?: number },
): Promise<{ from: number; to: number; changes: Change[] }> {
  const app = await requireApp(db, actor, range.id, "read");
  const { to = app.current_version, from = Math.max(1, to - 1) } = range;
  const changes = diffDefinitions(await loadDefinition(db, app.id, from), await loadDefinition(db, app.id, to));
  return { from, to, changes };
}

/** With no version, of the draft. */
export async function brokenBySaving(caller: FeatureCaller, appId: string, version?: number): Promise<Breakage[]> {
  const { db, actor } = caller;
  const app = await requireApp(db, actor, appId, "edit");
  const definition = version === undefined ? await loadDraft(db, app.id) : await loadDefinition(db, app.id, version);
  return saveWarnings(caller, app, definition);
}

/** History only grows: the old definition becomes the next version. */
function rollBack(caller: FeatureCaller, appId: string, version: number): Promise<AppReply> {
  return editApp(caller, appId, async ({ db, actor, capabilities }, { id }) => {
    const definition = await loadDefinition(db, id, version);
    await saveVersion(db, {
      appId: id,
      actor,
      definition,
      source: "rollback",
      restored_from: version,
      summary: `Restored v${version}`,
      capabilities,
    });
  });
}

const id = z.string();
const version = z.number().int();

export const changeSchema = z
  .object({
    kind: z.enum(["added", "removed", "changed", "renamed", "reordered"]),
    path: z.string().describe("By ids, like `stages.enrich.goal`"),
    before: z.unknown(),
    after: z.unknown(),
  })
  .and(z.custom<Change>());

export const versionsRouter = router({
  list: memberRoute("GET", "/api/apps/:id/versions", "List an App's versions", {
    token: ["read", aboutApp("id")],
    paged: true,
  })
    .input(z.object({ id, ...pageInput }))
    .output(pageOf(versionSummarySchema))
    .query(({ ctx, input }) => listVersions(ctx, input)),

  get: memberRoute("GET", "/api/apps/:id/versions/:version", "Read one version", { token: ["read", aboutApp("id")] })
    .input(z.object({ id, version }))
    .output(z.object({ id, version }).and(storedDefinitionSchema))
    .query(({ ctx, input }) => getVersion(ctx, input.id, input.version)),

  diff: memberRoute("GET", "/api/apps/:id/diff", "Compare two versions", { token: ["read", aboutApp("id")] })
    .input(z.object({ id, from: version.optional(), to: version.optional() }))
    .output(z.object({ from: version, to: version, changes: z.array(changeSchema) }))
    .query(({ ctx, input }) => diffVersions(ctx, input)),

  breaks: memberRoute("GET", "/api/apps/:id/breaks", "See what saving the draft, or restoring a version, would break")
    .input(z.object({ id, version: version.optional().describe("The draft when left out") }))
    .output(z.array(breakageSchema))
    .query(({ ctx, input }) => brokenBySaving(ctx, input.id, input.version)),

  rollback: memberRoute("POST", "/api/apps/:id/rollback", "Save an old version as the newest", {
    token: ["write", aboutApp("id")],
  })
    .input(z.object({ id, version }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => rollBack(ctx, input.id, input.version)),
});
