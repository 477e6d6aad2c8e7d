import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { variablesOfApp, variablesReadBy } from "../../../shared/app/variable-reads.ts";
import { joinReads, missingVariables, pickVariables, readsAny } from "../../../shared/variables.ts";
import type { NewRun } from "../../kernel/index.ts";
import { type VariableSource, WHO_ADDS } from "../variables/index.ts";

interface Readers {
  definition: AppDefinition;
  willRun(stage: Stage): boolean;
  /** The Apps that it may run, which get their values from it. */
  below: readonly AppDefinition[];
}

/** The values that a run keeps to its end, and an `error` where one that it needs is missing. */
export async function variablesForRun(
  source: VariableSource,
  { definition, willRun, below }: Readers,
): Promise<Pick<NewRun, "vars" | "error">> {
  const reads = joinReads([definition, ...below].map(variablesOfApp));
  if (!readsAny(reads)) return {};
  const vars = pickVariables(await source(), reads);
  const readers = [
    ...definition.stages
      .filter(willRun)
      .map((stage) => [stageName(stage), variablesReadBy(definition, stage)] as const),
    ...below.map((child) => [`The App ${child.name}`, variablesOfApp(child)] as const),
  ];
  for (const [reader, own] of readers) {
    const [missing] = missingVariables(vars, own);
    const message = `${reader} uses the variable “${missing}”, which this workspace does not have. ${WHO_ADDS}`;
    if (missing !== undefined) return { vars, error: { code: "variable_missing", message, stage_id: null } };
  }
  return { vars };
}
