import { type ReactNode, useState } from "react";
import { graphOf } from "../../../../shared/app/graph.ts";
import { type RunPlace, StageInspector, stageAt } from "../../../runs/inspector/stage-inspector.tsx";
import { type LiveRun, pendingGates } from "../../../runs/live-run.ts";
import { RunOutcome } from "../../../runs/outcome/run-outcome.tsx";
import { RerunDialog } from "../../../runs/rerun/rerun-dialog.tsx";
import { useDraftActions } from "../../draft/draft-context.ts";
import { useSelection } from "../../use-selection.ts";
import { PinThisOutput } from "../pins/pin-button.tsx";
import { useTrials } from "../trial-context.ts";
import { useTrialAddress } from "../use-trial-address.ts";
import { TrialNotes } from "./trial-notes.tsx";
import { useEditStage } from "./use-edit-stage.ts";

/** A test of the whole draft: what it needs or has made, beside the details of one stage. */
export function AppTrial({ run }: { run: LiveRun }): ReactNode {
  const { start, forReal } = useTrials();
  const { flush } = useDraftActions();
  const { show } = useTrialAddress();
  const [resendFrom, setResendFrom] = useState<string | null>(null);
  const editStage = useEditStage();
  const [place, setPlace] = usePlace(run);
  const stage = stageAt(run, place);
  // A review's table needs the whole width, until the author asks for a stage's details.
  const showsDetails = place.stage || place.tab || !pendingGates(run.view).some(({ kind }) => kind === "review");

  function retry(stageId: string | null): void {
    const from = graphOf(run.definition).byId.get(stageId ?? "")?.uid;
    // What a dry run made rests on calls that never went out, so a run that sends cannot build on it.
    if (!from || (run.dry_run && forReal)) start({ kind: "app" });
    // An edit upstream may have a stage send again what it has sent, which the dialog lists first.
    else if (forReal) void flush().then(() => setResendFrom(stageId));
    else start({ kind: "retry", runId: run.id, from });
  }

  return (
    <div className="grid min-h-0 flex-1 overflow-y-auto xl:grid-cols-[minmax(0,1fr)_auto] xl:grid-rows-[minmax(0,1fr)]">
      <div className="flex min-h-80 min-w-0 flex-col xl:min-h-0">
        <TrialNotes run={run} namesPins onShowEffects={() => setPlace({ ...place, tab: "effects" })} />
        <RunOutcome run={run} onRetry={retry} onEdit={editStage} />
      </div>
      {showsDetails && (
        <div className="flex min-h-80 min-w-0 max-xl:border-t xl:min-h-0 xl:w-88 xl:border-l">
          <StageInspector
            run={run}
            place={place}
            onPlace={setPlace}
            action={stage && <PinThisOutput run={run} stage={stage} />}
          />
        </div>
      )}
      {resendFrom && <RerunDialog run={run} from={resendFrom} onStarted={show} onClose={() => setResendFrom(null)} />}
    </div>
  );
}

/** It starts by following the run, and then goes to each stage that is selected on the canvas. */
function usePlace({ definition }: LiveRun): [RunPlace, (place: RunPlace) => void] {
  const selection = useSelection();
  const stage = selection.kind === "stage" ? graphOf(definition).byUid.get(selection.uid)?.id : undefined;
  const [place, setPlace] = useState<RunPlace>({});
  const [followed, setFollowed] = useState(stage);
  if (stage !== followed) {
    setFollowed(stage);
    setPlace({ stage, tab: place.tab });
  }
  return [place, setPlace];
}
