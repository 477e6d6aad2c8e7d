import { FileQuestion, Flag, X } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { Artifact, FailedItems } from "../../../shared/run/run.ts";
import { EmptyState } from "../../ui/empty-state.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { ArtifactBody } from "../artifact-body.tsx";
import { DownloadButton } from "../download-button.tsx";

interface BesideSourceProps {
  sources: Sources;
  /** Why the open file's row is flagged. */
  flag?: string;
  /** What was read from the open file. */
  summary?: ReactNode;
  children: ReactNode;
}

/** Puts the open source file beside its children, or under them where there is no room. */
export function BesideSource({
  sources: { files, opened, open },
  flag,
  summary,
  children,
}: BesideSourceProps): ReactNode {
  const shown = files.get(opened ?? "") ?? [];
  return (
    <div className="@container flex min-h-0 flex-auto">
      <div className="flex min-w-0 flex-1 @max-2xl:flex-col">
        <div className="flex min-h-0 min-w-0 flex-1 flex-col">{children}</div>
        {opened !== undefined && (
          <section
            aria-label="Source file"
            className="flex min-h-0 min-w-0 @2xl:w-[44%] @max-2xl:flex-1 flex-col border-t @2xl:border-l"
          >
            <header className="flex h-8.5 shrink-0 items-center gap-1 border-b bg-subtle pr-1.5 pl-3">
              <h3 className="flex-1 truncate font-medium">{opened || "Source file"}</h3>
              {shown.map((file) => (
                <DownloadButton key={file.id} artifact={file} />
              ))}
              <IconButton icon={X} size="sm" label="Close the file" onClick={() => open(undefined)} />
            </header>
            {flag && (
              <p className="wrap-anywhere flex max-h-20 shrink-0 gap-2 overflow-y-auto bg-warning-soft px-3 py-1.5 text-sm text-warning">
                <Flag size={13} className="mt-0.5" />
                {flag}
              </p>
            )}
            {summary}
            {shown.map((file) => (
              <ArtifactBody key={file.id} artifact={asViewed(file)} />
            ))}
            {shown.length === 0 && (
              <EmptyState icon={FileQuestion} title="No file">
                This row names none of the uploaded files.
              </EmptyState>
            )}
          </section>
        )}
      </div>
    </div>
  );
}

/** Where a review's rows came from, and what failed on the way. */
export interface Sources {
  failures: readonly FailedItems[];
  /** By name. Two fields may each have a file of one name. */
  files: ReadonlyMap<string, Artifact[]>;
  /** The name of the file that is open beside the review. Empty while it follows a row that has none. */
  opened: string | undefined;
  open: (name: string | undefined) => void;
}

export function useSources(sources: readonly Artifact[], failures: readonly FailedItems[]): Sources {
  const [opened, open] = useState<string>();
  const files = useMemo(() => {
    const byName = new Map<string, Artifact[]>();
    for (const file of sources) byName.set(file.name, [...(byName.get(file.name) ?? []), file]);
    return byName;
  }, [sources]);
  return { failures, files, opened, open };
}

/** A source file is kept as it was uploaded. One that is text is shown as text, whatever it holds. */
function asViewed(file: Artifact): Artifact {
  return /\.(?:txt|md|markdown|csv|tsv|json|html?|xml|eml|log)$/i.test(file.name) ? { ...file, format: "code" } : file;
}
