import { type Resolutions, resolutionsSchema } from "../../../shared/change/clash.ts";
import { LONGEST_SUMMARY } from "../../../shared/change/draft-protocol.ts";
import { isRecord } from "../../../shared/json.ts";
import { formatPath } from "../../../shared/result.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { AppRow } from "./access.ts";
import type { AppReply } from "./app-reply.ts";
import type { Caller } from "./caller.ts";
import { editApp } from "./edit-app.ts";
import { loadDefinition } from "./versions/load-definition.ts";
import { requireMerged } from "./versions/require-merged.ts";
import { requireReadable, requireValid } from "./versions/savable.ts";
import { saveVersion } from "./versions/save-version.ts";

/** Saves a document as the next version. One that is based on an older version is merged with what came since. */
export function updateApp(caller: Caller, appId: string, body: unknown): Promise<AppReply> {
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
