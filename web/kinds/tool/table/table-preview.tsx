import { clsx } from "clsx";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { declaredType, TableFault } from "../../../../shared/table/operations/typed-table.ts";
import { Block, Hint } from "../../../editor/panels/layout/block.tsx";
import { useProblemsAt } from "../../../editor/panels/subject.ts";
import { ErrorNotice } from "../../../ui/error-notice.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../../ui/quantities.ts";
import { Spinner } from "../../../ui/spinner.tsx";
import type { Preview, PreviewTable } from "./preview-tables.ts";

const ROWS_SHOWN = 8;

/** Until the stage is set up, it shows the table that comes in. */
export function TablePreview({ preview, isFlagging }: { preview: Preview; isFlagging: boolean }): ReactNode {
  const {
    inputs: [input],
    result,
  } = preview;
  const isReported = useProblemsAt(["arguments"]).length > 0;
  const made = result instanceof TableFault ? undefined : result;
  const table = made ?? input;
  const addsColumns = input !== undefined && made !== undefined && made.columns.length > input.columns.length;
  const at = made && isFlagging ? made.columns.indexOf("flag") : -1;
  const flagged = table?.rows.filter((row) => row[at]) ?? [];
  const counts = joinFacts(
    `${formatCount(input?.rows.length ?? 0, "row")} in`,
    made &&
      (isFlagging ? `${flagged.length.toLocaleString("en")} flagged` : `${made.rows.length.toLocaleString("en")} out`),
  );
  return (
    <PreviewBlock preview={preview} basis={table?.basis}>
      {result instanceof TableFault && !isReported && <Notice tone="danger">{result.message}</Notice>}
      {table && <Rows showsEnd={addsColumns} table={flagged.length > 0 ? { ...table, rows: flagged } : table} />}
      <Hint>{counts}</Hint>
    </PreviewBlock>
  );
}

/** New columns come last, and are what the author wants to see. */
function Rows({ table, showsEnd }: { table: PreviewTable; showsEnd: boolean }): ReactNode {
  const frame = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (showsEnd) frame.current?.scrollTo({ left: frame.current.scrollWidth });
  }, [showsEnd, table]);
  const looks = table.columns.map((name) =>
    clsx(
      "max-w-40 truncate px-2 py-1",
      declaredType(table, name) === "number" ? "text-right tabular-nums" : "text-left",
    ),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={frame} aria-label="First rows" tabIndex={0} className="overflow-x-auto rounded-md border">
      <table className="w-full text-sm">
        <thead className="bg-subtle">
          <tr>
            {table.columns.map((name, at) => (
              <th key={at} className={clsx(looks[at], "font-semibold")}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.slice(0, ROWS_SHOWN).map((row, index) => (
            <tr key={index} className="h-6 border-t">
              {row.map((cell, at) => (
                <td key={at} title={cell.slice(0, 500)} className={looks[at]}>
                  {cell.slice(0, 100)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

const BASES: Record<PreviewTable["basis"], string> = {
  sample: "On made-up rows",
  part: "On the first rows only",
  pin: "On pinned rows",
  run: "On your last run's rows",
};

interface PreviewBlockProps {
  preview: Preview;
  basis: PreviewTable["basis"] | undefined;
  children: ReactNode;
}

/** Shows its children once there is a table to show. */
export function PreviewBlock({ preview, basis, children }: PreviewBlockProps): ReactNode {
  const source = basis && !preview.isLoading && !preview.error && (
    <span className="mr-1.25 text-muted text-sm">{BASES[basis]}</span>
  );
  return (
    <Block title="Preview" action={source}>
      {obstacleIn(preview) ?? children}
    </Block>
  );
}

function obstacleIn({ error, isLoading, inputs: [input] }: Preview): ReactNode {
  if (error) return <ErrorNotice error={error} />;
  if (isLoading) return <Spinner />;
  return input ? undefined : (
    <Hint>Rows appear here once it takes a table whose columns are declared, or that a test run has filled.</Hint>
  );
}
