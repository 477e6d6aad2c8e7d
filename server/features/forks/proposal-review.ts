import { sql, type Updateable } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Resolutions } from "../../../shared/change/clash.ts";
import type { Sides } from "../../../shared/change/merge-value.ts";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/access.ts";
import type { Caller } from "../apps/caller.ts";
import { loadDefinition, openStored } from "../apps/versions/load-definition.ts";
import { lockApp } from "../apps/versions/lock-app.ts";
import { mergePreviewSchema, previewMerge } from "../apps/versions/preview-merge.ts";
import { requireMerged } from "../apps/versions/require-merged.ts";
import { saveVersion } from "../apps/versions/save-version.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { type Proposal, proposalSchema, requireProposal } from "./proposal-list.ts";
import { noticeAnswer } from "./proposal-notices.ts";
import type { ProposalStatus } from "./tables.ts";

export const proposalReviewSchema = proposalSchema.extend({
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
export async function reviewProposal(caller: Caller, id: string): Promise<ProposalReview> {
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
    broken_schedules: [],
  };
}

export function acceptProposal(caller: Caller, { id, note, onto_version, resolutions }: Acceptance): Promise<Proposal> {
  return close(caller, id, "decide", async (locked, proposal, current) => {
    const { db, actor, capabilities } = locked;
    const { app, author } = proposal;
    if (onto_version !== undefined && onto_version !== current) {
      throw new Refusal("conflict", `${app.name} is at v${current} by now. Look at the proposal again.`);
    }
    const message = `This proposal clashes with ${app.name} v${current}. Settle each path in \`resolutions\`.`;
    const sides = await sidesOf(db, proposal, current);
    const definition = await requireMerged(locked, sides, { appId: app.id, resolutions, message });
    const summary = `Proposed by ${author.name}: ${proposal.summary}`;
    const saved = await saveVersion(db, {
      appId: app.id,
      actor,
      definition,
      source: "proposal",
      summary,
      capabilities,
    });
    const is_verbatim = saved.created && Object.values(resolutions ?? {}).every((choice) => choice === "theirs");
    return { status: "accepted", reply: storableText(note), merged_version: saved.version, is_verbatim };
  });
}

export function declineProposal(caller: Caller, id: string, note: string): Promise<Proposal> {
  return close(caller, id, "decide", async () => ({ status: "declined", reply: storableText(note) }));
}

export function withdrawProposal(caller: Caller, id: string): Promise<Proposal> {
  return close(caller, id, "withdraw", async () => ({ status: "withdrawn" }));
}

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
    const detail = { proposed_by: proposal.author.name };
    await recordAudit(db, { actor, action: `app.proposal_${outcome.status}`, app_id: proposal.app.id, detail });
    await noticeAnswer(db, actor, proposal, outcome);
    return requireProposal(db, actor, id);
  });
}

async function sidesOf(db: Db, { id, app }: Proposal, version: number): Promise<Sides<AppDefinition>> {
  const { base, definition } = await db
    .selectFrom("proposals")
    .select(["base", "definition"])
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  return { base: openStored(base), mine: await loadDefinition(db, app.id, version), theirs: openStored(definition) };
}
