import type { ReactNode } from "react";
import { join } from "../../../../shared/table/operations/join.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { ColumnSelect, freeColumn, LineList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

const JOIN_KEEP = [
  { value: "all", label: "Every row of the first table" },
  { value: "matched", label: "Only rows that have a match" },
  { value: "unmatched", label: "Only rows that have none" },
] as const;

export function JoinEditor({ stage, columns, otherColumns }: EditorProps): ReactNode {
  const [{ on, keep }, change] = useArguments(stage, join);
  const inBoth = columns.filter(({ name }) => otherColumns.some((other) => other.name === name));
  return (
    <>
      <LineList<(typeof on)[number]>
        title="Match rows on"
        noun="pair"
        lines={on}
        blank={{ column: freeColumn(inBoth, on) }}
        onChange={(next) => change({ on: next })}
      >
        {({ column, equals = column }, changeLine) => (
          <>
            <ColumnSelect
              aria-label="In the first table"
              value={column}
              columns={columns}
              onChange={(name) => changeLine({ column: name })}
            />
            <ColumnSelect
              aria-label="In the second table"
              value={equals}
              columns={otherColumns}
              onChange={(name) => changeLine({ equals: name })}
            />
          </>
        )}
      </LineList>
      <Labelled label="Keep">
        <Select value={keep} options={JOIN_KEEP} onChange={(next) => change({ keep: next })} />
      </Labelled>
    </>
  );
}
