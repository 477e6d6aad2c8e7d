import { framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import type { Path } from "../../../shared/run/path.ts";
import {
  type ArtifactRow,
  type EffectRow,
  effectsAndCallsOf,
  findArtifacts,
  findRun,
  frameStagesOf,
  itemsOfRun,
  loadStages,
  type RunRow,
  type StageRow,
  type UnitRow,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { runDefinition } from "../apps/index.ts";
import { loadContents, type RunContents } from "./basis.ts";

/** What one stage left behind, in the run where it was worked on. */
export interface StageRecord {
  run: StoredRun;
  row: StageRow;
  units: UnitRow[];
  parts: ArtifactRow[];
  effects: EffectRow[];
}

export interface InnerRecord extends StageRecord {
  outputs: ArtifactRow[];
}

/** An ended run, with all that its stages left behind. */
export class StoredRun {
  readonly row: RunRow;
  readonly contents: RunContents;
  readonly #db: Db;
  #details: Promise<(row: StageRow) => StageRecord> | undefined;
  #prior: Promise<StoredRun | undefined> | undefined;

  private constructor(db: Db, row: RunRow, contents: RunContents) {
    this.#db = db;
    this.row = row;
    this.contents = contents;
  }

  static async load(db: Db, row: RunRow): Promise<StoredRun> {
    return new StoredRun(
      db,
      row,
      await loadContents(db, row, await runDefinition(db, row), await loadStages(db, row.id)),
    );
  }

  /** The run that it repeats, while that is kept. */
  prior(): Promise<StoredRun | undefined> {
    const { prior_run_id } = this.row;
    if (prior_run_id === null) return Promise.resolve(undefined);
    this.#prior ??= findRun(this.#db, prior_run_id).then((row) => row && StoredRun.load(this.#db, row));
    return this.#prior;
  }

  stage(uid: string): Stage {
    const stage = graphOf(this.contents.definition).byUid.get(uid);
    if (!stage) throw new Error(`Run ${this.row.id} has a stage that its definition lacks.`);
    return stage;
  }

  /** A stage that was reused with no record of its uses was not held to the rule, so it is judged where it ran. */
  async recordOf(uid: string): Promise<StageRecord | undefined> {
    const row = this.contents.results.get(uid)?.row;
    if (!row) return undefined;
    const source = row.status === "reused" && row.uses === null && !row.pinned && (await this.prior());
    if (source) return source.recordOf(uid);
    return (await this.#recorder())(row);
  }

  /** What its frames left behind, and its stages in each iteration, by path. */
  async innerRecords(): Promise<Map<Path, InnerRecord>> {
    if (framesOf(this.contents.definition).all.length === 0) return new Map();
    const recordOf = await this.#recorder();
    const outputs = byPath(await findArtifacts(this.#db, { run_id: this.row.id, role: "inner" }));
    const rows = await frameStagesOf(this.#db, this.row.id);
    return new Map(rows.map((row) => [row.stage_id, { ...recordOf(row), outputs: outputs.get(row.stage_id) ?? [] }]));
  }

  #recorder(): Promise<(row: StageRow) => StageRecord> {
    this.#details ??= this.#loadDetails();
    return this.#details;
  }

  async #loadDetails(): Promise<(row: StageRow) => StageRecord> {
    const run_id = this.row.id;
    const units = byPath(await itemsOfRun(this.#db, run_id));
    const parts = byPath(await findArtifacts(this.#db, { run_id, role: "item" }));
    const effects = byPath(await effectsAndCallsOf(this.#db, run_id));
    return (row) => {
      const own = <T>(all: Map<Path, T[]>): T[] => all.get(row.stage_id) ?? [];
      return { run: this, row, units: own(units), parts: own(parts), effects: own(effects) };
    };
  }
}

function byPath<T extends { stage_id: Path }>(rows: T[]): Map<Path, T[]> {
  const groups = new Map<Path, T[]>();
  for (const row of rows) (groups.get(row.stage_id) ?? groups.set(row.stage_id, []).get(row.stage_id))?.push(row);
  return groups;
}

export function hasFinished({ status }: StageRow): boolean {
  return status === "completed" || status === "reused";
}
