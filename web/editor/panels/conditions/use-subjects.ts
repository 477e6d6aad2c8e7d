import type { Stage } from "../../../../shared/app/stage.ts";
import { namesInScope, withVariables } from "../../../../shared/app/stage-scope.ts";
import { useVariables } from "../../../api/use-variables.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { type RuleSubject, ruleSubjects } from "./subjects.ts";

/** What a condition in a stage's setting `key` can be about. */
export function useSubjects(stage: Stage, key: string): RuleSubject[] {
  const definition = useDraft((state) => state.structure);
  return ruleSubjects(withVariables(namesInScope(definition, stage, key), useVariables()), definition.input_schema);
}
