import DataLoader from "dataloader";
import { sql } from "kysely";
import type { RunEvent, RunEventBody } from "../../../shared/run/events.ts";
import { RUN_CHANNELS } from "../../kernel/run-change.ts";
import { type Db, isConnectionLoss } from "../../platform/db/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { onEachRing } from "./on-each-ring.ts";

const BATCH = 500;

interface Place {
  runId: string;
  after: number;
}

/**
 * A run's events after number `after`, in order and once each: those stored, then those to come. It goes on past
 * `done`, since a call that was broken off is charged after its run has ended.
 */
type FollowRun = (runId: string, after: number, signal: AbortSignal) => AsyncGenerator<RunEvent[]>;

/** The viewers whose runs ring together are served by one query. */
export function runFollower({ db, pubsub }: Services): FollowRun {
  const reads = new DataLoader<Place, RunEvent[]>((places) => eventsAfter(db, places), {
    cache: false,
    batchScheduleFn: setImmediate,
  });
  return async function* (runId, after, signal) {
    let seen = after;
    for await (const _ of onEachRing(pubsub, RUN_CHANNELS.events, runId, signal)) {
      for (let more = true; more && !signal.aborted; ) {
        const events = await reads.load({ runId, after: seen });
        const last = events.at(-1);
        if (!last) break;
        yield events;
        seen = last.seq;
        more = events.length === BATCH;
      }
    }
  };
}

async function eventsAfter(db: Db, places: readonly Place[]): Promise<RunEvent[][]> {
  const events = places.map((): RunEvent[] => []);
  try {
    const { rows } = await sql<{ place: number; seq: number; body: RunEventBody; created_at: Date }>`
      select place, seq, body, created_at
      from unnest(${places.map(({ runId }) => runId)}::text[], ${places.map(({ after }) => after)}::integer[])
        with ordinality as viewer (id, seen, place),
      lateral (select * from run_events where run_id = id and seq > seen order by seq limit ${BATCH}) as event
      order by seq
    `.execute(db);
    for (const { place, seq, body, created_at } of rows) {
      events[place - 1]?.push({ ...body, seq, at: created_at.toISOString() });
    }
  } catch (error) {
    // The pubsub rings when the database is back.
    if (!isConnectionLoss(error)) throw error;
  }
  return events;
}
