import DataLoader from "dataloader";
import { sql } from "kysely";
import { stringifyJson } from "../../shared/json.ts";
import type { RunEventBody } from "../../shared/run/events.ts";
import type { Db } from "../platform/db/index.ts";
import { publishing } from "../platform/pubsub/pubsub.ts";
import type { ClaimId } from "./recovery.ts";
import { deltaLabelOf, RUN_CHANNELS } from "./run-change.ts";

interface Traced extends ClaimId {
  events: RunEventBody[];
}

/** False when the events were not stored: their run was locked, their claim is over, or the database is away. */
export type TraceWriter = (traced: Traced) => Promise<boolean>;

const GATHER_MS = 15;

/** Stores what all of a worker's stages are streaming with one statement, where each would take a transaction. */
export function createTraceWriter(db: Db): TraceWriter {
  const batches = new DataLoader<Traced, boolean>((batch) => storeBatch(db, batch), {
    cache: false,
    batchScheduleFn: (send) => setTimeout(send, GATHER_MS),
  });
  return (traced) => batches.load(traced).catch(() => false);
}

/** It waits for no lock, so it can lock many runs in any order. Locking a stage's row checks its claim afresh. */
async function storeBatch(db: Db, batch: readonly Traced[]): Promise<boolean[]> {
  const entries = batch.flatMap((traced, part) => traced.events.map((event) => ({ ...traced, part, event })));
  const { rows } = await sql<{ part: number }>`
    with entry as (
      select * from unnest(
        ${entries.map(({ part }) => part)}::integer[],
        ${entries.map(({ run_id }) => run_id)}::text[],
        ${entries.map(({ stage_id }) => stage_id)}::text[],
        ${entries.map(({ claim }) => claim)}::integer[],
        ${entries.map(({ event }) => stringifyJson(event))}::json[],
        ${entries.map(({ event }) => deltaLabelOf(event))}::text[]
      ) with ordinality as entry (part, run_id, stage_id, claim, body, delta_of, place)
    ),
    held as (
      select run_id, stage_id, claim from run_stages join runs on runs.id = run_stages.run_id
      where (run_id, stage_id, claim) in (select run_id, stage_id, claim from entry) and run_stages.status = 'running'
      for no key update skip locked
    ),
    kept as (
      select entry.*, row_number() over (partition by run_id order by place desc) - 1 as before_last
      from entry join held using (run_id, stage_id, claim)
    ),
    numbered as (
      update runs set last_seq = last_seq + added
      from (select run_id, count(*) as added from kept group by run_id) as counted
      where id = run_id returning id, last_seq
    ),
    stored as (
      insert into run_events (run_id, seq, body, delta_of)
      select run_id, last_seq - before_last, body, delta_of from kept join numbered on id = run_id
    )
    select part, ${publishing(RUN_CHANNELS.events, sql.ref("run_id"))} from kept
  `.execute(db);
  const stored = new Set(rows.map(({ part }) => part));
  return batch.map((_, part) => stored.has(part));
}
