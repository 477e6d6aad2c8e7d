import { clsx } from "clsx";
import { ChevronsDown, ChevronsUp, RotateCcw, X } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { graphOf } from "../../../../shared/app/graph.ts";
import { stageName } from "../../../../shared/app/stage.ts";
import { hasEnded } from "../../../../shared/run/run.ts";
import type { RunView } from "../../../../shared/run/run-view.ts";
import type { LiveRun } from "../../../runs/live-run.ts";
import { LiveRunLoader } from "../../../runs/live-run-loader.tsx";
import { CancelButton, StatusLine } from "../../../runs/status-line.tsx";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { ForRealSwitch } from "../start/for-real-switch.tsx";
import { useTrials } from "../trial-context.ts";
import { useTrialAddress } from "../use-trial-address.ts";
import { AppTrial } from "./app-trial.tsx";
import { StageTrial } from "./stage-trial.tsx";
import { useKeepInView } from "./use-keep-in-view.ts";
import { useShareRun } from "./use-share-run.ts";

interface TrialDrawerProps {
  runId: string;
  /** Takes what the canvas is to show of the run, and nothing once there is none. */
  onMarks: (marks?: RunView) => void;
}

export const TrialDrawer = memo(function TrialDrawer({ runId, onMarks }: TrialDrawerProps): ReactNode {
  const { show } = useTrialAddress();
  const { setForReal } = useTrials();
  const [isTall, setTall] = useState(false);
  useKeepInView(isTall);

  function close(): void {
    setForReal(false);
    void show(undefined);
  }

  return (
    <section
      aria-label="Test run"
      className={clsx("flex min-h-0 flex-col border-t bg-surface", isTall ? "basis-3/4" : "basis-1/2")}
    >
      <LiveRunLoader key={runId} runId={runId} action={<Button onClick={close}>Close</Button>}>
        {(run) => (
          <OpenTrial run={run} onMarks={onMarks}>
            <IconButton
              icon={isTall ? ChevronsDown : ChevronsUp}
              label={isTall ? "More room for the canvas" : "More room for the test"}
              onClick={() => setTall(!isTall)}
            />
            <IconButton icon={X} label="Close the test" onClick={close} />
          </OpenTrial>
        )}
      </LiveRunLoader>
    </section>
  );
});

interface OpenTrialProps extends Pick<TrialDrawerProps, "onMarks"> {
  run: LiveRun;
  /** The drawer's own buttons. */
  children: ReactNode;
}

function OpenTrial({ run, onMarks, children }: OpenTrialProps): ReactNode {
  const { start, starting } = useTrials();
  const tested = graphOf(run.definition).byId.get(useTrialAddress().tested ?? "");
  useShareRun(run, tested?.id, onMarks);
  const again = (): void => start(tested ? { kind: "stage", uid: tested.uid } : { kind: "app" });
  return (
    <>
      <StatusLine run={run} headline={tested && `Test of ${stageName(tested)}`}>
        <ForRealSwitch />
        {hasEnded(run.view.status) ? (
          <Button icon={RotateCcw} busy={starting !== undefined} onClick={again}>
            Run again
          </Button>
        ) : (
          <CancelButton runId={run.id} />
        )}
        <div className="flex">{children}</div>
      </StatusLine>
      {tested ? <StageTrial run={run} stage={tested} onRetry={again} /> : <AppTrial run={run} />}
    </>
  );
}
