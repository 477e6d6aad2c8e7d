import { type RawBuilder, sql } from "kysely";
import { stringifyJson } from "../../shared/json.ts";
import type { Wait } from "../../shared/run/decide.ts";
import type { RunEvent, RunEventBody } from "../../shared/run/events.ts";
import { isStageId, type Path, parsePath, pathIn, pathOf, WHOLE_STAGE } from "../../shared/run/path.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { putSmallBlobs, type SmallBlob } from "../platform/blobs/index.ts";
import { type Database, type Db, storableJson } from "../platform/db/index.ts";
import { toItem } from "./rows.ts";
import type { ArtifactRow, RunRow, StageRow, UnitRow } from "./tables.ts";

/** SQL that commits with a lease's changes, after them. It may be run again, if its transaction is cut off. */
export type Alongside = (trx: Db) => Promise<unknown>;

export interface StepRow {
  path: Path;
  name: string;
  /** As JSON. */
  value: string;
  /** `id` tells this payment from that of another pass at the same step. */
  usage: (Usage & { id: string }) | undefined;
}

/** Channels. Each carries a run's id. */
export const RUN_CHANNELS = {
  /** It has new events. */
  events: "run_events",
  /** A list would show it differently: its status has changed, or a gate's. */
  listed: "run_listed",
  /** One of its gates has opened or closed. */
  gates: "run_gates",
  /** It may have ended, or have stopped for a person. */
  paused: "run_paused",
} as const;

/** Everything that one commit stores for one lease. */
export class Changes {
  /** For a change to the run's own row. */
  run: RunRow | undefined;
  stages = new Set<StageRow>();
  readonly units = new Map<Path, UnitRow>();
  readonly steps: StepRow[] = [];
  readonly artifacts: ArtifactRow[] = [];
  readonly blobs: SmallBlob[] = [];
  events: RunEventBody[] = [];
  /** The paths whose stored token deltas are to go. A stage's stands for its items' too. */
  readonly droppedDeltas = new Set<Path>();
  /** Undefined deletes. */
  readonly waits = new Map<Path, Wait | undefined>();
  /** By `seq`: true marks a signal as seen, and false deletes it. */
  readonly signals = new Map<number, boolean>();
  readonly alongside: Alongside[] = [];
  /** Gives the lease up, to be taken again at once or at the next signal. */
  release: "due" | "idle" | undefined;
  /** It stores a step or an item, so the deaths so far were not in vain. */
  isProgress = false;
  /** Channel and payload, for after the commit. */
  readonly news = new Map<string, [string, string]>();
  /** Of its steps and blobs. */
  bytes = 0;

  /** Once it is stored: the number of the event before its own, and their time. */
  stored: { seq: number; at: Date } | undefined;

  /** The rows go on changing while the commit is on its way, and those changes belong to the next. */
  seal(): void {
    this.run &&= { ...this.run };
    this.stages = new Set([...this.stages].map((row) => ({ ...row })));
  }

  tell(channel: string, payload: string): void {
    this.news.set(`${channel} ${payload}`, [channel, payload]);
  }
}

/**
 * Token deltas that were just committed. They go with the news of them, so that viewers in this process need not read
 * them back.
 */
export class StoredDeltas {
  readonly events: RunEvent[];

  private constructor(events: RunEvent[]) {
    this.events = events;
  }

  /** Other events hold values that the run may go on changing. */
  static of({ events, stored }: Changes): StoredDeltas | undefined {
    if (!stored || !events.every(isDelta)) return undefined;
    const at = stored.at.toISOString();
    return new StoredDeltas(events.map((event, index) => ({ ...event, seq: stored.seq + index + 1, at })));
  }
}

/** The changes apply if the lease still has this epoch, and has not had this revision. */
export interface Commit {
  id: string;
  epoch: number;
  revision: number;
  changes: Changes;
}

/** `repeated`: an earlier try was committed, and its answer lost. `locked`: nothing is known yet. */
export type CommitResult = "stored" | "repeated" | "lost" | "locked";

/**
 * Stores the changes of many leases in one statement, all but their `alongside`. No lease may come twice. With
 * `skipLocked` it waits for no lease, and so can lock them in any order, and it fails rather than wait long for a blob.
 */
export async function storeChanges(db: Db, commits: Commit[], { skipLocked = false } = {}): Promise<CommitResult[]> {
  const given = rowsOf(commits, {
    id: ["text", ({ id }) => id],
    epoch: ["integer", ({ epoch }) => epoch],
    revision: ["integer", ({ revision }) => revision],
    added: ["integer", ({ changes }) => changes.events.length],
    release: ["text", ({ changes }) => changes.release],
    is_progress: ["boolean", ({ changes }) => changes.isProgress],
  });
  const held = sql`
    locked as (
      select given.*, leases.revision < given.revision as is_new, leases.epoch = given.epoch as is_mine
      from ${given} join leases using (id) for no key update of leases ${sql.raw(skipLocked ? "skip locked" : "")}
    ),
    held as (
      update leases set
        revision = locked.revision,
        last_seq = last_seq + added,
        worker_id = case when release is null then worker_id end,
        deaths = case when release is null and not is_progress then deaths else 0 end,
        due_at = case when release = 'due' then now() else due_at end
      from locked where leases.id = locked.id and is_mine and is_new
      returning leases.id, last_seq - added as seq, clock_timestamp() as at
    )`;
  const { rows } = await sql<{ id: string; is_mine: boolean; seq: number | null; at: Date | null }>`
    with ${sql.join([held, ...partsOf(commits)])}
    select id, is_mine, seq, at ${sql.raw(skipLocked ? ", set_config('lock_timeout', '100ms', true)" : "")}
    from locked left join held using (id)
  `.execute(db);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return commits.map(({ id, changes }) => {
    const row = byId.get(id);
    if (!row) return skipLocked ? "locked" : "lost";
    if (!row.is_mine) return "lost";
    if (row.seq === null || row.at === null) return "repeated";
    changes.stored = { seq: row.seq, at: row.at };
    return "stored";
  });
}

type Entry = Pick<Commit, "id" | "changes">;

/** The common table expressions that store what there is to store, for each `held (id, seq, at)`. */
export function partsOf(entries: Entry[]): RawBuilder<unknown>[] {
  return PARTS.flatMap((part) => part(entries) ?? []);
}

/** One kind of row: where `Changes` has them, and the expression that stores any number. */
function part<Row>(
  select: (changes: Changes, id: string) => Row[],
  store: (rows: Row[]) => RawBuilder<unknown>,
): (entries: Entry[]) => RawBuilder<unknown> | undefined {
  return (entries) => {
    const rows = entries.flatMap(({ id, changes }) => select(changes, id));
    return rows.length > 0 ? store(rows) : undefined;
  };
}

// biome-ignore format: a list of names
const STAGE_COLUMNS = [
  "status", "produced", "wake_at", "rate_limits", "starts", "deaths", "pinned", "reuse_key", "uses", "goal_expanded",
  "response", "facts", "items", "usage", "error", "duration_ms", "started_at", "claimed_at",
];

// biome-ignore format: lists of names
const COLUMNS = {
  run_stages: STAGE_COLUMNS,
  run_frame_stages: STAGE_COLUMNS,
  run_units: ["status", "attempt", "spent_ms", "key_root", "fingerprint", "label", "error"],
  waits: ["subjects", "wake_at", "keeps_place", "in_doubt"],
  artifacts: [
    "id", "run_id", "stage_id", "item", "def_id", "def_uid", "role", "gate_id", "revision_of", "format", "name", "mime",
    "size", "rows", "blob_hash", "languages",
  ].join(),
};

const PARTS = [
  part(
    ({ run }) => (run ? [run] : []),
    (runs) => sql`run as (
      update runs set (status, usage, error, left_out, ended_at) =
        (given.status, given.usage, given.error, given.left_out, given.ended_at)
      from ${rowsOf(runs, {
        id: ["text", ({ id }) => id],
        status: ["text", ({ status }) => status],
        usage: ["json", ({ usage }) => JSON.stringify(usage)],
        error: ["json", ({ error }) => error && JSON.stringify(error)],
        left_out: ["integer", ({ left_out }) => left_out],
        ended_at: ["timestamptz", ({ ended_at }) => ended_at],
      })} join held using (id) where runs.id = given.id
    )`,
  ),
  part(
    ({ stages }) => [...stages].filter(({ stage_id }) => isStageId(stage_id)),
    (stages) => upsert("run_stages", "run_id, stage_id", stages),
  ),
  part(
    ({ stages }) => [...stages].filter(({ stage_id }) => !isStageId(stage_id)),
    (stages) => upsert("run_frame_stages", "run_id, stage_id", stages),
  ),
  part(
    ({ units }) => [...units.values()],
    (units) => upsert("run_units", "run_id, stage_id, item", units),
  ),
  part(
    ({ waits }, run_id) => [...waits].flatMap(([path, wait]) => (wait ? toWaitRow(run_id, path, wait) : [])),
    (waits) => upsert("waits", "run_id, path", waits),
  ),
  part(
    ({ waits }, id) => [...waits].flatMap(([path, wait]) => (wait ? [] : { id, path })),
    (paths) => sql`woken as (
      delete from waits using ${pathRows(paths)} join held using (id) where (run_id, waits.path) = (id, given.path)
    )`,
  ),
  part(
    ({ signals }, id) => [...signals].map(([seq, isKept]) => ({ id, seq, isKept })),
    (signals) => sql`received as (
      select given.seq, is_kept from ${rowsOf(signals, {
        id: ["text", ({ id }) => id],
        seq: ["bigint", ({ seq }) => seq],
        is_kept: ["boolean", ({ isKept }) => isKept],
      })} join held using (id)
    ),
    seen as (update signals set is_seen = true from received where signals.seq = received.seq and is_kept),
    used as (delete from signals using received where signals.seq = received.seq and not is_kept)`,
  ),
  part(
    ({ steps }, id) => steps.map((step) => ({ id, ...step })),
    (steps) => sql`step as (
      insert into steps (lease_id, path, name, value, usage) select given.* from ${rowsOf(steps, {
        id: ["text", ({ id }) => id],
        path: ["text", ({ path }) => path],
        name: ["text", ({ name }) => name],
        value: ["json", ({ value }) => value],
        usage: ["json", ({ usage }) => usage && JSON.stringify(usage)],
      })} join held using (id) on conflict do nothing
    )`,
  ),
  part(({ blobs }) => blobs, putSmallBlobs),
  part(
    ({ artifacts }) => artifacts,
    (artifacts) => sql`artifact as (
      insert into artifacts (${sql.raw(COLUMNS.artifacts)})
      select ${sql.raw(COLUMNS.artifacts)} from ${recordsOf("artifacts", artifacts)}
    )`,
  ),
  part(
    ({ droppedDeltas }, id) => [...droppedDeltas].map((path) => ({ id, path: deltaLabel(path) })),
    (labels) => sql`delta as (
      delete from run_events using ${pathRows(labels)} join held using (id)
      where run_id = id and delta_of is not null and (delta_of = path or (right(path, 1) = ':' and delta_of ^@ path))
    )`,
  ),
  part(
    ({ events }, id) => events.map((event, index) => ({ id, event, place: index + 1 })),
    (events) => sql`event as (
      insert into run_events (run_id, seq, body, delta_of, created_at)
      select id, seq + place, body, delta_of, at from ${rowsOf(events, {
        id: ["text", ({ id }) => id],
        place: ["integer", ({ place }) => place],
        body: ["json", ({ event }) => stringifyJson(event)],
        delta_of: ["text", ({ event }) => (isDelta(event) ? deltaLabel(pathOfTrace(event)) : null)],
      })} join held using (id)
    )`,
  ),
  part(
    ({ events }, id) => (events.some(isSearchable) ? [id] : []),
    (ids) => sql`unindexed as (insert into unindexed_runs (run_id) select id from held where id = any(${ids}))`,
  ),
];

/**
 * Rows as the relation `given`. The limit is there for the planner, which then expects one row, and so joins by index
 * even in a plan that it made while the tables were small.
 */
function rowsOf<Row>(rows: Row[], columns: Record<string, [string, (row: Row) => unknown]>): RawBuilder<unknown> {
  const arrays = Object.values(columns).map(([type, read]) => sql`${rows.map(read)}::${sql.raw(type)}[]`);
  return sql`(
    select * from unnest(${sql.join(arrays)}) as given (${sql.raw(Object.keys(columns).join())})
    fetch first ${rows.length} rows only
  ) as given`;
}

function pathRows(rows: { id: string; path: string }[]): RawBuilder<unknown> {
  return rowsOf(rows, { id: ["text", ({ id }) => id], path: ["text", ({ path }) => path] });
}

function recordsOf(table: string, rows: unknown[]): RawBuilder<unknown> {
  const json = storableJson(rows);
  return sql`json_populate_recordset(null::${sql.raw(table)}, ${json}) where run_id = any(array(select id from held))`;
}

function upsert(table: Exclude<keyof typeof COLUMNS, "artifacts">, key: string, rows: unknown[]): RawBuilder<unknown> {
  const set = COLUMNS[table].map((column) => `${column} = excluded.${column}`).join();
  return sql`${sql.raw(`new_${table}`)} as (
    insert into ${sql.raw(table)} select * from ${recordsOf(table, rows)}
    on conflict (${sql.raw(key)}) do update set ${sql.raw(set)}
  )`;
}

function toWaitRow(run_id: string, path: Path, { subjects, wakeAt, keepsPlace, inDoubt }: Wait): Database["waits"] {
  const wake_at = wakeAt === null ? null : new Date(wakeAt);
  return { run_id, path, subjects, wake_at, keeps_place: keepsPlace, in_doubt: inDoubt };
}

export type TraceEvent = Extract<RunEventBody, { type: "trace" }>;

export type DeltaEvent = Extract<TraceEvent, { kind: "delta" }>;

export function isDelta(event: RunEventBody): event is DeltaEvent {
  return event.type === "trace" && event.kind === "delta";
}

export function pathOfTrace({ iteration, stage_id, item }: TraceEvent): Path {
  return pathOf(pathIn(iteration, stage_id), item ?? WHOLE_STAGE);
}

/** As `run_events.delta_of` has it. */
function deltaLabel(path: Path): string {
  const { stagePath, item } = parsePath(path);
  return `${stagePath}:${toItem(item) ?? ""}`;
}

function isSearchable(event: RunEventBody): boolean {
  return (event.type === "artifact" && !event.iteration) || (event.type === "status" && event.status === "pending");
}
