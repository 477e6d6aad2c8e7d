import type { Capabilities } from "../../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { Problem } from "../../../../shared/app/problem.ts";
import { readDefinition } from "../../../../shared/app/read-definition.ts";
import { isError, isLatent, validate } from "../../../../shared/app/validate.ts";
import type { Issue } from "../../../../shared/result.ts";
import { Refusal } from "../../../platform/rpc/index.ts";
import type { Caller } from "../caller.ts";
import { type Replaced, workspaceProblems } from "./workspace-problems.ts";

export function requireReadable(document: unknown, base?: AppDefinition): AppDefinition {
  const read = readDefinition(document, { base });
  if (!read.ok) throw invalid(read.issues);
  return read.value;
}

export function requireValid(definition: AppDefinition, capabilities: Capabilities): void {
  const errors = validate(definition, capabilities).filter(isError);
  if (errors.length > 0) throw invalid(errors);
}

/** Everything that keeps a definition from becoming a version. */
export async function savingErrors(caller: Caller, definition: AppDefinition, replaces?: Replaced): Promise<Problem[]> {
  return [
    ...validate(definition, caller.capabilities).filter(isError),
    ...(await workspaceProblems(caller, definition, replaces)),
  ];
}

export async function requireSavable(caller: Caller, definition: AppDefinition, replaces?: Replaced): Promise<void> {
  const errors = await savingErrors(caller, definition, replaces);
  if (errors.length > 0) throw invalid(errors);
}

/** For what was a version before, here or on another server. */
export async function requireRestorable(caller: Caller, definition: AppDefinition, replaces?: Replaced): Promise<void> {
  const errors = (await savingErrors(caller, definition, replaces)).filter((problem) => !isLatent(problem));
  if (errors.length > 0) throw invalid(errors);
}

function invalid(issues: Issue[]): Refusal {
  const count = issues.length === 1 ? "a problem" : `${issues.length} problems`;
  return new Refusal("invalid", `The App was not saved: it has ${count}.`, issues.map(asIssue));
}

function asIssue({ path, message }: Issue): Issue {
  return { path, message };
}
