import type { ReactNode } from "react";
import type { Column } from "../../../../shared/app/data-type.ts";
import { decimalsSchema } from "../../../../shared/table/operations/compute.ts";
import { group } from "../../../../shared/table/operations/group.ts";
import { type Measure, measureName } from "../../../../shared/table/operations/measure.ts";
import { MOST_PIVOT_COLUMNS, pivot } from "../../../../shared/table/operations/pivot.ts";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { NumberInput } from "../../../editor/panels/controls/number-input.tsx";
import { WordList } from "../../../editor/panels/controls/pill.tsx";
import { orNothing } from "../../../editor/panels/use-edit.ts";
import { Button } from "../../../ui/button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { formatCount } from "../../../ui/quantities.ts";
import { Select } from "../../../ui/select.tsx";
import { ColumnList, ColumnSelect, LineList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

const KINDS: { value: Measure["kind"]; label: string }[] = [
  { value: "count", label: "Count rows" },
  { value: "distinct", label: "Count distinct" },
  { value: "sum", label: "Sum of" },
  { value: "mean", label: "Average of" },
  { value: "min", label: "Minimum of" },
  { value: "max", label: "Maximum of" },
  { value: "only", label: "The one value of" },
];

function isArithmetic(kind: Measure["kind"]): boolean {
  return kind === "sum" || kind === "mean";
}

function asKind(kind: Measure["kind"], columns: Column[], chosen?: string): Measure {
  const column = chosen ?? columns.find(({ type }) => type === "number")?.name;
  return { kind, column: kind === "count" ? undefined : column, decimals: kind === "mean" ? 2 : undefined };
}

interface MeasureControlsProps {
  measure: Measure;
  columns: Column[];
  onChange: (changes: Partial<Measure>) => void;
  /** Stands before the decimal places. */
  children?: ReactNode;
}

function MeasureControls({ measure, columns, onChange, children }: MeasureControlsProps): ReactNode {
  const { kind, column, decimals } = measure;
  const usable = columns.filter(({ type }) => !isArithmetic(kind) || (type !== "date" && type !== "boolean"));
  return (
    <>
      <Select
        aria-label="Figure"
        value={kind}
        options={KINDS}
        onChange={(next) => onChange(asKind(next, columns, column))}
      />
      {kind !== "count" && (
        <ColumnSelect
          aria-label="Column"
          value={column ?? ""}
          columns={usable}
          onChange={(name) => onChange({ column: name })}
        />
      )}
      {children}
      {(isArithmetic(kind) || decimals !== undefined) && (
        <NumberInput
          aria-label="Decimal places"
          placeholder="Decimal places"
          value={decimals}
          schema={decimalsSchema}
          onChange={(next) => onChange({ decimals: next })}
        />
      )}
    </>
  );
}

export function GroupEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ by, measures }, change, rename] = useArguments(stage, group);
  return (
    <>
      <Labelled label="Group by" hint={by.length === 0 && "With none chosen, the whole table is one group."}>
        <ColumnList addLabel="Add a column" names={by} columns={columns} onChange={(next) => change({ by: next })} />
      </Labelled>
      <LineList<(typeof measures)[number]>
        title="For each group"
        noun="figure"
        lines={measures}
        blank={asKind(measures.length > 0 ? "sum" : "count", columns)}
        onChange={(next) => change({ measures: next })}
      >
        {(measure, changeLine, index) => (
          <MeasureControls measure={measure} columns={columns} onChange={changeLine}>
            <NameInput
              optional
              aria-label="Call it"
              value={measure.as ?? ""}
              taken={[...by, ...measures.filter((other) => other !== measure).map(measureName)]}
              placeholder={`Call it ${measureName(measure)}`}
              onChange={(name) => rename({ measures: measures.with(index, { ...measure, as: orNothing(name) }) })}
            />
          </MeasureControls>
        )}
      </LineList>
    </>
  );
}

export function PivotEditor({ stage, columns, table }: EditorProps): ReactNode {
  const [{ by, column, measure, values, other }, change, rename] = useArguments(stage, pivot);
  const declared = columns.find(({ name }) => name === column);
  const at = table && table.basis !== "sample" ? table.columns.indexOf(column) : -1;
  const found = declared?.options ?? [...new Set(table?.rows.flatMap((row) => row[at]?.trim() || []))];
  const isFixed = Boolean(declared?.options?.length) || declared?.type === "boolean";
  const unlisted = isFixed
    ? "With none listed, each of its options gets a column."
    : `With none listed, each value that a run finds gets a column, up to ${MOST_PIVOT_COLUMNS}. List them, and later stages know the columns.`;
  return (
    <>
      <Labelled label="A row for each" hint={by.length === 0 && "With none chosen, the result is one row."}>
        <ColumnList
          addLabel="Add a column"
          names={by}
          columns={columns.filter(({ name }) => name !== column)}
          onChange={(next) => change({ by: next })}
        />
      </Labelled>
      <Labelled label="A column for each">
        <ColumnSelect
          value={column}
          columns={columns.filter(({ name }) => !by.includes(name))}
          onChange={(name) => change({ column: name, values: undefined, other: undefined })}
        />
      </Labelled>
      <fieldset className="grid min-w-0 grid-cols-2 gap-1.5">
        <legend className="mb-1.5 font-semibold text-sm">In each cell</legend>
        <MeasureControls
          measure={measure}
          columns={columns}
          onChange={(changes) => change({ measure: { ...measure, ...changes } })}
        />
      </fieldset>
      {column && (
        <Labelled label="Values that get a column" hint={values.length === 0 && unlisted}>
          <WordList addLabel="Add a value" words={values} onChange={(next) => change({ values: next })} />
          {values.length === 0 && found.length > 0 && found.length <= MOST_PIVOT_COLUMNS && (
            <Button size="sm" className="self-start" onClick={() => change({ values: found })}>
              List the {formatCount(found.length, "value")}
            </Button>
          )}
        </Labelled>
      )}
      {values.length > 0 && (
        <Labelled label="Column for other values" hint={!other && "Without one, any other value stops the run."}>
          <NameInput
            optional
            value={other ?? ""}
            taken={[...by, ...values]}
            placeholder="None"
            onChange={(name) => rename({ other: orNothing(name) })}
          />
        </Labelled>
      )}
    </>
  );
}
