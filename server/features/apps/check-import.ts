import { z } from "zod";
import { neededConnects } from "../../../shared/app/needed-connects.ts";
import { neededSkills } from "../../../shared/app/needed-skills.ts";
import { outlineOf } from "../../../shared/app/outline.ts";
import { readDefinition } from "../../../shared/app/read-definition.ts";
import { isError, isLatent, validate } from "../../../shared/app/validate.ts";
import { issueSchema } from "../../platform/rpc/index.ts";
import type { Caller } from "./caller.ts";
import { cardSchema } from "./reply-schemas.ts";
import { savingErrors } from "./versions/savable.ts";

const issuesSchema = z.array(issueSchema);

export const importCheckSchema = z.object({
  /** Null for a document that does not have the shape of an App. */
  app: cardSchema.nullable(),
  skills: z.array(z.object({ id: z.string(), installed: z.boolean() })),
  connects: z.array(z.object({ id: z.string(), known: z.boolean() })),
  /** These stop the import. Warnings do not. */
  problems: issuesSchema,
  warnings: issuesSchema,
});
type ImportCheck = z.output<typeof importCheckSchema>;

/** What importing `document` would meet on this server. It creates nothing. */
export async function checkImport(caller: Caller, document: unknown): Promise<ImportCheck> {
  const read = readDefinition(document);
  if (!read.ok) return { app: null, skills: [], connects: [], problems: read.issues, warnings: [] };
  const definition = read.value;
  const { skills } = caller.capabilities;
  return {
    app: { name: definition.name, ...outlineOf(definition) },
    skills: neededSkills(definition, skills).map((id) => ({ id, installed: skills.some((skill) => skill.id === id) })),
    connects: neededConnects(definition, skills),
    problems: (await savingErrors(caller, definition)).filter((problem) => !isLatent(problem)),
    warnings: validate(definition, caller.capabilities).filter((problem) => !isError(problem) || isLatent(problem)),
  };
}
