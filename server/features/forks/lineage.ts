import type { AppDefinition } from "../../../shared/app/definition.ts";
import { completeChoice, isWithin, type Offer, takenPart } from "../../../shared/change/choose-changes.ts";
import { type TracedChange, traceChanges } from "../../../shared/change/diff.ts";
import { mergeDefinitions } from "../../../shared/change/merge.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal } from "../../platform/rpc/index.ts";
import { type AppRow, findApp, loadDefinition, openStored, versionAt, versionAuthors } from "../apps/index.ts";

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
 * replayed or clashes again. What upstream did not take of a proposal is not in it, and so is still the fork's change.
 */
export async function lineageOf(db: Db, actor: Actor, fork: AppRow): Promise<Lineage> {
  const pulled = fork.upstream_version ?? 0;
  const accepted = await db
    .selectFrom("proposals")
    .select(["base", "base_version", "definition", "merged_version", "is_verbatim"])
    .where("fork_id", "=", fork.id)
    .where("merged_version", ">", pulled)
    .orderBy("seq", "desc")
    .limit(1)
    .executeTakeFirst();
  // Read second, so that it is never older than the version that accepted the proposal.
  const upstream = await requireUpstream(db, actor, fork);
  const lastPulled = await loadDefinition(db, upstream.id, pulled);
  if (!accepted?.merged_version) return { upstream, pulled, base: lastPulled, baseSince: pulled };
  const offer = { before: openStored(accepted.base), after: openStored(accepted.definition) };
  const taken = accepted.is_verbatim
    ? offer.after
    : await takenPart(offer, await loadDefinition(db, upstream.id, accepted.merged_version));
  const hasPulledSince = pulled > accepted.base_version;
  const base = hasPulledSince ? mergeDefinitions(offer.before, lastPulled, taken).definition : taken;
  return { upstream, pulled, base, baseSince: accepted.merged_version };
}

/** A fork's saved changes as upstream would get them. Its name is its own. */
export async function offerOf(db: Db, fork: AppRow, base: AppDefinition): Promise<Offer> {
  return { before: base, after: { ...(await loadDefinition(db, fork.id, fork.current_version)), name: base.name } };
}

/** The paths of the changes that are proposed unless the sender chooses: those that were made in the fork. */
export async function usualChoice(db: Db, fork: AppRow, offer: Offer): Promise<ReadonlySet<string>> {
  const changes = traceChanges(offer.before, offer.after);
  const unmade = await madeByNobody(db, fork, changes);
  const chosen = new Set(changes.filter((change) => !unmade.includes(change)).map(({ path }) => path));
  return unmade.length === 0 ? chosen : completeChoice(offer, chosen, "drop");
}

/** Of the `usual` paths, those that the fork had when its open proposal was sent without them, and what needs those. */
export async function heldBack(db: Db, fork: AppRow, offer: Offer, usual: ReadonlySet<string>): Promise<string[]> {
  const open = await db
    .selectFrom("proposals")
    .select(["base", "definition", "created_at"])
    .where("fork_id", "=", fork.id)
    .where("status", "=", "open")
    .executeTakeFirst();
  if (!open) return [];
  const pathsTo = (after: AppDefinition): string[] =>
    traceChanges(openStored(open.base), after).map(({ path }) => path);
  const sent = new Set(pathsTo(openStored(open.definition)));
  const had = new Set(pathsTo(await loadDefinition(db, fork.id, await versionAt(db, fork.id, open.created_at))));
  const wanted = new Set([...usual].filter((path) => sent.has(path) || !had.has(path)));
  const chosen = await completeChoice(offer, wanted, "drop");
  return [...usual].filter((path) => !chosen.has(path));
}

/** Where a pull had to leave out something of upstream's, the fork differs though nobody has edited it there. */
async function madeByNobody(db: Db, fork: AppRow, changes: TracedChange[]): Promise<TracedChange[]> {
  const versions = await versionAuthors(db, fork.id);
  let unmade = changes;
  for (const { version, source } of versions.slice(1).toReversed()) {
    if (unmade.length === 0) break;
    if (source === "pull") continue;
    const edits = traceChanges(
      await loadDefinition(db, fork.id, version - 1),
      await loadDefinition(db, fork.id, version),
    );
    unmade = unmade.filter(
      ({ trail }) =>
        !edits.some((edit) => isWithin(edit.trail, trail) || (edit.kind === "removed" && isWithin(trail, edit.trail))),
    );
  }
  return unmade;
}
