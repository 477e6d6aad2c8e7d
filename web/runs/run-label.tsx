import { clsx } from "clsx";
import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { describeFiles, type RunLabel, runName, runReference } from "../../shared/run/run-title.ts";

/** Nothing, where the title already names them. */
export function RunFiles({ run, className }: { run: RunLabel; className?: string }): ReactNode {
  const names = describeFiles(run);
  if (!names || names === run.title) return null;
  return (
    <span title={run.file_names.join("\n")} className={clsx("flex min-w-0 items-center gap-1 text-muted", className)}>
      <Paperclip size={12} role="img" aria-hidden={false} aria-label="Files" />
      <bdi className="truncate">{names}</bdi>
    </span>
  );
}

/** Which run this is: its title, its files, and the reference that its reviewers know it by. */
export function RunHeading({ run }: { run: RunLabel & { id: string } }): ReactNode {
  return (
    <div className="flex w-full min-w-0 items-center gap-x-3 max-md:flex-wrap">
      <h2 title={runName(run)} className="min-w-0 max-w-full truncate font-semibold text-md">
        <bdi>{runName(run)}</bdi>
      </h2>
      <RunFiles run={run} className="md:shrink-2" />
      {run.title !== null && <span className="font-mono text-muted text-sm">{runReference(run.id)}</span>}
    </div>
  );
}
