import type { ReactNode } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import type { Outputs } from "../../api/trpc.ts";
import { IssueList } from "../../ui/error-notice.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { EffectList } from "../effect-list.tsx";
import { nameOfStage } from "../live-run.ts";
import { reachesOutside } from "../reaches-outside.ts";

interface RerunPreviewProps {
  preview: Outputs["runs"]["previewRerun"];
  /** The App as the earlier run had it, and as the new one will. */
  before: AppDefinition;
  after: AppDefinition;
}

export function RerunPreview({ preview, before, after }: RerunPreviewProps): ReactNode {
  const { misfits, reused, rerun, reasons, effects } = preview;
  const names = (ids: string[]): string => ids.map((id) => nameOfStage(after, id)).join(", ") || "Nothing";
  const hasAgent = after.stages.some((stage) => modelCallOf(stage) && rerun.includes(stage.id));
  return (
    <>
      {misfits.length > 0 && (
        <Notice tone="danger" title="This cannot be re-run as chosen">
          <IssueList issues={misfits.map(({ message }) => ({ path: "", message }))} />
          <p className="mt-1">
            {misfits.every(({ path }) => path === "revisions")
              ? "To go on without the edit, choose “The original” above."
              : "Choose another version, or start a new run."}
          </p>
        </Notice>
      )}
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5 rounded-lg border px-3 py-2.5">
        <dt className="text-muted">Reused</dt>
        <dd>{names(reused)}</dd>
        <dt className="text-muted">Runs again</dt>
        <dd>{names(rerun)}</dd>
      </dl>
      {reasons && (
        <Notice tone="info" title="Some finished work cannot be reused">
          <ul className="max-h-32 overflow-y-auto">
            {reasons.map(({ stage_id, message }) => (
              <li key={stage_id}>
                <span className="font-medium">{nameOfStage(after, stage_id)}:</span> {message}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {effects.length > 0 ? (
        <>
          <Notice tone="warning" title={`${formatCount(effects.length, "effect")} would happen again`}>
            The stages that run again sent these last time.
          </Notice>
          <EffectList effects={effects} definition={before} />
        </>
      ) : (
        reachesOutside(before) && (
          <Notice tone="success">
            Nothing that was sent before will be sent again.
            {hasAgent && " An agent that stopped midway is shown what it sent, and decides what is left to do."}
          </Notice>
        )
      )}
    </>
  );
}
