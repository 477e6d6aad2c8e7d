import type { ReactNode } from "react";
import type { DataType } from "../../../shared/app/data-type.ts";
import { frameOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { elementOf, isBatched, keepableColumns, SOURCE_FILE } from "../../../shared/app/loop-items.ts";
import { loopedType, portType } from "../../../shared/app/port-types.ts";
import { type ForEach, STAGE_DEFAULTS, type Stage, stageBaseShape, stageName } from "../../../shared/app/stage.ts";
import { setGroup } from "../../../shared/change/gestures/flow.ts";
import { childAppOf, kindOf, modelCallOf, scriptOf } from "../../../shared/kinds/registry.ts";
import { Chip } from "../../ui/badge.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { formatCount, formatDuration, joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { ConditionEditor } from "./conditions/condition-editor.tsx";
import { useSubjects } from "./conditions/use-subjects.ts";
import { AddInput } from "./controls/add-input.tsx";
import { DurationInput, NumberInput } from "./controls/number-input.tsx";
import { Hint } from "./layout/block.tsx";
import { Row } from "./layout/disclosure.tsx";
import { Setting, Spot } from "./layout/spot.tsx";
import { orNothing, useEdit, useStageEdit } from "./use-edit.ts";

export function RunIfRow({ stage }: { stage: Stage }): ReactNode {
  const summary = stage.run_if?.trim() ? <code className="text-sm">{stage.run_if}</code> : "Always";
  return (
    <Row label="Run only if" spots={["run_if"]} summary={summary}>
      <RunIf stage={stage} />
    </Row>
  );
}

function RunIf({ stage }: { stage: Stage }): ReactNode {
  const subjects = useSubjects(stage, "run_if");
  const change = useStageEdit(stage);
  return (
    <Spot name="run_if">
      <Hint>
        {kindOf(stage).passesPorts
          ? "Otherwise nobody is asked, and what it takes is passed on as it is."
          : "Otherwise it is skipped, and so are the stages that need what it produces."}
      </Hint>
      <ConditionEditor value={stage.run_if} subjects={subjects} onChange={(run_if) => change({ run_if })} />
    </Spot>
  );
}

const ON_ERROR = [
  { value: "fail", label: "Fail the stage" },
  { value: "skip", label: "Leave it out" },
] as const;

export function ForEachRow({ stage }: { stage: Stage }): ReactNode {
  const each = stage.for_each;
  const last = useDraft(({ structure }) => graphOf(structure).byId.get(each?.through ?? ""));
  const group = useDraft(({ structure }) => frameOf(structure, stage, "group")?.owner);
  const summary = each
    ? joinFacts(
        each.over,
        last && `up to ${stageName(last)}`,
        isBatched(each) && `batches of ${each.batch_size}`,
        `${each.concurrency ?? STAGE_DEFAULTS.concurrency} at a time`,
      )
    : group
      ? `Once for each item of ${stageName(group)}`
      : "Runs once";
  return (
    <Row label="For each" spots={["for_each"]} summary={summary}>
      <ForEachSettings stage={stage} />
    </Row>
  );
}

export function ForEachSettings({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const change = useStageEdit(stage);
  const each = stage.for_each;
  const lists = stage.artifact_inputs.flatMap((port) => {
    const element = elementOf(portType(definition, port));
    return element ? [{ value: port.id, label: `Once for each ${element} of ${port.id}`, element }] : [];
  });
  const source = loopedType(definition, stage);

  /** Batches and kept columns were about the old port. Files begin as people want them: each named, and failing alone. */
  function goOver(over: string): ForEach {
    const { through, concurrency, on_error } = each ?? {};
    const isFiles = lists.some(({ value, element }) => value === over && element === "file");
    return isFiles
      ? { over, through, concurrency, on_error: "skip", keep_columns: [SOURCE_FILE] }
      : { over, through, concurrency, on_error };
  }

  const howToName = (
    <>
      <Chip>{scriptOf(stage) ? "ctx.item" : "{{item}}"}</Chip> is the current {isBatched(each) ? "batch" : "one"}.
      Results are gathered in order.
    </>
  );
  const hint = lists.length === 0 && "Give it a table, a list or many files under Takes to run it once for each.";
  return (
    <>
      <Setting name="for_each" label="Runs" hint={each ? howToName : hint}>
        <Select
          value={each?.over ?? ""}
          options={[{ value: "", label: "Once" }, ...lists]}
          onChange={(over) => change({ for_each: over ? goOver(over) : undefined })}
        />
      </Setting>
      {each && <LastStage stage={stage} />}
      {each && (
        <div className="grid grid-cols-2 gap-2">
          <Labelled label="At a time">
            <NumberInput
              value={each.concurrency}
              schema={stageBaseShape.for_each.unwrap().shape.concurrency}
              placeholder={String(STAGE_DEFAULTS.concurrency)}
              onChange={(concurrency) => change({ for_each: { ...each, concurrency } })}
            />
          </Labelled>
          <Labelled label="If one fails">
            <Select
              value={each.on_error ?? "fail"}
              options={ON_ERROR}
              onChange={(choice) => change({ for_each: { ...each, on_error: choice === "skip" ? choice : undefined } })}
            />
          </Labelled>
        </div>
      )}
      {each && (!source?.multiple || isBatched(each)) && (
        <Labelled
          label="Batch size"
          hint={`How many go in together. ${modelCallOf(stage) ? "Larger batches need fewer model calls, and each reply is matched to its rows." : ""}`}
        >
          <NumberInput
            value={each.batch_size}
            schema={stageBaseShape.for_each.unwrap().shape.batch_size}
            placeholder="1"
            onChange={(batch_size) => change({ for_each: { ...each, batch_size } })}
          />
        </Labelled>
      )}
      {each && (
        <KeptColumns
          source={source}
          kept={each.keep_columns ?? []}
          onChange={(kept) => change({ for_each: { ...each, keep_columns: orNothing(kept) } })}
        />
      )}
    </>
  );
}

/** The last stage that each item goes through. */
function LastStage({ stage }: { stage: Stage }): ReactNode {
  const { byId, downstreamOf, order } = graphOf(useDraft((state) => state.structure));
  const edit = useEdit();
  const through = stage.for_each?.through;
  const [last, after] = [byId.get(through ?? ""), downstreamOf(stage)];
  const later = order.filter((other) => after.has(other) && other.uid !== stage.uid);
  return (
    <Labelled
      label="Each goes through"
      hint={
        through !== undefined && "Each item takes its own way through these stages. Later ones get all the results."
      }
    >
      <Select
        value={through === undefined ? "" : last?.uid}
        placeholder={
          last && (last.uid === stage.uid ? "This stage, as a group of one" : `The stages up to ${stageName(last)}`)
        }
        options={[
          { value: "", label: "This stage only" },
          ...later.map((other) => ({ value: other.uid, label: `The stages up to ${stageName(other)}` })),
        ]}
        onChange={(uid) => edit(setGroup(stage.uid, uid))}
      />
    </Labelled>
  );
}

interface KeptColumnsProps {
  source: DataType | undefined;
  kept: string[];
  onChange: (kept: string[]) => void;
}

/** A source that declares no columns may still have some, so those can be typed. */
function KeptColumns({ source, kept, onChange }: KeptColumnsProps): ReactNode {
  const declared = keepableColumns(source).map(({ name }) => name);
  const names = [...new Set([...declared, ...kept])];
  const toggle = (name: string, on: boolean): void =>
    onChange(names.filter((each) => (each === name ? on : kept.includes(each))));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">Columns to keep</legend>
      <div className="flex flex-wrap gap-x-4 gap-y-1 empty:hidden">
        {names.map((name) => (
          <Checkbox
            key={name}
            label={name}
            checked={kept.includes(name)}
            onChange={(on) => toggle(name, on)}
            className="wrap-anywhere"
          />
        ))}
      </div>
      {declared.length === 0 && (
        <AddInput label="Add a column to keep" present={kept} onAdd={(added) => onChange([...kept, ...added])} />
      )}
      <p className="text-muted text-sm">
        {source?.multiple
          ? "Each result row gets its file's name, and a review opens the file from it."
          : "They are copied into each result row, so nothing has to type them again."}
      </p>
    </fieldset>
  );
}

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
