import { sql } from "kysely";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import { summarize } from "../../../shared/change/summarize.ts";
import { newId, storableJson, storableText } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { requireApp } from "../apps/access.ts";
import type { Caller } from "../apps/caller.ts";
import { lockApp } from "../apps/versions/lock-app.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { lineageOf, offerOf, requireUpstream } from "./fork-lineage.ts";
import { type Proposal, requireProposal } from "./proposal-list.ts";
import { noticeProposal } from "./proposal-notices.ts";

/** Offers a snapshot of the fork's saved changes to its upstream. It replaces the fork's open proposal, if any. */
export function sendProposal({ db, actor }: Caller, forkId: string, note: string): Promise<Proposal> {
  return db.transaction().execute(async (trx) => {
    const fork = await requireApp(trx, actor, forkId, "edit");
    // Otherwise an earlier proposal could be accepted meanwhile, and be missing from this one's base.
    await lockApp(trx, (await requireUpstream(trx, actor, fork)).id);
    const { upstream, pulled, base } = await lineageOf(trx, actor, fork);
    const definition = await offerOf(trx, fork, base);
    const changes = diffDefinitions(base, definition);
    if (changes.length === 0) {
      const message = `This fork has no saved change that ${upstream.name} lacks. Edit it and save a version first.`;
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
    await recordAudit(trx, { actor, action: "app.proposal_sent", app_id: upstream.id });
    const proposal = await requireProposal(trx, actor, id);
    await noticeProposal(
      trx,
      proposal,
      replaced.map((earlier) => earlier.id),
    );
    return proposal;
  });
}
