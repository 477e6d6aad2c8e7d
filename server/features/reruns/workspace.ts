import type { AppDefinition } from "../../../shared/app/definition.ts";
import { choiceKey, type ModelChoice } from "../../../shared/app/model-choice.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { variablesOfApp } from "../../../shared/app/variable-reads.ts";
import { own } from "../../../shared/json.ts";
import { appsRunBy, appToolsOf, modelCallOf, startsRuns } from "../../../shared/kinds/registry.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { VariableReads, Variables } from "../../../shared/variables.ts";
import type { Models } from "../../agent/index.ts";
import { originOfReply, type Resource, type Skill, type StageRow, stagesOfChildren } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { findAnyApp, loadDefinition, runningVersion } from "../apps/index.ts";
import { skillsSavedSince } from "../skills/index.ts";
import { type VariableSource, variableSource } from "../variables/index.ts";
import { behaviourOfApp, skillsUsedBy } from "./basis.ts";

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

/** The skills, models, variables and Apps as one person has them now. Each is looked up once, so keep it for one decision only. */
export class Workspace {
  readonly db: Db;
  readonly skills: readonly Skill[];
  readonly variables: VariableSource;
  readonly #resolve: (choice: ModelChoice) => Promise<string>;
  readonly #models = new Map<string, Promise<string | undefined>>();
  readonly #changes = new Map<string, Promise<string | undefined>>();

  private constructor(
    db: Db,
    skills: readonly Skill[],
    resolve: (choice: ModelChoice) => Promise<string>,
    vars?: Variables | null,
  ) {
    this.variables = variableSource(db, vars);
    this.db = db;
    this.skills = skills;
    this.#resolve = resolve;
  }

  /** Within a run, whose `vars` hold for all below it. */
  static of(
    db: Db,
    given: { skills: Skill[]; vars: Variables | null; modelOf(choice: ModelChoice): Promise<string> },
  ): Workspace {
    return new Workspace(db, given.skills, given.modelOf, given.vars);
  }

  static async open(services: Pick<Services, "db" | "models" | "skills">, userId: string | null): Promise<Workspace> {
    const skills = await services.skills.list(userId);
    return new Workspace(services.db, skills, (choice) => originOf(services.models, choice));
  }

  /** What the stage would use if it ran now. */
  async resourcesFor(definition: AppDefinition, stage: Stage): Promise<Resource[]> {
    const resources = skillsUsedBy(definition, stage, this.skills).flatMap(({ id, revision }): Resource[] =>
      revision ? [{ kind: "skill", id, revision }] : [],
    );
    const call = modelCallOf(stage);
    if (call) {
      const choice = { provider: call.provider, model: call.model };
      const origin = await this.#model(choice);
      if (origin) resources.push({ kind: "model", choice, origin });
    }
    for (const { app_id, app_version } of appsRunBy(stage)) {
      const app = app_version === undefined && (await findAnyApp(this.db, app_id));
      if (app) resources.push(appResource(stage, app_id, runningVersion(app)));
    }
    return resources;
  }

  /** What the stage did use, in these runs of one definition and in the child runs that gave it a result. */
  async resourcesOf(rows: StageRow[], definition: AppDefinition, stage: Stage): Promise<Resource[]> {
    const resources = rows.flatMap(({ uses }) => uses ?? []);
    if (startsRuns(stage)) return distinct([...resources, ...(await this.#ofChildren(rows, stage))]);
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
      case "variable": {
        const { name } = resource;
        if (variableResource(await this.variables(), name).fingerprint === resource.fingerprint) return undefined;
        return name === undefined ? "A variable has changed." : `The variable ${name} has changed.`;
      }
      case "app": {
        const app = await findAnyApp(this.db, resource.id);
        if (!app) return "The App that it ran is gone.";
        if (runningVersion(app) === resource.version) return undefined;
        const [then, now] = await Promise.all(
          [resource.version, runningVersion(app)].map(async (version) => {
            const definition = await loadDefinition(this.db, resource.id, version);
            const told = resource.as_tool && [definition.name, definition.description, definition.input_schema];
            return fingerprint([behaviourOfApp(definition, this.skills), told ?? null]);
          }),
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

  async #ofChildren(parents: StageRow[], stage: Stage): Promise<Resource[]> {
    const rows = await stagesOfChildren(
      this.db,
      parents.map(({ run_id }) => run_id),
      stage.id,
    );
    const resources: Resource[] = [];
    for (const { app_id, app_version: pinned } of appsRunBy(stage)) {
      const ofApp = rows.filter((row) => row.app_id === app_id);
      for (const version of new Set(ofApp.map(({ app_version }) => app_version))) {
        if (pinned === undefined) resources.push(appResource(stage, app_id, version));
        const definition = await loadDefinition(this.db, app_id, version);
        const runs = new Map(ofApp.filter((row) => row.app_version === version).map((row) => [row.run_id, row.vars]));
        for (const vars of runs.values()) resources.push(...variableResources(vars, variablesOfApp(definition)));
        for (const inner of definition.stages) {
          const ownRows = ofApp.filter(
            ({ app_version, stage_uid }) => app_version === version && stage_uid === inner.uid,
          );
          resources.push(...(await this.resourcesOf(ownRows, definition, inner)));
        }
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

export function variableResources(vars: Variables | null, { names, readsAll }: VariableReads): Resource[] {
  return (readsAll ? [undefined] : names).map((name) => variableResource(vars ?? {}, name));
}

function variableResource(vars: Variables, name: string | undefined): Extract<Resource, { kind: "variable" }> {
  if (name === undefined) return { kind: "variable", fingerprint: fingerprint(vars) };
  return { kind: "variable", name, fingerprint: fingerprint(own(vars, name) ?? null) };
}

function appResource(stage: Stage, id: string, version: number): Resource {
  return { kind: "app", id, version, ...(appToolsOf(stage).includes(id) && { as_tool: true }) };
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
