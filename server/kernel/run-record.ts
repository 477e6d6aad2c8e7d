import type { Change, RunState, Wait } from "../../shared/run/decide.ts";
import type { RunEventBody, TraceEntry } from "../../shared/run/events.ts";
import { type Path, parsePath, pathOf, WHOLE_STAGE } from "../../shared/run/path.ts";
import { preview, previewArguments } from "../../shared/run/preview.ts";
import { addUsage, type Usage } from "../../shared/run/usage.ts";
import type { SmallBlob } from "../platform/blobs/index.ts";
import type { Database, Db } from "../platform/db/index.ts";
import { type Changes, type DeltaEvent, isDelta, pathOfTrace, RUN_CHANNELS, type TraceEvent } from "./changes.ts";
import { findRun } from "./queries/views.ts";
import { toArtifact, toItem, toStageLog } from "./rows.ts";
import { type ArtifactPlace, type NewArtifact, toArtifactRow } from "./run-artifacts.ts";
import type { ArtifactRow, RunRow, SignalRow, StageRow } from "./tables.ts";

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
  readonly stages: Map<string, StageRow>;
  readonly waits = new Map<Path, Wait>();
  readonly signals = new Set<string>();
  /** Where changes are noted. */
  target: { readonly changes: Changes };
  /** By what a port's `from` says. */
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
    this.stages = new Map(stages.map((row) => [row.stage_id, row]));
    for (const row of artifacts) this.#outputs.set(`${row.stage_id}.${row.def_id}`, row);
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

  output(from: string): ArtifactRow | undefined {
    return this.#outputs.get(from);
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
  }

  updateRun(values: Partial<Pick<RunRow, "status" | "usage" | "error" | "left_out" | "ended_at">>): void {
    this.changes.run = Object.assign(this.run, values);
    if (values.status) this.emit({ type: "status", status: values.status });
  }

  /** `isShown: false` is for what a stage's log does not have. */
  updateStage(id: string, values: Partial<StageRow>, { isShown = true } = {}): void {
    const row = Object.assign(this.stage(id), values);
    this.changes.stages.add(row);
    if (isShown) this.emit({ type: "stage_log", ...toStageLog(row) });
  }

  addUsage(stageId: string, usage: Usage): void {
    this.updateRun({ usage: addUsage(this.run.usage, usage) });
    this.updateStage(stageId, { usage: addUsage(this.stage(stageId).usage, usage) });
  }

  /** Returns their ids. */
  addArtifacts(place: Omit<ArtifactPlace, "run_id">, newArtifacts: (NewArtifact & { item?: number })[]): string[] {
    return newArtifacts.map((made) => {
      const row = toArtifactRow({ run_id: this.run.id, ...place }, made);
      this.changes.artifacts.push(row);
      if (place.role === "output" || place.role === "input") this.#outputs.set(`${row.stage_id}.${row.def_id}`, row);
      if (place.role === "output") this.emit({ type: "artifact", ...toArtifact(row) });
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

  trace(stageId: string, item: number, entry: TraceEntry): void {
    const event: TraceEvent = { type: "trace", stage_id: stageId, item: toItem(item), ...shortened(entry) };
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
  dropDeltas(stageId: string, item: number = WHOLE_STAGE): void {
    const { changes } = this;
    for (const [path, firstIn] of this.#streams) {
      if (item === WHOLE_STAGE ? parsePath(path).stageId !== stageId : path !== pathOf(stageId, item)) continue;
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
  const stages = await loadStages(db, id);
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
