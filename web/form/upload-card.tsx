import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet, FileText, X } from "lucide-react";
import type { ReactNode } from "react";
import type { FileField } from "../../shared/app/field.ts";
import type { Reading } from "../../shared/table/reading.ts";
import type { Table } from "../../shared/table/table.ts";
import { ErrorNotice, IssueList } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { useLabelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatBytes, formatCount, joinFacts } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import { EncodingOptions, ReadingOptions } from "./reading-options.tsx";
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
