import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Resolutions } from "../../../../shared/change/clash.ts";
import type { Merge } from "../../../../shared/change/merge.ts";
import { mergeValid } from "../../../../shared/change/merge-valid.ts";
import type { Sides } from "../../../../shared/change/merge-value.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { Caller } from "../caller.ts";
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
