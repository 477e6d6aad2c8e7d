import { sql } from "kysely";
import type { Frame } from "../../../shared/app/frames.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import type { ForEach, Stage } from "../../../shared/app/stage.ts";
import { isRecord } from "../../../shared/json.ts";
import { type Path, pathIn, pathOf, stepsTo } from "../../../shared/run/path.ts";
import { type StageStatus, worstUnmet } from "../../../shared/run/run.ts";
import { inOneLine } from "../../../shared/run/run-title.ts";
import type { Db } from "../../platform/db/index.ts";
import { leftOutBy, outputRole } from "../rows.ts";
import { copyArtifact, findArtifacts, type NewArtifact } from "../run-artifacts.ts";
import type { PortValue } from "../stages/context.ts";
import { type ItemEnd, ItemLoop } from "../stages/item-loop.ts";
import type { Item } from "../stages/items.ts";
import { withColumnsKept } from "../stages/keep-columns.ts";
import { type PortSource, withPorts } from "../stages/ports.ts";
import type { StageResult } from "../stages/run-stage.ts";
import type { StageRun } from "../stages/stage-run.ts";
import type { StageRow } from "../tables.ts";
import { advance } from "./advance.ts";
import { Iteration } from "./iteration.ts";
import { stagesRuledOut } from "./ruled-out.ts";

/** Takes each item through the stages of a group, and gathers what each of those made. */
export async function runGroup(groupRun: StageRun, group: Frame, source: PortSource): Promise<StageResult> {
  const { definition, iteration, stage, record } = groupRun;
  const loop = stage.for_each;
  if (!loop) throw new Error("A group starts at a stage with no for_each.");
  if ([...group.stages].some(({ id }) => record.stage(id).pinned)) return deliverPins(groupRun, group);
  const list = iteration.wire(stage).filter(({ port }) => port.id === loop.over);
  const place = { level: "list", nesting: stepsTo(iteration.path).length } as const;
  return withPorts(
    definition,
    stage,
    list,
    source,
    ({ ports }) => new GroupRun(groupRun, group, loop, ports).complete(source),
    place,
  );
}

/** A pin holds what all the items made, so a group's stages are pinned together. */
async function deliverPins(groupRun: StageRun, group: Frame): Promise<StageResult> {
  const pins = await groupRun.lease.read((db) => findArtifacts(db, { run_id: groupRun.run.id, role: "pin" }));
  for (const stage of group.stages) {
    const own = pins.filter(({ stage_id }) => stage_id === stage.id);
    const copies = own.map((pin) => copyArtifact(pin, { id: pin.def_id, uid: pin.def_uid }));
    publish(groupRun, stage, copies, { status: "reused", pinned: true });
  }
  return { status: "completed", newArtifacts: [] };
}

function publish(
  { record, iteration }: StageRun,
  stage: Stage,
  outputs: NewArtifact[],
  values: Partial<StageRow>,
): void {
  const path = pathIn(iteration.path, stage.id);
  record.addArtifacts({ stage_id: path, role: outputRole(path) }, outputs);
  record.updateStage(path, { ...values, produced: outputs.map(({ def_id }) => def_id) });
}

const LONGEST_LABEL = 60;

/** A file's name, or the first values of a row or an element. */
async function labelOf(item: Item): Promise<string> {
  if (item.label !== null) return item.label;
  const { content } = await item.read();
  const values = content.format === "json" && !isRecord(content.value) ? [content.value] : (item.rows().rows[0] ?? []);
  const plain = values.filter((value) => value !== "" && ["string", "number"].includes(typeof value));
  return inOneLine(plain.slice(0, 3).join(", "), LONGEST_LABEL);
}

/** From the least that a stage can have come to. */
const OUTCOMES: StageStatus[] = ["skipped", "failed", "reused", "completed"];

class GroupRun extends ItemLoop {
  readonly #group: Frame;
  /** Those that no test of another stage leaves out. */
  readonly #stages: Stage[];

  constructor(groupRun: StageRun, group: Frame, loop: ForEach, ports: Record<string, PortValue>) {
    super(groupRun, loop, ports);
    this.#group = group;
    this.#stages = [...group.stages].filter(({ id }) => !groupRun.record.stage(id).facts?.omitted);
  }

  async complete(source: PortSource): Promise<StageResult> {
    const { stageRun } = this;
    const { definition, record, row } = stageRun;
    await stageRun.loadUnits();
    this.#show("running");
    const paths = await this.run();
    if (paths.length > 0) {
      this.#show("waiting");
      return { status: "waiting", paths };
    }
    const outcomes = new Map(Object.entries(row.facts?.outcomes ?? {}));
    const unreached = this.#stages.filter(({ id }) => (outcomes.get(id)?.status ?? "skipped") === "skipped");
    const ruledOut = await stagesRuledOut(stageRun, this.#group, unreached, source);
    const gathered = new Map<Stage, NewArtifact[]>();
    for (const stage of this.#stages.filter((each) => !ruledOut.has(each))) {
      const defs = outputsOf(definition, stage, this.#group.parent);
      gathered.set(stage, await stageRun.storeResults(defs, await this.join(this.#pathOf(stage), defs)));
    }
    for (const [stage, facts] of ruledOut) publish(stageRun, stage, [], { status: "skipped", facts });
    for (const [stage, outputs] of gathered) {
      const { status = "completed", error = null, unmet } = outcomes.get(stage.id) ?? {};
      publish(stageRun, stage, status === "failed" ? [] : outputs, {
        status,
        error,
        ...(unmet && { facts: { unmet } }),
      });
    }
    record.addFacts(stageRun.stagePath, { left_out: row.facts?.left_out });
    return { status: "completed", newArtifacts: [] };
  }

  protected async work(item: number): Promise<ItemEnd> {
    const { stageRun } = this;
    const { record, definition, run, lease } = stageRun;
    const source = this.items.at(item);
    const fingerprint = this.fingerprint(item);
    const isNew = !stageRun.unit(item) && !run.prior_run_id;
    if (!stageRun.unit(item) || stageRun.isFirstPass(item))
      stageRun.trace(item, { kind: "item_began", label: await labelOf(source) });
    stageRun.saveUnit({ item, keyRoot: this.keyRoot(item) }, { status: "pending", fingerprint, label: source.label });
    let port: Promise<PortValue> | undefined;
    const iteration = new Iteration(record, definition, {
      frameRun: stageRun,
      number: item,
      item: { fingerprint, read: () => (port ??= source.read()) },
    });
    await iteration.load({ isNew });
    try {
      const wait = await advance(stageRun, iteration);
      if (wait) return { wait };
      const results = new Map<Path, NewArtifact[]>();
      for (const stage of this.#stages) results.set(this.#pathOf(stage), await this.#partsOf(iteration, stage, source));
      const parts = this.#stages.map(({ id }) => ({ id, row: record.stage(iteration.pathOf(id)) }));
      return { results, alongside: () => this.#count(parts) };
    } finally {
      // Stages that are cut off by the loss of the lease may still look at their rows.
      if (!lease.lost.aborted) iteration.unload();
    }
  }

  /** Two items change places until each is where the list now has it. */
  protected async takeUpEarlierWrites(): Promise<void> {
    const { stageRun } = this;
    if (stageRun.row.facts?.in_order) return;
    const held = new Map(stageRun.units().map((unit) => [unit.item, unit]));
    const wanted = Array.from({ length: held.size > 0 ? this.progress.total : 0 }, (_, item) => this.fingerprint(item));
    const misplaced = new Map<string | null, number[]>();
    for (const [item, { fingerprint }] of held) {
      if (fingerprint !== wanted[item]) misplaced.set(fingerprint, [...(misplaced.get(fingerprint) ?? []), item]);
    }
    const moves = new Map<number, number>();
    for (const [item, fingerprint] of wanted.entries()) {
      const origin = held.get(item)?.fingerprint === fingerprint ? undefined : misplaced.get(fingerprint)?.shift();
      if (origin !== undefined) moves.set(origin, item);
    }
    // What no item of the list has made goes behind its end, where nothing runs.
    let spare = [...held.keys()].reduce((most, item) => Math.max(most, item + 1), this.progress.available);
    for (const item of new Set(moves.values())) if (held.has(item) && !moves.has(item)) moves.set(item, spare++);
    stageRun.record.addFacts(stageRun.path, { in_order: true });
    if (moves.size === 0) return;
    const paths = [...moves].map((move) => move.map((item) => pathOf(stageRun.path, item)));
    stageRun.lease.changes.alongside.push((trx) => moveIterations(trx, stageRun.run.id, stageRun.path, paths));
    for (const [origin, item] of moves)
      stageRun.saveUnit(
        { item, keyRoot: this.keyRoot(item) },
        { status: "pending", fingerprint: held.get(origin)?.fingerprint },
      );
    await stageRun.lease.commit();
  }

  #pathOf({ id }: Stage): Path {
    return pathIn(this.stageRun.iteration.path, id);
  }

  /** While items are on their way, each stage shows what the group is doing. */
  #show(status: "running" | "waiting"): void {
    const { record, row } = this.stageRun;
    for (const stage of this.#stages) record.updateStage(this.#pathOf(stage), { status, started_at: row.started_at });
  }

  async #partsOf(iteration: Iteration, stage: Stage, source: Item): Promise<NewArtifact[]> {
    const { stageRun } = this;
    const parts: NewArtifact[] = [];
    for (const made of iteration.outputsOf(stage.id)) {
      const def = { id: made.def_id, uid: made.def_uid, format: made.format };
      if (def.format !== "csv" || !this.loop.keep_columns?.length) {
        parts.push(copyArtifact(made, def));
        continue;
      }
      await stageRun.reserveResults(iteration.number, [made]);
      const table = { [def.id]: await stageRun.readContent(made) };
      parts.push(
        ...(await stageRun.storeResults(
          [def],
          withColumnsKept({ ...stage, for_each: this.loop, artifact_defs: [def] }, source, table),
        )),
      );
    }
    return parts;
  }

  #count(parts: { id: string; row: StageRow }[]): void {
    const { record, path, row: own } = this.stageRun;
    const outcomes = new Map(Object.entries(own.facts?.outcomes ?? {}));
    for (const { id, row } of parts) {
      const best = outcomes.get(id);
      const { status, error } = best && OUTCOMES.indexOf(best.status) >= OUTCOMES.indexOf(row.status) ? best : row;
      outcomes.set(id, { status, error, unmet: worstUnmet(best?.unmet, row.facts?.unmet) });
    }
    const left_out = parts.reduce((sum, { row }) => sum + leftOutBy(row), own.facts?.left_out ?? 0);
    record.addFacts(path, { outcomes: Object.fromEntries(outcomes), left_out });
  }
}

/** In two steps, since two may change places. */
async function moveIterations(trx: Db, runId: string, groupPath: Path, moves: Path[][]): Promise<void> {
  const depth = groupPath.split("/").length;
  const iteration = sql`array_to_string((string_to_array(stage_id, '/'))[:${depth}], '/')`;
  for (const table of ["run_frame_stages", "run_units", "run_effects", "run_write_memos"]) {
    await sql`
      update ${sql.table(table)} set stage_id = '~' || target || substr(stage_id, length(origin) + 1)
      from unnest(${moves.map(([origin]) => origin)}::text[], ${moves.map(([, target]) => target)}::text[]) as move (origin, target)
      where run_id = ${runId} and origin = ${iteration}
    `.execute(trx);
    await sql`update ${sql.table(table)} set stage_id = substr(stage_id, 2) where run_id = ${runId} and stage_id ^@ '~'`.execute(
      trx,
    );
  }
}
