import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { fieldSchema } from "../../../../shared/app/field.ts";
import { idSchema } from "../../../../shared/app/ids.ts";
import { outputsOf } from "../../../../shared/app/port-types.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { pruningExamples } from "../../../../shared/change/gestures/examples.ts";
import { removeField, retypeField } from "../../../../shared/change/gestures/fields.ts";
import { removeNodes } from "../../../../shared/change/gestures/nodes.ts";
import { renameArtifact, renameField, renameStage } from "../../../../shared/change/rename.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";

type Edited = Result<AppDefinition>;

/** A small tool: one pure edit. It checks only the shape, since the next edit may mend what this one breaks. */
export interface AppEdit {
  name: string;
  description: string;
  /** Parses to the edit itself. */
  arguments: z.ZodType<(app: AppDefinition) => Edited>;
}

const keys = z.record(z.string(), z.unknown());
const changes = keys.describe("The keys to set. A list replaces the old list, and null removes a key");
const id = z.string();

function edit<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  apply: (app: AppDefinition, args: z.output<z.ZodObject<Shape>>) => Edited,
): AppEdit {
  return {
    name,
    description,
    arguments: z.object(shape).transform((args) => (app: AppDefinition) => apply(app, args)),
  };
}

export const APP_EDITS: AppEdit[] = [
  edit("update_app", "Change the App's name, description, icon, tags or resources.", { changes }, (app, args) =>
    readDefinition(changed(app, args.changes), { base: app }),
  ),
  edit("add_field", "Add a field to the end of the form.", { field: keys }, (app, { field }) =>
    ifFree(app.input_schema, field.id, () => reread(app, { input_schema: [...app.input_schema, field] })),
  ),
  edit("update_field", "Change some keys of a field.", { id, changes }, (app, args) =>
    withPart(app.input_schema, args.id, ({ uid }) => {
      const type = fieldSchema.safeParse({ id: "any", type: args.changes.type }).data?.type;
      const retyped = type ? retypeField(uid, type)(app) : app;
      return reread(retyped, { input_schema: changedIn(retyped.input_schema, uid, args.changes) });
    }),
  ),
  edit("remove_field", "Remove a field.", { id }, (app, args) =>
    withPart(app.input_schema, args.id, ({ uid }) => ok(pruningExamples(removeField(uid))(app))),
  ),
  edit(
    "add_stage",
    "Add a stage. Without artifact_inputs, it takes the artifacts of the stage that it follows.",
    { stage: keys, follows: id.nullish().describe("A stage's id. By default, the last stage") },
    (app, { stage, follows }) => {
      const insert = (at: number): Edited =>
        ifFree(app.stages, stage.id, () =>
          reread(app, { stages: [...app.stages.slice(0, at), stage, ...app.stages.slice(at)] }),
        );
      return follows
        ? withPart(app.stages, follows, (last) => insert(app.stages.indexOf(last) + 1))
        : insert(app.stages.length);
    },
  ),
  edit("update_stage", "Change some keys of a stage, such as goal or timeout_ms.", { id, changes }, (app, args) =>
    withPart(app.stages, args.id, ({ uid }) => reread(app, { stages: changedIn(app.stages, uid, args.changes) })),
  ),
  edit("remove_stage", "Remove a stage. What took from it takes what it took.", { id }, (app, args) =>
    withPart(app.stages, args.id, ({ uid }) => ok(pruningExamples(removeNodes(new Set([uid])))(app))),
  ),
  edit(
    "rename",
    "Change an id, and everything that refers to it.",
    {
      kind: z.enum(["field", "stage", "artifact"]),
      id: id.describe("An artifact's is stage_id.artifact_id"),
      to: idSchema,
    },
    rename,
  ),
];

function rename(app: AppDefinition, { kind, id, to }: { kind: string; id: string; to: string }): Edited {
  const { input_schema: fields, stages } = app;
  if (kind === "field")
    return withPart(fields, id, ({ uid }) => ifFree(fields, to, () => ok(renameField(app, uid, to))));
  if (kind === "stage")
    return withPart(stages, id, ({ uid }) => ifFree(stages, to, () => ok(renameStage(app, uid, to))));
  const [stageId = "", artifactId = ""] = id.split(".");
  return withPart(stages, stageId, (stage) => {
    const outputs = outputsOf(app, stage);
    return withPart(outputs, artifactId, ({ uid }) =>
      ifFree(outputs, to, () => ok(renameArtifact(app, stage.uid, uid, to))),
    );
  });
}

function reread(base: AppDefinition, parts: Record<string, unknown[]>): Edited {
  return readDefinition({ ...base, ...parts }, { base });
}

function changed(part: object, keysToSet: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries({ ...part, ...keysToSet }).filter(([, value]) => value !== null));
}

function changedIn(parts: { uid: string }[], uid: string, keysToSet: Record<string, unknown>): unknown[] {
  return parts.map((part) => (part.uid === uid ? changed(part, keysToSet) : part));
}

function withPart<T extends { id: string }>(parts: T[], wanted: string, use: (part: T) => Edited): Edited {
  const part = parts.find((candidate) => candidate.id === wanted);
  if (part) return use(part);
  const known = parts.map((candidate) => candidate.id).join(", ") || "none";
  return refused({ path: "id", message: `There is no \`${wanted}\`. The ids are: ${known}.` });
}

function ifFree(parts: { id: string }[], wanted: unknown, go: () => Edited): Edited {
  const isTaken = parts.some((part) => part.id === wanted);
  return isTaken ? refused({ path: "id", message: `The id \`${wanted}\` is taken.` }) : go();
}
