import { type RawBuilder, sql } from "kysely";
import { describeLeftOut, type RunStatus } from "../../../shared/run/run.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { enqueueGrading } from "../../kernel/queue.ts";
import type { RunChange } from "../../kernel/run-change.ts";
import type { GateRow, RunRow } from "../../kernel/tables.ts";
import { runDuration } from "../../kernel/views.ts";
import { addJob } from "../../platform/jobs/add-job.ts";
import { notify } from "../notices/notify.ts";
import { EMAIL_TASKS, queueEmail } from "../notices/queue-email.ts";

export const SEND_WEBHOOKS = "send_webhooks";

/** Whoever started a run is taken to be watching it for this long. */
const WATCHED_MS = 60_000;

function isUnattended({ trigger }: RunRow): boolean {
  return trigger === "schedule" || trigger === "webhook" || trigger === "public_link";
}

/** For the statement that ends the run, so that a run without webhooks makes no query of its own for them. */
export function hasWebhooks(run: RunRow, status: RunStatus): RawBuilder<boolean> | false {
  if (run.is_test || run.dry_run || run.parent_run_id) return false;
  return sql`exists (
    select from webhooks where app_id = ${run.app_id} and owner_id = ${run.runner_id} and enabled and ${status} = any(events)
  )`;
}

/** Queues all that follows from a run's end, in the transaction that ends it. */
export async function followUpRun(change: RunChange): Promise<void> {
  const { db, run } = change;
  if (run.trigger === "check") return enqueueGrading(db, run.id);
  if (run.is_test || run.parent_run_id) return;
  if (run.has_webhooks) await addJob(db, SEND_WEBHOOKS, { run_id: run.id });
  if (isUnattended(run) || runDuration(run) > WATCHED_MS) await noticeTrouble(change);
  if (run.status !== "completed" || run.trigger !== "schedule") return;
  const recipients = sql`
    select json_build_object('run_id', run_id, 'to', unnest(email_to)) as payload
    from schedule_ticks join schedules on schedules.id = schedule_id where run_id = ${run.id}`;
  await queueEmail(db, EMAIL_TASKS.results, recipients);
}

async function noticeTrouble({ db, run }: RunChange): Promise<void> {
  const trouble = troubleOf(run);
  if (!trouble) return;
  const { kind, ending, body } = trouble;
  const app = await db.selectFrom("apps").select("name").where("id", "=", run.app_id).executeTakeFirstOrThrow();
  await notify(db, {
    user_id: run.runner_id,
    app_id: run.app_id,
    topic: `${kind}:${run.app_id}:${run.trigger}`,
    kind,
    title: `${app.name} ${ending}, started ${TRIGGERS[run.trigger].phrase}`,
    body,
    path: `/apps/${run.app_id}/runs/${run.id}`,
  });
}

function troubleOf(run: RunRow): { kind: "failure" | "left_out"; ending: string; body: string } | undefined {
  if (run.status === "failed") return { kind: "failure", ending: "failed", body: run.error?.message ?? "" };
  if (run.status !== "completed" || run.left_out === 0) return undefined;
  const body = `The run completed, but ${describeLeftOut(run.left_out)}. Open it to see what failed, and to try again.`;
  return { kind: "left_out", ending: "left items out", body };
}

/** One email for a stage, however many of its items wait. A runner who is watching gets time to answer first. */
export async function followUpGate({ db, run }: RunChange, gate: GateRow): Promise<void> {
  if (run.is_test) return;
  const watcher = run.trigger === "manual" ? run.runner_id : null;
  const reviewers = sql`
    select json_build_object('gate_id', ${gate.id}::text, 'user_id', reviewer) as payload,
      case when reviewer = ${watcher} then ${WATCHED_MS} * interval '1 millisecond' end as delay
    from unnest(${gate.reviewer_ids}::text[]) as reviewer
    where not exists (
      select from gates
      where root_run_id = ${gate.root_run_id} and stage_id = ${gate.stage_id} and status = 'pending'
        and id <> ${gate.id} and reviewer = any(reviewer_ids)
    )`;
  await queueEmail(db, EMAIL_TASKS.gate, reviewers);
}
