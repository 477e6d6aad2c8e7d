import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { clashSchema } from "../../../../shared/change/clash.ts";
import { mergeDefinitions } from "../../../../shared/change/merge.ts";
import type { Sides } from "../../../../shared/change/merge-value.ts";
import { brokenSchedules } from "../../schedules/broken-schedules.ts";
import type { Caller } from "../caller.ts";
import { storedDefinitionSchema } from "../reply-schemas.ts";
import { mergeFor } from "./require-merged.ts";

export const mergePreviewSchema = z.object({
  before: storedDefinitionSchema,
  /** Holds the incoming side of each clash, so that nothing can arrive which was not shown. */
  after: storedDefinitionSchema,
  clashes: z.array(clashSchema),
  broken_schedules: z.array(z.string()).describe("A warning for each schedule that could not run `after`"),
});
type MergePreview = z.output<typeof mergePreviewSchema>;

/** What merging `theirs` into the App would do to it. Saves nothing and checks no rights. */
export async function previewMerge(caller: Caller, appId: string, sides: Sides<AppDefinition>): Promise<MergePreview> {
  const { definition, clashes } = await mergeFor(caller, sides, { appId });
  const incoming = Object.fromEntries(clashes.map(({ path }) => [path, "theirs"] as const));
  const after =
    clashes.length === 0 ? definition : mergeDefinitions(sides.base, sides.mine, sides.theirs, incoming).definition;
  const broken_schedules = (await brokenSchedules(caller, appId, after)).map(({ message }) => message);
  return { before: sides.mine, after, clashes, broken_schedules };
}
