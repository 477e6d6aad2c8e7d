import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet, FileText, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Column } from "../../shared/app/data-type.ts";
import type { FileField } from "../../shared/app/field.ts";
import { DELIMITERS, type Delimiter, ENCODINGS, type Reading } from "../../shared/table/reading.ts";
import type { Table } from "../../shared/table/table.ts";
import type { Outputs } from "../api/trpc.ts";
import { ErrorNotice, IssueList } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Labelled, useLabelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatBytes, formatCount, joinFacts } from "../ui/quantities.ts";
import { Select, type SelectOption } from "../ui/select.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { UPLOAD_KEY, useUploadTarget } from "./upload.ts";

const ISSUES_SHOWN = 3;

interface UploadCardProps {
  id: string;
  field: FileField;
  onChange: (id: string | undefined) => void;
}

/** An upload as its field would read it. */
export function UploadCard({ id, field, onChange }: UploadCardProps): ReactNode {
  const target = useUploadTarget();
  const input = { id, format: field.format ?? "file", columns: field.columns, schema: field.schema };
  const preview = useQuery({
    queryKey: ["upload-preview", input],
    queryFn: () => target.preview(input),
    staleTime: Infinity,
    placeholderData: keepPreviousData,
  });
  const correct = useMutation({ mutationFn: target.correct, mutationKey: UPLOAD_KEY });
  const { name, size, found, decoded, reading = {}, issues = [], notes = [] } = preview.data ?? {};
  const Icon = found ? FileSpreadsheet : FileText;
  const adjust = (changed: Reading): void =>
    correct.mutate({ id, reading: changed }, { onSuccess: (copy) => onChange(copy.id) });

  return (
    <fieldset
      {...useLabelled()}
      tabIndex={-1}
      className="min-w-0 divide-y overflow-hidden rounded-lg border border-line-strong"
    >
      <div className="flex items-center gap-2.5 py-2 pr-1.5 pl-3">
        {preview.isFetching ? <Spinner /> : <Icon size={16} className="text-muted" />}
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{name ?? (preview.error ? "Upload" : "Reading the file…")}</p>
          <p className="text-muted text-sm">
            {joinFacts(
              found && formatCount(found.row_count, "row"),
              found && formatCount(found.headings.length, "column"),
              size !== undefined && formatBytes(size),
            )}
          </p>
        </div>
        <IconButton icon={X} size="sm" label="Remove the file" onClick={() => onChange(undefined)} />
      </div>
      {found && found.headings.length > 0 && <TablePreview table={found.table} />}
      {(preview.error || issues.length > 0 || notes.length > 0) && (
        <div className="space-y-1.5 p-1.5 text-sm">
          <ErrorNotice error={preview.error} />
          {issues.length > 0 && (
            <Notice
              tone="danger"
              title={found ? "Mend this file, or adjust how it is read" : "This file cannot be used"}
            >
              <IssueList issues={issues.slice(0, ISSUES_SHOWN)} />
              {issues.length > ISSUES_SHOWN && (
                <details className="mt-1">
                  <summary>More</summary>
                  <IssueList issues={issues.slice(ISSUES_SHOWN)} />
                </details>
              )}
            </Notice>
          )}
          {notes.length > 0 && <Notice tone="warning">{notes.join(" ")}</Notice>}
        </div>
      )}
      {found && (
        <ReadingOptions
          found={found}
          declared={field.columns ?? []}
          reading={reading}
          hasIssues={issues.length > 0}
          onChange={adjust}
        />
      )}
      {!found && (decoded || reading.encoding) && (
        <EncodingOptions decoded={decoded} reading={reading} onChange={adjust} />
      )}
    </fieldset>
  );
}

const CELL_CLASSES = "max-w-40 truncate px-3 py-1 text-left";

function TablePreview({ table }: { table: Table }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section tabIndex={0} aria-label="First rows" className="overflow-x-auto -outline-offset-2">
      <table className="w-full text-sm">
        <thead className="bg-subtle text-muted">
          <tr>
            {table.columns.map((name) => (
              <th key={name} className={`${CELL_CLASSES} font-medium`}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...table.rows.entries()].map(([position, row]) => (
            <tr key={position} className="border-t">
              {table.columns.map((name, at) => (
                <td key={name} className={CELL_CLASSES}>
                  {row[at]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

const HEADER_ROWS = Array.from({ length: 50 }, (_, index) => ({ value: index + 1, label: `Row ${index + 1}` }));
const ENCODING_OPTIONS = ENCODINGS.map((value) => ({ value, label: value.toUpperCase() }));
const DELIMITER_NAMES: Record<Delimiter, string> = {
  ",": "commas",
  ";": "semicolons",
  "\t": "tabs",
  "|": "bars",
};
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
function ReadingOptions({ found, declared, reading, hasIssues, onChange }: ReadingOptionsProps): ReactNode {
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
function EncodingOptions({ decoded, reading, onChange }: EncodingOptionsProps): ReactNode {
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
