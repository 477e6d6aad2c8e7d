import { clsx } from "clsx";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { declaredType, type TypedTable } from "../../../../shared/table/operations/typed-table.ts";

const ROWS_SHOWN = 8;

/** New columns come last, and are what the author wants to see. */
export function Rows({ table, showsEnd }: { table: TypedTable; showsEnd: boolean }): ReactNode {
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
