import { type Resolutions, resolutionsSchema } from "../../../shared/change/clash.ts";
import { LONGEST_SUMMARY } from "../../../shared/change/draft-protocol.ts";
import { isRecord } from "../../../shared/json.ts";
import { formatPath } from "../../../shared/result.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { type AppRow, type Caller, type FeatureCaller, lockApp, requireApp, versionWarnings } from "./access.ts";
import { type AppReply, getApp } from "./app-reply.ts";
import { loadDefinition } from "./versions/load-definition.ts";
import { requireMerged } from "./versions/merge.ts";
import { requireReadable, requireValid } from "./versions/savable.ts";
import { saveVersion } from "./versions/save-version.ts";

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
  return { ...app, warnings: [...app.warnings, ...(await versionWarnings(caller, id, app))] };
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
    const message = `\`summary\` must be a text of at most ${LONGEST_SUMMARY} characters.`;
    throw new Refusal("invalid", message, [{ path: "summary", message }]);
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
  throw new Refusal("invalid", message, [{ path: "version", message }]);
}
