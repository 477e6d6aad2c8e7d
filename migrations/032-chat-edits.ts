import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table chat_proposals add column base_draft json;

    -- An open fix for a run of the draft goes to the draft too. The version that it was made from stays its base.
    update chat_proposals set base_version = null, base_draft = app_versions.definition
    from chats, runs, app_versions
    where chat_proposals.kind = 'change' and chat_proposals.status = 'pending'
      and chats.id = chat_proposals.chat_id and runs.id = chats.run_id and runs.app_version is null
      and app_versions.app_id = chats.app_id and app_versions.version = chat_proposals.base_version;

    create table chat_loose_edits (
      chat_id text primary key references chats on delete cascade,
      after_seq integer not null,
      edits json not null
    );
  `.execute(db);
}
