import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { choiceKey, type ModelChoice } from "../../../shared/app/model-choice.ts";
import { FORM, parseFrom } from "../../../shared/app/port-source.ts";
import { outputsOf, portType } from "../../../shared/app/port-types.ts";
import type { Stage, StageOf } from "../../../shared/app/stage.ts";
import type { Port } from "../../../shared/app/stage-base.ts";
import { skillsOf } from "../../../shared/app/stage-skills.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { namedPartsOf } from "../../../shared/change/parts.ts";
import { withIds } from "../../../shared/change/with-ids.ts";
import { childAppOf, mayCall, modelCallOf, scriptOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { memoize } from "../../../shared/memoize.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Models } from "../../agent/models/model.ts";
import { originOfReply, stagesOfChildren } from "../../kernel/queries/runs.ts";
import { type Deposit, findArtifacts } from "../../kernel/run-artifacts.ts";
import type { Resource, StageRow } from "../../kernel/tables.ts";
import type { Skill } from "../../kernel/tool.ts";
import type { Shift } from "../../kernel/unit.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import type { Skills } from "../../tools/catalogue.ts";
import { findAnyApp, loadDefinition } from "../apps/index.ts";
import { createModels } from "../models/models.ts";
import type { ModelServices } from "../models/providers.ts";
import { skillsSavedSince } from "../skills/editions.ts";

// The one rule of re-runs, Test stage and checks: a result is reused only if all that it depended on is the same.
// What it depended on within its run is its `Basis`, which can be worked out from any stored run. What it depended on
// in the workspace is its `Resource`s, which are recorded as it runs, since they may be edited at any time.

export interface Answers {
  input: FormInput;
  /** The content of the file fields. */
  files: Deposit[];
}

/** All that the stages of a run can see of it. */
export interface RunContents extends Answers {
  definition: AppDefinition;
  /** By stage uid. */
  results: ReadonlyMap<string, { row: StageRow; outputs: Deposit[] }>;
}

export interface Basis {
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
export function contentOf(stored: Deposit | undefined): unknown {
  return stored && [stored.format, stored.blob_hash, ["file", "image"].includes(stored.format) && stored.name];
}

function sourceOf({ definition, files, results }: RunContents, { from }: Port): Deposit | undefined {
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

/** Where a rename is not followed: in code, in a child App, and in an argument such as `file:PORT`. */
function goesBy(stage: Stage, id: string): boolean {
  const call = toolCallOf(stage);
  if (!call) return Boolean(scriptOf(stage) ?? childAppOf(stage));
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

/** How long a model's server gets to say which model it has, outside any stage's time limit. */
const MODEL_WAIT_MS = 5000;

/** The model, and its server, that a choice comes to now. */
export async function originOf(models: Models, choice: ModelChoice, signal?: AbortSignal): Promise<string> {
  const timeout = AbortSignal.timeout(MODEL_WAIT_MS);
  try {
    return (await models.resolve(choice, AbortSignal.any([timeout, signal ?? []].flat()))).origin;
  } catch (error) {
    throw timeout.aborted ? new StageFailure("model_error", "The model's server did not answer.") : error;
  }
}

export const SECOND_MODEL_CHANGED = "Its second model worked on it, and has been changed.";

export function secondModelsIn(resources: Resource[]): Extract<Resource, { kind: "model" }>[] {
  return resources.flatMap((resource) => (resource.kind === "model" && resource.second ? resource : []));
}

/** Whether an agent stage no longer names a second model that it used. */
export function hasLeftSecondModel(stage: Stage, used: Resource[]): boolean {
  const call = modelCallOf(stage);
  if (!call) return false;
  return secondModelsIn(used).some(({ choice }) => !call.fallback || choiceKey(call.fallback) !== choiceKey(choice));
}

/** The skills, models and Apps as one person has them now. Each is looked up once, so keep it for one decision only. */
export class Workspace {
  readonly db: Db;
  readonly skills: readonly Skill[];
  readonly #resolve: (choice: ModelChoice) => Promise<string>;
  readonly #models = new Map<string, Promise<string | undefined>>();
  readonly #changes = new Map<string, Promise<string | undefined>>();

  private constructor(db: Db, skills: readonly Skill[], resolve: (choice: ModelChoice) => Promise<string>) {
    this.db = db;
    this.skills = skills;
    this.#resolve = resolve;
  }

  static of(db: Db, shift: Pick<Shift, "skills" | "modelOf">): Workspace {
    return new Workspace(db, shift.skills, shift.modelOf);
  }

  static async open(services: ModelServices & { skills: Skills }, userId: string | null): Promise<Workspace> {
    const skills = await services.skills.list(userId);
    return new Workspace(services.db, skills, (choice) => originOf(createModels(services), choice));
  }

  /** What the stage would use if it ran now. */
  async resourcesFor(definition: AppDefinition, stage: Stage): Promise<Resource[]> {
    const resources = skillsUsedBy(definition, stage, this.skills).flatMap(({ id, revision }): Resource[] =>
      revision ? [{ kind: "skill", id, revision }] : [],
    );
    const [call, child] = [modelCallOf(stage), childAppOf(stage)];
    if (call) {
      const choice = { provider: call.provider, model: call.model };
      const origin = await this.#model(choice);
      if (origin) resources.push({ kind: "model", choice, origin });
    }
    if (child && child.app_version === undefined) {
      const app = await findAnyApp(this.db, child.app_id);
      if (app) resources.push({ kind: "app", id: child.app_id, version: app.current_version });
    }
    return resources;
  }

  /** What the stage did use, in these runs of one definition and in the child runs that gave it a result. */
  async resourcesOf(rows: StageRow[], definition: AppDefinition, stage: Stage): Promise<Resource[]> {
    const resources = rows.flatMap(({ uses }) => uses ?? []);
    const parent = childAppOf(stage);
    if (parent) return distinct([...resources, ...(await this.#ofChildren(rows, parent))]);
    const [unrecorded] = rows.filter(({ uses, started_at }) => uses === null && started_at);
    return distinct([...resources, ...(unrecorded ? await this.#inferred(unrecorded, definition, stage) : [])]);
  }

  /** A sentence about the first of them that is no longer as it was. */
  async changeIn(resources: Resource[]): Promise<string | undefined> {
    for (const resource of resources) {
      const change = await once(this.#changes, fingerprint(resource), () => this.#changeOf(resource));
      if (change) return change;
    }
    return undefined;
  }

  async #changeOf(resource: Resource): Promise<string | undefined> {
    switch (resource.kind) {
      case "skill": {
        const isSame = this.skills.some(({ id, revision }) => id === resource.id && revision === resource.revision);
        return isSame ? undefined : `The skill ${resource.id} has changed.`;
      }
      case "model": {
        // While no model answers, there is no other that could give another result.
        const origin = (await this.#model(resource.choice)) ?? resource.origin;
        if (origin === resource.origin) return undefined;
        return resource.second ? SECOND_MODEL_CHANGED : "It would use another model.";
      }
      case "app": {
        const app = await findAnyApp(this.db, resource.id);
        if (!app) return "The App that it ran is gone.";
        if (app.current_version === resource.version) return undefined;
        const [then, now] = await Promise.all(
          [resource.version, app.current_version].map((version) => this.#behaviourOfApp(resource.id, version)),
        );
        return then === now ? undefined : "An App that it runs has a new version.";
      }
    }
  }

  #model(choice: ModelChoice): Promise<string | undefined> {
    return once(this.#models, fingerprint(choice), () =>
      this.#resolve(choice).catch((error: unknown) => {
        if (error instanceof StageFailure) return undefined;
        throw error;
      }),
    );
  }

  /** A parent fills in fields and takes artifacts by their ids, so those count. */
  async #behaviourOfApp(id: string, version: number): Promise<string> {
    const definition = await loadDefinition(this.db, id, version);
    return fingerprint([
      definition.input_schema.map((field) => without(field, ["label", "placeholder", "description"])),
      definition.stages.map((stage) => [
        behaviourOf(definition, stage, this.skills),
        graphOf(withoutNames(definition)).byUid.get(stage.uid)?.artifact_inputs,
        outputsOf(definition, stage).map((def) => def.id),
        [stage.on_error, stage.for_each?.on_error, modelCallOf(stage)?.fallback],
      ]),
    ]);
  }

  async #ofChildren(parents: StageRow[], stage: StageOf<"app">): Promise<Resource[]> {
    const rows = await stagesOfChildren(
      this.db,
      parents.map(({ run_id }) => run_id),
      stage.id,
    );
    const resources: Resource[] = [];
    for (const version of new Set(rows.map(({ app_version }) => app_version))) {
      if (stage.app_version === undefined) resources.push({ kind: "app", id: stage.app_id, version });
      const definition = await loadDefinition(this.db, stage.app_id, version);
      for (const inner of definition.stages) {
        const own = rows.filter(({ app_version, stage_uid }) => app_version === version && stage_uid === inner.uid);
        resources.push(...(await this.resourcesOf(own, definition, inner)));
      }
    }
    return resources;
  }

  /** For a stage stored with no record: its replies name their model, and a skill saved since it began is another. */
  async #inferred(row: StageRow, app: AppDefinition, stage: Stage): Promise<Resource[]> {
    const saved = await skillsSavedSince(this.db, row.started_at);
    const origin = await originOfReply(this.db, row);
    return (await this.resourcesFor(app, stage)).map((resource) => {
      if (resource.kind === "model") return { ...resource, origin: origin ?? resource.origin };
      const isNewer = resource.kind === "skill" && saved.includes(resource.id);
      return isNewer ? { ...resource, revision: "earlier" } : resource;
    });
  }
}

/** A stage that outlasted an edit has used both revisions, and so matches neither. */
export function distinct(resources: Resource[]): Resource[] {
  return [...new Map(resources.map((resource) => [fingerprint(resource), resource])).values()];
}

function once<T>(known: Map<string, T>, key: string, find: () => T): T {
  const value = known.get(key) ?? find();
  known.set(key, value);
  return value;
}
