import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table variables (name text primary key, value json not null);
    alter table runs add vars json;
  `.execute(db);
}
