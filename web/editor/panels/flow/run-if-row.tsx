import type { ReactNode } from "react";
import type { Stage } from "../../../../shared/app/stage.ts";
import { namesInScope } from "../../../../shared/app/stage-scope.ts";
import { kindOf } from "../../../../shared/kinds/registry.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { ConditionEditor } from "../conditions/condition-editor.tsx";
import { ruleSubjects } from "../conditions/subjects.ts";
import { Hint } from "../layout/block.tsx";
import { Row } from "../layout/disclosure.tsx";
import { Spot } from "../layout/spot.tsx";
import { useStageEdit } from "../use-edit.ts";

export function RunIfRow({ stage }: { stage: Stage }): ReactNode {
  const summary = stage.run_if?.trim() ? <code className="text-sm">{stage.run_if}</code> : "Always";
  return (
    <Row label="Run only if" spots={["run_if"]} summary={summary}>
      <RunIf stage={stage} />
    </Row>
  );
}

function RunIf({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const change = useStageEdit(stage);
  return (
    <Spot name="run_if">
      <Hint>
        {kindOf(stage).passesPorts
          ? "Otherwise nobody is asked, and what it takes is passed on as it is."
          : "Otherwise it is skipped, and so are the stages that need what it produces."}
      </Hint>
      <ConditionEditor
        value={stage.run_if}
        subjects={ruleSubjects(namesInScope(definition, stage, "run_if"), definition.input_schema)}
        onChange={(run_if) => change({ run_if })}
      />
    </Spot>
  );
}
