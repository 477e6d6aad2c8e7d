import type { ReactNode } from "react";
import { dedupe } from "../../../../shared/table/operations/dedupe.ts";
import { pick } from "../../../../shared/table/operations/pick.ts";
import { sort } from "../../../../shared/table/operations/sort.ts";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { orNothing } from "../../../editor/panels/use-edit.ts";
import { Button } from "../../../ui/button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { ColumnList, ColumnSelect, freeColumn, LineList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

const KEEP = [
  { value: "first", label: "The first of them" },
  { value: "last", label: "The last of them" },
] as const;

const DIRECTIONS = {
  string: ["A to Z", "Z to A"],
  number: ["Low to high", "High to low"],
  date: ["Oldest first", "Newest first"],
  boolean: ["No first", "Yes first"],
};

export function DedupeEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ columns: names, ignore_case, keep }, change] = useArguments(stage, dedupe);
  return (
    <>
      <Labelled label="Rows are alike in" hint={names.length === 0 && "With none chosen, every column is compared."}>
        <ColumnList
          addLabel="Add a column"
          names={names}
          columns={columns}
          onChange={(next) => change({ columns: next })}
        />
      </Labelled>
      <Switch
        label="Ignore upper and lower case"
        checked={ignore_case}
        onChange={(next) => change({ ignore_case: next })}
      />
      <Labelled label="Keep">
        <Select value={keep} options={KEEP} onChange={(next) => change({ keep: next })} />
      </Labelled>
    </>
  );
}

export function SortEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ by }, change] = useArguments(stage, sort);
  const directionsOf = (column: string): string[] =>
    DIRECTIONS[columns.find(({ name }) => name === column)?.type ?? "string"];
  return (
    <LineList<(typeof by)[number]>
      title="Sort by"
      noun="column"
      isOrdered
      lines={by}
      blank={{ column: freeColumn(columns, by) }}
      onChange={(next) => change({ by: next })}
    >
      {({ column, descending }, changeLine) => (
        <>
          <ColumnSelect
            aria-label="Column"
            value={column}
            columns={columns}
            onChange={(name) => changeLine({ column: name })}
          />
          <Select
            aria-label="Direction"
            value={descending ? 1 : 0}
            options={directionsOf(column).map((label, value) => ({ label, value }))}
            onChange={(direction) => changeLine({ descending: direction === 1 || undefined })}
          />
        </>
      )}
    </LineList>
  );
}

export function PickEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ columns: picked }, change, rename] = useArguments(stage, pick);
  const others = columns.flatMap(({ name }) => (picked.some(({ column }) => column === name) ? [] : { column: name }));
  const addAll = others.length > 1 && (
    <Button variant="ghost" size="sm" onClick={() => change({ columns: [...picked, ...others] })}>
      Add all
    </Button>
  );
  return (
    <LineList<(typeof picked)[number]>
      title="Columns to keep"
      noun="column"
      isOrdered
      lines={picked}
      blank={others[0] ?? { column: "" }}
      action={addAll}
      onChange={(next) => change({ columns: next })}
    >
      {({ column, as }, changeLine, index) => (
        <>
          <ColumnSelect
            aria-label="Column"
            value={column}
            columns={columns}
            onChange={(name) => changeLine({ column: name })}
          />
          <NameInput
            optional
            aria-label="New name"
            value={as ?? ""}
            taken={picked.toSpliced(index, 1).map((other) => other.as ?? other.column)}
            placeholder="Same name"
            onChange={(name) => rename({ columns: picked.with(index, { column, as: orNothing(name) }) })}
          />
        </>
      )}
    </LineList>
  );
}
