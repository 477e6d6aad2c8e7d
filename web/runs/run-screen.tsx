import { clsx } from "clsx";
import { RotateCcw } from "lucide-react";
import { lazy, type ReactNode, Suspense, useCallback, useState, useSyncExternalStore } from "react";
import { hasEnded } from "../../shared/run/run.ts";
import { runName } from "../../shared/run/run-title.ts";
import { useApp } from "../api/app.ts";
import { SaveExampleButton } from "../examples/save-example-button.tsx";
import { ShareRunButton } from "../share/share-button.tsx";
import { Button } from "../ui/button.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { usePageSubject } from "../ui/use-page-title.ts";
import { type RunPlace, StageInspector, stageAt } from "./inspector/stage-inspector.tsx";
import { type LiveRun, pendingGates } from "./live-run.ts";
import { RunOutcome } from "./outcome/run-outcome.tsx";
import { RerunDialog } from "./rerun/rerun-dialog.tsx";
import { CancelButton, StatusLine } from "./status-line.tsx";
import { useViewWithFiles } from "./use-view-with-files.ts";

const RunCanvas = lazy(async () => ({ default: (await import("../canvas/view-canvas.tsx")).RunCanvas }));

interface RunScreenProps {
  run: LiveRun;
  /** It shares the page with the form, so the canvas takes its whole width. */
  besideForm?: boolean;
  place: RunPlace;
  onPlace: (place: RunPlace) => void;
  onRerun: (runId: string) => void;
}

export function RunScreen({ run, besideForm = false, place, onPlace, onRerun }: RunScreenProps): ReactNode {
  const { can, archived_at } = useApp();
  usePageSubject(runName(run));
  const [rerun, setRerun] = useState<{ from: string | null } | null>(null);
  const viewWithFiles = useViewWithFiles(run);
  const fitsCanvas = useMediaQuery("(width >= 48rem)");
  // Beside the form, a table under review needs the inspector's room, until a stage is picked on the canvas.
  const reviewIsWide = besideForm && !place.stage && pendingGates(run.view).some(({ kind }) => kind === "review");
  return (
    <div className="flex min-w-0 flex-1 flex-col lg:min-h-0">
      <AppHeaderActions>
        {hasEnded(run.view.status) && run.trigger !== "check" && <SaveExampleButton run={run} />}
        {!archived_at && <ShareRunButton runId={run.id} />}
        {!hasEnded(run.view.status) ? (
          <CancelButton runId={run.id} />
        ) : (
          can.run && (
            <Button icon={RotateCcw} onClick={() => setRerun({ from: place.stage ?? null })}>
              {place.stage ? "Re-run from stage" : "Re-run"}
            </Button>
          )
        )}
      </AppHeaderActions>
      <StatusLine run={run} />
      <div
        className={clsx(
          "flex-1 lg:grid lg:min-h-0 lg:grid-rows-[minmax(0,1fr)_minmax(0,2fr)]",
          besideForm ? "grid-cols-[minmax(0,1fr)_minmax(16rem,31%)]" : "grid-cols-[minmax(0,1fr)_23rem]",
        )}
      >
        {fitsCanvas && (
          <div className={clsx("dotted relative flex border-b max-lg:h-56", besideForm && "col-span-2")}>
            <Suspense>
              <RunCanvas
                definition={run.definition}
                view={viewWithFiles}
                selected={stageAt(run, place)?.id ?? null}
                onSelect={(stage) => onPlace({ stage: stage ?? undefined, tab: place.tab })}
              />
            </Suspense>
          </div>
        )}
        <div
          className={clsx(
            "row-start-2 flex min-h-0 flex-col max-lg:h-[max(24rem,100dvh-19rem)]",
            reviewIsWide && "col-span-2",
          )}
        >
          <RunOutcome run={run} onRetry={(from) => setRerun({ from })} />
        </div>
        {!reviewIsWide && (
          <div
            className={clsx(
              "col-start-2 flex min-h-0 max-lg:h-120 max-lg:border-t lg:border-l",
              !besideForm && "row-span-2 row-start-1",
            )}
          >
            <StageInspector run={run} place={place} onPlace={onPlace} />
          </div>
        )}
      </div>
      {rerun && <RerunDialog run={run} from={rerun.from} onStarted={onRerun} onClose={() => setRerun(null)} />}
    </div>
  );
}

function useMediaQuery(query: string): boolean {
  const subscribe = useCallback(
    (onChange: () => void) => {
      const media = matchMedia(query);
      media.addEventListener("change", onChange);
      return () => media.removeEventListener("change", onChange);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}
