import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table triggers (
      id text primary key,
      seq bigint generated always as identity,
      app_id text not null references apps on delete cascade,
      owner_id text not null references users,
      kind text not null,
      name text not null default '',
      enabled boolean not null,
      config json not null,
      condition text not null default '',
      mapping json,
      upload_ids text[] not null default '{}',
      revision integer not null default 0,
      address_id text unique,
      token_hash text unique,
      sealed_token text,
      sealed_secret text,
      reply_uids text[],
      is_plain boolean not null default false,
      source text not null default '',
      cursor json,
      looks integer not null default 0,
      looked_at timestamptz,
      next_look_at timestamptz,
      failures integer not null default 0,
      error text,
      listening_until timestamptz,
      sample_id text,
      restored_at timestamptz,
      created_at timestamptz not null default clock_timestamp()
    );
    create index on triggers (owner_id, app_id);
    create index on triggers (app_id);
    create index on triggers (next_look_at) where next_look_at is not null;
    create unique index on triggers (app_id, owner_id) where is_plain;

    create table standing_reads (
      trigger_id text primary key references triggers on delete cascade,
      user_id text not null references users,
      app_id text not null references apps on delete cascade,
      label text not null
    );
    create index on standing_reads (app_id, user_id);

    create table trigger_keys (
      trigger_id text not null references triggers on delete cascade,
      key text collate "C" not null,
      request_hash text,
      run_id text,
      seen_at timestamptz not null,
      primary key (trigger_id, key)
    );

    create table trigger_events (
      id text primary key,
      seq bigint generated always as identity,
      trigger_id text not null references triggers on delete cascade,
      key text,
      outcome text not null,
      reason text,
      title text not null default '',
      event text,
      upload_ids text[] not null default '{}',
      run_id text references runs on delete cascade,
      is_replay boolean not null default false,
      fed_by text[] not null default '{}',
      is_public boolean not null default false,
      tried text,
      retry_at timestamptz,
      received_at timestamptz not null
    );
    create index on trigger_events (trigger_id, seq);
    create index on trigger_events (trigger_id, seq) where outcome = 'kept';
    create index on trigger_events (run_id) where run_id is not null;

    insert into triggers (
      id, app_id, owner_id, kind, enabled, config, mapping, address_id, token_hash, sealed_token, is_plain
    )
    select 'trig_' || split_part(id, '_', 2), app_id, owner_id, 'webhook', true,
      json_build_object('plain', true, 'ignore_unknown_keys', ignore_unknown_keys), null, id, token_hash, sealed_token, true
    from incoming_webhooks;

    insert into trigger_keys (trigger_id, key, request_hash, run_id, seen_at)
    select triggers.id, encode(sha256(convert_to(idempotency_key, 'UTF8')), 'hex'), request_hash, runs.id, runs.created_at
    from triggers join runs on (runs.app_id, runner_id) = (triggers.app_id, owner_id)
    where trigger = 'webhook' and starts_with(idempotency_key, address_id || ' ');

    insert into trigger_events (id, trigger_id, outcome, reason, received_at)
    select 'event_' || split_part(id, '_', 2), 'trig_' || split_part(id, '_', 2),
      case when last_refusal is null then 'started' else 'refused' end, last_refusal, last_called_at
    from incoming_webhooks where last_called_at is not null;

    drop table incoming_webhooks;
  `.execute(db);
}
