import type { AppDefinition } from "../app/definition.ts";
import { graphOf } from "../app/graph.ts";
import { passedPorts } from "../app/port-types.ts";
import type { Stage } from "../app/stage.ts";
import { FORM } from "../app/stage.ts";
import { rewriteFieldReferences, rewriteStageReferences, rewriteStageValues } from "../app/stage-texts.ts";
import { routesOf } from "../kinds/registry.ts";
import type { PathRewrite } from "../language/syntax.ts";
import { carryExample, namingOf, translator } from "./carry-example.ts";
import { link, unlink } from "./links.ts";
import { type Ids, namedPartsOf } from "./parts.ts";
import { reuse, withRoutes } from "./update.ts";

interface Named {
  uid: string;
  id: string;
}

/** Gives parts new ids and rewrites every reference to them. All change at once, so two ids can be swapped. */
export function withIds(definition: AppDefinition, ids: Ids): AppDefinition {
  return renames(definition, ids) ? reuse(definition, unlink(linkWithIds(definition, ids))) : definition;
}

/** The same, left in the linked form. */
export function linkWithIds(definition: AppDefinition, ids: Ids): AppDefinition {
  const linked = link(definition);
  if (!renames(definition, ids)) return linked;
  const rename = <T extends Named>(part: T): T => ({ ...part, id: ids.get(part.uid) ?? part.id });
  const renamed = {
    ...linked,
    input_schema: linked.input_schema.map((field) => rename(rewriteFieldReferences(field, follow(definition, ids)))),
    stages: linked.stages.map((stage) => ({
      ...rename(withRoutes(followedIn(definition, ids, stage), (routes) => routes.map(rename))),
      artifact_inputs: stage.artifact_inputs.map(rename),
      artifact_defs: stage.artifact_defs.map(rename),
    })),
  };
  const translate = translator(namingOf(definition), namingOf(renamed));
  return { ...renamed, examples: linked.examples.map((example) => rename(carryExample(example, translate))) };
}

function renames(definition: AppDefinition, ids: Ids): boolean {
  return namedPartsOf(definition).some(({ uid, id }) => (ids.get(uid) ?? id) !== id);
}

/** A route's id is also a value, in `stages.ID.route == "ID"`. */
function followedIn(definition: AppDefinition, ids: Ids, stage: Stage): Stage {
  const reworded = rewriteStageValues(stage, (path, value) => {
    const router =
      path[2] === "route"
        ? graphOf(definition).byUid.get(partsAlong(path, definition, stage)[1]?.uid ?? "")
        : undefined;
    const id = ids.get(routesOf(router).find((route) => route.id === value)?.uid ?? "");
    return id === value ? undefined : id;
  });
  return rewriteStageReferences(reworded, (path, key) => follow(definition, ids, stage, key)(path));
}

function follow(definition: AppDefinition, ids: Ids, stage?: Stage, key?: string): PathRewrite {
  return (path) => {
    const parts = partsAlong(path, definition, stage, key);
    const renamed = path.map((name, index) => ids.get(parts[index]?.uid ?? "") ?? name);
    return renamed.some((name, index) => name !== path[index]) ? renamed : undefined;
  };
}

/** A stage's id follows each of these. */
export const NAMES_OF_STAGES = ["stages", "previous", "callbacks"];

/** The part that each name of a path stands for, if any. */
function partsAlong(
  path: readonly string[],
  definition: AppDefinition,
  stage?: Stage,
  key?: string,
): (Named | undefined)[] {
  const { byId, fieldsById } = graphOf(definition);
  const [first = "", second = "", third] = path;
  if (first === FORM) return [undefined, fieldsById.get(second)];
  const own = [...((key === "repeat" && stage?.artifact_defs) || []), ...(stage?.artifact_inputs ?? [])];
  const named = first === "stages" ? undefined : (own.find(({ id }) => id === first) ?? fieldsById.get(first));
  if (named || !NAMES_OF_STAGES.includes(first)) return [named];
  const source = byId.get(second);
  const outputs = source ? [...passedPorts(source), ...source.artifact_defs] : [];
  return [undefined, source, outputs.find(({ id }) => id === third)];
}
