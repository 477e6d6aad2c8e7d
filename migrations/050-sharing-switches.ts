import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table apps
      add shared_with_team boolean not null default false,
      add public_link boolean not null default false;
    -- A public App was closed to the team, unless it was a template.
    update apps set shared_with_team = visibility = 'team' or published_at is not null, public_link = visibility = 'public';
    alter table apps drop visibility;
  `.execute(db);
}
