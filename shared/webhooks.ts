import { z } from "zod";
import type { AppDefinition } from "./app/definition.ts";
import { fieldName } from "./app/field.ts";
import { didYouMean, nearestName } from "./app/nearest-name.ts";
import { outputsOf } from "./app/port-types.ts";
import { stageName } from "./app/stage.ts";
import { isRecord, type Json } from "./json.ts";
import { rewriteTemplate, templateReferences } from "./language/template.ts";
import type { Issue } from "./result.ts";
import { readsInPaths, VARS, type VariableReads, type Variables } from "./variables.ts";

export const webhookEventSchema = z.enum(["completed", "failed", "cancelled"]);
export type WebhookEvent = z.output<typeof webhookEventSchema>;

export const deliveryAttemptSchema = z.object({
  at: z.string(),
  status: z.int().nullable().describe("The receiver's HTTP status, if it answered"),
  detail: z.string().describe("The start of its answer, or why there was none"),
  by_hand: z.boolean().optional().describe("Made between the automatic ones, whose times it does not move"),
});
export type DeliveryAttempt = z.output<typeof deliveryAttemptSchema>;

/** JSON in which every string is a template. */
export type BodyTemplate = Record<string, Json>;

interface BodyName {
  /** Like `links.find.leads`. */
  name: string;
  label: string;
  /** Stays the same through a rename. */
  key: string;
}

const RUN_FACTS = {
  id: "The run’s id",
  status: "How the run ended",
  left_out: "How many items the run left out",
  unmet: "What a loop went on without: approval or condition",
  error: "Why the run failed",
  url: "The run’s page",
  app_name: "The App’s name",
  app_version: "The App’s version",
};

/** Everything that a body can name. */
export function bodyNames(definition: AppDefinition, variables: Variables = {}): BodyName[] {
  const artifacts = definition.stages.flatMap((stage) =>
    outputsOf(definition, stage).flatMap(({ id, uid, title, format }) => {
      const label = `${stageName({ id, name: title })} from ${stageName(stage)}`;
      const named = (root: string, suffix: string): BodyName => ({
        name: `${root}.${stage.id}.${id}`,
        key: `${root}.${stage.uid}.${uid}`,
        label: label + suffix,
      });
      const link = named("links", ", as a link");
      return format === "file" || format === "image" ? [link] : [named("stages", ""), link];
    }),
  );
  const answers = definition.input_schema
    .filter(({ type }) => type !== "file")
    .map((field) => ({ name: `input.${field.id}`, key: field.uid, label: `The answer to ${fieldName(field)}` }));
  const facts = Object.entries(RUN_FACTS).map(([id, label]) => ({ name: `run.${id}`, key: `run.${id}`, label }));
  const settings = Object.keys(variables).map((id) => ({
    name: `${VARS}.${id}`,
    key: `${VARS}.${id}`,
    label: `The variable ${id}`,
  }));
  return [...artifacts, ...answers, ...facts, ...settings];
}

/** The part of a path that names something. The rest reaches inside it. */
function nameIn(path: readonly string[]): string[] {
  return path.slice(0, path[0] === "stages" || path[0] === "links" ? 3 : 2);
}

export function textsIn(json: Json): string[] {
  if (typeof json === "string") return [json];
  return Array.isArray(json) || isRecord(json) ? Object.values<Json>(json).flatMap(textsIn) : [];
}

export function namesUsed(json: Json): string[] {
  return textsIn(json).flatMap((text) => {
    const references = templateReferences(text);
    return references.ok ? references.value.map(({ path }) => nameIn(path).join(".")) : [];
  });
}

export function variablesOfBody(body: BodyTemplate): VariableReads {
  return readsInPaths(namesUsed(body).map((name) => name.split(".")));
}

/** Whether its variables exist is not for a version to say. */
export function bodyIssues(body: BodyTemplate, definition: AppDefinition): Issue[] {
  const known = new Set(bodyNames(definition).map(({ name }) => name));
  return Object.entries(body).flatMap(([key, value]) => {
    const faults = textsIn(value)
      .map(templateReferences)
      .flatMap((parsed) => (parsed.ok ? [] : parsed.issues.map(({ message }) => message)));
    const unknown = namesUsed(value)
      .filter((name) => !known.has(name) && !name.startsWith(`${VARS}.`))
      .slice(0, 5)
      .map((name) => `This App has no \`${name}\`.${didYouMean(nearestName(name, known))}`);
    return [...faults, ...unknown].map((message) => ({ path: `body.${key}`, message }));
  });
}

/** A body that was written for one version, in the names of another. */
export function translateBody(body: BodyTemplate, from: AppDefinition, to: AppDefinition): BodyTemplate {
  const keys = new Map(bodyNames(from).map(({ name, key }) => [name, key]));
  const names = new Map(bodyNames(to).map(({ name, key }) => [key, name]));

  function rename(path: readonly string[]): string[] {
    const old = nameIn(path);
    return [...(names.get(keys.get(old.join(".")) ?? "")?.split(".") ?? old), ...path.slice(old.length)];
  }
  function translate(json: Json): Json {
    if (typeof json === "string") return rewriteTemplate(json, rename);
    if (Array.isArray(json)) return json.map(translate);
    return isRecord(json) ? translateEach(json) : json;
  }
  function translateEach(record: BodyTemplate): BodyTemplate {
    return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, translate(value)]));
  }
  return translateEach(body);
}
