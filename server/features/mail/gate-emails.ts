import { type RawBuilder, sql } from "kysely";
import type { RunStatus } from "../../../shared/run/run.ts";
import { gatesView } from "../../kernel/queries.ts";
import type { GateRow, RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";
import { EMAIL_TASKS, queueEmail } from "../notices/queue-email.ts";

/** Whoever started a run is taken to be watching it for this long. */
export const WATCHED_MS = 60_000;

/** For the statement that ends the run, so that a run without webhooks makes no query of its own for them. */
export function hasWebhooks(run: RunRow, status: RunStatus): RawBuilder<boolean> | false {
  if (run.is_test || run.dry_run || run.parent_run_id) return false;
  return sql`exists (
    select from webhooks where app_id = ${run.app_id} and owner_id = ${run.runner_id} and enabled and ${status} = any(events)
  )`;
}

/** One email for a stage, however many of its items wait. A runner who is watching gets time to answer first. */
export async function queueGateEmails(db: Db, run: RunRow, gate: GateRow): Promise<void> {
  if (run.is_test) return;
  const watcher = run.trigger === "manual" ? run.runner_id : null;
  const reviewers = sql`
    select json_build_object('gate_id', ${gate.id}::text, 'user_id', reviewer) as payload,
      case when reviewer = ${watcher} then ${WATCHED_MS} * interval '1 millisecond' end as delay
    from unnest(${gate.reviewer_ids}::text[]) as reviewer
    where not exists (
      select from ${gatesView}
      where root_run_id = ${gate.root_run_id} and stage_id = ${gate.stage_id} and status = 'pending'
        and id <> ${gate.id} and reviewer = any(reviewer_ids)
    )`;
  await queueEmail(db, EMAIL_TASKS.gate, reviewers);
}
