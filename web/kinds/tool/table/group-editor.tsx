import type { ReactNode } from "react";
import { decimalsSchema } from "../../../../shared/table/operations/compute.ts";
import { group, type Measure, measureName } from "../../../../shared/table/operations/group.ts";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { NumberInput } from "../../../editor/panels/controls/number-input.tsx";
import { orNothing } from "../../../editor/panels/use-edit.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { ColumnList, ColumnSelect, LineList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

const KINDS = [
  { value: "count", label: "Count rows" },
  { value: "sum", label: "Sum of" },
  { value: "mean", label: "Average of" },
] as const;

export function GroupEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ by, measures }, change, rename] = useArguments(stage, group);
  const summable = columns.filter(({ type }) => type !== "date" && type !== "boolean");
  const firstNumber = columns.find(({ type }) => type === "number")?.name;

  function asKind(kind: Measure["kind"], column = firstNumber): Measure {
    return { kind, column: kind === "count" ? undefined : column, decimals: kind === "mean" ? 2 : undefined };
  }

  return (
    <>
      <Labelled label="Group by" hint={by.length === 0 && "With none chosen, the whole table is one group."}>
        <ColumnList addLabel="Add a column" names={by} columns={columns} onChange={(next) => change({ by: next })} />
      </Labelled>
      <LineList
        title="For each group"
        noun="figure"
        lines={measures}
        blank={asKind(measures.length > 0 ? "sum" : "count")}
        onChange={(next) => change({ measures: next })}
      >
        {(measure, changeLine, index) => {
          const { kind, column = "", as, decimals } = measure;
          return (
            <>
              <Select
                aria-label="Figure"
                value={kind}
                options={KINDS}
                onChange={(next) => changeLine(asKind(next, measure.column))}
              />
              {kind !== "count" && (
                <ColumnSelect
                  aria-label="Column"
                  value={column}
                  columns={summable}
                  onChange={(name) => changeLine({ column: name })}
                />
              )}
              <NameInput
                optional
                aria-label="Call it"
                value={as ?? ""}
                taken={[...by, ...measures.filter((other) => other !== measure).map(measureName)]}
                placeholder={`Call it ${measureName(measure)}`}
                onChange={(name) => rename({ measures: measures.with(index, { ...measure, as: orNothing(name) }) })}
              />
              {kind !== "count" && (
                <NumberInput
                  aria-label="Decimal places"
                  placeholder="Decimal places"
                  value={decimals}
                  schema={decimalsSchema}
                  onChange={(next) => changeLine({ decimals: next })}
                />
              )}
            </>
          );
        }}
      </LineList>
    </>
  );
}
