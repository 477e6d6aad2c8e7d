import { useQuery } from "@tanstack/react-query";
import { type LucideIcon, Pin, Plug, Repeat } from "lucide-react";
import type { ReactNode } from "react";
import { itemNoun } from "../../../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../../../shared/app/stage.ts";
import { stageView } from "../../../../shared/run/run-view.ts";
import { useTRPC } from "../../../api/trpc.ts";
import type { LiveRun } from "../../../runs/live-run.ts";
import { formatCost, formatCount, formatDuration } from "../../../ui/quantities.ts";
import { usePins } from "../pins/use-pins.ts";
import { type Projection, projectItems } from "./project-items.ts";

interface TrialNotesProps {
  run: LiveRun;
  /** False where each input already says that it is pinned. */
  namesPins?: boolean;
  onShowEffects: () => void;
}

/** Where this test fell short of a real run: the stages and items that it left out, and the calls that it held back. */
export function TrialNotes({ run, namesPins = false, onShowEffects }: TrialNotesProps): ReactNode {
  const { data: effects = [] } = useQuery(useTRPC().runs.effects.queryOptions({ id: run.id }));
  const unsent = effects.filter(({ status }) => status === "dry_run").length;
  const projections = projectItems(run);
  const pinned = run.definition.stages.filter(({ id }) => namesPins && stageView(run.view, id).log?.pinned);
  if (pinned.length + projections.length + unsent === 0) return null;
  return (
    <ul aria-label="Left out of this test" className="flex shrink-0 flex-col gap-1 border-b bg-subtle px-4 py-2">
      {pinned.length > 0 && <PinnedNote stages={pinned} />}
      {projections.map((projection) => (
        <Note key={projection.stage.uid} icon={Repeat}>
          <b className="font-semibold">
            {stageName(projection.stage)}: {projection.taken} of{" "}
            {formatCount(projection.whole, ...itemNoun(run.definition, projection.stage))}.
          </b>{" "}
          {describeEstimate(projection)}
        </Note>
      ))}
      {unsent > 0 && (
        <Note icon={Plug}>
          <b className="font-semibold">{formatCount(unsent, "call was", "calls were")} not sent.</b>{" "}
          <button type="button" onClick={onShowEffects} className="link">
            See what would have gone out
          </button>
        </Note>
      )}
    </ul>
  );
}

function PinnedNote({ stages }: { stages: Stage[] }): ReactNode {
  const samples = usePins()?.filter((pin) => pin.model_written_sample) ?? [];
  const sampled = stages.filter(({ uid }) => samples.some(({ stage_uid }) => stage_uid === uid));
  const standIn = sampled.length === stages.length ? "model-written sample" : "output";
  return (
    <Note icon={Pin}>
      <b className="font-semibold">{new Intl.ListFormat("en-GB").format(stages.map(stageName))} did not run.</b>{" "}
      {stages.length === 1 ? `Its pinned ${standIn} was used.` : `Their pinned ${standIn}s were used.`}
    </Note>
  );
}

function Note({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <li className="flex gap-2">
      <Icon size={13} className="mt-0.75 text-muted" />
      <p>{children}</p>
    </li>
  );
}

function describeEstimate({ estimate }: Projection): string {
  if (!estimate) return "";
  const time = `All of them would take about ${formatDuration(estimate.duration_ms)}`;
  if (estimate.cost === "none") return `${time}.`;
  if (estimate.cost === "unknown") return `${time}. The cost is unknown, as the model has no price.`;
  return `${time} and cost about ${formatCost(estimate.cost)}.`;
}
