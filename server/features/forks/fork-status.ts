import { z } from "zod";
import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { requireApp, visibleApps } from "../apps/access.ts";
import type { Caller } from "../apps/caller.ts";
import { namedSchema, storedDefinitionSchema } from "../apps/reply-schemas.ts";
import { loadDefinition } from "../apps/versions/load-definition.ts";
import { mergePreviewSchema, previewMerge } from "../apps/versions/preview-merge.ts";
import { lineageOf, offerOf } from "./fork-lineage.ts";

export const forkStatusSchema = z.object({
  id: z.string(),
  upstream: namedSchema.extend({ version: z.number() }),
  /** How many upstream versions hold something that the fork has not taken in. */
  updates: z.number(),
});

export const forkComparisonSchema = forkStatusSchema.extend({
  pull: mergePreviewSchema,
  /** The fork's own changes, which it can propose. */
  changes: z.object({ before: storedDefinitionSchema, after: storedDefinitionSchema }),
});

/** The forks that the actor sees together with their upstream. A fork's own accepted proposal is no update to it. */
export async function listForks(db: Db, actor: Actor, onlyId?: string): Promise<z.output<typeof forkStatusSchema>[]> {
  const rows = await db
    .with("seen", () => visibleApps(db, actor).where("archived_at", "is", null))
    .selectFrom("seen as fork")
    .innerJoin("seen as upstream", "upstream.id", "fork.upstream_id")
    .select(["fork.id", "fork.upstream_version", "upstream.id as upstream_id", "upstream.name"])
    .select("upstream.current_version as version")
    .select((eb) =>
      eb
        .selectFrom("proposals")
        .select(eb.fn.countAll<number>().as("count"))
        .whereRef("fork_id", "=", "fork.id")
        .whereRef("merged_version", ">", "fork.upstream_version")
        .where("is_verbatim", "=", true)
        .as("own"),
    )
    .$if(onlyId !== undefined, (query) => query.where("fork.id", "=", onlyId ?? ""))
    .orderBy("fork.id")
    .execute();
  return rows.map(({ id, upstream_version, upstream_id, name, version, own }) => ({
    id,
    upstream: { id: upstream_id, name, version },
    updates: version - (upstream_version ?? 0) - (own ?? 0),
  }));
}

export async function compareFork(caller: Caller, appId: string): Promise<z.output<typeof forkComparisonSchema>> {
  const { db, actor } = caller;
  const fork = await requireApp(db, actor, appId, "read");
  const { upstream, base } = await lineageOf(db, actor, fork);
  const mine = await loadDefinition(db, fork.id, fork.current_version);
  const theirs = await loadDefinition(db, upstream.id, upstream.current_version);
  const [status] = await listForks(db, actor, fork.id);
  return {
    id: fork.id,
    upstream: { id: upstream.id, name: upstream.name, version: upstream.current_version },
    updates: status?.updates ?? 0,
    pull: await previewMerge(caller, fork.id, { base, mine, theirs }),
    changes: { before: base, after: await offerOf(db, fork, base) },
  };
}
