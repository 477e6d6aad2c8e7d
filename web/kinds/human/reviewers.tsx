import type { ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { humanStageSchema } from "../../../shared/kinds/human/human.ts";
import { nameInWords } from "../../../shared/team/directory.ts";
import { useDirectory } from "../../api/use-directory.ts";
import { DurationInput } from "../../editor/panels/controls/number-input.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Row } from "../../editor/panels/layout/disclosure.tsx";
import { Setting, Spot } from "../../editor/panels/layout/spot.tsx";
import { orNothing, useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { PeoplePicker } from "../../ui/people-picker.tsx";
import { formatWait, joinFacts } from "../../ui/quantities.ts";
import { Switch } from "../../ui/switch.tsx";

const DAY_MS = 86_400_000;

interface ReviewProps {
  stage: StageOf<"human">;
}

export function Reviewers({ stage }: ReviewProps): ReactNode {
  const change = useStageEdit(stage);
  const { data: directory, error } = useDirectory();
  const { reviewers = [], runner_may_review = false } = stage;
  return (
    <Block title="Reviewers">
      <Spot name="reviewers">
        <ErrorNotice error={error} />
        <PeoplePicker
          label="Chosen reviewers"
          addLabel="Add a reviewer"
          directory={directory}
          value={reviewers}
          onChange={(names) => change({ reviewers: orNothing(names) })}
        />
        <Hint>{reviewers.length === 0 ? "Whoever starts the run." : "Any one of them can answer."}</Hint>
      </Spot>
      {reviewers.length > 0 && (
        <Switch
          className="mt-1.5"
          label="People may review their own runs"
          hint={
            runner_may_review
              ? "Whoever starts a run can answer if a group or passing on leads to them."
              : "Whoever starts a run can answer only if they are named here in person."
          }
          checked={runner_may_review}
          onChange={(on) => change({ runner_may_review: on || undefined })}
        />
      )}
    </Block>
  );
}

export function UnansweredRow({ stage }: ReviewProps): ReactNode {
  const change = useStageEdit(stage);
  const directory = useDirectory().data;
  const { remind_every_ms: every, pass_on_after_ms: after, pass_on_to: to = [], gate_timeout_ms: limit } = stage;
  const { shape } = humanStageSchema;
  const summary = joinFacts(
    every !== undefined && "Reminds",
    to.length > 0 && `Passes to ${to.map((name) => nameInWords(name, directory)).join(", ")}`,
    limit !== undefined && `Fails after ${formatWait(limit)}`,
  );

  /** The first person brings a time that fits, and the last takes it away. */
  function passOnTo(names: string[]): void {
    const fitting = Math.min(DAY_MS, Math.ceil((limit ?? Number.POSITIVE_INFINITY) / 2));
    change({ pass_on_to: orNothing(names), pass_on_after_ms: names.length > 0 ? (after ?? fitting) : undefined });
  }

  return (
    <Row
      label="If nobody answers"
      spots={["remind_every_ms", "pass_on_to", "pass_on_after_ms", "gate_timeout_ms"]}
      summary={summary || "Keeps waiting"}
    >
      <Setting name="remind_every_ms" label="Remind every" hint="In the Inbox and by email.">
        <DurationInput
          value={every}
          schema={shape.remind_every_ms}
          placeholder="Never"
          onChange={(remind_every_ms) => change({ remind_every_ms })}
        />
      </Setting>
      <Setting name="pass_on_to" label="Pass on to" hint="The first reviewers keep it too.">
        <PeoplePicker
          label="Pass on to"
          addLabel="Add a person or group"
          directory={directory}
          value={to}
          onChange={passOnTo}
        />
      </Setting>
      {(to.length > 0 || after !== undefined) && (
        <Setting name="pass_on_after_ms" label="Pass on after">
          <DurationInput
            value={after}
            schema={shape.pass_on_after_ms}
            placeholder="Never"
            onChange={(pass_on_after_ms) => change({ pass_on_after_ms })}
          />
        </Setting>
      )}
      <Setting name="gate_timeout_ms" label="Time to answer" hint="With no answer by then, the review fails.">
        <DurationInput
          value={limit}
          schema={shape.gate_timeout_ms}
          onChange={(gate_timeout_ms) => change({ gate_timeout_ms })}
        />
      </Setting>
    </Row>
  );
}
