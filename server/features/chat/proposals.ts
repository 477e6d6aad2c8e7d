import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Resolutions } from "../../../shared/change/clash.ts";
import type { Sides } from "../../../shared/change/merge-value.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import {
  type Caller,
  type FeatureCaller,
  loadDefinition,
  lockApp,
  mergeFor,
  openStored,
  previewMerge,
  requireApp,
  requireMerged,
  saveVersion,
} from "../apps/index.ts";
import { changeChat, enqueueTurn } from "./chat-change.ts";
import { type DraftChange, mendDraft, reviewDraftChange } from "./draft-change.ts";
import type { ChatProposalRow, ChatRow } from "./tables.ts";

interface Decision {
  proposal: string;
  action: "approved" | "rejected";
  resolutions?: Resolutions;
  onto_version?: number;
  onto_draft?: string;
}

type Review = Awaited<ReturnType<typeof previewMerge>> & { onto_version: number; onto_draft?: string };

export function decideProposal(caller: Caller, chatId: string, decision: Decision): Promise<void> {
  const { action } = decision;
  return changeChat(caller.db, chatId, async (change) => {
    const { db, chat } = change;
    const proposal = await requireProposal(db, chatId, decision.proposal);
    if (proposal.status !== "pending") {
      throw new Refusal("conflict", `This proposal is no longer open: its status is “${proposal.status}”.`);
    }
    const applies = proposal.kind === "change" && action === "approved";
    const saved_version = applies ? await applyChange({ ...caller, db }, chat, proposal, decision) : null;
    await db
      .updateTable("chat_proposals")
      .set({ status: action, saved_version })
      .where("id", "=", proposal.id)
      .execute();
    if (applies) {
      const text =
        saved_version === null ? "Applied to the draft. No version was saved." : `Saved as v${saved_version}.`;
      change.messages.push({ role: "notice", level: "info", text, edits: "kept" });
    } else if (proposal.kind === "change") {
      change.messages.push({ role: "notice", level: "info", text: "The change was rejected.", edits: "undone" });
    } else if (chat.status === "waiting") {
      await enqueueTurn(change);
    }
  });
}

/** An open change is shown as what it would do to the App today, and any other as it was proposed. */
export async function reviewChange(caller: FeatureCaller, chat: ChatRow, proposalId: string): Promise<Review> {
  const { db, actor } = caller;
  const proposal = await requireProposal(db, chat.id, proposalId);
  const isOpen = proposal.status === "pending";
  const app = await requireApp(db, actor, chat.app_id ?? "", isOpen && proposal.base_draft ? "edit" : "read");
  const onto_version = app.current_version;
  const toDraft = draftChangeOf(proposal, app.id);
  if (toDraft && isOpen)
    return { onto_version, breaks: [], broken_schedules: [], ...(await reviewDraftChange(caller, toDraft)) };
  const settled = { clashes: [], breaks: [], broken_schedules: [] };
  if (toDraft) return { onto_version, before: toDraft.base, after: toDraft.proposed, ...settled };
  const sides = await sidesOf(db, proposal, app.id, onto_version);
  if (isOpen) return { onto_version, ...(await previewMerge(caller, app.id, sides)) };
  return { onto_version: proposal.base_version ?? 0, before: sides.base, after: sides.theirs, ...settled };
}

function draftChangeOf({ base_draft, definition }: ChatProposalRow, appId: string): DraftChange | undefined {
  return base_draft && definition
    ? { appId, base: openStored(base_draft), proposed: openStored(definition) }
    : undefined;
}

async function requireProposal(db: Db, chat_id: string, id: string): Promise<ChatProposalRow> {
  return db
    .selectFrom("chat_proposals")
    .selectAll()
    .where((eb) => eb.and({ chat_id, id: storableText(id) }))
    .executeTakeFirstOrThrow(() => new Refusal("not_found", "This chat has no such proposal."));
}

/** Returns the version that it saved, or null for a change to the draft. */
async function applyChange(
  caller: Caller,
  chat: ChatRow,
  proposal: ChatProposalRow,
  { resolutions, onto_version, onto_draft }: Decision,
): Promise<number | null> {
  const { db, actor, capabilities } = caller;
  const { id: appId, name } = await requireApp(db, actor, chat.app_id ?? "", "edit");
  const toDraft = draftChangeOf(proposal, appId);
  if (toDraft) {
    await mendDraft(caller, toDraft, { resolutions, onto_draft });
    return null;
  }
  const current = await lockApp(db, appId);
  const message = `This change clashes with ${name} v${current}. Settle each path in \`resolutions\`.`;
  const sides = await sidesOf(db, proposal, appId, current);
  const isUnseen = onto_version !== undefined && onto_version !== current;
  if (isUnseen && (resolutions || (await mergeFor(caller, sides, { appId })).clashes.length > 0)) {
    throw new Refusal(
      "conflict",
      `${name} v${current} was saved meanwhile. Go back to the change and review it again.`,
    );
  }
  const definition = await requireMerged(caller, sides, { appId, resolutions, message });
  return (await saveVersion(db, { appId, actor, definition, source: "chat", capabilities })).version;
}

async function sidesOf(
  db: Db,
  proposal: ChatProposalRow,
  appId: string,
  current: number,
): Promise<Sides<AppDefinition>> {
  const { base_version, definition } = proposal;
  if (base_version === null || !definition) throw new Refusal("invalid", "This proposal is a call, not a change.");
  return {
    base: await loadDefinition(db, appId, base_version),
    mine: await loadDefinition(db, appId, current),
    theirs: openStored(definition),
  };
}
