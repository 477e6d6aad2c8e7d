import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import {
  type ArtifactRow,
  type EffectRow,
  effectsOf,
  findArtifacts,
  findRun,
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

/** An ended run, with all that its stages left behind. */
export class StoredRun {
  readonly row: RunRow;
  readonly contents: RunContents;
  readonly #db: Db;
  #details: Promise<Pick<StageRecord, "units" | "parts" | "effects">> | undefined;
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
    this.#details ??= this.#loadDetails();
    const { units, parts, effects } = await this.#details;
    const own = ({ stage_id }: { stage_id: string }): boolean => stage_id === row.stage_id;
    return { run: this, row, units: units.filter(own), parts: parts.filter(own), effects: effects.filter(own) };
  }

  async #loadDetails(): Promise<Pick<StageRecord, "units" | "parts" | "effects">> {
    const run_id = this.row.id;

    return {
      units: await itemsOfRun(this.#db, run_id),
      parts: await findArtifacts(this.#db, { run_id, role: "item" }),
      effects: await effectsOf(this.#db, run_id),
    };
  }
}

export function hasFinished({ status }: StageRow): boolean {
  return status === "completed" || status === "reused";
}
