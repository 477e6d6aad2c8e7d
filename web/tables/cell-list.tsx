import type { ReactNode } from "react";

interface CellListProps {
  label: string;
  /** The heading of the last column. */
  outcome: string;
  cells: { key: string[]; column: string; value: string; outcome: string }[];
}

/** Some of a table's cells, each with what would become of it. */
export function CellList({ label, outcome, cells }: CellListProps): ReactNode {
  if (cells.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section tabIndex={0} aria-label={label} className="max-h-56 shrink-0 overflow-auto rounded-lg border">
      <table className="w-full text-left text-sm">
        <thead className="sticky top-0 bg-subtle text-muted">
          <tr>
            {["Row", "Column", "Now", outcome].map((heading) => (
              <th key={heading} className="px-3 py-1 font-medium">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...cells.entries()].map(([position, cell]) => (
            <tr key={position} className="border-t align-top *:wrap-anywhere *:px-3 *:py-1">
              <td className="font-medium">{cell.key.join(", ")}</td>
              <td>{cell.column}</td>
              <td>{cell.value || <span className="text-muted">(empty)</span>}</td>
              <td>{cell.outcome || <span className="text-muted">(empty)</span>}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
