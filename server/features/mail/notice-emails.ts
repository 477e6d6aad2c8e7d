import { z } from "zod";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { runName } from "../../../shared/run/run-title.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { RUN_TITLE } from "../notices/inbox.ts";
import { type Letter, sendMail } from "./send-mail.ts";

/** `origin` is the address that links in a message begin with. */
export type Outpost = Services & { origin: string };

const WANTS: Record<Gate["kind"], string> = {
  review: "needs your review",
  question: "has a question for you",
  approval: "needs your approval",
  unknown_outcome: "needs you to check what happened",
};

/** A notice that has been read meanwhile is not sent. */
export async function emailNotice(outpost: Outpost, payload: unknown, signal: AbortSignal): Promise<void> {
  const { id } = z.object({ id: z.string() }).parse(payload);
  const notice = await outpost.db
    .selectFrom("notices")
    .selectAll()
    .select(RUN_TITLE)
    .where("id", "=", id)
    .where("read_at", "is", null)
    .executeTakeFirst();
  if (!notice) return;
  const times = notice.times > 1 ? `\n\nThis has happened ${notice.times} times.` : "";
  const about = notice.run_title === null ? "" : `${notice.run_title}\n\n`;
  const text = `${about}${notice.body}${times}\n\n${outpost.origin}${notice.path}`;
  await emailMember(outpost, notice.user_id, { subject: notice.title, text }, signal);
}

/** A gate that has been answered meanwhile is not sent. */
export async function emailGate(outpost: Outpost, payload: unknown, signal: AbortSignal): Promise<void> {
  const { gate_id, user_id } = z.object({ gate_id: z.string(), user_id: z.string() }).parse(payload);
  const gate = await outpost.db
    .selectFrom("gates")
    .innerJoin("runs", "runs.id", "gates.root_run_id")
    .innerJoin("apps", "apps.id", "runs.app_id")
    .innerJoin("runs as own", "own.id", "gates.run_id")
    .select(["gates.kind", "gates.message", "gates.run_id", "apps.name", "own.title", "own.runner_id"])
    .where("gates.id", "=", gate_id)
    .where("gates.status", "=", "pending")
    .executeTakeFirst();
  if (!gate) return;
  const run = runName({ id: gate.run_id, title: gate.runner_id === user_id ? gate.title : null });
  const link = `${outpost.origin}/inbox/${gate.run_id}/${gate_id}`;
  const text = `${run}\n\n${withPicturesNamed(gate.message).slice(0, 2000)}\n\nAnswer it here: ${link}`;
  await emailMember(outpost, user_id, { subject: `${gate.name} ${WANTS[gate.kind]}`, text }, signal);
}

async function emailMember(
  outpost: Outpost,
  userId: string,
  { subject, text }: Omit<Letter, "to">,
  signal: AbortSignal,
): Promise<void> {
  const member = await outpost.db
    .selectFrom("users")
    .select("email")
    .where((eb) => eb.and({ id: userId, wants_email: true, removed_at: null }))
    .executeTakeFirst();
  if (!member) return;
  const footer = `-- \nTurn these emails off: ${outpost.origin}/settings/email`;
  const fault = await sendMail(outpost, { to: member.email, subject, text: `${text}\n\n${footer}` }, signal);
  if (fault && !fault.isFinal) throw new Error(fault.reason);
}
