import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Frame, flowOf, isFrame } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { parseFrom, type Stage } from "../../../shared/app/stage.ts";
import { type Path, pathIn, pathOf, WHOLE_RUN } from "../../../shared/run/path.ts";
import { newStageRow } from "../rows.ts";
import type { RunRecord } from "../run-record.ts";
import type { PortValue } from "../stages/context.ts";
import { type WiredPort, wirePorts } from "../stages/ports.ts";
import type { StageRun } from "../stages/stage-run.ts";
import type { ArtifactRow, StageRow } from "../tables.ts";

interface Within {
  frameRun: StageRun;
  /** The round, from 1, or the item, from 0. */
  number: number;
  item?: { fingerprint: string; read(): Promise<PortValue> };
}

/** The run itself, or one round or item of a frame: what the names of stages mean there. */
export class Iteration {
  readonly record: RunRecord;
  readonly definition: AppDefinition;
  readonly path: Path;
  readonly frameRun: StageRun | undefined;
  readonly frame: Frame | undefined;
  readonly parent: Iteration | undefined;
  readonly number: number;
  /** That of the innermost group. */
  readonly item: Within["item"];
  /** The round before this one. */
  previous: Iteration | undefined;
  /** For each of its stages and frames that has come to wait since it was loaded, the paths that do. */
  readonly waits = new Map<Path, Path[]>();

  constructor(record: RunRecord, definition: AppDefinition, within?: Within) {
    this.record = record;
    this.definition = definition;
    this.frameRun = within?.frameRun;
    this.frame = within?.frameRun.frame;
    this.parent = within?.frameRun.iteration;
    this.number = within?.number ?? 0;
    this.path = within ? pathOf(within.frameRun.path, within.number) : WHOLE_RUN;
    this.item = within?.item ?? this.parent?.item;
  }

  /** This one and those around it, the innermost first. */
  get chain(): Iteration[] {
    return [this, ...(this.parent?.chain ?? [])];
  }

  /** Of a stage, its part in the nearest iteration that has one. Of a frame, the one directly within this. */
  pathOf(id: string): Path {
    const stage = this.parent && graphOf(this.definition).byId.get(id);
    const isOutside = stage ? !this.frame?.stages.has(stage) : !id.includes(".");
    return this.parent && isOutside ? this.parent.pathOf(id) : pathIn(this.path, id);
  }

  get(id: string): StageRow | undefined {
    return this.record.stages.get(this.pathOf(id));
  }

  /** Every stage of the App, under its id. */
  rows(): StageRow[] {
    return this.definition.stages.map(({ id }) => {
      const row = this.record.stage(this.pathOf(id));
      return row.stage_id === id ? row : { ...row, stage_id: id };
    });
  }

  /** `owner` is a stage's id, or the form's. */
  output(owner: string, id: string): ArtifactRow | undefined {
    return this.record.output(this.pathOf(owner), id);
  }

  outputsOf(stageId: string): ArtifactRow[] {
    return this.get(stageId)?.produced.flatMap((id) => this.output(stageId, id) ?? []) ?? [];
  }

  has(from: string): boolean {
    const { owner, output } = parseFrom(from);
    return this.output(owner, output) !== undefined;
  }

  /** A stage's ports, but for the list that its group has divided into items. */
  wire(stage: Stage): WiredPort<ArtifactRow>[] {
    const wired = wirePorts(this.definition, stage, (owner, id) => this.output(owner, id));
    return this.groupStartedBy(stage) ? wired.filter(({ port }) => port.id !== stage.for_each?.over) : wired;
  }

  groupStartedBy(stage: Stage): Iteration | undefined {
    return this.chain.find(({ frame }) => frame?.kind === "group" && frame.owner.uid === stage.uid);
  }

  /** Brings its rows into the record. One that `isNew` has none stored. */
  async load({ isNew }: { isNew: boolean }): Promise<void> {
    const { record, frameRun } = this;
    const paths = this.#nodes().map(({ path }) => path);
    const run_id = record.run.id;
    if (frameRun && !isNew) {
      const { stages, outputs } = await frameRun.readCommitted(async (db) => ({
        stages: await db
          .selectFrom("run_frame_stages")
          .selectAll()
          .where("run_id", "=", run_id)
          .where((eb) => eb("stage_id", "=", eb.fn.any(eb.val(paths))))
          .execute(),
        outputs: await db
          .selectFrom("artifacts")
          .selectAll()
          .where((eb) => eb.and({ run_id, role: "inner" }))
          .where((eb) => eb("stage_id", "=", eb.fn.any(eb.val(paths))))
          .execute(),
      }));
      record.load(stages, outputs);
    }
    for (const { id, uid, path } of this.#nodes()) {
      if (record.stages.has(path)) continue;
      const { pinned = false, facts } = record.stages.get(id) ?? {};
      const omitted = facts?.omitted && ({ status: "skipped", facts: { omitted: true } } as const);
      record.load([{ ...newStageRow(run_id, path, uid), pinned, ...omitted }]);
    }
  }

  unload(): void {
    this.record.unload(this.#nodes().map(({ path }) => path));
  }

  /** Its stages, and the frames directly within it. */
  #nodes(): { id: string; uid: string; path: Path }[] {
    const frames = flowOf(this.definition, this.frame).order.filter(isFrame);
    return [...(this.frame?.stages ?? []), ...frames.map(({ id, owner }) => ({ id, uid: owner.uid }))].map(
      ({ id, uid }) => ({
        id,
        uid,
        path: pathIn(this.path, id),
      }),
    );
  }
}
