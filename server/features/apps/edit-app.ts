import { z } from "zod";
import { breakageSchema, brokenSchedulesIn } from "../../../shared/app/breakage.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { clashSchema, type Resolutions, resolutionsSchema } from "../../../shared/change/clash.ts";
import { LONGEST_SUMMARY } from "../../../shared/change/draft-protocol.ts";
import { type Merge, mergeDefinitions } from "../../../shared/change/merge.ts";
import { mergeValid } from "../../../shared/change/merge-valid.ts";
import type { Sides } from "../../../shared/change/merge-value.ts";
import { isRecord } from "../../../shared/json.ts";
import { formatPath } from "../../../shared/result.ts";
import type { Db } from "../../platform/db/index.ts";
import { invalidAt, Refusal } from "../../platform/rpc/index.ts";
import { type AppRow, type Caller, type FeatureCaller, loadApp, lockApp, requireApp, saveWarnings } from "./access.ts";
import { type AppReply, getApp, storedDefinitionSchema } from "./app-reply.ts";
import { loadDefinition } from "./versions/load-definition.ts";
import { requireReadable, requireValid, saveVersion, savingErrors } from "./versions/save-version.ts";

/** Runs an editor's change in a transaction that no other save can overtake, and answers with the App it leaves. */
export async function editApp(
  caller: FeatureCaller,
  appId: string,
  change: (locked: Caller, app: AppRow) => Promise<unknown>,
): Promise<AppReply> {
  const { id } = await requireApp(caller.db, caller.actor, appId, "edit");
  const app = await caller.db.transaction().execute(async (db) => {
    const locked = { ...caller, db };
    await lockApp(db, id);
    await change(locked, await requireApp(db, caller.actor, id, "edit"));
    return getApp(locked, id);
  });
  return { ...app, warnings: [...app.warnings, ...(await saveWarnings(caller, app, app))] };
}

/** Notes the last upstream version that a fork has taken in. */
export async function setUpstreamVersion(trx: Db, forkId: string, upstream_version: number): Promise<void> {
  await trx.updateTable("apps").set({ upstream_version }).where("id", "=", forkId).execute();
}

/** Saves a document as the next version. One that is based on an older version is merged with what came since. */
export function updateApp(caller: FeatureCaller, appId: string, body: unknown): Promise<AppReply> {
  const { document, resolutions, summary } = takeExtras(body);
  return editApp(caller, appId, async (locked, app) => {
    const { db, actor, capabilities } = locked;
    const basedOn = versionOf(document, app);
    const base = await loadDefinition(db, app.id, basedOn);
    let definition = requireReadable(document, base);
    if (basedOn < app.current_version) {
      requireValid(definition, capabilities);
      const sides = { base, mine: definition, theirs: await loadDefinition(db, app.id, app.current_version) };
      const message = `This edit is based on v${basedOn} and clashes with v${app.current_version}. Send it again with \`resolutions\` for these paths, or read the App again and redo it.`;
      definition = await requireMerged(locked, sides, { appId: app.id, resolutions, message });
    }
    await saveVersion(db, { appId: app.id, actor, definition, source: "api", summary, capabilities });
  });
}

/** The keys of a body that are about the save, and no part of the definition. */
function takeExtras(body: unknown): { document: unknown; resolutions?: Resolutions; summary?: string } {
  if (!isRecord(body)) return { document: body };
  const { resolutions, summary = "", ...document } = body;
  if (typeof summary !== "string" || summary.length > LONGEST_SUMMARY) {
    throw invalidAt("summary", `\`summary\` must be a text of at most ${LONGEST_SUMMARY} characters.`);
  }
  const parsed = resolutionsSchema.optional().safeParse(resolutions);
  if (parsed.success) return { document, resolutions: parsed.data, summary };
  const issues = parsed.error.issues.map(({ path, message }) => ({
    path: formatPath(["resolutions", ...path]),
    message,
  }));
  throw new Refusal("invalid", "`resolutions` must say how to settle each clash, by its path.", issues);
}

function versionOf(document: unknown, { current_version }: AppRow): number {
  const version = (isRecord(document) ? document.version : undefined) ?? current_version;
  if (typeof version === "number" && Number.isInteger(version) && version >= 1 && version <= current_version)
    return version;
  const message = `\`version\` must be the version that the edit is based on, from 1 to ${current_version}.`;
  throw invalidAt("version", message);
}

interface MergeRequest {
  /** The App whose next version the merge would be. */
  appId: string;
  resolutions?: Resolutions;
}

/** Merges, and counts as a clash whatever would stop the caller from saving the outcome. Checks no rights. */
export async function mergeFor(
  caller: Caller,
  sides: Sides<AppDefinition>,
  { appId, resolutions = {} }: MergeRequest,
): Promise<Merge> {
  const { current_version } = await caller.db
    .selectFrom("apps")
    .select("current_version")
    .where("id", "=", appId)
    .executeTakeFirstOrThrow();
  const replaces = { appId, definition: await loadDefinition(caller.db, appId, current_version) };
  return mergeValid(sides, resolutions, (definition) => savingErrors(caller, definition, replaces));
}

/** The merged App, or a 409 with `message` whose issues are the clashes. */
export async function requireMerged(
  caller: Caller,
  sides: Sides<AppDefinition>,
  request: MergeRequest & { message: string },
): Promise<AppDefinition> {
  const { definition, clashes } = await mergeFor(caller, sides, request);
  if (clashes.length > 0) throw new Refusal("conflict", request.message, clashes);
  return definition;
}

export const mergePreviewSchema = z.object({
  before: storedDefinitionSchema,
  /** Holds the incoming side of each clash, so that nothing can arrive which was not shown. */
  after: storedDefinitionSchema,
  clashes: z.array(clashSchema),
  breaks: z.array(breakageSchema).describe("What would stop working once `after` was saved"),
  broken_schedules: z.array(z.string()).describe("The messages of those that are schedules or triggers"),
});
type MergePreview = z.output<typeof mergePreviewSchema>;

/** What merging `theirs` into the App would do to it. Saves nothing and checks no rights. */
export async function previewMerge(
  caller: FeatureCaller,
  appId: string,
  sides: Sides<AppDefinition>,
): Promise<MergePreview> {
  const { definition, clashes } = await mergeFor(caller, sides, { appId });
  const incoming = Object.fromEntries(clashes.map(({ path }) => [path, "theirs"] as const));
  const after =
    clashes.length === 0 ? definition : mergeDefinitions(sides.base, sides.mine, sides.theirs, incoming).definition;
  const breaks = await saveWarnings(caller, await loadApp(caller.db, appId), after);
  return { before: sides.mine, after, clashes, breaks, broken_schedules: brokenSchedulesIn(breaks) };
}
