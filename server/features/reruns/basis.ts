import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf, portType } from "../../../shared/app/port-types.ts";
import { FORM, parseFrom, type Repeat, type Stage, sourcesOf } from "../../../shared/app/stage.ts";
import { callbacksFor } from "../../../shared/app/stage-scope.ts";
import { skillsOf } from "../../../shared/app/stage-skills.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { variablesReadBy } from "../../../shared/app/variable-reads.ts";
import { namedPartsOf } from "../../../shared/change/parts.ts";
import { withIds } from "../../../shared/change/with-ids.ts";
import { childAppOf, mayCall, modelCallOf, routesOf, scriptOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { memoize } from "../../../shared/memoize.ts";
import { pickVariables, readsAny, type Variables } from "../../../shared/variables.ts";
import { findArtifacts, type NewArtifact, type Skill, type StageRow, type StageRun } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";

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
  vars: Variables | null;
  /** By stage uid. */
  results: ReadonlyMap<string, { row: StageRow; outputs: NewArtifact[] }>;
}

interface Basis {
  definition: string;
  answers: string;
  upstream: string;
  /** Absent where it reads none. */
  variables?: string;
}

export async function loadContents(
  db: Db,
  { id, input, vars }: Pick<RunContents, "input" | "vars"> & { id: string },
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
    vars,
    files: await findArtifacts(db, { run_id: id, role: "input" }),
    results: new Map(results),
  };
}

/** The same for a stage that is running, with its own round and item of the frames around it. */
export function contentsSeenBy({ definition, run, iteration }: StageRun): RunContents {
  const results = iteration
    .rows()
    .map((row) => [row.stage_uid, { row, outputs: iteration.outputsOf(row.stage_id) }] as const);
  const files = definition.input_schema.flatMap(({ id }) => iteration.output(FORM, id) ?? []);
  return { definition, input: run.input, vars: run.vars, files, results: new Map(results) };
}

/** The waits whose addresses a stage may hand out. Each is good for one run only. */
export function callbacksGivenBy(definition: AppDefinition, stage: Stage): Stage[] {
  const paths = pathsNamedBy(stage).filter(([head]) => head === "callbacks");
  const isInCode = scriptOf(stage)?.script_code.includes("callbacks");
  if (paths.length === 0 && !isInCode) return [];
  return callbacksFor(definition, stage).filter(({ id }) => isInCode || paths.some(([, named = id]) => named === id));
}

/** Whether its result may hold the id or an address of the run that made it. */
export function namesItsRun(stage: Stage): boolean {
  const isInCode = /\bctx\.run\b|callbacks/.test(scriptOf(stage)?.script_code ?? "");
  return isInCode || pathsNamedBy(stage).some(([head]) => head === "run" || head === "callbacks");
}

export function basisOf(run: RunContents, stage: Stage, skills: readonly Skill[]): Basis {
  const ports = (ofForm: boolean): unknown[] =>
    stage.artifact_inputs
      .filter((port) => sourcesOf(port).every((from) => parseFrom(from).owner === FORM) === ofForm)
      .map((port) => [
        portType(run.definition, port),
        contentOf(
          sourcesOf(port)
            .map((from) => sourceOf(run, from))
            .find(Boolean),
        ) ?? Boolean(port.optional),
      ]);
  const facts = stagesNamedBy(run.definition, stage).map(({ uid }) => {
    const row = run.results.get(uid)?.row;
    const { route, timed_out } = row?.facts ?? {};
    return [
      uid,
      [row?.status === "failed", row?.response ?? null, ...[route, timed_out].filter((fact) => fact !== undefined)],
    ];
  });
  const answers = run.definition.input_schema.filter(fieldsReadBy(stage)).flatMap(({ id, uid, type }) => {
    if (!Object.hasOwn(run.input, id)) return [];
    // An upload's id is new each time, and says nothing. Its content comes through a port.
    const answer = type === "file" ? true : run.input[id];
    return [[seesFieldIds(stage) ? id : uid, answer]];
  });
  const reads = variablesReadBy(run.definition, stage);
  return {
    definition: fingerprint(behaviourOf(run.definition, stage, skills)),
    answers: fingerprint([Object.fromEntries(answers), ports(true)]),
    upstream: fingerprint([Object.fromEntries(facts), ports(false)]),
    ...(readsAny(reads) && { variables: fingerprint(pickVariables(run.vars, reads)) }),
  };
}

/** Equal for equal content. Only a file's name is part of it: any other is made from its artifact's id. */
export function contentOf(stored: NewArtifact | undefined): unknown {
  return stored && [stored.format, stored.blob_hash, ["file", "image"].includes(stored.format) && stored.name];
}

function sourceOf({ definition, files, results }: RunContents, from: string): NewArtifact | undefined {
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
  if (inCode === "any" || readsWholeForm(stage)) return () => true;
  const named = pathsNamedBy(stage)
    .filter(([head]) => !stage.artifact_inputs.some(({ id }) => id === head))
    .map(([head, member]) => (head === FORM ? member : head));
  return ({ id }) => named.includes(id) || inCode.includes(id);
}

function readsWholeForm(stage: Stage): boolean {
  const isChosenByModel = routesOf(stage).length > 0 && modelCallOf(stage) !== undefined;
  return isChosenByModel || pathsNamedBy(stage).some((path) => path.join() === FORM);
}

function seesFieldIds(stage: Stage): boolean {
  return scriptOf(stage) !== undefined || readsWholeForm(stage);
}

const SIGNATURE = /export\s+default\s+(?:async\s*)?(?:function\s*\w*\s*)?\(\s*(?:ctx)?\s*\)|def\s+main\(ctx\)/;
const PLAIN_USE =
  /\bctx\.(?:artifacts\b|item\b|run\b|callbacks\b|vars\b|round\b|previous\b|call\(|input(?:\.(\w+)\b(?!\s*\()|\[["'](\w+)["']\]|\.get\(["'](\w+)["'](?=[,)])))/g;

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
  "remind_every_ms",
  "pass_on_after_ms",
  "on_error",
  "concurrency",
  "idempotent",
  "approve_writes",
  "max_steps",
  "max_output_tokens",
  "max_cost_usd",
  // It bears on how many rounds there are, and not on any one of them.
  "repeat",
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
  const frames = framesOf(definition)
    .around(named)
    .map(({ kind, first, last }) => [kind, first.uid, last.uid]);
  const told = modelCallOf(stage) ? [] : ["title", "description"];
  return {
    ...without(stage, [...NO_BEARING, "skills", "connects"]),
    after: stage.after?.toSorted() ?? [],
    for_each: stage.for_each && without(stage.for_each, NO_BEARING),
    artifact_inputs: stage.artifact_inputs.map((port) => without(port, ["from", "optional"])),
    artifact_defs: stage.artifact_defs.map((def) => without(def, told)),
    skills: skillsUsedBy(definition, named, skills).map(({ id }) => id),
    ...(frames.length > 0 && { frames }),
    ids: [...named.artifact_inputs, ...named.artifact_defs].map(({ id }) => goesBy(stage, id) && id),
  };
}

/** The settings of the loop that ends at a stage, in words that no rename changes. */
export function repeatOf(definition: AppDefinition, { uid }: Stage): Repeat | undefined {
  return graphOf(withoutNames(definition)).byUid.get(uid)?.repeat;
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
      repeatOf(definition, stage),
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
