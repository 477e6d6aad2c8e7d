import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Resolutions, resolutionsSchema } from "../../../shared/change/clash.ts";
import { traceChanges } from "../../../shared/change/diff.ts";
import type { Sides } from "../../../shared/change/merge-value.ts";
import { describeChange } from "../../../shared/change/summarize.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, byId, invalidAt, memberRoute, Refusal, router } from "../../platform/rpc/index.ts";
import {
  type AppReply,
  type AppRow,
  appReplySchema,
  appsView,
  auditedApp,
  type Caller,
  editApp,
  type FeatureCaller,
  insertApp,
  loadDefinition,
  mergePreviewSchema,
  namedSchema,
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
import { heldBack, lineageOf, offerOf, usualChoice } from "./lineage.ts";

/**
 * Only the definition goes with a fork, under a name that none of the caller's Apps has. It keeps its uids, by which a
 * later pull matches its parts.
 */
export async function forkApp(caller: Caller, appId: string, asked?: string): Promise<AppReply> {
  const { db, actor } = caller;
  const upstream = await requireApp(db, actor, appId, "read");
  const version = runningVersion(upstream);
  const definition = await loadDefinition(db, upstream.id, version);
  const own = await db.selectFrom(appsView).select("name").where("owner_id", "=", actor.id).execute();
  const taken = new Set(own.map((app) => app.name.toLowerCase()));
  if (asked && taken.has(asked.toLowerCase())) {
    throw invalidAt("name", `You already have an App called ${asked}. Choose another name.`);
  }
  const named = { ...definition, name: asked ?? forkName(definition.name, taken) };
  return insertApp(caller, named, {
    source: "fork",
    summary: `Forked from ${upstream.name} v${version}`,
    upstream_id: upstream.id,
    upstream_version: version,
  });
}

/** `taken` is in lower case. */
function forkName(upstreamName: string, taken: ReadonlySet<string>): string {
  const stem = upstreamName.replace(/ \(fork(?: \d+)?\)$/, "");
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? " (fork)" : ` (fork ${number})`;
    const name = stem.slice(0, LIMITS.appName - suffix.length).replace(/\p{Surrogate}$/u, "") + suffix;
    if (name !== upstreamName && !taken.has(name.toLowerCase())) return name;
  }
}

/** What upstream runs, unless the two Apps have more in common already. A pull never takes a fork backwards. */
function versionOnOffer(upstream: AppRow, baseSince: number): number {
  return Math.max(runningVersion(upstream), baseSince);
}

/** A name of the fork's own is no clash with upstream's new one. */
async function sidesOfPull(
  db: Db,
  fork: AppRow,
  base: AppDefinition,
  theirs: AppDefinition,
): Promise<Sides<AppDefinition>> {
  const mine = await loadDefinition(db, fork.id, fork.current_version);
  return { base, mine, theirs: mine.name === base.name ? theirs : { ...theirs, name: base.name } };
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
    const sides = await sidesOfPull(db, fork, base, theirs);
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
  changes: z.object({
    before: storedDefinitionSchema,
    after: storedDefinitionSchema,
    list: z.array(
      z.object({
        path: z.string(),
        text: z.string(),
        by_default: z.boolean().describe("False for what a pull had to leave out, and for what needs that"),
        held_back: z.boolean().describe("The open proposal was sent without it, or without what it needs"),
      }),
    ),
  }),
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
  const offer = await offerOf(db, fork, base);
  const usual = await usualChoice(db, fork, offer);
  const held = new Set(await heldBack(db, fork, offer, usual));
  const list = traceChanges(offer.before, offer.after).map((change) => ({
    path: change.path,
    text: describeChange(change),
    by_default: usual.has(change.path),
    held_back: held.has(change.path),
  }));
  const theirs = await loadDefinition(db, upstream.id, version);
  const [status] = await listForks(db, actor, fork.id);
  return {
    id: fork.id,
    upstream: { id: upstream.id, name: upstream.name, version },
    updates: status?.updates ?? 0,
    pull: await previewMerge(caller, fork.id, await sidesOfPull(db, fork, base, theirs)),
    changes: { ...offer, list },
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
    .input(
      byId.extend({
        name: z.string().trim().min(1).max(LIMITS.appName).optional().describe("By default, upstream's with “(fork)”"),
      }),
    )
    .output(appReplySchema)
    .mutation(({ ctx, input }) => forkApp(ctx, input.id, input.name)),

  pull: memberRoute("POST", "/api/apps/:id/pull", "Merge the upstream App into this fork")
    .input(byId.extend({ upstream_version: z.number().int().optional(), resolutions: resolutionsSchema.optional() }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => pullUpstream(ctx, input)),
});
