import { isBatched } from "../../../shared/app/loop-items.ts";
import { ownOutputsOf } from "../../../shared/app/port-types.ts";
import type { ArtifactDef, ForEach, Stage } from "../../../shared/app/stage.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import { findMovedItems, moveWrites } from "../effects/inherited-writes.ts";
import { newKeyRoot } from "../rows.ts";
import { runUnit } from "./attempt.ts";
import type { StageOutputs } from "./context.ts";
import { Suspension } from "./interruptions.ts";
import { type ItemEnd, ItemLoop } from "./item-loop.ts";
import { itemDefs } from "./items.ts";
import { withColumnsKept } from "./keep-columns.ts";
import { contentsOf, loadResults } from "./ports.ts";
import { itemScope } from "./scope.ts";
import type { StageRun, Unit } from "./stage-run.ts";

/** Runs one stage once for each item. */
export class ForEachRun extends ItemLoop {
  readonly #whole: Unit;
  /** The stage as one item sees it. */
  readonly #itemStage: Stage;
  /** The outputs that each item has a part of. A review's other ports come out as they went in. */
  readonly #gathered: ArtifactDef[];

  constructor(stageRun: StageRun, whole: Unit, loop: ForEach) {
    super(stageRun, loop, whole.ports);
    this.#whole = whole;
    this.#itemStage = { ...whole.stage, artifact_defs: itemDefs(whole.stage) };
    this.#gathered = ownOutputsOf(stageRun.definition, whole.stage).filter(
      ({ id, uid }) => id === loop.over || whole.stage.artifact_defs.some((def) => def.uid === uid),
    );
  }

  async gather(): Promise<StageOutputs> {
    const { stage, ports } = this.#whole;
    const joined = await this.join(this.stageRun.path, this.#gathered, { areBatches: isBatched(this.loop) });
    return { ...(kindOf(stage).passesPorts && contentsOf(ports)), ...joined };
  }

  /** An index whose writes have gone to another gets new keys, or its new item would find those again. */
  protected async takeUpEarlierWrites(unfinished: number[]): Promise<void> {
    const { stageRun } = this;
    const { run, lease, path } = stageRun;
    const place = { run_id: run.id, stage_id: path };
    const items = { unfinished, total: this.progress.total };
    const moves = await stageRun.readCommitted((db) =>
      findMovedItems(db, place, items, (item) => this.fingerprint(item)),
    );
    if (moves.length === 0) return;
    for (const { from } of moves)
      stageRun.saveUnit({ item: from, keyRoot: newKeyRoot(run.id, path) }, { status: "pending" });
    lease.changes.alongside.push((trx) => moveWrites(trx, place, moves));
    await lease.commit();
  }

  protected async work(item: number): Promise<ItemEnd> {
    const { stageRun } = this;
    const { stage, ports, scope, flow } = this.#whole;
    const { over } = this.loop;
    const source = this.items.at(item);
    const port = await source.read();
    try {
      const results = await runUnit(stageRun, {
        ...this.#whole,
        ...{ stage: this.#itemStage, item, itemFingerprint: this.fingerprint(item), keyRoot: this.keyRoot(item) },
        ...{ ports: { ...ports, [over]: port }, scope: itemScope(scope, over, port), flow: { ...flow, item: port } },
      });
      const outputs = await loadResults(results, (stored) => stageRun.readContent(stored));
      const stored = await stageRun.storeResults(this.#gathered, withColumnsKept(stage, source, outputs));
      return { results: new Map([[stageRun.path, stored]]) };
    } catch (error) {
      if (!(error instanceof Suspension)) throw error;
      stageRun.suspend(item, error);
      return error;
    }
  }
}
