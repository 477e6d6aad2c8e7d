import { sql } from "kysely";
import type { Change, RunState, Wait } from "../../shared/run/decide.ts";
import type { RunEventBody, TraceEntry } from "../../shared/run/events.ts";
import {
  type IterationStep,
  isFrameId,
  type Path,
  parsePath,
  pathIn,
  pathOf,
  placeOf,
  splitPath,
  stepsTo,
  WHOLE_STAGE,
} from "../../shared/run/path.ts";
import { preview, previewArguments } from "../../shared/run/preview.ts";
import { addUsage, type Usage } from "../../shared/run/usage.ts";
import type { SmallBlob } from "../platform/blobs/index.ts";
import type { Database, Db } from "../platform/db/index.ts";
import { type Changes, type DeltaEvent, isDelta, pathOfTrace, RUN_CHANNELS, type TraceEvent } from "./changes.ts";
import { findRun } from "./queries/views.ts";
import { toArtifact, toItem, toStageLog, workedMs } from "./rows.ts";
import { type ArtifactPlace, type NewArtifact, toArtifactRow } from "./run-artifacts.ts";
import type { ArtifactRow, RunRow, SignalRow, StageRow, StoredFacts } from "./tables.ts";

/** How much of a run's output is kept at hand for its later stages. */
const KEPT_BYTES = 256 * 1024;

export interface RunRows {
  run: RunRow;
  stages: StageRow[];
  /** Its stages' outputs and its form's files. */
  artifacts: ArtifactRow[];
  waits: Database["waits"][];
}

/**
 * A run in memory, for whoever holds its lease. Each change is made here at once, and noted for the next commit
 * together with the events that tell viewers of it.
 */
export class RunRecord implements RunState {
  readonly run: RunRow;
  readonly answeredFields: readonly string[];
  /** By path. Those of an iteration are here only while it is worked on. */
  readonly stages: Map<Path, StageRow>;
  readonly waits = new Map<Path, Wait>();
  readonly signals = new Set<string>();
  /** Where changes are noted. */
  target: { readonly changes: Changes };
  /** By the path of their stage, a dot, and their id. */
  readonly #outputs = new Map<string, ArtifactRow>();
  /** The stored signals that are in `signals`, by subject. */
  readonly #signalRows = new Map<string, number[]>();
  readonly #received = new Set<number>();
  readonly #blobs = new Map<string, Uint8Array>();
  #keptBytes = 0;
  #lastMoment = 0;
  /** For each path that has streamed, the commit that its first deltas went into. */
  readonly #streams = new Map<Path, Changes>();

  constructor(target: { readonly changes: Changes }, { run, stages, artifacts, waits }: RunRows) {
    this.target = target;
    this.run = run;
    this.answeredFields = Object.keys(run.input);
    this.stages = new Map();
    this.load(stages, artifacts);
    for (const { path, subjects, wake_at, keeps_place, in_doubt } of waits)
      this.waits.set(path, {
        subjects,
        wakeAt: wake_at?.getTime() ?? null,
        keepsPlace: keeps_place,
        inDoubt: in_doubt,
      });
  }

  get changes(): Changes {
    return this.target.changes;
  }

  stage(id: string): StageRow {
    const row = this.stages.get(id);
    if (!row) throw new Error(`Run ${this.run.id} has no stage ${id}.`);
    return row;
  }

  output(stagePath: Path, id: string): ArtifactRow | undefined {
    return this.#outputs.get(`${stagePath}.${id}`);
  }

  /** Takes rows that are stored already, or that need not be until they change. */
  load(stages: StageRow[], outputs: ArtifactRow[] = []): void {
    for (const row of stages) this.stages.set(row.stage_id, row);
    for (const row of outputs) this.#outputs.set(`${row.stage_id}.${row.def_id}`, row);
  }

  unload(paths: Iterable<Path>): void {
    for (const path of paths) {
      for (const id of this.stages.get(path)?.produced ?? []) this.#outputs.delete(`${path}.${id}`);
      this.stages.delete(path);
    }
  }

  /** The bytes of a small output, which may not be committed yet. */
  blob(hash: string): Uint8Array | undefined {
    return this.#blobs.get(hash);
  }

  /** Now, but later than the last time that it was asked, for rows that are listed by their time. */
  nextMoment(): Date {
    this.#lastMoment = Math.max(Date.now(), this.#lastMoment + 1);
    return new Date(this.#lastMoment);
  }

  emit(event: RunEventBody): void {
    const { changes, run } = this;
    changes.events.push(event);
    for (const channel of channelsOf(event)) changes.tell(channel, run.id);
    if (event.type === "stage_log" && event.status === "waiting") this.#tellPaused();
    if (this.#mayChangeSleep(event)) changes.tell(RUN_CHANNELS.listed, run.id);
  }

  /** Lists tell a run that sleeps from one that works. It falls asleep when its last working stage stops. */
  #mayChangeSleep(event: RunEventBody): boolean {
    if (event.type === "trace") return event.kind === "wait_ended";
    if (event.type !== "stage_log" || event.iteration || event.status === "running") return false;
    return event.status === "waiting" || this.waits.size > 0;
  }

  updateRun(values: Partial<Pick<RunRow, "status" | "usage" | "error" | "left_out" | "ended_at">>): void {
    this.changes.run = Object.assign(this.run, values);
    if (values.status) this.emit({ type: "status", status: values.status });
  }

  /** `isShown: false` is for what a stage's log does not have. In a loop, the stage's summing-up follows its latest round. */
  updateStage(path: Path, values: Partial<StageRow>, { isShown = true } = {}): void {
    const row = Object.assign(this.stage(path), values);
    this.changes.stages.add(row);
    const isFrame = isFrameId(splitPath(path).id);
    if (isFrame && values.status === "waiting") this.#tellPaused();
    if (isShown && !isFrame) this.emit({ type: "stage_log", ...toStageLog(row) });
    const summary = this.#summaryOf(path);
    if (summary?.step.isRound)
      this.updateStage(summary.row.stage_id, following(summary.row, row, summary.step), { isShown });
  }

  addFacts(path: Path, facts: StoredFacts): void {
    this.updateStage(path, { facts: { ...this.stage(path).facts, ...facts } }, { isShown: false });
  }

  addUsage(path: Path, usage: Usage): void {
    this.updateRun({ usage: addUsage(this.run.usage, usage) });
    this.#addUp(path, (row) => ({ usage: addUsage(row.usage, usage) }));
  }

  /** Changes a stage's status, and counts the time that it has worked since it started. */
  setStatus(path: Path, values: Partial<StageRow> & Pick<StageRow, "status">): void {
    const row = this.stage(path);
    const now = new Date();
    const worked = workedMs(row) - row.duration_ms;
    if (worked > 0)
      for (const each of this.#withSummaries(path))
        this.changes.stages.add(Object.assign(each, { duration_ms: each.duration_ms + worked }));
    const start = values.status === "running" && {
      starts: row.starts + 1,
      started_at: row.started_at ?? now,
      claimed_at: now,
    };
    this.updateStage(path, { ...values, ...start });
  }

  #addUp(path: Path, change: (row: StageRow) => Partial<StageRow>): void {
    const rows = this.#withSummaries(path);
    for (const row of rows) this.changes.stages.add(Object.assign(row, change(row)));
    for (const row of rows) this.emit({ type: "stage_log", ...toStageLog(row) });
  }

  #withSummaries(path: Path): StageRow[] {
    const summary = this.#summaryOf(path);
    return [this.stage(path), ...(summary ? this.#withSummaries(summary.row.stage_id) : [])];
  }

  /** The row that sums up a stage's parts in the iterations of its innermost frame. */
  #summaryOf(path: Path): { row: StageRow; step: IterationStep } | undefined {
    const { iteration, id } = splitPath(path);
    const step = isFrameId(id) ? undefined : stepsTo(iteration).at(-1);
    const row = step && this.stages.get(pathIn(splitPath(iteration).iteration, id));
    return row && { row, step };
  }

  /** Returns their ids. */
  addArtifacts(place: Omit<ArtifactPlace, "run_id">, newArtifacts: (NewArtifact & { item?: number })[]): string[] {
    return newArtifacts.map((made) => {
      const row = toArtifactRow({ run_id: this.run.id, ...place }, made);
      this.changes.artifacts.push(row);
      const isOutput = place.role === "output" || place.role === "inner";
      if (isOutput || place.role === "input") this.load([], [row]);
      if (isOutput) this.emit({ type: "artifact", ...toArtifact(row) });
      return row.id;
    });
  }

  addBlob(blob: SmallBlob): void {
    const { changes } = this;
    changes.blobs.push(blob);
    changes.bytes += blob.bytes.length;
    if (this.#keptBytes + blob.bytes.length > KEPT_BYTES) return;
    this.#keptBytes += blob.bytes.length;
    this.#blobs.set(blob.hash, blob.bytes);
  }

  trace(stagePath: Path, item: number, entry: TraceEntry): void {
    const { stage_id, iteration } = placeOf(stagePath);
    const event: TraceEvent = { type: "trace", stage_id, iteration, item: toItem(item), ...shortened(entry) };
    if (isDelta(event)) this.#addDelta(event);
    else this.emit(event);
  }

  /** Token deltas in a row become one. */
  #addDelta(event: DeltaEvent): void {
    const { changes } = this;
    const path = pathOfTrace(event);
    if (!this.#streams.has(path)) this.#streams.set(path, changes);
    const last = changes.events.findLast((each) => each.type === "trace" && pathOfTrace(each) === path);
    if (event.restart || !last || !isDelta(last)) {
      this.emit(event);
    } else {
      last.text += event.text;
      last.reasoning += event.reasoning;
    }
  }

  /** Deletes the deltas of one item, or of a whole stage, once the whole message is stored or will never come. */
  dropDeltas(stagePath: Path, item: number = WHOLE_STAGE): void {
    const { changes } = this;
    for (const [path, firstIn] of this.#streams) {
      if (item === WHOLE_STAGE ? parsePath(path).stagePath !== stagePath : path !== pathOf(stagePath, item)) continue;
      this.#streams.delete(path);
      changes.events = changes.events.filter((event) => !isDelta(event) || pathOfTrace(event) !== path);
      if (firstIn !== changes) changes.droppedDeltas.add(path);
    }
  }

  /** Applies the charges among stored signals, and returns the subjects of the others that are new to it. */
  receive(rows: SignalRow[]): string[] {
    const subjects: string[] = [];
    for (const { seq, subject, charge, is_seen } of rows) {
      if (this.#received.has(seq)) continue;
      this.#received.add(seq);
      if (!is_seen) this.#tellPaused();
      if (charge) {
        this.addUsage(subject, charge);
        this.changes.signals.set(seq, false);
      } else {
        this.#signalRows.set(subject, [...(this.#signalRows.get(subject) ?? []), seq]);
        subjects.push(subject);
      }
    }
    return subjects;
  }

  /** For the changes that are not to a stage. */
  apply(change: Exclude<Change, { type: "stage" }>): void {
    if (change.type === "wait") {
      if (change.wait) this.waits.set(change.path, change.wait);
      else this.waits.delete(change.path);
      this.changes.waits.set(change.path, change.wait);
      return;
    }
    for (const seq of this.#signalRows.get(change.subject) ?? []) this.changes.signals.set(seq, change.isKept);
    if (change.isKept) this.signals.add(change.subject);
    else for (const known of [this.signals, this.#signalRows]) known.delete(change.subject);
  }

  #tellPaused(): void {
    for (const id of [this.run.id, this.run.root_run_id]) this.changes.tell(RUN_CHANNELS.paused, id);
  }
}

/** What a stage in a loop shows of its part in a round. Its artifacts become its own only when the loop ends. */
function following(summary: StageRow, part: StageRow, { number }: IterationStep): Partial<StageRow> {
  const { status, goal_expanded, response, items, error, wake_at, facts } = part;
  const at = facts?.at ?? (part.produced.length > 0 ? part.stage_id : summary.facts?.at);
  const started_at = summary.started_at ?? part.started_at;
  return { status, goal_expanded, response, items, error, wake_at, started_at, facts: { round: number, ...facts, at } };
}

export function channelsOf({ type }: RunEventBody): string[] {
  const { events, listed, gates, paused } = RUN_CHANNELS;
  if (type === "human_gate") return [events, gates, listed];
  if (type === "status") return [events, listed];
  return type === "done" ? [events, paused] : [events];
}

/** Only the holder of the lease may rely on these being of one moment. Undefined for a run that has been deleted. */
export async function loadRun(db: Db, id: string): Promise<RunRows | undefined> {
  const run = await findRun(db, id);
  if (!run) return undefined;
  const { rows: stages } = await sql<StageRow>`
    select * from run_stages where run_id = ${id}
    union all select * from run_frame_stages where run_id = ${id} and strpos(stage_id, '/') = 0
    order by position
  `.execute(db);
  const artifacts = await db
    .selectFrom("artifacts")
    .selectAll()
    .where("run_id", "=", id)
    .where("role", "in", ["output", "input"])
    .execute();
  const hasBegun = stages.some(({ starts }) => starts > 0);
  const waits = hasBegun ? await db.selectFrom("waits").selectAll().where("run_id", "=", id).execute() : [];
  return { run, stages, artifacts, waits };
}

export function loadStages(db: Db, runId: string): Promise<StageRow[]> {
  return db.selectFrom("run_stages").selectAll().where("run_id", "=", runId).orderBy("position").execute();
}

/** The journal and the artifacts have the whole text. */
function shortened(entry: TraceEntry): TraceEntry {
  switch (entry.kind) {
    case "goal":
      return { ...entry, text: preview(entry.text) };
    case "reply":
      return { ...entry, text: preview(entry.text), reasoning: preview(entry.reasoning) };
    case "tool":
      return { ...entry, arguments: previewArguments(entry.arguments), result: preview(entry.result) };
    default:
      return entry;
  }
}
