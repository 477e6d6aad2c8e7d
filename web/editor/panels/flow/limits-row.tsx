import type { ReactNode } from "react";
import type { Stage } from "../../../../shared/app/stage.ts";
import { STAGE_DEFAULTS, stageBaseShape } from "../../../../shared/app/stage.ts";
import { childAppOf } from "../../../../shared/kinds/registry.ts";
import { formatDuration, joinFacts } from "../../../ui/quantities.ts";
import { DurationInput } from "../controls/duration-input.tsx";
import { Row } from "../layout/disclosure.tsx";
import { Setting } from "../layout/setting.tsx";
import { useStageEdit } from "../use-edit.ts";

interface LimitsRowProps {
  stage: Stage;
  /** The limits that only this kind of stage has: how they stand, and their controls. */
  facts?: string;
  children?: ReactNode;
}

export function LimitsRow({ stage, facts, children }: LimitsRowProps): ReactNode {
  const change = useStageEdit(stage);
  // The stages of a child App have limits of their own.
  const fallback = childAppOf(stage) ? undefined : STAGE_DEFAULTS.timeout_ms;
  const limit = stage.timeout_ms ?? fallback;
  const summary = joinFacts(limit ? formatDuration(limit) : "Those of its stages", facts);
  return (
    <Row label="Limits" spots={["timeout_ms"]} summary={summary}>
      <Setting name="timeout_ms" label="Time limit" hint={stage.for_each && "Limits apply to each item."}>
        <DurationInput
          value={stage.timeout_ms}
          schema={stageBaseShape.timeout_ms}
          fallback={fallback}
          onChange={(timeout_ms) => change({ timeout_ms })}
        />
      </Setting>
      {children}
    </Row>
  );
}
