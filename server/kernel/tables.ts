import type { ColumnType, Generated, Selectable } from "kysely";
import type { AppDefinition } from "../../shared/app/definition.ts";
import type { FormInput } from "../../shared/app/field.ts";
import type { ModelChoice } from "../../shared/app/model-choice.ts";
import type { Json } from "../../shared/json.ts";
import type { RunEventBody, TraceEntry } from "../../shared/run/events.ts";
import type { Path } from "../../shared/run/path.ts";
import type { StageFacts } from "../../shared/run/plan.ts";
import type { Effect, Gate, RunStatus, StageLog, StageStatus, Unmet } from "../../shared/run/run.ts";
import type { RunError } from "../../shared/run/run-error.ts";
import type { RunFile } from "../../shared/run/run-title.ts";
import type { Trigger } from "../../shared/run/trigger.ts";
import type { Usage } from "../../shared/run/usage.ts";
import type { Variables } from "../../shared/variables.ts";
import type { StoredContent } from "../platform/content/index.ts";

type Document<T> = ColumnType<T, string, string>;
type OptionalDocument<T> = ColumnType<T | null, string | null | undefined, string | null>;

/** Something that a stage used and that can change without its App, as it was then. */
export type Resource =
  | { kind: "skill"; id: string; revision: string }
  /** `second` marks the stage's `fallback`, which is listed only if it was asked. */
  | { kind: "model"; choice: ModelChoice; origin: string; second?: true }
  /** `as_tool`: a model was told its name, its description and its form. */
  | { kind: "app"; id: string; version: number; as_tool?: true }
  /** For a child run or a check run. With no `name`, it stands for all the variables. */
  | { kind: "variable"; name?: string; fingerprint: string };

/** A stage as a whole, or one item of its `for_each`. */
interface UnitKey {
  run_id: string;
  /** Its path, which for a stage in no frame is its id. */
  stage_id: Path;
  item: number;
}

interface RunsTable {
  id: string;
  app_id: string;
  /** Null for a test run of the draft, which has a row in `run_snapshots`. */
  app_version: number | null;
  runner_id: string;
  /** Who started it by hand, where that is not its runner: an editor of the App whose it is, or a removed member. */
  started_by: string | null;
  trigger: Trigger;
  /** The schedule, trigger or public link that it is counted under. Its child runs and its real re-runs have the same. */
  automation_id: string | null;
  status: Generated<RunStatus>;
  input: Document<FormInput>;
  title: string | null;
  /** Null until the indexer has come to a run that was stored before runs had titles. */
  files: OptionalDocument<RunFile[]>;
  is_test: boolean;
  dry_run: boolean;
  /** Its input is a visitor's and its runner is the App's owner, so it gets no connects and no private hosts. */
  is_public: Generated<boolean>;
  /** The providers whose connects it was let use when it was created. */
  connects: Generated<string[]>;
  /** By provider, the grants whose shared connects stand in for the runner's own. */
  shared_grants: OptionalDocument<Record<string, string>>;
  /** It was unfinished in a backup, or is a child of such a run, so the original may have made its writes. */
  is_restored: Generated<boolean>;
  /** The removed member whose run it was, or its root was. */
  inherited_from: string | null;
  /** An agent above it asks before each write, and so does every stage of this run. */
  approve_writes: Generated<boolean>;
  max_items: number | null;
  /** The working time that the parent's stage allows this child run. */
  time_limit_ms: number | null;
  error: OptionalDocument<RunError>;
  /** How many items failed and were left out of its results, those of its child runs included. */
  left_out: Generated<number>;
  usage: Document<Usage>;
  /** Of a child run: how much of its usage its parent's stage has taken in. */
  counted_usage: OptionalDocument<Usage>;
  prior_run_id: string | null;
  parent_run_id: string | null;
  parent_stage_id: string | null;
  parent_item: number | null;
  /** Names the parent's stage and item, and stays the same across its retries and re-runs. Null for an agent's call. */
  parent_key: string | null;
  root_run_id: string;
  /** The App of each run from the root down to this one. */
  app_lineage: string[];
  /** The Apps whose webhooks led to this run, in order. */
  fed_by: Generated<string[]>;
  idempotency_key: string | null;
  request_hash: string | null;
  /** Signs the addresses of its callbacks. Null for a run that waits for none. */
  callback_secret: string | null;
  /** The variables that it and the Apps below it read, as they were when it began. Null where they read none. */
  vars: OptionalDocument<Variables>;
  created_at: Generated<Date>;
  ended_at: Date | null;
}

/** A service has told a run to wait. */
export interface RateLimit {
  service: string;
  until: number;
  /** How many waits in a row have ended in another refusal. */
  rounds: number;
  message: string;
}

export interface StoredFacts extends StageFacts {
  /** Of a loop, and of each of its stages: the latest round. */
  round?: number;
  /** Of a stage in a loop: the path at which it last produced anything. */
  at?: Path;
  /** How many items were left out within it: by the stages of its frame, by the Apps that its agent called, or by its child runs if it is in a frame. */
  left_out?: number;
  /** Of a group: for each of its stages, the best that any item has made of it. */
  outcomes?: Record<string, { status: StageStatus; error: RunError | null; unmet?: Unmet }>;
  /** Of a group in a re-run: the items that it brought along are where the list now has them. */
  in_order?: boolean;
  /** Of a loop's last stage: what the loop went on without, at its limit. In a group, for any item. A child run's is its stage's too. */
  unmet?: Unmet;
  /** A test of another stage leaves it out. */
  omitted?: boolean;
}

/**
 * `run_stages` has each stage of the App once, by id. `run_frame_stages` has, by path, each frame and each stage's part
 * in an iteration. The row of a stage in the iteration around its frame sums those parts up.
 */
interface RunStagesTable {
  run_id: string;
  stage_id: Path;
  stage_uid: string;
  position: number;
  status: Generated<StageStatus>;
  /** The ids of the artifacts that it has. */
  produced: Generated<string[]>;
  /** For its log: the earliest time that one of its waits has. */
  wake_at: Date | null;
  rate_limits: OptionalDocument<RateLimit[]>;
  /** How often it has been started: it is again after each wait, hand-over and death. */
  starts: Generated<number>;
  /** Workers that died while it ran, since it last made progress. */
  deaths: Generated<number>;
  /** The run id that goes into its effects' keys. */
  key_root: string;
  pinned: Generated<boolean>;
  /** Of a stage that completed in a check: all that its result depends on. */
  reuse_key: string | null;
  /** Null for a stage that was stored before these were recorded. */
  uses: OptionalDocument<Resource[]>;
  goal_expanded: string | null;
  response: string | null;
  facts: OptionalDocument<StoredFacts>;
  items: OptionalDocument<NonNullable<StageLog["items"]>>;
  usage: Document<Usage>;
  error: OptionalDocument<RunError>;
  duration_ms: Generated<number>;
  started_at: Date | null;
  /** When its latest start was. */
  claimed_at: Date | null;
}

/** A unit with no row is on its first attempt. */
interface RunUnitsTable extends UnitKey {
  status: "pending" | "completed" | "failed";
  attempt: number;
  /** Working time of this attempt before its last gate. */
  spent_ms: number;
  key_root: string;
  /** A hash of what the item was given; a re-run reuses its result only for the same. */
  fingerprint: string | null;
  /** An item's file name, or which rows its batch has. */
  label: string | null;
  error: OptionalDocument<RunError>;
}

/** One for each run and each chat that has had a turn. All that changes with each commit is here, and not in `runs`. */
interface LeasesTable {
  /** That of its run or chat. */
  id: string;
  /** What a worker runs under it. */
  program: string;
  /** Whose turn it takes: see `Slots`. */
  queue: string;
  /** It is deleted with one of these. */
  run_id: string | null;
  chat_id: string | null;
  /** Rises each time that it is taken or revoked. Only the holder of the latest may write. */
  epoch: Generated<number>;
  /** How many commits this epoch has had, so that one whose answer was lost is not applied twice. */
  revision: Generated<number>;
  worker_id: string | null;
  /** From when a worker should take it. */
  due_at: Date | null;
  /** Holders that have died in a row. */
  deaths: Generated<number>;
  /** The number of its run's last event. */
  last_seq: Generated<number>;
}

/** What has ended a wait stage from outside, or has closed its callback. The first to be stored stands. */
interface WaitEndsTable {
  run_id: string;
  path: Path;
  cause: Extract<TraceEntry, { kind: "wait_ended" }>["cause"];
  decided_by: string | null;
  /** A callback's body, as JSON. */
  event: string | null;
}

interface SignalsTable {
  seq: Generated<number>;
  run_id: string;
  /** The gate or child run that has ended, or the stage that `charge` is for. */
  subject: string;
  charge: OptionalDocument<Usage>;
  /** Its run has received it, and keeps it for a wait that is yet to come. */
  is_seen: Generated<boolean>;
}

interface RunEffectsTable extends UnitKey {
  key: string;
  tool: string;
  arguments: Document<Json>;
  status: Effect["status"];
  /** New for each time that it is sent. */
  send_id: string;
  result: OptionalDocument<Json>;
  inherited: Generated<boolean>;
  /** The attempt that made the call, or 0 for an earlier run. */
  attempt: number;
  /** Hashes of what its stage and its item were given. Null where that is not known. */
  inputs: string | null;
  item_fingerprint: string | null;
  /**
   * Of an agent's call of an App that may write. It is no write itself, and stands for those of its latest child run:
   * it has `failed` once that is known to have made none.
   */
  child_app_id: string | null;
  child_run_id: string | null;
  /** A child run made it. A re-run keeps a copy, to tell of it. */
  in_child: Generated<boolean>;
  created_at: Generated<Date>;
}

/** What an executor needs to come to a write again. It is stored before the write is sent or put to a person. */
interface RunWriteMemosTable extends UnitKey {
  key: string;
  attempt: number;
  memo: Document<Json>;
  position: number;
}

interface RunEventsTable {
  run_id: string;
  seq: number;
  body: Document<RunEventBody>;
  /** Set on token deltas, which are deleted together. */
  delta_of: string | null;
  created_at: Generated<Date>;
}

/** Whom a review is for. A name is an address or a group's id. */
export interface GateRouting {
  /** By its stage. With none, it is for the runner. */
  named: string[];
  runner_may_review?: boolean;
  /** It had fallen to its runner under an earlier release, and is for nobody until it is passed on. */
  is_held?: boolean;
  remind_every_ms?: number;
  /** Until it has happened. */
  pass_on?: { at: string; to: string[] };
  /** `by` is null where its time had come. With `keep`, those who had it keep it. */
  passes: { at: string; by: string | null; to: string[]; keep: boolean }[];
}

interface GatesTable extends UnitKey {
  id: string;
  root_run_id: string;
  name: string;
  kind: Gate["kind"];
  status: Generated<Gate["status"]>;
  message: string;
  call: OptionalDocument<NonNullable<Gate["call"]>>;
  reviewer_ids: string[];
  /** Null for a gate that simply waits for its runner. */
  routing: OptionalDocument<GateRouting>;
  /** Who has it in the place of someone whom it is for. */
  stand_in: "heir" | "editors" | "admins" | "nobody" | null;
  /** When its reviewers are next to be worked out. */
  route_at: Date | null;
  remind_at: Date | null;
  /** Someone may have a notice of it, to be taken back once it has closed. */
  is_announced: Generated<boolean>;
  response: string | null;
  decided_by: string | null;
  created_at: Generated<Date>;
  expires_at: Date | null;
  closed_at: Date | null;
}

interface ArtifactsTable extends UnitKey, StoredContent {
  id: string;
  def_id: string;
  def_uid: string;
  /**
   * `output`: of a stage. `input`: of a file field. `item`: of one item. `pin`: waiting to stand in for an output.
   * `shown` and `edit`: what a gate showed, and what the reviewer made of it. `revision`: an edited copy of an output.
   * `source`: an uploaded file that a gate's rows came from. `inner`: of a stage in one iteration of a frame.
   */
  role: "output" | "inner" | "input" | "item" | "pin" | "shown" | "edit" | "revision" | "source";
  revision_of: string | null;
  gate_id: string | null;
  created_at: Generated<Date>;
}

declare module "../platform/db/database.ts" {
  interface Database {
    runs: RunsTable;
    run_snapshots: { run_id: string; definition: Document<AppDefinition> };

    /** The indexer's queue. It has no unique key and no foreign key, so adding to it never waits. */
    unindexed_runs: { seq: Generated<number>; run_id: string };
    run_stages: RunStagesTable;

    run_frame_stages: RunStagesTable;
    run_units: RunUnitsTable;
    leases: LeasesTable;
    steps: { lease_id: string; path: Path; name: string; value: Document<unknown>; usage: OptionalDocument<Usage> };
    waits: {
      run_id: string;
      path: Path;
      subjects: string[];
      wake_at: Date | null;
      keeps_place: boolean;
      in_doubt: boolean;
    };
    wait_ends: WaitEndsTable;
    signals: SignalsTable;
    run_effects: RunEffectsTable;
    run_write_memos: RunWriteMemosTable;
    run_events: RunEventsTable;
    gates: GatesTable;
    artifacts: ArtifactsTable;

    workers: { id: string; job_pools: string[]; beat_at: Date; about: OptionalDocument<Json> };
  }
}

export type LeaseRow = Selectable<LeasesTable>;
export type WaitEndRow = Selectable<WaitEndsTable>;
export type SignalRow = Selectable<SignalsTable>;
export type RunRow = Selectable<RunsTable>;
export type StageRow = Selectable<RunStagesTable>;
export type UnitRow = Selectable<RunUnitsTable>;
export type EffectRow = Selectable<RunEffectsTable>;
export type GateRow = Selectable<GatesTable>;
export type ArtifactRow = Selectable<ArtifactsTable>;
