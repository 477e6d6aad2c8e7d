import { kindOf, waitOf } from "../kinds/registry.ts";
import { isShadowed, portCarrying, reviewedCopyOf, sourceNamedBy } from "./artifact-references.ts";
import type { AppDefinition } from "./definition.ts";
import { graphOf } from "./graph.ts";
import { deriveId, newUid } from "./ids.ts";
import { passedPorts, sourceType } from "./port-types.ts";
import { FORM, parseAfter, parseFrom, type Stage, sourcesOf } from "./stage.ts";
import { pathsNamedBy } from "./stage-texts.ts";

/** Writes out the ports of the stage at `index`, whose author gave it no `artifact_inputs`. */
export function wirePlainStage(definition: AppDefinition, index: number): AppDefinition {
  const unwired = definition.stages[index];
  if (!unwired) return definition;
  const withStage = (stage: Stage): AppDefinition => ({ ...definition, stages: definition.stages.with(index, stage) });
  let stage = followRoute(definition, unwired) ?? followPrevious(definition, unwired, definition.stages[index - 1]);
  const following = withStage(stage);
  for (const path of pathsNamedBy(unwired)) {
    const from = sourceNamedBy(path)?.from ?? sourceOfBareName(following, stage, index, path[0]);
    if (
      from &&
      parseFrom(from).owner !== stage.id &&
      sourceType(following, from) &&
      !portCarrying(following, stage.artifact_inputs, from)
    ) {
      stage = withPort(following, stage, reviewedCopyOf(following, stage, from));
    }
  }
  return withStage(stage);
}

/** The stage before it in the list is most likely on another route. So it takes what the routing stage took. */
function followRoute(definition: AppDefinition, stage: Stage): Stage | undefined {
  const named = stage.after?.map(parseAfter).find(({ route }) => route);
  const router = named && graphOf(definition).byId.get(named.stage);
  const ports = router?.artifact_inputs.map(({ id, from, optional }) => ({
    uid: newUid(),
    id,
    from,
    ...(optional && { optional }),
  }));
  return ports && { ...stage, artifact_inputs: ports };
}

function followPrevious(definition: AppDefinition, stage: Stage, previous: Stage | undefined): Stage {
  const sources = previous
    ? [...passedPorts(previous), ...previous.artifact_defs].map(({ id }) => `${previous.id}.${id}`)
    : definition.input_schema.filter(({ type }) => type === "file").map(({ id }) => `${FORM}.${id}`);
  if (previous && sources.length === 0) return { ...stage, after: [...new Set([...(stage.after ?? []), previous.id])] };
  return sources.reduce((wired, from) => withPort(definition, wired, from), stage);
}

/** `{{leads}}` with no such port means the file field of that id, or the one earlier artifact of that id. */
function sourceOfBareName(definition: AppDefinition, stage: Stage, index: number, name = ""): string | undefined {
  const own = stage.repeat ? stage.artifact_defs : [];
  if ([...stage.artifact_inputs, ...own].some(({ id }) => id === name)) return undefined;
  if (definition.input_schema.some(({ id }) => id === name)) return `${FORM}.${name}`;
  const makers = definition.stages.slice(0, index).filter((maker) => maker.artifact_defs.some(({ id }) => id === name));
  return makers.length === 1 ? `${makers[0]?.id}.${name}` : undefined;
}

function withPort(definition: AppDefinition, stage: Stage, from: string): Stage {
  const { owner, output } = parseFrom(from);
  // A review's ports come out again as artifacts, beside those that it declares.
  const neighbours = [...stage.artifact_inputs, ...(kindOf(stage).passesPorts ? stage.artifact_defs : [])];
  const taken = neighbours.map(({ id }) => id);
  const collides = taken.includes(output) || isShadowed(definition, { id: output, from });
  const id = collides
    ? deriveId(`${owner}_${output}`, [...taken, ...definition.input_schema.map(({ id }) => id)])
    : output;
  // A stage that asks whether its source failed must be able to run without it.
  const testsFailure = pathsNamedBy(stage).some((path) => path.join(".") === `stages.${owner}.failed`);
  const isOptional = testsFailure || mayBeAbsent(definition, from);
  const port = { uid: newUid(), id, from, ...(isOptional && { optional: true }) };
  return { ...stage, artifact_inputs: [...stage.artifact_inputs, port] };
}

/** `seen` ends a draft's cycles. */
function mayBeAbsent(definition: AppDefinition, from: string, seen: readonly string[] = []): boolean {
  const { owner, output } = parseFrom(from);
  if (owner === FORM) {
    const field = graphOf(definition).fieldsById.get(output);
    return !field?.required || Boolean(field.show_if?.trim());
  }
  const source = definition.stages.find(({ id }) => id === owner);
  if (!source || seen.includes(from)) return false;
  if (source.run_if?.trim() || mayTimeOut(source)) return true;
  const ports = passedPorts(source);
  const passed = ports.find(({ id }) => id === output);
  if (!passed) return false;
  // A review that opens for one port goes on without the others.
  return (
    passed.optional === true ||
    (ports.length > 1 && sourcesOf(passed).every((each) => mayBeAbsent(definition, each, [...seen, from])))
  );
}

/** A callback that does not come in time leaves no `event`. */
export function mayTimeOut(stage: Stage): boolean {
  const wait = waitOf(stage);
  return wait?.callback === true && (wait.wait_ms ?? wait.until) !== undefined;
}
