import { clsx } from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ComponentProps, ReactNode, RefObject } from "react";
import type { ColumnLook } from "./column-looks.ts";
import { ROW_HEIGHT, rowWindow, type Viewport } from "./row-window.ts";
import { nextSort, type Sort } from "./sort-rows.ts";

export const CELL_CLASSES = "truncate border-b px-3";

/** A cell shows one line, so there is no use in handing the browser more than this. */
const LONGEST_SHOWN = 1000;

const LEAD_WIDTH = 76;

export function cellPreview(cell: string): string {
  return cell.slice(0, LONGEST_SHOWN).replace(/\r\n?|\n/g, " ↵ ");
}

interface GridFrameProps extends Omit<ComponentProps<"table">, "children"> {
  scroller: RefObject<HTMLDivElement | null>;
  viewport: Viewport;
  looks: ColumnLook[];
  /** The heading of a narrow column before the table's own. */
  lead?: ReactNode;
  /** Shown under the header when there are no rows. */
  empty: string;
  sort?: Sort;
  /** With it, a click on a heading sorts. */
  onSort?: (sort: Sort | undefined) => void;
  children: (position: number) => ReactNode;
}

/** A table with a sticky header that draws only the rows in view. */
export function GridFrame({
  scroller,
  viewport,
  looks,
  lead,
  empty,
  sort,
  onSort,
  children,
  ...table
}: GridFrameProps): ReactNode {
  const { start, end, above, below } = rowWindow(viewport);
  const width = looks.reduce((sum, look) => sum + look.width, 0);
  const heading = clsx(CELL_CLASSES, "sticky top-0 z-10 bg-subtle font-medium text-muted text-sm");
  const directionOf = (column: number): Sort["direction"] | undefined =>
    sort?.column === column ? sort.direction : undefined;
  return (
    <div ref={scroller} className="max-h-dvh min-h-0 flex-auto overflow-auto [overflow-anchor:none]">
      <table
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        aria-rowcount={viewport.count + 1}
        style={{ minWidth: width + (lead ? LEAD_WIDTH : 0) }}
        className="w-full table-fixed border-separate border-spacing-0 -outline-offset-2 [&[role=grid]]:outline-none"
        {...table}
      >
        <thead>
          <tr aria-rowindex={1} style={{ height: ROW_HEIGHT }}>
            {lead && (
              <th style={{ width: LEAD_WIDTH }} className={clsx(heading, "pr-0 text-left")}>
                {lead}
              </th>
            )}
            {looks.map((look, column) => (
              <th
                key={look.name}
                title={look.name}
                aria-sort={directionOf(column)}
                style={{ width: `${(look.width / width) * 100}%` }}
                className={clsx(heading, look.isNumeric ? "text-right" : "text-left")}
              >
                {onSort ? (
                  <ColumnHeading
                    look={look}
                    direction={directionOf(column)}
                    isTabStop={table.role !== "grid"}
                    onSort={() => onSort(nextSort(sort, column))}
                  />
                ) : (
                  look.name
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className={clsx(table["aria-busy"] && "text-muted")}>
          <Gap height={above} />
          {Array.from({ length: end - start }, (_, offset) => children(start + offset))}
          <Gap height={below} />
        </tbody>
      </table>
      {viewport.count === 0 && <p className="sticky left-0 p-6 text-center text-muted">{empty}</p>}
    </div>
  );
}

function Gap({ height }: { height: number }): ReactNode {
  return height > 0 && <tr aria-hidden style={{ height }} />;
}

interface ColumnHeadingProps {
  look: ColumnLook;
  direction: Sort["direction"] | undefined;
  /** False in a grid that sorts by a key of its own. */
  isTabStop: boolean;
  onSort: () => void;
}

function ColumnHeading({ look, direction, isTabStop, onSort }: ColumnHeadingProps): ReactNode {
  const Arrow = direction === "descending" ? ArrowDown : ArrowUp;
  return (
    <button
      type="button"
      tabIndex={isTabStop ? undefined : -1}
      onClick={onSort}
      className={clsx(
        "group flex h-8 w-full items-center gap-1 -outline-offset-2 hover:text-ink",
        look.isNumeric && "flex-row-reverse",
        direction && "text-ink",
      )}
    >
      <span className="truncate">{look.name}</span>
      <Arrow size={12} className={clsx(!direction && "hidden text-faint group-hover:block")} />
    </button>
  );
}
