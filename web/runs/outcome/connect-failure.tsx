import { PlugZap, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { refusedKeyIn } from "../../../shared/run/refused-key.ts";
import type { RunError } from "../../../shared/run/run-error.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { useApp } from "../../api/app.ts";
import { ConnectNotices, lacksConnects } from "../../connects/connect-notices.tsx";
import { RefusedKeyNotice } from "../../connects/refused-key-notice.tsx";
import { useReadiness } from "../../connects/use-connects.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { LiveRun } from "../live-run.ts";

interface ConnectFailureProps {
  run: LiveRun;
  error: RunError;
  onRetry: (stageId: string | null) => void;
}

/** A run that lacked a connect or its runner's consent, or whose key was refused: Authorize or Replace, then Retry. */
export function ConnectFailure({ run, error, onRetry }: ConnectFailureProps): ReactNode {
  const app = useApp();
  const subject = { app_id: app.id, draft: run.app_version === null && app.can.edit };
  const canMend = app.can.run && run.trigger !== "public_link";
  const refused = refusedKeyIn(error.message);
  const { data, error: fault } = useReadiness(subject, canMend && !refused);
  // A refused key is still stored, so it would count as ready.
  const readiness = refused ? undefined : data;
  const retry = (): void => onRetry(error.stage_id ?? firstNotReused(run));
  const isReady = readiness && !lacksConnects(readiness) && !readiness.consent?.required;
  return (
    <div role="alert" className="flex max-h-full shrink-0 gap-2.5 overflow-y-auto border-b bg-danger-soft/30 p-4">
      <span className="flex size-6.5 shrink-0 items-center justify-center rounded-md bg-danger-soft text-danger">
        <PlugZap size={15} />
      </span>
      <div className="flex h-fit min-w-0 max-w-140 flex-1 flex-col gap-3">
        <div>
          <h2 className="mt-0.75 font-semibold text-md">The run was not authorized</h2>
          <p className="wrap-anywhere mt-1 whitespace-pre-wrap">{refused?.said ?? error.message}</p>
        </div>
        {refused && <RefusedKeyNotice refused={refused} runner={run.runner} onReplaced={retry} />}
        {readiness && <ConnectNotices subject={subject} readiness={readiness} />}
        {isReady && readiness.needs.length + readiness.sign_ins.length > 0 && (
          <Notice tone="success">Your connects are ready.</Notice>
        )}
        <ErrorNotice error={fault} />
        {canMend && (
          <Button variant={isReady ? "primary" : "secondary"} icon={RotateCcw} className="self-start" onClick={retry}>
            Retry
          </Button>
        )}
      </div>
    </div>
  );
}

/** A re-run that was turned away at the door must keep what it had reused. */
function firstNotReused({ definition, view }: LiveRun): string | null {
  const { order } = graphOf(definition);
  const left = order.filter(({ id }) => stageView(view, id).log?.status !== "reused");
  return left.length < order.length
    ? (left.find(({ id }) => stageView(view, id).log?.status !== "skipped")?.id ?? null)
    : null;
}
