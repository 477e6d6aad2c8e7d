import type { ReactNode } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { type Repeat, STAGE_DEFAULTS, type Stage, stageBaseShape, stageName } from "../../../shared/app/stage.ts";
import { setLoop, takeChangeRequests } from "../../../shared/change/gestures/flow.ts";
import { takesChangeRequests } from "../../../shared/kinds/registry.ts";
import { loopWords } from "../../canvas/draw-frames.ts";
import { Chip } from "../../ui/badge.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { ConditionEditor } from "./conditions/condition-editor.tsx";
import { useSubjects } from "./conditions/use-subjects.ts";
import { NumberInput } from "./controls/number-input.tsx";
import { Block, Hint } from "./layout/block.tsx";
import { Row } from "./layout/disclosure.tsx";
import { Setting, Spot } from "./layout/spot.tsx";
import { useEdit, useStageEdit } from "./use-edit.ts";

export function RepeatRow({ stage }: { stage: Stage }): ReactNode {
  return (
    <Row
      label="Repeat"
      spots={["repeat", "max_rounds"]}
      summary={stage.repeat ? capitalized(loopWords(stage).detail) : "Does not repeat"}
    >
      <LoopSettings stage={stage} />
    </Row>
  );
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const AT_THE_LIMIT = [
  { value: "fail", label: "Stop the run" },
  { value: "continue", label: "Go on with the last round" },
] as const;

/** Of the loop that ends at a stage. */
export function LoopSettings({ stage }: { stage: Stage }): ReactNode {
  const subjects = useSubjects(stage, "repeat");
  const changeStage = useStageEdit(stage);
  const { repeat } = stage;
  const change = (changes: Partial<Repeat>): void => repeat && changeStage({ repeat: { ...repeat, ...changes } });
  const hint = repeat ? (
    <>
      In the loop, <Chip>{"{{round}}"}</Chip> counts from 1 and <Chip>{"{{previous…}}"}</Chip> has the last round's
      results. An agent at its start gets its last result and the feedback.
    </>
  ) : (
    "Choose a stage, or drag an edge from this one back to it."
  );
  return (
    <Spot name="repeat" className="gap-3.5">
      <Labelled label="Go back to" hint={hint}>
        <StartSelect
          stage={stage}
          others={[
            { value: "", label: "Nothing: it does not repeat" },
            { value: stage.uid, label: "This stage itself" },
          ]}
        />
      </Labelled>
      {repeat && (
        <>
          <fieldset className="flex min-w-0 flex-col gap-1.5">
            <legend className="mb-1.5 font-semibold text-sm">Until</legend>
            {takesChangeRequests(stage) && (
              <Hint>The reviewer approves. A rule takes the place of Request changes.</Hint>
            )}
            <ConditionEditor value={repeat.until} subjects={subjects} onChange={(until) => change({ until })} />
          </fieldset>
          <div className="flex gap-2">
            <Setting name="max_rounds" label="Most rounds" className="w-26">
              <NumberInput
                value={repeat.max_rounds}
                schema={stageBaseShape.repeat.unwrap().shape.max_rounds}
                placeholder={String(STAGE_DEFAULTS.max_rounds)}
                onChange={(max_rounds) => change({ max_rounds })}
              />
            </Setting>
            <Labelled label="At the limit" className="flex-1">
              <Select
                value={repeat.on_limit ?? "fail"}
                options={AT_THE_LIMIT}
                onChange={(choice) => change({ on_limit: choice === "continue" ? choice : undefined })}
              />
            </Labelled>
          </div>
        </>
      )}
    </Spot>
  );
}

/** A review's switch for a loop that its reviewer decides. */
export function RequestChanges({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const isOn = takesChangeRequests(stage);
  const isFirst = graphOf(definition).dependenciesOf(stage).length === 0;
  const hint = isFirst
    ? "Connect a stage to this review first, for the work to go back to."
    : "The work goes back with their note, and comes to them again.";
  return (
    <Block>
      <Switch
        label="Reviewers can request changes"
        hint={hint}
        checked={isOn}
        disabled={isFirst && !isOn}
        onChange={(on) => edit(on ? takeChangeRequests(stage.uid) : setLoop(stage.uid, undefined))}
      />
      {isOn && (
        <Labelled label="Send it back to">
          <StartSelect stage={stage} others={[]} />
        </Labelled>
      )}
    </Block>
  );
}

function StartSelect({ stage, others }: { stage: Stage; others: SelectOption<string>[] }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const from = stage.repeat && graphOf(definition).byId.get(stage.repeat.from);
  return (
    <Select
      value={stage.repeat ? from?.uid : ""}
      placeholder={from && stageName(from)}
      options={[...others, ...earlierThan(definition, stage)]}
      onChange={(uid) => edit(setLoop(stage.uid, uid))}
    />
  );
}

function earlierThan(definition: AppDefinition, stage: Stage): SelectOption<string>[] {
  return [...graphOf(definition).upstreamOf(stage)]
    .filter(({ uid }) => uid !== stage.uid)
    .map((earlier) => ({ value: earlier.uid, label: stageName(earlier) }));
}
