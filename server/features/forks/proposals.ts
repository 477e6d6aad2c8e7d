import { sql, type Updateable } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { completeChoice, type Offer, sortOut, withChosen } from "../../../shared/change/choose-changes.ts";
import { type Resolutions, resolutionsSchema } from "../../../shared/change/clash.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import type { Sides } from "../../../shared/change/merge-value.ts";
import { describeChange, summarize } from "../../../shared/change/summarize.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { type Database, type Db, newId, storableJson, storableText } from "../../platform/db/index.ts";
import { type Actor, byId, invalidAt, memberRoute, pageInput, Refusal, router } from "../../platform/rpc/index.ts";
import {
  auditedApp,
  type Caller,
  editorIdsOf,
  type FeatureCaller,
  loadDefinition,
  lockApp,
  mergePreviewSchema,
  previewMerge,
  requireApp,
  requireMerged,
  saveVersion,
} from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { notify, retractNotices } from "../notices/index.ts";
import { lineageOf, offerOf, requireUpstream, usualChoice } from "./lineage.ts";
import {
  listProposals,
  offerIn,
  type Proposal,
  pendingProposals,
  proposalSchema,
  requireProposal,
} from "./proposal-list.ts";
import type { ProposalStatus } from "./tables.ts";

const proposalReviewSchema = proposalSchema.extend({
  ...mergePreviewSchema.shape,
  /** The upstream version that `before` is. Null where the proposal is shown as it was sent. */
  onto_version: z.number().nullable(),
});
type ProposalReview = z.output<typeof proposalReviewSchema>;

interface Outcome extends Pick<Updateable<Database["proposals"]>, "reply" | "merged_version" | "is_verbatim"> {
  status: Exclude<ProposalStatus, "open" | "replaced">;
}

interface Acceptance {
  id: string;
  note: string;
  onto_version?: number;
  resolutions?: Resolutions;
}

const NOT_ALLOWED = {
  decide: "Only the App's owner and editors can accept or decline a proposal.",
  withdraw: "Only the fork's owner and editors can withdraw its proposal.",
};

/** Whoever has to decide sees what it would change today. Anyone else sees it as it was sent. */
async function reviewProposal(caller: FeatureCaller, id: string): Promise<ProposalReview> {
  const { db, actor } = caller;
  const proposal = await requireProposal(db, actor, id);
  const app = await requireApp(db, actor, proposal.app.id, "read");
  const sides = await sidesOf(db, proposal, app.current_version);
  if (proposal.status === "open" && proposal.can.decide) {
    return { ...proposal, onto_version: app.current_version, ...(await previewMerge(caller, app.id, sides)) };
  }
  return {
    ...proposal,
    onto_version: null,
    before: sides.base,
    after: sides.theirs,
    clashes: [],
    breaks: [],
    broken_schedules: [],
  };
}

/** To settle every change against a proposal is to decline it. */
function acceptProposal(caller: Caller, { id, note, onto_version, resolutions }: Acceptance): Promise<Proposal> {
  return close(caller, id, "decide", async (locked, proposal, current) => {
    const { db, actor, capabilities } = locked;
    const { app, author } = proposal;
    if (onto_version !== undefined && onto_version !== current) {
      throw new Refusal("conflict", `${app.name} is at v${current} by now. Look at the proposal again.`);
    }
    const message = `This proposal clashes with ${app.name} v${current}. Settle each path in \`resolutions\`.`;
    const sides = await sidesOf(db, proposal, current);
    const definition = await requireMerged(locked, sides, { appId: app.id, resolutions, message });
    const reply = storableText(note);
    const { taken, left } = sortOut({ before: sides.base, after: sides.theirs }, definition);
    const gained = diffDefinitions(sides.mine, definition);
    if (taken.length === 0 && gained.length === 0) return { status: "declined", reply };
    const summary = `Proposed by ${author.name}: ${left.length === 0 ? proposal.summary : summarize(gained)}`;
    const saved = await saveVersion(db, {
      appId: app.id,
      actor,
      definition,
      source: "proposal",
      summary,
      capabilities,
    });
    const is_verbatim = saved.created && left.length === 0 && Object.keys(resolutions ?? {}).length === 0;
    return { status: "accepted", reply, merged_version: saved.version, is_verbatim };
  });
}

function declineProposal(caller: Caller, id: string, note: string): Promise<Proposal> {
  return close(caller, id, "decide", async () => ({ status: "declined", reply: storableText(note) }));
}

function withdrawProposal(caller: Caller, id: string): Promise<Proposal> {
  return close(caller, id, "withdraw", async () => ({ status: "withdrawn" }));
}

/** Offers a snapshot of the fork's saved changes to its upstream. It replaces the fork's open proposal, if any. */
function sendProposal({ db, actor }: Caller, forkId: string, note: string, paths?: string[]): Promise<Proposal> {
  return db.transaction().execute(async (trx) => {
    const fork = await requireApp(trx, actor, forkId, "edit");
    // Otherwise an earlier proposal could be accepted meanwhile, and be missing from this one's base.
    await lockApp(trx, (await requireUpstream(trx, actor, fork)).id);
    const { upstream, pulled, base } = await lineageOf(trx, actor, fork);
    const offer = await offerOf(trx, fork, base);
    const definition = await requireChoice(offer, paths ?? [...(await usualChoice(trx, fork, offer))]);
    const changes = diffDefinitions(base, definition);
    if (changes.length === 0) {
      const message = `This fork has no saved change of its own that ${upstream.name} lacks. Edit it and save a version first.`;
      throw new Refusal("invalid", message);
    }
    const replaced = await trx
      .updateTable("proposals")
      .set({ status: "replaced", closed_by: actor.id, closed_at: sql`now()` })
      .where("fork_id", "=", fork.id)
      .where("status", "=", "open")
      .returning("id")
      .execute();
    const id = newId("proposal");
    await trx
      .insertInto("proposals")
      .values({
        id,
        app_id: upstream.id,
        fork_id: fork.id,
        author_id: actor.id,
        note: storableText(note),
        summary: storableText(summarize(changes)),
        base: storableJson(base),
        base_version: pulled,
        definition: storableJson(definition),
      })
      .execute();
    await recordAudit(trx, { actor, action: "app.proposal_sent", app: auditedApp(upstream.id) });
    const proposal = await requireProposal(trx, actor, id);
    await noticeProposal(
      trx,
      proposal,
      replaced.map((earlier) => earlier.id),
    );
    return proposal;
  });
}

/** The App with just the changes at `paths`. */
async function requireChoice(offer: Offer, paths: string[]): Promise<AppDefinition> {
  const changes = diffDefinitions(offer.before, offer.after);
  const known = new Set(changes.map(({ path }) => path));
  const unknown = paths.findIndex((path) => !known.has(path));
  if (unknown >= 0) {
    throw invalidAt(
      `changes[${unknown}]`,
      `This fork has no change at \`${paths[unknown]}\`. Look at its changes again.`,
    );
  }
  const chosen = new Set(paths);
  const definition = withChosen(offer, chosen);
  if (definition) return definition;
  const whole = await completeChoice(offer, chosen, "add");
  const issues = changes
    .filter(({ path }) => whole.has(path) && !chosen.has(path))
    .map((change) => ({ path: change.path, message: describeChange(change) }));
  throw new Refusal("invalid", "The chosen changes would not work without these. Add them to `changes`.", issues);
}

interface Proposed {
  id: string;
  app: { id: string; name: string };
  author: { id: string; name: string };
  summary: string;
}

const pathOf = ({ id, app }: Proposed): string => `/apps/${app.id}/forks?proposal=${id}`;
const topicOf = (proposalId: string): string => `proposal:${proposalId}`;

/** The lock on the upstream App lets one of two answers at once find the proposal open. */
function close(
  caller: Caller,
  id: string,
  right: keyof Proposal["can"],
  settle: (locked: Caller, proposal: Proposal, currentVersion: number) => Promise<Outcome>,
): Promise<Proposal> {
  const { actor } = caller;
  return caller.db.transaction().execute(async (db) => {
    const current = await lockApp(db, (await requireProposal(db, actor, id)).app.id);
    const proposal = await requireProposal(db, actor, id);
    if (!proposal.can[right]) throw new Refusal("forbidden", NOT_ALLOWED[right]);
    if (proposal.closed) {
      throw new Refusal("conflict", `This proposal has already been ${proposal.status} by ${proposal.closed.by}.`);
    }
    const outcome = await settle({ ...caller, db }, proposal, current);
    await db
      .updateTable("proposals")
      .set({ ...outcome, closed_by: actor.id, closed_at: sql`now()` })
      .where("id", "=", proposal.id)
      .execute();
    const closed = await requireProposal(db, actor, id);
    const detail = { proposed_by: proposal.author.name, changes_not_taken: closed.in_part?.not_taken.length };
    await recordAudit(db, {
      actor,
      action: `app.proposal_${outcome.status}`,
      app: auditedApp(proposal.app.id),
      detail,
    });
    await noticeAnswer(db, actor, closed, outcome);
    return closed;
  });
}

async function sidesOf(db: Db, { id, app }: Proposal, version: number): Promise<Sides<AppDefinition>> {
  const { before, after } = await offerIn(db, id);
  return { base: before, mine: await loadDefinition(db, app.id, version), theirs: after };
}

/** Tells those who can decide. `replacedIds` are the fork's earlier proposals, which need no answer now. */
async function noticeProposal(db: Db, proposal: Proposed, replacedIds: string[]): Promise<void> {
  const { id, app, author, summary } = proposal;
  for (const replaced of replacedIds) await retractNotices(db, topicOf(replaced), app.id);
  const deciders = await editorIdsOf(db, app.id);
  const news = { app_id: app.id, topic: topicOf(id), body: summary, path: pathOf(proposal) };
  for (const user_id of deciders.filter((decider) => decider !== author.id)) {
    await notify(db, { ...news, user_id, kind: "proposal", title: `${author.name} proposed changes to ${app.name}` });
  }
}

async function noticeAnswer(
  db: Db,
  actor: Actor,
  proposal: Proposal,
  { status, reply }: { status: "accepted" | "declined" | "withdrawn"; reply?: string },
): Promise<void> {
  const { id, app, author, summary, in_part } = proposal;
  await retractNotices(db, topicOf(id), app.id);
  if (status === "withdrawn" || actor.id === author.id) return;
  const deed = !in_part ? status : in_part.taken.length > 0 ? "took some of" : "wrote something else in place of";
  const account = in_part && [
    in_part.taken.length > 0 && `Taken: ${in_part.taken.join("; ")}.`,
    `Not taken: ${in_part.not_taken.join("; ")}.`,
  ];
  await notify(db, {
    user_id: author.id,
    app_id: app.id,
    topic: topicOf(id),
    kind: status,
    title: `${actor.name} ${deed} your changes to ${app.name}`,
    body: account ? [reply, ...account.toReversed()].filter(Boolean).join("\n") : reply || summary,
    path: pathOf(proposal),
  });
}

const withNote = byId.extend({ note: z.string().trim().max(LIMITS.proposalNote).default("") });

export const proposalsRouter = router({
  send: memberRoute("POST", "/api/apps/:id/proposals", "Propose a fork's changes", { status: 201 })
    .input(
      withNote.extend({
        changes: z
          .array(z.string())
          .min(1)
          .max(10_000)
          .optional()
          .describe("Their paths. Left out, those that are `by_default`"),
      }),
    )
    .output(proposalSchema)
    .mutation(({ ctx, input }) => sendProposal(ctx, input.id, input.note, input.changes)),

  list: memberRoute("GET", "/api/apps/:id/proposals", "List an App's proposals", { token: ["read"], paged: true })
    .input(byId.extend(pageInput))
    .output(z.object({ items: z.array(proposalSchema), next_cursor: z.string().nullable() }))
    .query(({ ctx, input }) => listProposals(ctx.db, ctx.actor, input)),

  pending: memberRoute("GET", "/api/proposals", "List the proposals that wait for you", { token: ["read"] })
    .output(z.array(proposalSchema))
    .query(({ ctx }) => pendingProposals(ctx.db, ctx.actor)),

  get: memberRoute("GET", "/api/proposals/:id", "Read a proposal and what it would change", { token: ["read"] })
    .input(byId)
    .output(proposalReviewSchema)
    .query(({ ctx, input }) => reviewProposal(ctx, input.id)),

  accept: memberRoute("POST", "/api/proposals/:id/accept", "Merge a proposal as a new version")
    .input(withNote.extend({ onto_version: z.number().int().optional(), resolutions: resolutionsSchema.optional() }))
    .output(proposalSchema)
    .mutation(({ ctx, input }) => acceptProposal(ctx, input)),

  decline: memberRoute("POST", "/api/proposals/:id/decline", "Decline a proposal")
    .input(withNote)
    .output(proposalSchema)
    .mutation(({ ctx, input }) => declineProposal(ctx, input.id, input.note)),

  withdraw: memberRoute("POST", "/api/proposals/:id/withdraw", "Take back your proposal")
    .input(byId)
    .output(proposalSchema)
    .mutation(({ ctx, input }) => withdrawProposal(ctx, input.id)),
});
