import { useQuery } from "@tanstack/react-query";
import { Pin } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { frameOf } from "../../../../shared/app/frames.ts";
import { type Stage, stageName } from "../../../../shared/app/stage.ts";
import { stageView } from "../../../../shared/run/run-view.ts";
import { type Inputs, useTRPC } from "../../../api/trpc.ts";
import type { LiveRun } from "../../../runs/live-run.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { useLastResults } from "../trial-context.ts";
import { usePin, usePinsOf, useUnpin } from "./use-pins.ts";

/** On a Produces card: pins what the stage last made. */
export function PinLastOutput({ stage, artifactUid }: { stage: Stage; artifactUid: string }): ReactNode {
  const last = useLastResults()?.outputs.find(
    ({ stage_uid, def_uid }) => stage_uid === stage.uid && def_uid === artifactUid,
  );
  const source = last && { id: last.run_id, stage_id: last.artifact.stage_id };
  return <PinButton stage={stage} source={source} label="Pin the last output" isPinned={usePinsOf(stage).length > 0} />;
}

/** Beside a run's output: pins that output, in place of any pin from before it. */
export function PinThisOutput({ run, stage }: { run: LiveRun; stage: Stage }): ReactNode {
  const { log, artifacts } = stageView(run.view, stage.id);
  const pins = usePinsOf(stage);
  const { data: edits = [] } = useQuery(useTRPC().runs.revisions.queryOptions({ id: run.id }));
  const revisions = artifacts.flatMap(({ id }) => edits.findLast(({ revision_of }) => revision_of === id)?.id ?? []);
  const isPinned = pins.some(({ pinned_at }) => log?.pinned || pinned_at > run.created_at);
  // Pinning what a pin gave would drop its label, were it a sample.
  if (artifacts.length === 0 || (log?.pinned && !isPinned)) return null;
  return (
    <PinButton
      stage={stage}
      source={{ id: run.id, stage_id: stage.id, revisions }}
      label={revisions.length > 0 ? "Pin this output, as last edited" : "Pin this output"}
      isPinned={isPinned}
    />
  );
}

interface PinButtonProps {
  stage: Stage;
  source: Inputs["pins"]["set"] | undefined;
  label: string;
  isPinned: boolean;
}

function PinButton({ stage, source, label, isPinned }: PinButtonProps): ReactNode {
  const pin = usePin();
  const unpin = useUnpin();
  const isInGroup = useDraft(({ definition }) => frameOf(definition, stage, "group") !== undefined);

  function toggle(): void {
    if (isPinned) unpin.mutate(stage.uid);
    else if (source) pin.mutate(source);
    else toast(`${stageName(stage)} has no output to pin yet. Test the stage or try the App first.`);
  }

  return (
    <IconButton
      icon={Pin}
      size="sm"
      label={`${isPinned ? "Unpin this output" : label}${isInGroup ? ", with all that its items go through" : ""}`}
      onClick={toggle}
      className={isPinned ? "*:fill-current *:text-accent" : undefined}
    />
  );
}
