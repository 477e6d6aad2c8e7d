import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { clashSchema, type Resolutions } from "../../../../shared/change/clash.ts";
import { type Merge, mergeDefinitions } from "../../../../shared/change/merge.ts";
import { mergeValid } from "../../../../shared/change/merge-valid.ts";
import type { Sides } from "../../../../shared/change/merge-value.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import { type Caller, type FeatureCaller, versionWarnings } from "../access.ts";
import { storedDefinitionSchema } from "../app-reply.ts";
import { loadDefinition } from "./load-definition.ts";
import { savingErrors } from "./savable.ts";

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
  broken_schedules: z.array(z.string()).describe("A warning for each schedule that could not run `after`"),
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
  const broken_schedules = (await versionWarnings(caller, appId, after)).map(({ message }) => message);
  return { before: sides.mine, after, clashes, broken_schedules };
}
