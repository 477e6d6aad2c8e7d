import { type ReactNode, type RefObject, useLayoutEffect, useMemo } from "react";
import { missingCents } from "../../../shared/table/cents.ts";
import { type ColumnLook, mayBeCut } from "./column-looks.ts";
import { cellPreview } from "./grid-frame.tsx";
import { patternOf, type RowFilter } from "./row-filter.ts";

/** How much of a long cell is shown before a match that would be out of sight. */
const LEAD_CHARACTERS = 12;

/** For each column, what to mark in its cells. Splitting a text by one puts the matches at the odd places. */
export function useMarks({ search, columns }: RowFilter, looks: ColumnLook[]): (RegExp | undefined)[] {
  return useMemo(() => {
    const everywhere = patternOf(search)?.source;
    return looks.map((_, column) => {
      const sources = [everywhere, patternOf(columns.get(column)?.contains ?? "")?.source].filter(Boolean);
      return sources.length > 0 ? new RegExp(`(${sources.join("|")})`, "iu") : undefined;
    });
  }, [search, columns, looks]);
}

/** One line of a cell, with its matches marked. */
export function CellText({ text, look, mark }: { text: string; look: ColumnLook; mark?: RegExp }): ReactNode {
  const first = mark?.exec(text);
  if (!mark || !first) return cellPreview(text);
  const isOutOfSight = first.index > LEAD_CHARACTERS && mayBeCut(text.slice(0, first.index + first[0].length), look);
  const line = isOutOfSight ? `…${text.slice(first.index - LEAD_CHARACTERS).replace(/^[\uDC00-\uDFFF]/, "")}` : text;
  return cellPreview(line)
    .split(mark)
    .map((part, at) => {
      const key = `${at}`;
      return at % 2 === 0 ? (
        part
      ) : (
        <mark key={key} className="rounded-xs bg-accent-soft text-accent ring-1 ring-accent/30">
          {part}
        </mark>
      );
    });
}

/** New rows are read from the top, and from the column of the first match where that is off to one side. */
export function useRevealMatch(scroller: RefObject<HTMLElement | null>, rows: unknown): void {
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    element.scrollTop = 0;
    const cell = element.querySelector("mark")?.closest("td")?.getBoundingClientRect();
    const { left, right } = element.getBoundingClientRect();
    if (cell && (cell.left < left || cell.right > right)) element.scrollLeft += cell.left - left;
  }, [rows]);
}

/** The zeros are drawn, and are no part of the cell's text. */
export function Cents({ look, text }: { look: ColumnLook; text: string }): ReactNode {
  const zeros = look.hasCents && missingCents(text);
  return zeros && <span aria-hidden data-zeros={zeros} className="after:content-[attr(data-zeros)]" />;
}
