import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { isError, validate } from "../../../../shared/app/validate.ts";
import { describeIssue } from "../../../../shared/result.ts";
import { readJsonObject } from "./local-files.ts";
import { printable } from "./terminal.ts";

export async function validateFile(file: string): Promise<number> {
  const read = readDefinition(await readJsonObject(file));
  const problems = read.ok ? validate(read.value) : [];
  const errors = read.ok ? problems.filter(isError) : read.issues;
  const lines = [
    ...errors.map((issue) => `error: ${describeIssue(issue)}`),
    ...problems.filter((problem) => !isError(problem)).map((issue) => `warning: ${describeIssue(issue)}`),
    errors.length === 0 ? "valid" : `not valid, with ${errors.length === 1 ? "1 error" : `${errors.length} errors`}`,
  ];
  for (const line of lines) console.log(printable(`${file}: ${line}`));
  return errors.length === 0 ? 0 : 1;
}
