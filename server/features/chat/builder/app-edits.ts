import { z } from "zod";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { fieldSchema } from "../../../../shared/app/field.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { idSchema } from "../../../../shared/app/ids.ts";
import { outputsOf } from "../../../../shared/app/port-types.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { parseAfter, type Stage } from "../../../../shared/app/stage.ts";
import { pruningExamples } from "../../../../shared/change/gestures/examples.ts";
import { removeField, retypeField } from "../../../../shared/change/gestures/fields.ts";
import { removeNodes } from "../../../../shared/change/gestures/nodes.ts";
import { renameArtifact, renameField, renameStage } from "../../../../shared/change/rename.ts";
import { withIds } from "../../../../shared/change/with-ids.ts";
import { isRecord } from "../../../../shared/json.ts";
import { routesOf } from "../../../../shared/kinds/registry.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { following, putBetween, withoutLostRoutes, withRoutesRenamed } from "./stage-edits.ts";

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
    {
      stage: keys,
      follows: id.nullish().describe("A stage's id, or stage_id.route_id. By default, the last stage"),
      between: z.boolean().nullish().describe("What followed that now follows this stage, and takes its result"),
    },
    addStage,
  ),
  edit(
    "update_stage",
    "Change some keys of a stage, such as goal or timeout_ms, or of its repeat or for_each.",
    { id, changes },
    (app, args) => withPart(app.stages, args.id, (stage) => updateStage(app, stage, args.changes)),
  ),
  edit("remove_stage", "Remove a stage. What took from it takes what it took.", { id }, (app, args) =>
    withPart(app.stages, args.id, ({ uid }) => ok(pruningExamples(removeNodes(new Set([uid])))(app))),
  ),
  edit(
    "rename",
    "Change an id, and everything that refers to it.",
    {
      kind: z.enum(["field", "stage", "artifact", "route"]),
      id: id.describe("An artifact's or a route's is stage_id.its_id"),
      to: idSchema,
    },
    rename,
  ),
];

interface Addition {
  stage: Record<string, unknown>;
  follows?: string | null;
  between?: boolean | null;
}

function addStage(app: AppDefinition, { stage, follows, between }: Addition): Edited {
  const entry = follows || app.stages.at(-1)?.id;
  if (entry === undefined) return reread(app, { stages: [stage] });
  const { stage: sourceId, route } = parseAfter(entry);
  return withPart(app.stages, sourceId, (source) => {
    // With an `after` of its own, a stage that is merely put last has said where it goes.
    const placed = follows || !stage.after ? following(stage, source, route) : stage;
    const at = app.stages.indexOf(source) + 1;
    const insert = (): Edited => {
      const added = reread(app, { stages: [...app.stages.slice(0, at), placed, ...app.stages.slice(at)] });
      return added.ok && between ? ok(putBetween(added.value, String(stage.id), entry)) : added;
    };
    return ifFree(app.stages, stage.id, () => (route ? withPart(routesOf(source), route, insert) : insert()));
  });
}

function updateStage(app: AppDefinition, stage: Stage, { id: to, ...keysToSet }: Record<string, unknown>): Edited {
  const base = withRoutesRenamed(app, stage, keysToSet.routes);
  const current = graphOf(base).byUid.get(stage.uid) ?? stage;
  // Or a new limit would cost a loop its condition, and a group its last stage.
  const merged = (["repeat", "for_each"] as const).flatMap((key) => {
    const given = keysToSet[key];
    return isRecord(given) ? [[key, changed(current[key] ?? {}, given)]] : [];
  });
  const read = reread(base, {
    stages: changedIn(base.stages, stage.uid, { ...keysToSet, ...Object.fromEntries(merged) }),
  });
  if (!read.ok) return read;
  const updated = withoutLostRoutes(read.value, stage.id);
  if (to === undefined || to === stage.id) return ok(updated);
  const free = idSchema.safeParse(to);
  if (!free.success) return refused({ path: "id", message: free.error.issues[0]?.message ?? "" });
  return rename(updated, { kind: "stage", id: stage.id, to: free.data });
}

function rename(app: AppDefinition, { kind, id, to }: { kind: string; id: string; to: string }): Edited {
  const { input_schema: fields, stages } = app;
  if (kind === "field")
    return withPart(fields, id, ({ uid }) => ifFree(fields, to, () => ok(renameField(app, uid, to))));
  if (kind === "stage")
    return withPart(stages, id, ({ uid }) => ifFree(stages, to, () => ok(renameStage(app, uid, to))));
  const [stageId = "", partId = ""] = id.split(".");
  return withPart(stages, stageId, (stage) => {
    const routes = routesOf(stage);
    if (kind === "route")
      return withPart(routes, partId, ({ uid }) => ifFree(routes, to, () => ok(withIds(app, new Map([[uid, to]])))));
    const outputs = outputsOf(app, stage);
    return withPart(outputs, partId, ({ uid }) =>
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

function withPart<T extends { id: string }>(parts: readonly T[], wanted: string, use: (part: T) => Edited): Edited {
  const part = parts.find((candidate) => candidate.id === wanted);
  if (part) return use(part);
  const known = parts.map((candidate) => candidate.id).join(", ") || "none";
  return refused({ path: "id", message: `There is no \`${wanted}\`. The ids are: ${known}.` });
}

function ifFree(parts: readonly { id: string }[], wanted: unknown, go: () => Edited): Edited {
  const isTaken = parts.some((part) => part.id === wanted);
  return isTaken ? refused({ path: "id", message: `The id \`${wanted}\` is taken.` }) : go();
}
