import type { Db } from "../../platform/db/index.ts";
import type { Actor } from "../../platform/rpc/index.ts";
import { notify, retractNotices } from "../notices/notices.ts";

interface Proposed {
  id: string;
  app: { id: string; name: string };
  author: { id: string; name: string };
  summary: string;
}

const pathOf = ({ id, app }: Proposed): string => `/apps/${app.id}/forks?proposal=${id}`;
const topicOf = (proposalId: string): string => `proposal:${proposalId}`;

/** Tells those who can decide. `replacedIds` are the fork's earlier proposals, which need no answer now. */
export async function noticeProposal(db: Db, proposal: Proposed, replacedIds: string[]): Promise<void> {
  const { id, app, author, summary } = proposal;
  for (const replaced of replacedIds) await retractNotices(db, topicOf(replaced), app.id);
  const deciders = await db
    .selectFrom("apps")
    .select("owner_id as user_id")
    .where("id", "=", app.id)
    .union(db.selectFrom("app_editors").select("user_id").where("app_id", "=", app.id))
    .execute();
  const news = { app_id: app.id, topic: topicOf(id), body: summary, path: pathOf(proposal) };
  for (const { user_id } of deciders.filter((decider) => decider.user_id !== author.id)) {
    await notify(db, { ...news, user_id, kind: "proposal", title: `${author.name} proposed changes to ${app.name}` });
  }
}

export async function noticeAnswer(
  db: Db,
  actor: Actor,
  proposal: Proposed,
  { status, reply }: { status: "accepted" | "declined" | "withdrawn"; reply?: string },
): Promise<void> {
  const { id, app, author, summary } = proposal;
  await retractNotices(db, topicOf(id), app.id);
  if (status === "withdrawn" || actor.id === author.id) return;
  await notify(db, {
    user_id: author.id,
    app_id: app.id,
    topic: topicOf(id),
    kind: status,
    title: `${actor.name} ${status} your changes to ${app.name}`,
    body: reply || summary,
    path: pathOf(proposal),
  });
}
