import type { ReactNode } from "react";
import type { Stage } from "../../../../shared/app/stage.ts";
import { STAGE_DEFAULTS, stageBaseShape } from "../../../../shared/app/stage.ts";
import { kindOf } from "../../../../shared/kinds/registry.ts";
import { formatCount, joinFacts } from "../../../ui/quantities.ts";
import { Select } from "../../../ui/select.tsx";
import { NumberInput } from "../controls/number-input.tsx";
import { Row } from "../layout/disclosure.tsx";
import { Setting } from "../layout/setting.tsx";
import { useStageEdit } from "../use-edit.ts";

const OUTCOMES = { fail: "Stop the run", skip: "Go on without it" };
const OPTIONS = (["fail", "skip"] as const).map((value) => ({ value, label: OUTCOMES[value] }));

export function FailureRow({ stage }: { stage: Stage }): ReactNode {
  const change = useStageEdit(stage);
  const { retries = STAGE_DEFAULTS.retries, on_error = "fail" } = stage;
  const summary = joinFacts(retries > 0 && formatCount(retries, "retry", "retries"), OUTCOMES[on_error]);
  return (
    <Row label="If it fails" spots={["retries", "on_error"]} summary={summary}>
      <div className="flex gap-2">
        {/* A rejection is a person's word, which no retry overrules. */}
        {!kindOf(stage).waitsForPerson && (
          <Setting name="retries" label="Retries" className="w-26">
            <NumberInput
              value={stage.retries}
              schema={stageBaseShape.retries}
              placeholder={String(STAGE_DEFAULTS.retries)}
              onChange={(next) => change({ retries: next })}
            />
          </Setting>
        )}
        <Setting name="on_error" label="Then" className="flex-1">
          <Select
            value={on_error}
            options={OPTIONS}
            onChange={(choice) => change({ on_error: choice === "skip" ? choice : undefined })}
          />
        </Setting>
      </div>
    </Row>
  );
}
