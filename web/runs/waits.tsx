import { useMutation } from "@tanstack/react-query";
import { FastForward, Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import { waitOf } from "../../shared/kinds/registry.ts";
import { hasEnded } from "../../shared/run/run.ts";
import type { StageView, TraceLine } from "../../shared/run/run-view.ts";
import { type Inputs, useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { formatCount } from "../ui/quantities.ts";
import { describePlace, partsOf } from "./iterations.ts";
import type { LiveRun } from "./live-run.ts";

type Wait = Extract<TraceLine, { kind: "wait" }>;

export function openWaitsIn({ log, trace }: StageView): Wait[] {
  if (log?.status !== "waiting" && log?.status !== "running") return [];
  const ended = new Set(trace.filter(({ kind }) => kind === "wait_ended").map(({ item }) => item));
  return trace.filter((line) => line.kind === "wait").filter(({ item }) => !ended.has(item));
}

export interface WaitingStage {
  stage: Stage;
  /** One for each item that waits there. */
  waits: Wait[];
}

export function waitingStages(run: LiveRun): WaitingStage[] {
  if (hasEnded(run.view.status)) return [];
  return run.definition.stages
    .filter((stage) => waitOf(stage))
    .map((stage) => ({ stage, waits: partsOf(run, stage, "latest").flatMap(openWaitsIn) }))
    .filter(({ waits }) => waits.length > 0);
}

/** What follows "waits": "until tomorrow at 09:00", "for a callback, until 12 Dec at 09:14 at the latest". */
export function describeWait({ until, address }: Pick<Wait, "until" | "address">): string {
  const limit = until && `until ${describeMoment(until).replace(/^(at|on) /, "")}`;
  if (address === null) return limit ?? "";
  return limit ? `for a callback, ${limit} at the latest` : "for a callback, with no time limit";
}

/** What a stage waits for, in the place of a run's results. */
export function WaitPanel({ runId, stage, waits }: WaitingStage & { runId: string }): ReactNode {
  const [first] = waits;
  if (!first) return null;
  const isOne = waits.length === 1;
  const [soonest] = waits.flatMap(({ until }) => until ?? []).sort();
  const place = describePlace(first);
  return (
    <section aria-label={`${stageName(stage)} is waiting`} className="flex shrink-0 gap-2.5 border-b p-4">
      <span className="flex size-6.5 shrink-0 items-center justify-center rounded-md bg-fill text-muted">
        <Hourglass size={15} />
      </span>
      <div className="flex min-w-0 max-w-160 flex-1 flex-col gap-3">
        <div>
          <h2 className="mt-0.75 font-semibold text-md">
            {isOne
              ? `${stageName(stage)}${place && ` (${place})`} waits ${describeWait(first)}`
              : `${formatCount(waits.length, "item")} wait at ${stageName(stage)}${first.address ? ", each for its callback" : ""}`}
          </h2>
          <p className="mt-1 text-muted">
            {!isOne &&
              soonest &&
              `The first goes on ${describeMoment(soonest)}${first.address ? " at the latest" : ""}. `}
            {!isOne && "Pick an item in the stage’s details to see its own wait. "}
            The run goes on by itself, so you can close this page.
          </p>
        </div>
        {isOne ? (
          <WaitControls runId={runId} stage={stage} wait={first} />
        ) : (
          <GoOnButton
            which={{ id: runId, stage_id: stage.id }}
            label="Go on now with all"
            skipsCallback={!!first.address}
          />
        )}
      </div>
    </section>
  );
}

export function WaitControls({ runId, stage, wait }: { runId: string; stage: Stage; wait: Wait }): ReactNode {
  const { address, iteration, item } = wait;
  return (
    <>
      {address && (
        <div className="flex flex-col gap-1">
          <CopyField label="The callback’s address" text={address} />
          <p className="text-muted text-sm">A POST to this address ends the wait. Anyone who has it can send one.</p>
        </div>
      )}
      <GoOnButton
        which={{ id: runId, stage_id: stage.id, iteration, item: item ?? undefined }}
        label="Go on now"
        skipsCallback={address !== null}
      />
    </>
  );
}

interface GoOnButtonProps {
  which: Inputs["runs"]["goOn"];
  label: string;
  skipsCallback: boolean;
}

function GoOnButton({ which, label, skipsCallback }: GoOnButtonProps): ReactNode {
  const goOn = useMutation(useTRPC().runs.goOn.mutationOptions());
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <Button icon={FastForward} busy={goOn.isPending} onClick={() => goOn.mutate(which)}>
        {label}
      </Button>
      {skipsCallback && <span className="text-muted text-sm">It goes on as if no callback had come in time.</span>}
    </div>
  );
}
