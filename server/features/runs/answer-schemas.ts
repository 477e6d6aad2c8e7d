import { type Field, type FormInput, fieldName } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/stage.ts";
import type { Issue } from "../../../shared/result.ts";
import { checkJson } from "../../platform/content/index.ts";

/** Where the answers to JSON fields break their schemas. It is the one check of a form that `resolveInput` leaves out. */
export async function schemaIssues(fields: readonly Field[], input: FormInput): Promise<Issue[]> {
  const issues: Issue[] = [];
  for (const field of fields) {
    const answer = Object.hasOwn(input, field.id) ? input[field.id] : undefined;
    if (field.type !== "json" || answer === undefined) continue;
    const checked = await checkJson(answer, field.schema);
    for (const { message } of checked.ok ? [] : checked.issues)
      issues.push({ path: `${FORM}.${field.id}`, message: `${fieldName(field)} does not fit its schema. ${message}` });
  }
  return issues;
}
