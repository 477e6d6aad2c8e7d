import type { AppDefinition } from "../../app/definition.ts";
import { type Field, type FieldType, fieldKindOf, fieldSchema, readFieldValue } from "../../app/field.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, followName } from "../../app/ids.ts";
import { lineageOf } from "../../app/port-types.ts";
import type { Stage } from "../../app/stage.ts";
import { FORM } from "../../app/stage.ts";
import { rewriteStageReferences } from "../../app/stage-texts.ts";
import { scriptOf } from "../../kinds/registry.ts";
import { codeGoesBy, codeHas, withCodeRenamed } from "../../kinds/script/written-script.ts";
import { scriptFacts } from "../../language/script.ts";
import { isSaved, renameField } from "../rename.ts";
import { type Gesture, updateField } from "../update.ts";
import { unplug } from "./disconnect.ts";
import { inSteps } from "./keep-starters.ts";

/** The caller picks the uid, so that it can open the field afterwards. */
export function addField(uid: string, type: FieldType, label: string): Gesture {
  return (definition) => {
    const id = deriveId(label, idsBeside(definition, uid));
    return {
      ...definition,
      input_schema: [...definition.input_schema, asType({ uid, id, label, type: "text" }, type)],
    };
  };
}

/** Gives a field a label. Its id follows, unless the author chose one, a script reads it, or the version `saved` has it. */
export function labelField(uid: string, label: string, saved?: AppDefinition): Gesture {
  return (definition) => {
    const field = definition.input_schema.find((candidate) => candidate.uid === uid);
    if (!field) return definition;
    const labelled = updateField(definition, uid, () => ({ ...field, label: label || undefined }));
    const isRead = definition.stages.some((stage) => codeGoesBy(definition, stage, "input", field.id));
    if (isRead || isSaved(saved, field)) return labelled;
    return renameField(
      labelled,
      uid,
      followName({ id: field.id, name: field.label }, label, idsBeside(definition, uid)),
    );
  };
}

/** The script that would go on reading the field `from` once it is called `to`, where no problem could show that. */
export function scriptMissingField(definition: AppDefinition, from: string, to: string): Stage | undefined {
  return definition.stages
    .flatMap((stage) => scriptOf(stage) ?? [])
    .find(
      (stage) =>
        codeGoesBy(definition, stage, "input", from) &&
        !codeHas(stage, to) &&
        !scriptFacts(stage).references.some(({ group, name }) => group === "input" && name === from),
    );
}

/** The stage, using the field `to` wherever it used `from`. */
export function withOtherField(stage: Stage, from: string, to: string): Stage {
  const rewritten = rewriteStageReferences(stage, (path) => {
    const at = path[0] === FORM ? 1 : 0;
    return path[at] === from ? path.with(at, to) : undefined;
  });
  return withCodeRenamed(rewritten, "input", from, to);
}

/** Keeps the settings that the new type also has. */
export function retypeField(uid: string, type: FieldType): Gesture {
  const retype: Gesture = (definition) => updateField(definition, uid, (field) => asType(field, type));
  return type === "file" ? retype : inSteps(unplugField(uid), retype);
}

export function removeField(uid: string): Gesture {
  return inSteps(unplugField(uid), (definition) => ({
    ...definition,
    input_schema: definition.input_schema.filter((field) => field.uid !== uid),
  }));
}

/** Puts a field where another one is. */
export function moveField(uid: string, toUid: string): Gesture {
  return (definition) => {
    const fields = definition.input_schema;
    const field = fields.find((candidate) => candidate.uid === uid);
    const index = fields.findIndex((candidate) => candidate.uid === toUid);
    if (!field || index < 0) return definition;
    return { ...definition, input_schema: fields.filter((other) => other !== field).toSpliced(index, 0, field) };
  };
}

/** The ids that a name must not lead a field to: a port that had one would be renamed to make room. */
function idsBeside(definition: AppDefinition, uid: string): string[] {
  const ports = definition.stages.flatMap((stage) => stage.artifact_inputs);
  const others = ports.filter(({ from }) => {
    const { origin } = lineageOf(definition, from);
    return origin?.kind !== "field" || origin.field.uid !== uid;
  });
  return [...definition.input_schema, ...others].map(({ id }) => id);
}

function unplugField(uid: string): Gesture {
  return (definition) => {
    const unplugs = graphOf(definition).edges.flatMap((edge) =>
      edge.kind === "field" && edge.field.uid === uid ? [unplug(edge.target.uid, edge.port.uid, edge.from)] : [],
    );
    return inSteps(...unplugs)(definition);
  };
}

function asType(field: Field, type: FieldType): Field {
  const { uid, id, label, required, placeholder, description, show_if } = field;
  const bare = fieldKindOf({ type }).create({ uid, id, label, required, placeholder, description, show_if }, field);
  const reading = "default" in field ? readFieldValue(bare, field.default) : undefined;
  const kept =
    reading && "value" in reading ? fieldSchema.safeParse({ ...bare, default: reading.value }).data : undefined;
  return kept ? { ...kept, uid } : bare;
}
