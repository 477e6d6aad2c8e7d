import { ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { portType } from "../../../../shared/app/port-types.ts";
import { ownArguments, tablePorts } from "../../../../shared/kinds/tool/data-tools.ts";
import { uniqueNames } from "../../../../shared/table/column-names.ts";
import { append } from "../../../../shared/table/operations/append.ts";
import { first } from "../../../../shared/table/operations/first.ts";
import { split } from "../../../../shared/table/operations/split.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { useDraft } from "../../../editor/draft/draft-context.ts";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { TextInput } from "../../../editor/panels/controls/text-input.tsx";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { orNothing, useStageEdit } from "../../../editor/panels/use-edit.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { ColumnList, ColumnSelect, LineList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

export function FirstEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ count, per }, change] = useArguments(stage, first);
  return (
    <>
      <Labelled label="Number of rows" hint="For the highest or the newest, sort the rows first.">
        <TemplateBox
          stage={stage}
          value={String(count)}
          placeholder="A number. Type {{ to use an answer from the form."
          onChange={(text) => change({ count: /^[1-9]\d{0,8}$/.test(text) ? Number(text) : text })}
        />
      </Labelled>
      <Labelled label="For each" hint={per.length === 0 && "With none chosen, that many rows are kept in all."}>
        <ColumnList addLabel="Add a column" names={per} columns={columns} onChange={(next) => change({ per: next })} />
      </Labelled>
    </>
  );
}

export function AppendEditor({ stage, columns, otherColumns }: EditorProps): ReactNode {
  const [{ same, source_column }, change, rename] = useArguments(stage, append);
  const all = [...new Map([...columns, ...otherColumns].map((column) => [column.name, column])).values()];
  const lacking = (these: typeof all, those: typeof all): string =>
    these.find(({ name }) => ![...those.map((other) => other.name), ...same.flatMap(Object.values)].includes(name))
      ?.name ?? "";
  return (
    <>
      <TableOrder stage={stage} />
      <LineList
        title="Columns that differ in name"
        noun="pair"
        lines={same}
        blank={{ column: lacking(otherColumns, columns), as: lacking(columns, otherColumns) }}
        onChange={(next) => change({ same: next })}
      >
        {({ column, as }, changeLine) => (
          <>
            <Labelled label="Put">
              <ColumnSelect value={column} columns={all} onChange={(name) => changeLine({ column: name })} />
            </Labelled>
            <Labelled label="Under">
              <ColumnSelect value={as} columns={all} onChange={(name) => changeLine({ as: name })} />
            </Labelled>
          </>
        )}
      </LineList>
      <Labelled label="Column that names each row's table">
        <NameInput
          optional
          value={source_column ?? ""}
          taken={all.map(({ name }) => name)}
          placeholder="None"
          onChange={(name) => rename({ source_column: orNothing(name) })}
        />
      </Labelled>
    </>
  );
}

/** The order of the tables is that of the stage's ports. */
function TableOrder({ stage }: Pick<EditorProps, "stage">): ReactNode {
  const definition = useDraft((state) => state.content);
  const change = useStageEdit(stage);
  const tables = [...new Set(tablePorts(stage, (port) => portType(definition, port)).flatMap((port) => port ?? []))];

  function moveUp(index: number): void {
    const moved = tables.toSpliced(index, 1).toSpliced(index - 1, 0, ...tables.slice(index, index + 1));
    const others = stage.artifact_inputs.filter((port) => !tables.includes(port));
    change({ artifact_inputs: [...moved, ...others], arguments: ownArguments(stage) });
  }

  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Tables, from the top</legend>
      <ol className="flex flex-col gap-1 empty:hidden">
        {tables.map(({ uid, id, from }, index) => (
          <li key={uid} className="flex h-8 items-center gap-2 rounded-md border bg-subtle pr-1 pl-2">
            <span className="truncate">{id}</span>
            <span className="min-w-0 flex-1 truncate text-muted text-sm">{from}</span>
            {tables.length > 1 && (
              <IconButton
                icon={ArrowUp}
                size="sm"
                label={`Move ${id} up`}
                disabled={index === 0}
                onClick={() => moveUp(index)}
              />
            )}
          </li>
        ))}
      </ol>
      <Hint>
        It takes every table that is connected. Columns go together by name, and are empty where a table has none.
      </Hint>
    </fieldset>
  );
}

const OTHER = "other";
const SEPARATORS = [
  { value: ",", label: "Comma" },
  { value: ";", label: "Semicolon" },
  { value: " ", label: "Space" },
  { value: "\n", label: "Line break" },
  { value: "\t", label: "Tab" },
];

const INTO = [
  { value: "columns", label: "Columns" },
  { value: "rows", label: "Rows" },
] as const;

export function SplitEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ column, separator, into, names, trim }, change, rename] = useArguments(stage, split);
  // Kept, so that the box does not go when ", " is typed up to its comma.
  const [hasChosenOther, setHasChosenOther] = useState(false);
  const isOther = hasChosenOther || !SEPARATORS.some(({ value }) => value === separator);
  const header = columns.map(({ name }) => name);
  const partNames = (of: string, count: number): string[] =>
    uniqueNames([...header, ...Array.from({ length: count }, (_, at) => `${of}_${at + 1}`)]).slice(header.length);

  function choose(name: string): void {
    const isUntouched = names.join() === partNames(column, names.length).join();
    change({ column: name, names: isUntouched ? partNames(name, Math.max(2, names.length)) : names });
  }

  return (
    <>
      <Labelled label="Column">
        <ColumnSelect value={column} columns={columns} onChange={choose} />
      </Labelled>
      <div className="grid grid-cols-2 gap-2">
        <Labelled label="At each">
          <Select
            value={isOther ? OTHER : separator}
            options={[...SEPARATORS, { value: OTHER, label: "Other text" }]}
            onChange={(next) => {
              setHasChosenOther(next === OTHER);
              change({ separator: next === OTHER ? "" : next });
            }}
          />
        </Labelled>
        <Labelled label="Into">
          <Select value={into} options={INTO} onChange={(next) => change({ into: next })} />
        </Labelled>
      </div>
      {isOther && (
        <Labelled label="Separator">
          <TextInput value={separator} maxLength={100} onChange={(text) => change({ separator: text })} />
        </Labelled>
      )}
      {into === "columns" && (
        <>
          <LineList
            title="New columns"
            noun="column"
            lines={names.map((name) => ({ name }))}
            blank={{ name: partNames(column, names.length + 1).findLast((name) => !names.includes(name)) ?? "" }}
            onChange={(next) => change({ names: next.map(({ name }) => name) })}
          >
            {({ name }, _change, index) => (
              <NameInput
                aria-label="Name"
                value={name}
                taken={[...header.filter((other) => other !== column), ...names.toSpliced(index, 1)]}
                onChange={(next) => rename({ names: names.with(index, next) })}
                className="col-span-2"
              />
            )}
          </LineList>
          <Hint>The last one takes the rest of the cell.</Hint>
        </>
      )}
      <Switch label="Remove spaces around each part" checked={trim} onChange={(next) => change({ trim: next })} />
    </>
  );
}
