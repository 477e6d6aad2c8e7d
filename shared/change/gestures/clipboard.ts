import type { AppDefinition } from "../../app/definition.ts";
import { fieldKindOf } from "../../app/field.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, newUid, type Position } from "../../app/ids.ts";
import { asFrom, FORM, parseAfter, parseFrom, type Stage, sourcesOf, stageName } from "../../app/stage.ts";
import { connectsOf, skillIdsOf } from "../../app/stage-skills.ts";
import { pathsNamedBy, rewriteStageReferences, textsOf } from "../../app/stage-texts.ts";
import { sameJson } from "../../json.ts";
import { kindOf, toolCallOf } from "../../kinds/registry.ts";
import { codeGoesBy, withCodeRenamed } from "../../kinds/script/written-script.ts";
import { comparisonsIn, conditionReferences } from "../../language/condition.ts";
import { renameField } from "../rename.ts";
import { type Gesture, withRoutes } from "../update.ts";
import { NAMES_OF_STAGES } from "../with-ids.ts";
import { unplug, withAfter } from "./disconnect.ts";
import { inSteps } from "./keep-starters.ts";
import { outletOf } from "./link.ts";
import { freeName } from "./stages.ts";

/** Copied stages and notes. A clip is itself an App, so an exported App can be pasted too. */
export type Clip = AppDefinition;

/** With the stages go the fields and the skills that they use, which another App may lack. */
export function clipOf(definition: AppDefinition, uids: ReadonlySet<string>): Clip {
  const stages = definition.stages.filter(({ uid }) => uids.has(uid));
  const used = new Set(stages.flatMap((stage) => namesUsedBy(definition, stage)));
  for (const id of used) {
    const condition = conditionReferences(definition.input_schema.find((field) => field.id === id)?.show_if ?? "");
    for (const { path } of condition.ok ? condition.value : []) used.add(fieldIdIn(path));
  }
  return {
    format_version: definition.format_version,
    name: definition.name,
    tags: [],
    examples: [],
    resources: definition.resources,
    input_schema: definition.input_schema.filter(({ id }) => used.has(id)),
    form_position: definition.form_position,
    stages,
    notes: definition.notes.filter(({ uid }) => uids.has(uid)),
  };
}

export function withNewUids(clip: Clip): Clip {
  const renew = <T extends { uid: string }>(part: T): T => ({ ...part, uid: newUid() });
  return {
    ...clip,
    input_schema: clip.input_schema.map(renew),
    notes: clip.notes.map(renew),
    stages: clip.stages.map((stage) => ({
      ...withRoutes(renew(stage), (routes) => routes.map(renew)),
      artifact_inputs: stage.artifact_inputs.map(renew),
      artifact_defs: stage.artifact_defs.map(renew),
    })),
  };
}

function namesUsedBy(definition: AppDefinition, stage: Stage): string[] {
  const files = stage.artifact_inputs
    .flatMap(sourcesOf)
    .map(parseFrom)
    .filter(({ owner }) => owner === FORM);
  const inCode = definition.input_schema.filter(({ id }) => codeGoesBy(definition, stage, "input", id));
  return [...files.map(({ output }) => output), ...pathsNamedBy(stage).map(fieldIdIn), ...inCode.map(({ id }) => id)];
}

function fieldIdIn([first = "", second = ""]: string[]): string {
  return first === FORM ? second : first;
}

/**
 * Adds a clip, which has uids of its own, with its top left corner at `corner`. The copies refer to each other.
 * An edge from outside the clip is kept where this App has its source.
 */
export function paste(copied: Clip, corner: Position): Gesture {
  return (definition) => {
    const clip = withOwnFields(copied, definition);
    const origin = cornerOf(clip);
    const shift = <T extends { position: Position }>(node: T): T => ({
      ...node,
      position: {
        x: Math.round(node.position.x - origin.x + corner.x),
        y: Math.round(node.position.y - origin.y + corner.y),
      },
    });
    const lacking = clip.input_schema.filter(({ id }) => !graphOf(definition).fieldsById.has(id));
    const host = { ...definition, input_schema: [...definition.input_schema, ...lacking] };
    const copies = renamedFor(host, clip).map(shift);
    const pasted = { ...host, stages: [...host.stages, ...copies], notes: [...host.notes, ...clip.notes.map(shift)] };
    const loose = copies.flatMap(({ uid, artifact_inputs }) =>
      artifact_inputs.flatMap((port) =>
        sourcesOf(port).flatMap((from) => (outletOf(pasted, from) ? [] : unplug(uid, port.uid, from))),
      ),
    );
    return inSteps(...loose)(pasted);
  };
}

export function cornerOf({ stages, notes }: Clip): Position {
  const positions = [...stages, ...notes].map(({ position }) => position);
  return { x: Math.min(...positions.map(({ x }) => x)), y: Math.min(...positions.map(({ y }) => y)) };
}

/**
 * A field of the clip gets another id, and so comes along, where this App's field of that id is of another kind and
 * no problem could show it: `{{#if urgent}}` and `!urgent` read well of any field, but the choice "No" is not a no.
 */
function withOwnFields(clip: Clip, host: AppDefinition): Clip {
  return clip.input_schema.reduce((current, { uid, id, type }) => {
    const namesake = graphOf(host).fieldsById.get(id);
    const { holds } = fieldKindOf({ type });
    if (!namesake || fieldKindOf(namesake).holds === holds) return current;
    const isTested = holds === "boolean" && current.stages.some((stage) => usesUncompared(stage, id));
    if (!isTested && !current.stages.some((stage) => codeGoesBy(current, stage, "input", id))) return current;
    const taken = [host, current].flatMap((app) => [
      ...app.input_schema,
      ...app.stages.flatMap((stage) => stage.artifact_inputs),
    ]);
    const own = deriveId(
      id,
      taken.map((part) => part.id),
    );
    const renamed = renameField(current, uid, own);
    return {
      ...renamed,
      stages: renamed.stages.map((stage) => withCodeRenamed(stage, "input", id, own)),
    };
  }, clip);
}

function usesUncompared(stage: Stage, id: string): boolean {
  const count = (paths: { path: string[] }[]): number =>
    paths.filter(({ path }) => path[path[0] === FORM ? 1 : 0] === id).length;
  return textsOf(stage).some(
    ({ language, source, references }) =>
      references.ok && count(references.value) > (language === "condition" ? count(comparisonsIn(source)) : 0),
  );
}

function renamedFor(host: AppDefinition, clip: Clip): Stage[] {
  const named: Stage[] = [...host.stages];
  const ids = new Map<string, string>();
  for (const stage of clip.stages) {
    const name = freeName(stageName(stage), named);
    const taken = named.map((other) => other.id);
    const id = taken.includes(stage.id) ? deriveId(stage.id.replace(/_\d+$/, ""), taken) : stage.id;
    ids.set(stage.id, id);
    named.push({ ...stage, id, ...((stage.name !== undefined || stageName({ id }) !== name) && { name }) });
  }
  // A stage that is in neither the clip nor this App must not be mistaken for a copy that took its id.
  const idFor = (id: string): string | undefined => ids.get(id) ?? graphOf(host).byId.get(id)?.id;
  return named.slice(host.stages.length).map((stage) => withSkills(reframed(relinked(stage, idFor), ids), clip, host));
}

function relinked(stage: Stage, idFor: (id: string) => string | undefined): Stage {
  const rewritten = rewriteStageReferences(stage, ([first, id = "", ...rest]) =>
    NAMES_OF_STAGES.includes(first ?? "") && (idFor(id) ?? id) !== id
      ? [first ?? "", idFor(id) ?? id, ...rest]
      : undefined,
  );
  const artifact_inputs = stage.artifact_inputs.map((port) => {
    const sources = sourcesOf(port).flatMap((from) => {
      const { owner, output } = parseFrom(from);
      const id = owner === FORM ? owner : idFor(owner);
      return id ? `${id}.${output}` : [];
    });
    return { ...port, from: asFrom(sources) };
  });
  return withAfter(
    { ...rewritten, artifact_inputs },
    stage.after?.map(parseAfter).flatMap(({ stage: source, route }) => {
      const id = idFor(source);
      return id ? id + (route ? `.${route}` : "") : [];
    }),
  );
}

/** A loop or a group is copied only with both its ends. */
function reframed({ repeat, ...stage }: Stage, copies: ReadonlyMap<string, string>): Stage {
  const from = repeat && copies.get(repeat.from);
  const looped = from ? { ...stage, repeat: { ...repeat, from } } : stage;
  if (stage.for_each?.through === undefined) return looped;
  const { through: last, ...for_each } = stage.for_each;
  const through = copies.get(last);
  return { ...looped, for_each: { ...for_each, ...(through && { through }) } };
}

/** A stage that had its skills and connects from its App keeps them. */
function withSkills(stage: Stage, clip: Clip, host: AppDefinition): Stage {
  if (!kindOf(stage).usesTools || toolCallOf(stage)) return stage;
  const skills = skillIdsOf(clip, stage);
  const connects = connectsOf(clip, stage);
  return {
    ...stage,
    ...(!sameJson(skills, skillIdsOf(host, stage)) && { skills: [...skills] }),
    ...(!sameJson(connects, connectsOf(host, stage)) && { connects: [...connects] }),
  };
}
