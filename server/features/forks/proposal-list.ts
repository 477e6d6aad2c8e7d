import type { Selectable, SelectQueryBuilder } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Offer, sortOut } from "../../../shared/change/choose-changes.ts";
import { describeChange } from "../../../shared/change/summarize.ts";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, type Page, Refusal, toPage } from "../../platform/rpc/index.ts";
import { usersView } from "../accounts/index.ts";
import {
  appsView,
  editableAppIds,
  loadDefinition,
  namedSchema,
  openStored,
  requireApp,
  visibleApps,
} from "../apps/index.ts";
import { PROPOSAL_STATUSES } from "./tables.ts";

const COLUMNS = [
  "app_id",
  "note",
  "summary",
  "status",
  "reply",
  "merged_version",
  "closed_at",
  "author_id",
  "is_verbatim",
] as const;

interface ProposalRow extends Pick<Selectable<Database["proposals"]>, (typeof COLUMNS)[number] | "id" | "created_at"> {
  app_name: string;
  author_name: string;
  closer_name: string | null;
  is_reviewer: boolean;
  is_sender: boolean;
}

/** Says nothing of the fork, which is private. */
export const proposalSchema = z.object({
  id: z.string(),
  app: namedSchema,
  author: namedSchema,
  note: z.string(),
  /** Its changes, in a line. */
  summary: z.string(),
  status: z.enum(PROPOSAL_STATUSES),
  created_at: z.string(),
  closed: z.object({ at: z.string(), by: z.string(), note: z.string() }).nullable(),
  merged_version: z.number().nullable(),
  in_part: z
    .object({ taken: z.array(z.string()), not_taken: z.array(z.string()) })
    .nullable()
    .describe("Its changes in words, if it was accepted but a clash was settled against some of them"),
  /** What the caller may do while it is open. */
  can: z.object({ decide: z.boolean(), withdraw: z.boolean() }),
});
export type Proposal = z.output<typeof proposalSchema>;

/** A proposal is for its author and the editors of its two Apps, as long as they can see the upstream one. */
function visibleProposals(db: Db, actor: Actor): SelectQueryBuilder<Database, "proposals", ProposalRow> {
  const edited = editableAppIds(db, actor);
  const seen = visibleApps(db, actor).where("archived_at", "is", null).clearSelect().select("apps.id");
  return db
    .selectFrom("proposals")
    .select([...COLUMNS, "id", "created_at"])
    .select((eb) => [
      eb.selectFrom(appsView).select("name").whereRef("apps.id", "=", "app_id").$asScalar().as("app_name"),
      eb.selectFrom(usersView).select("name").whereRef("users.id", "=", "author_id").$asScalar().as("author_name"),
      eb.selectFrom(usersView).select("name").whereRef("users.id", "=", "closed_by").as("closer_name"),
      eb("app_id", "in", edited).$castTo<boolean>().as("is_reviewer"),
      eb.fn
        .coalesce(eb("author_id", "=", actor.id).or("fork_id", "in", edited), eb.lit(false))
        .$castTo<boolean>()
        .as("is_sender"),
    ])
    .where("app_id", "in", seen)
    .where((eb) => eb("app_id", "in", edited).or("fork_id", "in", edited).or("author_id", "=", actor.id));
}

/** Worked out from what never changes, so it is as true of a proposal that an earlier release accepted. */
async function partTaken(
  db: Db,
  { id, app_id, merged_version, is_verbatim }: ProposalRow,
): Promise<Proposal["in_part"]> {
  if (merged_version === null || is_verbatim) return null;
  const { taken, left } = sortOut(await offerIn(db, id), await loadDefinition(db, app_id, merged_version));
  return left.length === 0 ? null : { taken: taken.map(describeChange), not_taken: left.map(describeChange) };
}

/** Checks no rights. */
export async function offerIn(db: Db, proposalId: string): Promise<Offer> {
  const { base, definition } = await db
    .selectFrom("proposals")
    .select(["base", "definition"])
    .where("id", "=", proposalId)
    .executeTakeFirstOrThrow();
  return { before: openStored(base), after: openStored(definition) };
}

async function describeProposals(db: Db, rows: ProposalRow[]): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const row of rows) proposals.push(await describeProposal(db, row));
  return proposals;
}

async function describeProposal(db: Db, row: ProposalRow): Promise<Proposal> {
  const { id, note, summary, status, merged_version, closed_at } = row;
  return {
    id,
    app: { id: row.app_id, name: row.app_name },
    author: { id: row.author_id, name: row.author_name },
    note,
    summary,
    status,
    created_at: row.created_at.toISOString(),
    closed: closed_at && { at: closed_at.toISOString(), by: row.closer_name ?? "", note: row.reply },
    merged_version,
    in_part: await partTaken(db, row),
    can: { decide: row.is_reviewer, withdraw: row.is_sender },
  };
}

export async function requireProposal(db: Db, actor: Actor, id: string): Promise<Proposal> {
  const row = await visibleProposals(db, actor).where("id", "=", storableText(id)).executeTakeFirst();
  if (!row) throw new Refusal("not_found", "There is no such proposal, or it is not for you to see.");
  return describeProposal(db, row);
}

/** Those that an App has received or, as a fork, sent. The newest first. */
export async function listProposals(
  db: Db,
  actor: Actor,
  { id, limit, cursor }: { id: string; limit: number; cursor?: string | null },
): Promise<Page<Proposal>> {
  const app = await requireApp(db, actor, id, "read");
  let query = visibleProposals(db, actor)
    .where((eb) => eb("app_id", "=", app.id).or("fork_id", "=", app.id))
    .where("status", "<>", "replaced");
  if (cursor) {
    query = query.where("seq", "<", db.selectFrom("proposals").select("seq").where("id", "=", storableText(cursor)));
  }
  const rows = await query
    .orderBy("seq", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(await describeProposals(db, rows), limit, (last) => last.id);
}

/** Those that wait for the actor's decision, the oldest first. There is at most one for each fork. */
export async function pendingProposals(db: Db, actor: Actor): Promise<Proposal[]> {
  const rows = await visibleProposals(db, actor)
    .where("status", "=", "open")
    .where("app_id", "in", editableAppIds(db, actor))
    .orderBy("seq")
    .execute();
  return describeProposals(db, rows);
}

/** What a proposal that the actor may see proposes, and the fork that it came from. */
export async function proposedDefinition(
  db: Db,
  actor: Actor,
  id: string,
): Promise<{ fork_id: string | null; definition: AppDefinition }> {
  const { fork_id, definition } = await db
    .selectFrom("proposals")
    .select(["fork_id", "definition"])
    .where("id", "=", (await requireProposal(db, actor, id)).id)
    .executeTakeFirstOrThrow();
  return { fork_id, definition: openStored(definition) };
}
