import { type ReactNode, useState } from "react";
import type { Column } from "../../shared/app/data-type.ts";
import { DELIMITERS, type Delimiter, ENCODINGS, type Reading } from "../../shared/table/reading.ts";
import type { Outputs } from "../api/trpc.ts";
import { Labelled } from "../ui/labelled.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { Select, type SelectOption } from "../ui/select.tsx";

const HEADER_ROWS = Array.from({ length: 50 }, (_, index) => ({ value: index + 1, label: `Row ${index + 1}` }));
const ENCODING_OPTIONS = ENCODINGS.map((value) => ({ value, label: value.toUpperCase() }));
const DELIMITER_OPTIONS = DELIMITERS.map((value) => ({ value, label: DELIMITER_NAMES[value] }));
const DECIMAL_OPTIONS = [
  { value: "point", label: "1,234.56" },
  { value: "comma", label: "1.234,56" },
] as const;
const DATE_OPTIONS = [
  { value: "day_first", label: "Day first" },
  { value: "month_first", label: "Month first" },
] as const;

interface ReadingOptionsProps {
  found: FoundTable;
  declared: Column[];
  reading: Reading;
  hasIssues: boolean;
  onChange: (reading: Reading) => void;
}

/** How a table was read, and the means to correct it. */
export function ReadingOptions({ found, declared, reading, hasIssues, onChange }: ReadingOptionsProps): ReactNode {
  const [isOpen, setOpen] = useState(hasIssues);
  const { source, headings, table } = found;
  const matches = reading.matches ?? [];
  const unmatched = declared.filter(
    ({ name }) => !table.columns.includes(name) || matches.some((match) => match.column === name),
  );

  function choice<K extends Exclude<keyof Reading, "matches">>(
    key: K,
    label: string,
    options: readonly SelectOption<NonNullable<Reading[K]>>[],
  ): ReactNode {
    return (
      <Choice
        label={label}
        value={reading[key]}
        options={options}
        onChange={(value) => onChange({ ...reading, [key]: value })}
      />
    );
  }

  function match(column: string, heading: string | undefined): void {
    const others = matches.filter((other) => other.column !== column && other.heading !== heading);
    onChange({ ...reading, matches: heading === undefined ? others : [...others, { column, heading }] });
  }

  return (
    <div className="bg-subtle px-3 py-2">
      <div className="flex items-start justify-between gap-3 text-sm">
        <p className="wrap-anywhere text-muted">{describeReading(found)}</p>
        <button type="button" aria-expanded={isOpen} className="link shrink-0" onClick={() => setOpen(!isOpen)}>
          Adjust
        </button>
      </div>
      {isOpen && (
        <div className="mt-2 mb-1 grid grid-cols-2 gap-2.5">
          {unmatched.map(({ name }) => (
            <Choice
              key={name}
              label={`Column for ${name}`}
              value={matches.find((other) => other.column === name)?.heading}
              options={headings.map(asOption)}
              onChange={(heading) => match(name, heading)}
            />
          ))}
          {declared.some(({ type }) => type === "date") && choice("date_order", "Dates", DATE_OPTIONS)}
          {declared.some(({ type }) => type === "number") && choice("decimal_mark", "Numbers", DECIMAL_OPTIONS)}
          {source.kind === "workbook" &&
            choice("sheet", "Sheet", [
              ...source.sheets.map(asOption),
              ...source.hidden_sheets.map((value) => ({ value, label: `${value} (hidden)` })),
            ])}
          {(found.total_left_out || reading.total_row) &&
            choice("total_row", "Total row", [{ value: "keep", label: "Keep it" }])}
          {choice("header_row", "Header", HEADER_ROWS)}
          {source.kind === "text" && choice("delimiter", "Separated by", DELIMITER_OPTIONS)}
          {source.kind === "text" && choice("encoding", "Encoding", ENCODING_OPTIONS)}
        </div>
      )}
    </div>
  );
}

interface EncodingOptionsProps extends Pick<ReadingOptionsProps, "reading" | "onChange"> {
  /** Absent when the file cannot be read in the chosen encoding. */
  decoded: { encoding: string; excerpt: string } | undefined;
}

/** How a text file's letters were read, and the means to correct it. */
export function EncodingOptions({ decoded, reading, onChange }: EncodingOptionsProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="bg-subtle px-3 py-2">
      <div className="flex items-start justify-between gap-3 text-sm">
        <p className="wrap-anywhere line-clamp-2 text-muted">
          {(decoded?.encoding ?? reading.encoding)?.toUpperCase()}
          {decoded && (
            <>
              {" · "}
              <q dir="auto">{decoded.excerpt.trim()}</q>
            </>
          )}
        </p>
        <button type="button" aria-expanded={isOpen} className="link shrink-0" onClick={() => setOpen(!isOpen)}>
          Adjust
        </button>
      </div>
      {isOpen && (
        <div className="mt-2 mb-1">
          <Choice
            label="Encoding"
            value={reading.encoding}
            options={ENCODING_OPTIONS}
            onChange={(encoding) => onChange({ ...reading, encoding })}
          />
        </div>
      )}
    </div>
  );
}

function asOption(value: string): SelectOption<string> {
  return { value, label: value };
}

interface ChoiceProps<T> {
  label: string;
  value: T | undefined;
  options: readonly SelectOption<T>[];
  onChange: (value: T | undefined) => void;
}

function Choice<T extends string | number>({ label, value, options, onChange }: ChoiceProps<T>): ReactNode {
  return (
    <Labelled label={label}>
      <Select<T | "">
        value={value ?? ""}
        options={[{ value: "", label: "Automatic" }, ...options]}
        onChange={(chosen) => onChange(chosen === "" ? undefined : chosen)}
      />
    </Labelled>
  );
}

type FoundTable = NonNullable<Outputs["files"]["preview"]["found"]>;

const DELIMITER_NAMES: Record<Delimiter, string> = {
  ",": "commas",
  ";": "semicolons",
  "\t": "tabs",
  "|": "bars",
};

/** "Sheet “May”, one of 3 · 2 hidden rows left out". */
function describeSheet(source: Extract<FoundTable["source"], { kind: "workbook" }>): string {
  const { sheet, sheets, hidden_sheets, hidden_rows, hidden_columns } = source;
  const among = sheets.length > 1 ? `, one of ${sheets.length}` : "";
  const hidden = [
    hidden_rows > 0 && formatCount(hidden_rows, "hidden row"),
    hidden_columns > 0 && formatCount(hidden_columns, "hidden column"),
  ].filter(Boolean);
  return joinFacts(
    hidden_sheets.includes(sheet) ? `Hidden sheet “${sheet}”` : `Sheet “${sheet}”${among}`,
    hidden.length > 0 && `${hidden.join(" and ")} left out`,
  );
}

/** "UTF-8 · semicolons · header in row 3 · 2 empty rows left out". */
function describeReading({ source, header_row, empty_rows, short_rows, total_left_out }: FoundTable): string {
  const origin =
    source.kind === "workbook"
      ? describeSheet(source)
      : joinFacts(source.encoding.toUpperCase(), source.delimiter && DELIMITER_NAMES[source.delimiter]);
  return joinFacts(
    origin,
    header_row > 1 && `header in row ${header_row}`,
    empty_rows > 0 && `${formatCount(empty_rows, "empty row")} left out`,
    total_left_out && "total row left out",
    short_rows > 0 && `${formatCount(short_rows, "short row")} filled with empty cells`,
  );
}
