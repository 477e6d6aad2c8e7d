import type { ReactNode } from "react";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import type { Sources } from "./beside-source.tsx";

interface FailedItemsProps {
  sources: Sources;
  /** Starts a row for a file, or is undefined where that cannot be done, or has been. */
  rowAdder?: (fileName: string) => (() => void) | undefined;
}

/** What has no row, because it failed. It comes before the rows, so that nobody approves without knowing. */
export function FailedItemList({ sources: { failures, files, open }, rowAdder }: FailedItemsProps): ReactNode {
  if (failures.length === 0) return null;
  return (
    <section
      aria-label="Failed items"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="mx-4 mb-3 max-h-32 shrink-0 space-y-1.5 overflow-y-auto rounded-md"
    >
      {failures.map(({ stage_name, are_files, count, items }, index) => (
        <Notice
          key={index}
          tone="warning"
          title={`${formatCount(count, are_files ? "file" : "item")} failed in ${stage_name}, and ${count === 1 ? "is" : "are"} left out`}
        >
          <ul>
            {items.map(({ label, message }) => {
              const addRow = are_files ? rowAdder?.(label) : undefined;
              return (
                <li key={label} className="mt-0.5">
                  {!message.includes(label) && `${label}: `}
                  {message}
                  {are_files && files.has(label) && (
                    <button
                      type="button"
                      aria-label={`Open ${label}`}
                      className="link ml-2"
                      onClick={() => open(label)}
                    >
                      Open
                    </button>
                  )}
                  {addRow && (
                    <button type="button" aria-label={`Add a row for ${label}`} className="link ml-2" onClick={addRow}>
                      Add a row
                    </button>
                  )}
                </li>
              );
            })}
            {items.length > 0 && count > items.length && (
              <li>And {formatCount(count - items.length, "more", "more")}.</li>
            )}
          </ul>
        </Notice>
      ))}
    </section>
  );
}
