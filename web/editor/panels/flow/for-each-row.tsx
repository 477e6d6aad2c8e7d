import type { ReactNode } from "react";
import { elementOf, isBatched, SOURCE_FILE } from "../../../../shared/app/loop-items.ts";
import { loopedType, portType } from "../../../../shared/app/port-types.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { type ForEach, STAGE_DEFAULTS, stageBaseShape } from "../../../../shared/app/stage.ts";
import { modelCallOf, scriptOf } from "../../../../shared/kinds/registry.ts";
import { Chip } from "../../../ui/badge.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { joinFacts } from "../../../ui/quantities.ts";
import { Select } from "../../../ui/select.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { NumberInput } from "../controls/number-input.tsx";
import { orNothing } from "../controls/or-nothing.ts";
import { Row } from "../layout/disclosure.tsx";
import { Setting } from "../layout/setting.tsx";
import { useStageEdit } from "../use-edit.ts";
import { KeptColumns } from "./kept-columns.tsx";

const ON_ERROR = [
  { value: "fail", label: "Fail the stage" },
  { value: "skip", label: "Leave it out" },
] as const;

export function ForEachRow({ stage }: { stage: Stage }): ReactNode {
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
    const { concurrency, on_error } = each ?? {};
    const isFiles = lists.some(({ value, element }) => value === over && element === "file");
    return isFiles
      ? { over, concurrency, on_error: "skip", keep_columns: [SOURCE_FILE] }
      : { over, concurrency, on_error };
  }

  const howToName = (
    <>
      <Chip>{scriptOf(stage) ? "ctx.item" : "{{item}}"}</Chip> is the current {isBatched(each) ? "batch" : "one"}.
      Results are gathered in order.
    </>
  );
  const hint = lists.length === 0 && "Give it a table, a list or many files under Takes to run it once for each.";
  const summary = each
    ? joinFacts(
        each.over,
        isBatched(each) && `batches of ${each.batch_size}`,
        `${each.concurrency ?? STAGE_DEFAULTS.concurrency} at a time`,
      )
    : "Runs once";
  return (
    <Row label="For each" spots={["for_each"]} summary={summary}>
      <Setting name="for_each" label="Runs" hint={each ? howToName : hint}>
        <Select
          value={each?.over ?? ""}
          options={[{ value: "", label: "Once" }, ...lists]}
          onChange={(over) => change({ for_each: over ? goOver(over) : undefined })}
        />
      </Setting>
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
    </Row>
  );
}
