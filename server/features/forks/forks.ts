import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Resolutions, resolutionsSchema } from "../../../shared/change/clash.ts";
import { mergeDefinitions } from "../../../shared/change/merge.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, byId, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import {
  type AppReply,
  type AppRow,
  appReplySchema,
  auditedApp,
  type Caller,
  editApp,
  type FeatureCaller,
  findApp,
  insertApp,
  loadDefinition,
  mergePreviewSchema,
  namedSchema,
  openStored,
  previewMerge,
  requireApp,
  requireMerged,
  runningVersion,
  saveVersion,
  setUpstreamVersion,
  storedDefinitionSchema,
  visibleApps,
} from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";

/** How a fork stands to the App that it came from. */
interface Lineage {
  upstream: AppRow;
  /** The last upstream version that the fork has pulled. */
  pulled: number;
  /** All that the two Apps have in common: the base of their next merge, in either direction. */
  base: AppDefinition;
  /** The first upstream version that holds all of `base`. */
  baseSince: number;
}

export async function requireUpstream(db: Db, actor: Actor, fork: AppRow): Promise<AppRow> {
  if (fork.upstream_version === null) {
    throw new Refusal("bad_request", `${fork.name} is not a fork of another App.`);
  }
  const upstream = fork.upstream_id ? await findApp(db, actor, fork.upstream_id) : undefined;
  if (!upstream || upstream.archived_at) {
    throw new Refusal("not_found", "The App that this one was forked from is gone, or is not shared with you.");
  }
  return upstream;
}

/**
 * Changes cross both ways: down in a pull, and up in an accepted proposal. The base holds both, so that neither is
 * replayed or clashes again.
 */
export async function lineageOf(db: Db, actor: Actor, fork: AppRow): Promise<Lineage> {
  const pulled = fork.upstream_version ?? 0;
  const accepted = await db
    .selectFrom("proposals")
    .select(["base", "base_version", "definition", "merged_version"])
    .where("fork_id", "=", fork.id)
    .where("merged_version", ">", pulled)
    .orderBy("seq", "desc")
    .limit(1)
    .executeTakeFirst();
  // Read second, so that it is never older than the version that accepted the proposal.
  const upstream = await requireUpstream(db, actor, fork);
  const lastPulled = await loadDefinition(db, upstream.id, pulled);
  if (!accepted?.merged_version) return { upstream, pulled, base: lastPulled, baseSince: pulled };
  const proposed = openStored(accepted.definition);
  const hasPulledSince = pulled > accepted.base_version;
  const base = hasPulledSince ? mergeDefinitions(openStored(accepted.base), lastPulled, proposed).definition : proposed;
  return { upstream, pulled, base, baseSince: accepted.merged_version };
}

/** A fork's saved changes as upstream would get them. Its name is its own. */
export async function offerOf(db: Db, fork: AppRow, base: AppDefinition): Promise<AppDefinition> {
  return { ...(await loadDefinition(db, fork.id, fork.current_version)), name: base.name };
}

/** Only the definition goes with a fork. It keeps its uids, by which a later pull matches its parts. */
export async function forkApp(caller: Caller, appId: string): Promise<AppReply> {
  const upstream = await requireApp(caller.db, caller.actor, appId, "read");
  const { id, name } = upstream;
  const version = runningVersion(upstream);
  return insertApp(caller, await loadDefinition(caller.db, id, version), {
    source: "fork",
    summary: `Forked from ${name} v${version}`,
    upstream_id: id,
    upstream_version: version,
  });
}

/** What upstream runs, unless the two Apps have more in common already. A pull never takes a fork backwards. */
function versionOnOffer(upstream: AppRow, baseSince: number): number {
  return Math.max(runningVersion(upstream), baseSince);
}

interface Pull {
  id: string;
  /** The one on offer when absent. */
  upstream_version?: number;
  resolutions?: Resolutions;
}

/** Merges what the upstream App has gained, up to the version that the caller names. */
function pullUpstream(caller: FeatureCaller, { id, upstream_version, resolutions }: Pull): Promise<AppReply> {
  return editApp(caller, id, async (locked, fork) => {
    const { db, actor, capabilities } = locked;
    const { upstream, pulled, base, baseSince } = await lineageOf(db, actor, fork);
    const version = upstream_version ?? versionOnOffer(upstream, baseSince);
    const theirs = await loadDefinition(db, upstream.id, version);
    if (version <= pulled) return;
    if (version < baseSince) {
      const message = `${upstream.name} has since accepted this fork's proposal, in v${baseSince}. Look at its updates again.`;
      throw new Refusal("conflict", message);
    }
    const source = `${upstream.name} v${version}`;
    const sides = { base, mine: await loadDefinition(db, fork.id, fork.current_version), theirs };
    const message = `This fork clashes with ${source}. Settle each path in \`resolutions\`.`;
    const definition = await requireMerged(locked, sides, { appId: fork.id, resolutions, message });
    const summary = `Pulled ${source}`;
    await saveVersion(db, { appId: fork.id, actor, definition, source: "pull", summary, capabilities });
    await setUpstreamVersion(db, fork.id, version);
    await recordAudit(db, {
      actor,
      action: "app.pulled",
      app: auditedApp(fork.id),
      detail: { upstream_version: version },
    });
  });
}

const forkStatusSchema = z.object({
  id: z.string(),
  upstream: namedSchema.extend({ version: z.number() }),
  /** How many upstream versions hold something that the fork has not taken in. */
  updates: z.number(),
});

const forkComparisonSchema = forkStatusSchema.extend({
  pull: mergePreviewSchema,
  /** The fork's own changes, which it can propose. */
  changes: z.object({ before: storedDefinitionSchema, after: storedDefinitionSchema }),
});

/** The forks that the actor sees together with their upstream. A fork's own accepted proposal is no update to it. */
async function listForks(db: Db, actor: Actor, onlyId?: string): Promise<z.output<typeof forkStatusSchema>[]> {
  const rows = await db
    .with("seen", () => visibleApps(db, actor).where("archived_at", "is", null))
    .selectFrom("seen as fork")
    .innerJoin("seen as upstream", "upstream.id", "fork.upstream_id")
    .select(["fork.id", "fork.upstream_version", "upstream.id as upstream_id", "upstream.name"])
    .select((eb) =>
      eb
        .fn<number>("greatest", [
          eb.fn.coalesce("upstream.live_version", "upstream.current_version"),
          "fork.upstream_version",
          eb
            .selectFrom("proposals")
            .select((inner) => inner.fn.max("merged_version").as("merged"))
            .whereRef("fork_id", "=", "fork.id"),
        ])
        .as("version"),
    )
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

async function compareFork(caller: FeatureCaller, appId: string): Promise<z.output<typeof forkComparisonSchema>> {
  const { db, actor } = caller;
  const fork = await requireApp(db, actor, appId, "read");
  const { upstream, base, baseSince } = await lineageOf(db, actor, fork);
  const version = versionOnOffer(upstream, baseSince);
  const mine = await loadDefinition(db, fork.id, fork.current_version);
  const theirs = await loadDefinition(db, upstream.id, version);
  const [status] = await listForks(db, actor, fork.id);
  return {
    id: fork.id,
    upstream: { id: upstream.id, name: upstream.name, version },
    updates: status?.updates ?? 0,
    pull: await previewMerge(caller, fork.id, { base, mine, theirs }),
    changes: { before: base, after: await offerOf(db, fork, base) },
  };
}

export const forksRouter = router({
  list: memberRoute("GET", "/api/forks", "List forks, with how far upstream has moved", { token: ["read"] })
    .output(z.array(forkStatusSchema))
    .query(({ ctx }) => listForks(ctx.db, ctx.actor)),

  compare: memberRoute("GET", "/api/apps/:id/upstream", "Compare a fork with its upstream", { token: ["read"] })
    .input(byId)
    .output(forkComparisonSchema)
    .query(({ ctx, input }) => compareFork(ctx, input.id)),
  create: memberRoute("POST", "/api/apps/:id/fork", "Make your own copy of an App", { status: 201 })
    .input(byId)
    .output(appReplySchema)
    .mutation(({ ctx, input }) => forkApp(ctx, input.id)),

  pull: memberRoute("POST", "/api/apps/:id/pull", "Merge the upstream App into this fork")
    .input(byId.extend({ upstream_version: z.number().int().optional(), resolutions: resolutionsSchema.optional() }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => pullUpstream(ctx, input)),
});
