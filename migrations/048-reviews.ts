import { type Kysely, sql } from "kysely";

interface WaitingReview {
  id: string;
  stage_id: string;
  /** The addresses of those whom it waits for. */
  emails: string[];
  runner_email: string;
  /** Only where it waits for its runner alone. */
  definition: { stages: { id: string; reviewers?: string[] }[] } | null;
}

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table groups (
      id text primary key,
      name text not null,
      created_at timestamptz not null default now(),
      deleted_at timestamptz
    );
    create unique index on groups (lower(name)) where deleted_at is null;

    create table group_members (
      group_id text not null references groups on delete cascade,
      user_id text not null references users on delete cascade,
      primary key (group_id, user_id)
    );
    create index on group_members (user_id);

    alter table users add heir_id text;

    alter table gates add routing json, add stand_in text, add route_at timestamptz, add remind_at timestamptz,
      add is_announced boolean not null default false;
    create index on gates (route_at) where status = 'pending' and route_at is not null;
    create index on gates (remind_at) where status = 'pending' and remind_at is not null;
    create index on gates (run_id) where status = 'pending' and stand_in is not null;
    create index on gates (run_id) where status <> 'pending' and is_announced;
  `.execute(db);
  await routeWaitingReviews(db);
}

/**
 * A review that has fallen to its runner, though its stage names others, is taken from them. It goes to nobody else,
 * who could not see it before, until the runner passes it on.
 */
async function routeWaitingReviews(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<WaitingReview>`
    select gates.id, stage_id, runner.email as runner_email,
      array(select email from users where id = any(reviewer_ids)) as emails,
      case when reviewer_ids = array[runner_id] then coalesce(app_versions.definition, run_snapshots.definition) end
        as definition
    from gates join runs on runs.id = gates.run_id join users runner on runner.id = runner_id
    left join app_versions on (app_versions.app_id, version) = (runs.app_id, app_version)
    left join run_snapshots on run_snapshots.run_id = runs.id
    where gates.status = 'pending' and kind = 'review'
  `.execute(db);
  for (const { id, stage_id, emails, runner_email, definition } of rows) {
    const stage = definition?.stages.find((each) => each.id === stage_id.split("/").at(-1));
    const chosen = definition ? (stage?.reviewers ?? []).map((email) => email.trim().toLowerCase()) : emails;
    if (chosen.length === 0) continue;
    const hasFallen = definition !== null && !chosen.includes(runner_email);
    const routing = JSON.stringify({ named: hasFallen ? [] : emails, passes: [], is_held: hasFallen });
    await sql`
      update gates set routing = ${routing}, route_at = now(),
        reviewer_ids = case when ${hasFallen} then '{}' else reviewer_ids end
      where id = ${id}
    `.execute(db);
  }
}
