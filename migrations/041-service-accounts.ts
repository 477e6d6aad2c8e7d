import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table users add is_service boolean not null default false;
    create view account_holders (account_id, user_id) as
      select id, owner_id from apps union all select app_id, user_id from app_editors;
  `.execute(db);
}
