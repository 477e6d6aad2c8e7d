import { z } from "zod";
import type { Capabilities, SkillDescription, ToolDescription } from "../../../../shared/app/capabilities.ts";
import { connectListSchema } from "../../../../shared/app/connect-ref.ts";
import { formatSchema, refinementShape } from "../../../../shared/app/data-type.ts";
import { definitionSchema } from "../../../../shared/app/definition.ts";
import { fieldSchema } from "../../../../shared/app/field.ts";
import { stageSchema } from "../../../../shared/kinds/registry.ts";
import { notationOf, unionNotation } from "../../../agent/index.ts";

/** Keys that the builder neither sees nor writes, so that it cannot disturb them. */
const UNSEEN = { uid: null, position: null, form_position: null, notes: null, format_version: null };
const NAMED = {
  input_schema: "[Field]",
  stages: "[Stage]",
  format: "Format",
  columns: "Columns",
  connects: "Connects",
};

const LONGEST_DESCRIPTION = 140;
/** Beyond this, a skill's tools are only named. The validator says what their arguments lack. */
const MOST_SPELLED_OUT = 8;

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
}

/** Every key of the format, read from the schema that checks it. */
export function formatGuide(): string {
  const names = { ...UNSEEN, ...NAMED };
  return [
    `App = ${notationOf(jsonSchemaOf(definitionSchema), names)}`,
    unionNotation("Field", jsonSchemaOf(fieldSchema), "type", names),
    unionNotation("Stage", jsonSchemaOf(stageSchema), "stage_type", names),
    `Format = ${notationOf(jsonSchemaOf(formatSchema))}`,
    `Columns = ${notationOf(jsonSchemaOf(refinementShape.columns))}`,
    `Connects = ${notationOf(jsonSchemaOf(connectListSchema))}`,
  ].join("\n");
}

/** What works on this server, for this user. */
export function catalogue({ skills, script_langs }: Capabilities): string {
  const connects = new Map<string, string[]>();
  for (const { connect, tools } of skills) {
    if (connect)
      connects.set(connect.provider, [...(connects.get(connect.provider) ?? []), ...tools.map(({ name }) => name)]);
  }
  return [
    "Skills, for `skills`:",
    ...skills.filter(({ connect, notReady }) => !connect && !notReady).map(describeSkill),
    "Connects, for `connects`, with their tools:",
    ...[...connects].map(([provider, tools]) => `- ${provider}: ${tools.join(", ")}`),
    `Script languages: ${script_langs.join(", ") || "none"}.`,
  ].join("\n");
}

function describeSkill({ id, description, tools }: SkillDescription): string {
  const listed = tools.map((tool) => (tools.length > MOST_SPELLED_OUT ? tool.name : signatureOf(tool)));
  return `- ${id}: ${description.replace(/\s+/g, " ").slice(0, LONGEST_DESCRIPTION)} ${listed.join(", ")}`;
}

function signatureOf({ name, parameters }: ToolDescription): string {
  return `${name}(${notationOf(parameters)})`;
}
