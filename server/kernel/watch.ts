import DataLoader from "dataloader";
import { sql } from "kysely";
import type { RunEvent, RunEventBody } from "../../shared/run/events.ts";
import { type Db, isConnectionLoss } from "../platform/db/index.ts";
import type { PubSub } from "../platform/pubsub/index.ts";
import type { Services } from "../platform/rpc/index.ts";
import { RUN_CHANNELS, StoredDeltas } from "./changes.ts";

/** News is sent after its commit, so a process that dies between the two loses it. */
const POLL_MS = 5000;
const FIRST_LOOK_MS = 100;
const BATCH = 500;

/**
 * Yields at once, and then whenever there may be news of `id`, until `signal` aborts. News during a turn counts once.
 * For what `isNew`, and so has hardly had time to change, the first look is put off for a moment. It yields the news's
 * deltas where they are all of it.
 */
export async function* watchNews(
  pubsub: PubSub,
  channel: string,
  id: string,
  signal: AbortSignal,
  { isNew = false } = {},
): AsyncGenerator<RunEvent[] | undefined> {
  let hasNews = !isNew;
  let wake: (() => void) | undefined;
  let deltas: RunEvent[] | undefined;
  const hear = (detail?: unknown): void => {
    const earlier = hasNews ? deltas : [];
    const isKept = detail instanceof StoredDeltas && earlier !== undefined && earlier.length < BATCH;
    deltas = isKept ? [...earlier, ...detail.events] : undefined;
    hasNews = true;
    wake?.();
  };
  const stop = pubsub.subscribeTo(channel, id, hear);
  const poll = setInterval(hear, POLL_MS).unref();
  const firstLook = isNew ? setTimeout(hear, FIRST_LOOK_MS) : undefined;
  signal.addEventListener("abort", hear);
  try {
    for (;;) {
      if (!hasNews && !signal.aborted) await new Promise<void>((resolve) => (wake = resolve));
      if (signal.aborted) return;
      hasNews = false;
      yield deltas;
    }
  } finally {
    stop();
    clearInterval(poll);
    clearTimeout(firstLook);
    signal.removeEventListener("abort", hear);
  }
}

/** Whether a run has ended, or it or a child of it has stopped for a person and has no answer left to act on. */
export async function hasPaused(db: Db, runId: string): Promise<boolean> {
  const { rows } = await sql`
    select from runs where id = ${runId} and (ended_at is not null or exists (
      select from gates
      where gates.root_run_id = runs.root_run_id and runs.id in (run_id, gates.root_run_id) and gates.status = 'pending'
        and 'waiting' in (
          select status from run_stages as stage where (stage.run_id, stage.stage_id) = (gates.run_id, gates.stage_id)
          union all select status from run_frame_stages as frame
          where (frame.run_id, frame.stage_id) = (gates.run_id, split_part(gates.stage_id, '#', 1))
        )
        and not exists (select from signals where signals.run_id = gates.run_id and not is_seen)
    ))
  `.execute(db);
  return rows.length > 0;
}

/** The number of a run's last event. */
export async function lastSeqOf(db: Db, runId: string): Promise<number> {
  return (await db.selectFrom("leases").select("last_seq").where("id", "=", runId).executeTakeFirst())?.last_seq ?? 0;
}

interface Place {
  runId: string;
  after: number;
}

/**
 * A run's events after number `after`, in order and once each: those stored, then those to come. It goes on past
 * `done`, since a call that was broken off is charged after its run has ended.
 */
type FollowRun = (runId: string, after: number, signal: AbortSignal) => AsyncGenerator<RunEvent[]>;

/** The viewers whose runs change together are served by one query. */
export function runFollower({ db, pubsub }: Pick<Services, "db" | "pubsub">): FollowRun {
  const reads = new DataLoader<Place, RunEvent[]>((places) => eventsAfter(db, places), {
    cache: false,
    batchScheduleFn: setImmediate,
  });
  return async function* (runId, after, signal) {
    let seen = after;
    for await (const deltas of watchNews(pubsub, RUN_CHANNELS.events, runId, signal)) {
      const unseen = deltas?.filter(({ seq }) => seq > seen);
      if (unseen?.every(({ seq }, index) => seq === seen + index + 1)) {
        seen += unseen.length;
        if (unseen.length > 0) yield unseen;
        continue;
      }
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
    // There is news when the database is back.
    if (!isConnectionLoss(error)) throw error;
  }
  return events;
}
