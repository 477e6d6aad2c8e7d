import type { ArtifactDef } from "../../../shared/app/stage-base.ts";
import { isExactNumber, isRecord } from "../../../shared/json.ts";
import { describeIssue } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { StageOutputs } from "../../kernel/stage-context.ts";
import { contentFromValue } from "../../platform/content/index.ts";
import type { ScriptValue } from "../../platform/sandbox/sandbox.ts";

const NAMED_AT_MOST = 5;

/** Checks what a script returned against the stage's artifacts, and names everything that does not fit. */
export async function scriptOutputs(result: ScriptValue, declared: readonly ArtifactDef[]): Promise<StageOutputs> {
  if (result === null && declared.length === 0) return {};
  if (!isRecord(result) || result instanceof Uint8Array) {
    const shape = declared.map(({ id }) => `"${id}": …`).join(", ");
    const expected = shape ? `an object with a key for each artifact: { ${shape} }` : "nothing, or declare an artifact";
    throw mismatch([`The script returned ${kindOf(result)}. Have it return ${expected}.`]);
  }
  const values = new Map(Object.entries(result));
  const outputs: StageOutputs = {};
  const problems: string[] = [];
  for (const artifact of declared) {
    const { id } = artifact;
    const content = values.has(id) ? await contentFromValue(values.get(id), artifact) : undefined;
    values.delete(id);
    if (!content) problems.push(`The script returned no "${id}". Add that key to its result.`);
    else if (content.ok) outputs[id] = content.value;
    else problems.push(`"${id}" does not fit its declaration: ${someOf(content.issues.map(describeIssue), " ")}`);
  }
  if (values.size > 0) {
    const keys = [...values.keys()].map((key) => `"${key.slice(0, 60)}"`);
    problems.push(
      `The stage declares no artifact for ${someOf(keys, ", ")}. Declare it, or leave it out of the result.`,
    );
  }
  if (problems.length > 0) throw mismatch(problems);
  return outputs;
}

function mismatch(problems: string[]): StageFailure {
  return new StageFailure("artifact_format_mismatch", problems.join(" "));
}

function someOf(all: string[], separator: string): string {
  const rest = all.length - NAMED_AT_MOST;
  return all.slice(0, NAMED_AT_MOST).join(separator) + (rest > 0 ? ` (and ${rest} more)` : "");
}

function kindOf(value: ScriptValue): string {
  if (value === null) return "nothing";
  if (value instanceof Uint8Array) return "bytes";
  if (typeof value === "string") return "text";
  if (isExactNumber(value)) return "a number";
  return Array.isArray(value) ? "a list" : `a ${typeof value}`;
}
