import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { formNames, rowOf, variableNames } from "../../../../shared/app/stage-scope.ts";
import { writeConditionPath } from "../../../../shared/language/condition.ts";
import { compute, decimalsSchema } from "../../../../shared/table/operations/compute.ts";
import { dedupe } from "../../../../shared/table/operations/dedupe.ts";
import { filter } from "../../../../shared/table/operations/filter.ts";
import { flag } from "../../../../shared/table/operations/flag.ts";
import { join } from "../../../../shared/table/operations/join.ts";
import { pick } from "../../../../shared/table/operations/pick.ts";
import { sort } from "../../../../shared/table/operations/sort.ts";
import { VARS } from "../../../../shared/variables.ts";
import { useVariables } from "../../../api/use-variables.ts";
import { ExpressionBox } from "../../../editor/code/expression-box.tsx";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { ConditionEditor } from "../../../editor/panels/conditions/condition-editor.tsx";
import { type RuleSubject, ruleSubjects } from "../../../editor/panels/conditions/subjects.ts";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { NumberInput } from "../../../editor/panels/controls/number-input.tsx";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { orNothing } from "../../../editor/panels/use-edit.ts";
import { Button } from "../../../ui/button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Menu } from "../../../ui/menu.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { ColumnList, ColumnSelect, freeColumn, LineList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

export function FilterEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ condition }, change] = useArguments(stage, filter);
  return <RowCondition title="Keep a row if" columns={columns} value={condition} onChange={change} />;
}

export function FlagEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ condition, reason }, change] = useArguments(stage, flag);
  return (
    <>
      <RowCondition title="Flag a row if" columns={columns} value={condition} onChange={change} />
      <Labelled label="Reason" hint="It goes in the column flag, after any reason that is there.">
        <TemplateBox
          stage={stage}
          value={reason}
          placeholder="Say what is wrong. Type {{ to use a cell."
          onChange={(text) => change({ reason: text })}
        />
      </Labelled>
    </>
  );
}

interface RowConditionProps extends Pick<EditorProps, "columns"> {
  title: string;
  value: string;
  onChange: (changes: { condition: string | undefined }) => void;
}

/** What a condition or a formula about a row can name. */
function useRowSubjects(columns: EditorProps["columns"]): Record<"cells" | "answers", RuleSubject[]> {
  const fields = useDraft(({ content }) => content.input_schema);
  const cells = ruleSubjects([{ ...rowOf(columns), name: "item" }], [])
    .slice(1)
    .map((subject) => {
      const options = columns.find(({ name }) => name === subject.path[1])?.options ?? [];
      return { ...subject, options: options.map((option) => ({ label: option, value: option })) };
    });
  const variables = useVariables() ?? {};
  const answers = ruleSubjects(
    [
      ...formNames(fields).filter(({ type }) => type !== "file"),
      ...(fields.some(({ id }) => id === VARS) ? [] : [variableNames(variables)]),
    ],
    fields,
  );
  return { cells, answers };
}

function RowCondition({ title, columns, value, onChange }: RowConditionProps): ReactNode {
  const { cells, answers } = useRowSubjects(columns);
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">{title}</legend>
      <ConditionEditor
        // Which rules it can show depends on the columns, and they may arrive late.
        key={columns.map(({ name, type }) => name + type).join()}
        value={value}
        subjects={cells.length > 0 ? [...cells, ...answers] : []}
        example="item.net + item.tax != item.total"
        onChange={(condition) => onChange({ condition })}
      />
      {cells.length > 0 && cells.every(({ kind }) => kind !== "number") && (
        <Hint>To do sums with a column, give it the type Number where it is declared.</Hint>
      )}
    </fieldset>
  );
}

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
  return <SortLines by={by} columns={columns} onChange={(next) => change({ by: next })} />;
}

interface SortLinesProps extends Pick<EditorProps, "columns"> {
  by: SortLine[];
  onChange: (by: SortLine[]) => void;
}

type SortLine = { column: string; descending?: boolean };

export function SortLines({ by, columns, onChange }: SortLinesProps): ReactNode {
  const directionsOf = (column: string): string[] =>
    DIRECTIONS[columns.find(({ name }) => name === column)?.type ?? "string"];
  return (
    <LineList<SortLine>
      title="Sort by"
      noun="column"
      isOrdered
      lines={by}
      blank={{ column: freeColumn(columns, by) }}
      onChange={(next) =>
        onChange(next.map(({ column, descending }) => ({ column, ...(descending && { descending }) })))
      }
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

const WAYS = [
  { value: "formula", label: "A formula" },
  { value: "text", label: "A text" },
] as const;

const SIGNS = { "+": "Plus", "-": "Minus", "*": "Times", "/": "Divided by" };

export function ComputeEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ name, formula = "", text, decimals }, change, rename] = useArguments(stage, compute);
  const { cells, answers } = useRowSubjects(columns);
  const append = (word: string): void => change({ formula: `${formula.trimEnd()} ${word}`.trimStart() });
  return (
    <>
      <div className="grid grid-cols-2 gap-2">
        <Labelled label="Column name">
          <NameInput value={name} taken={[]} placeholder="total" onChange={(next) => rename({ name: next })} />
        </Labelled>
        <Labelled label="Made from">
          <Select
            value={text === undefined ? "formula" : "text"}
            options={WAYS}
            onChange={(way) => change({ formula: undefined, text: undefined, decimals: undefined, [way]: "" })}
          />
        </Labelled>
      </div>
      {text === undefined ? (
        <>
          <Labelled label="Formula">
            <ExpressionBox
              value={formula}
              subjects={[...cells, ...answers]}
              placeholder="round(item.price * item.quantity, 2)"
              onChange={(next) => change({ formula: next })}
            />
            <div className="flex gap-1">
              <Menu
                align="start"
                items={columns.map(({ name }) => ({
                  label: name,
                  onSelect: () => append(writeConditionPath(["item", name])),
                }))}
                trigger={
                  <Button size="sm" disabled={columns.length === 0}>
                    Column <ChevronDown size={12} />
                  </Button>
                }
              />
              {Object.entries(SIGNS).map(([sign, label]) => (
                <Button key={sign} size="sm" aria-label={label} className="font-mono" onClick={() => append(sign)}>
                  {sign}
                </Button>
              ))}
            </div>
          </Labelled>
          <Labelled label="Decimal places">
            <NumberInput
              value={decimals}
              schema={decimalsSchema}
              placeholder="As many as it has"
              onChange={(next) => change({ decimals: next })}
            />
          </Labelled>
        </>
      ) : (
        <Labelled label="Text">
          <TemplateBox
            stage={stage}
            value={text}
            placeholder="Type {{ to use a cell."
            onChange={(next) => change({ text: next })}
          />
        </Labelled>
      )}
    </>
  );
}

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
