import { type Kysely, sql } from "kysely";

/** Until now, a notice was the only record that a run's emails were held. */
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table schedule_ticks drop constraint schedule_ticks_outcome_check,
      add check (outcome in ('started', 'caught_up', 'by_hand', 'retried', 'skipped', 'missed', 'failed'));

    create table result_emails (
      run_id text not null references schedule_ticks (run_id) on delete cascade,
      recipient text not null,
      status text not null check (status in ('sending', 'sent', 'failed', 'held')),
      reason text,
      primary key (run_id, recipient)
    );
    create index on result_emails (recipient) where status = 'failed';
    create index on webhook_deliveries (webhook_id, seq) where status <> 'delivered';

    insert into result_emails (run_id, recipient, status, reason)
    select distinct run_id, unnest(email_to), 'held', 'The run was restored from a backup, and the original may have sent this.'
    from notices
    join schedule_ticks on topic = 'held-emails:' || run_id
    join schedules on schedules.id = schedule_id;
  `.execute(db);
}
