import { type Kysely, sql } from "kysely";

/** Earlier entries get the name that their actor has today, which is all that is known. */
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table audit_log add actor_name text, add actor_email text, add changes json not null default '{}';
    update audit_log set actor_name = name, actor_email = coalesce(removed_email, email)
    from users where users.id = actor_id;
  `.execute(db);
}
