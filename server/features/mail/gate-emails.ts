import { sql } from "kysely";
import { z } from "zod";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import { splitPath } from "../../../shared/run/path.ts";
import type { Gate } from "../../../shared/run/run.ts";
import { runName } from "../../../shared/run/run-title.ts";
import { findGates, findRun, type GateRow, gatesView, type RunRow, stageIdIn } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { WorkerServices } from "../../platform/rpc/index.ts";
import { findAnyApp, peopleBehind } from "../apps/index.ts";
import { EMAIL_TASKS, emailMember, queueEmail } from "./send-mail.ts";

/** Whoever started a run is taken to be watching it for this long. */
export const WATCHED_MS = 60_000;

const WANTS: Record<Gate["kind"], string> = {
  review: "needs your review",
  question: "has a question for you",
  approval: "needs your approval",
  unknown_outcome: "needs you to check what happened",
};

/** One email for a stage, however many of its items wait. A runner who is watching gets time to answer first. */
export async function queueGateEmails(db: Db, run: RunRow, gate: GateRow): Promise<void> {
  if (run.is_test) return;
  const watcher = run.trigger === "manual" ? (run.started_by ?? run.runner_id) : null;
  // Someone who is named, and also edits the App whose run it is, gets one email.
  const people = new Set<string>();
  for (const id of gate.reviewer_ids) for (const person of await peopleBehind(db, id)) people.add(person);
  const reviewers = sql`
    select json_build_object('gate_id', ${gate.id}::text, 'user_id', reviewer) as payload,
      case when reviewer = ${watcher} then ${WATCHED_MS} * interval '1 millisecond' end as delay
    from unnest(${[...people]}::text[]) as reviewer
    where not exists (
      select from ${gatesView}
      where root_run_id = ${gate.root_run_id} and ${stageIdIn("stage_id")} = ${splitPath(gate.stage_id).id} and status = 'pending'
        and id <> ${gate.id} and (reviewer = any(reviewer_ids) or reviewer_ids = ${gate.reviewer_ids})
    )`;
  await queueEmail(db, EMAIL_TASKS.gate, reviewers);
}

/** A gate that has been answered meanwhile, or is no longer theirs, is not sent. */
export async function emailGate(services: WorkerServices, payload: unknown, signal: AbortSignal): Promise<void> {
  const { gate_id, user_id } = z.object({ gate_id: z.string(), user_id: z.string() }).parse(payload);
  const { db } = services;
  const [gate] = await findGates(db, [gate_id]);
  if (gate?.status !== "pending") return;
  const own = await findRun(db, gate.run_id);
  // The subject names the App that was started, and not one that it runs.
  const app = own && (await findAnyApp(db, own.app_lineage[0] ?? own.app_id));
  if (!own || !app) return;
  const isRunner = (await peopleBehind(db, own.runner_id)).includes(user_id);
  if (!gate.reviewer_ids.includes(user_id) && !(isRunner && gate.reviewer_ids.includes(own.runner_id))) return;
  const run = runName({ id: own.id, title: isRunner ? own.title : null });
  const link = `${services.origin}/inbox/${gate.run_id}/${gate_id}`;
  const text = `${run}\n\n${withPicturesNamed(gate.message).slice(0, 2000)}\n\nAnswer it here: ${link}`;
  await emailMember(services, user_id, { subject: `${app.name} ${WANTS[gate.kind]}`, text }, signal);
}
