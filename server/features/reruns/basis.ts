import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf, portType } from "../../../shared/app/port-types.ts";
import { FORM, type Port, parseFrom, type Stage } from "../../../shared/app/stage.ts";
import { skillsOf } from "../../../shared/app/stage-skills.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { namedPartsOf } from "../../../shared/change/parts.ts";
import { withIds } from "../../../shared/change/with-ids.ts";
import { childAppOf, mayCall, modelCallOf, scriptOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { memoize } from "../../../shared/memoize.ts";
import {
  type ArtifactRow,
  type EffectRow,
  effectsOf,
  findArtifacts,
  findRun,
  itemsOfRun,
  loadStages,
  type NewArtifact,
  type RunRow,
  type Skill,
  type StageRow,
  type UnitRow,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { runDefinition } from "../apps/index.ts";

// The one rule of re-runs, Test stage and checks: a result is reused only if all that it depended on is the same.
// What it depended on within its run is its `Basis`, which can be worked out from any stored run. What it depended on
// in the workspace is its `Resource`s, which are recorded as it runs, since they may be edited at any time.

export interface Answers {
  input: FormInput;
  /** The content of the file fields. */
  files: NewArtifact[];
}

/** All that the stages of a run can see of it. */
export interface RunContents extends Answers {
  definition: AppDefinition;
  /** By stage uid. */
  results: ReadonlyMap<string, { row: StageRow; outputs: NewArtifact[] }>;
}

interface Basis {
  definition: string;
  answers: string;
  upstream: string;
}

export async function loadContents(
  db: Db,
  { id, input }: { id: string; input: FormInput },
  definition: AppDefinition,
  rows: StageRow[],
): Promise<RunContents> {
  const outputs = await findArtifacts(db, { run_id: id, role: "output" });
  const results = rows.map(
    (row) => [row.stage_uid, { row, outputs: outputs.filter(({ stage_id }) => stage_id === row.stage_id) }] as const,
  );
  return {
    definition,
    input,
    files: await findArtifacts(db, { run_id: id, role: "input" }),
    results: new Map(results),
  };
}

export function basisOf(run: RunContents, stage: Stage, skills: readonly Skill[]): Basis {
  const ports = (ofForm: boolean): unknown[] =>
    stage.artifact_inputs
      .filter(({ from }) => (parseFrom(from).owner === FORM) === ofForm)
      .map((port) => [portType(run.definition, port), contentOf(sourceOf(run, port)) ?? Boolean(port.optional)]);
  const facts = stagesNamedBy(run.definition, stage).map(({ uid }) => {
    const row = run.results.get(uid)?.row;
    return [uid, [row?.status === "failed", row?.response ?? null]];
  });
  const answers = run.definition.input_schema.filter(fieldsReadBy(stage)).flatMap(({ id, uid, type }) => {
    if (!Object.hasOwn(run.input, id)) return [];
    // An upload's id is new each time, and says nothing. Its content comes through a port.
    const answer = type === "file" ? true : run.input[id];
    return [[seesFieldIds(stage) ? id : uid, answer]];
  });
  return {
    definition: fingerprint(behaviourOf(run.definition, stage, skills)),
    answers: fingerprint([Object.fromEntries(answers), ports(true)]),
    upstream: fingerprint([Object.fromEntries(facts), ports(false)]),
  };
}

/** Equal for equal content. Only a file's name is part of it: any other is made from its artifact's id. */
export function contentOf(stored: NewArtifact | undefined): unknown {
  return stored && [stored.format, stored.blob_hash, ["file", "image"].includes(stored.format) && stored.name];
}

function sourceOf({ definition, files, results }: RunContents, { from }: Port): NewArtifact | undefined {
  const { byId, fieldsById } = graphOf(definition);
  const { owner, output } = parseFrom(from);
  if (owner === FORM) return files.find(({ def_uid }) => def_uid === fieldsById.get(output)?.uid);
  const source = byId.get(owner);
  const uid = source && outputsOf(definition, source).find(({ id }) => id === output)?.uid;
  return source && results.get(source.uid)?.outputs.find(({ def_uid }) => def_uid === uid);
}

/** The stages whose failure or reviewer's note its templates and conditions read. */
export function stagesNamedBy(definition: AppDefinition, stage: Stage): Stage[] {
  const paths = pathsNamedBy(stage).filter(([head]) => head === "stages");
  if (paths.length === 0) return [];
  return [...graphOf(definition).upstreamOf(stage)].filter(({ id }) => paths.some(([, named = id]) => named === id));
}

function fieldsReadBy(stage: Stage): (field: { id: string }) => boolean {
  const script = scriptOf(stage);
  const inCode = script ? fieldsInCode(script.script_code) : [];
  if (inCode === "any" || namesWholeForm(stage)) return () => true;
  const named = pathsNamedBy(stage)
    .filter(([head]) => !stage.artifact_inputs.some(({ id }) => id === head))
    .map(([head, member]) => (head === FORM ? member : head));
  return ({ id }) => named.includes(id) || inCode.includes(id);
}

function namesWholeForm(stage: Stage): boolean {
  return pathsNamedBy(stage).some((path) => path.join() === FORM);
}

function seesFieldIds(stage: Stage): boolean {
  return scriptOf(stage) !== undefined || namesWholeForm(stage);
}

const SIGNATURE = /export\s+default\s+(?:async\s*)?(?:function\s*\w*\s*)?\(\s*(?:ctx)?\s*\)|def\s+main\(ctx\)/;
const PLAIN_USE =
  /\bctx\.(?:artifacts\b|item\b|call\(|input(?:\.(\w+)\b(?!\s*\()|\[["'](\w+)["']\]|\.get\(["'](\w+)["'](?=[,)])))/g;

/** A script is given the whole form. It counts as reading all of it, unless each use of `ctx` spells out what it takes. */
function fieldsInCode(code: string): string[] | "any" {
  const rest = code.replace(SIGNATURE, "").replace(PLAIN_USE, "");
  if (!SIGNATURE.test(code) || /\b(?:ctx|arguments|eval|locals)\b/.test(rest)) return "any";
  return [...code.matchAll(PLAIN_USE)].flatMap(([, dotted, indexed, got]) => dotted ?? indexed ?? got ?? []);
}

/** They decide whether a stage gets to its result, or how it is shown, but not what that result is. */
const NO_BEARING = [
  "uid",
  "id",
  "name",
  "position",
  "retries",
  "timeout_ms",
  "gate_timeout_ms",
  "on_error",
  "concurrency",
  "idempotent",
  "approve_writes",
  "max_steps",
  "max_output_tokens",
  "max_cost_usd",
  // It has a bearing only on a result that it helped to write, whose resources name it.
  "fallback",
];

/** The App with each id replaced by one that no rename changes. */
const withoutNames = memoize((definition: AppDefinition): AppDefinition => {
  const bare = { ...definition, examples: [] };
  return withIds(bare, new Map(namedPartsOf(bare).map(({ uid }) => [uid, `u${Buffer.from(uid).toString("hex")}`])));
});

/** A setting that is not listed as having no bearing counts, so a new one is safe by default. */
function behaviourOf(definition: AppDefinition, named: Stage, skills: readonly Skill[]): unknown {
  const stage = graphOf(withoutNames(definition)).byUid.get(named.uid) ?? named;
  const told = modelCallOf(stage) ? [] : ["title", "description"];
  return {
    ...without(stage, [...NO_BEARING, "skills", "connects"]),
    after: stage.after?.toSorted() ?? [],
    for_each: stage.for_each && without(stage.for_each, NO_BEARING),
    artifact_inputs: stage.artifact_inputs.map((port) => without(port, ["from", "optional"])),
    artifact_defs: stage.artifact_defs.map((def) => without(def, told)),
    skills: skillsUsedBy(definition, named, skills).map(({ id }) => id),
    ids: [...named.artifact_inputs, ...named.artifact_defs].map(({ id }) => goesBy(stage, id) && id),
  };
}

/** A parent fills in fields and takes artifacts by their ids, so those count. */
export function behaviourOfApp(definition: AppDefinition, skills: readonly Skill[]): string {
  return fingerprint([
    definition.input_schema.map((field) => without(field, ["label", "placeholder", "description"])),
    definition.stages.map((stage) => [
      behaviourOf(definition, stage, skills),
      graphOf(withoutNames(definition)).byUid.get(stage.uid)?.artifact_inputs,
      outputsOf(definition, stage).map((def) => def.id),
      [stage.on_error, stage.for_each?.on_error, modelCallOf(stage)?.fallback],
    ]),
  ]);
}

/** Where a rename is not followed: in code, in a child App, in an argument such as `file:PORT`, and in rows that name their port. */
function goesBy(stage: Stage, id: string): boolean {
  const call = toolCallOf(stage);
  if (!call) return Boolean(scriptOf(stage) ?? childAppOf(stage));
  if (Object.hasOwn(call.arguments, "source_column")) return true;
  const written = JSON.stringify(call.arguments);
  return written.includes(`file:${id}`) || (Object.hasOwn(call.arguments, "code") && written.includes(id));
}

function without(settings: object, keys: string[]): object {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !keys.includes(key)));
}

/** Its own or the App's, as far as it can call them. */
export function skillsUsedBy(definition: AppDefinition, stage: Stage, skills: readonly Skill[]): Skill[] {
  return skillsOf(definition, stage, skills).filter(({ tools }) => tools.some(({ name }) => mayCall(stage, name)));
}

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
