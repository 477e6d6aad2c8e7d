import { replaceEqualDeep } from "@tanstack/react-query";
import { CircleAlert, PinOff, X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useCallback, useEffect, useMemo, useState } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { isError } from "../../../shared/app/validator.ts";
import type { RunView } from "../../../shared/run/run-view.ts";
import { messageOf, refusalOf } from "../../api/refusal.ts";
import { Button } from "../../ui/button.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { useDraft } from "../draft/draft-context.ts";
import { EditorCanvas } from "../editor-canvas.tsx";
import { ProblemRow } from "../problems/problems-card.tsx";
import { usePins, useUnpin } from "./pins/use-pins.ts";
import { type Trial, useTrialAddress, useTrials } from "./trial-context.ts";

const TrialDrawer = lazy(async () => ({ default: (await import("./drawer/trial-drawer.tsx")).TrialDrawer }));

/** The editor's canvas with its pins marked, and the test run that the address names on it and under it. */
export function TrialCanvas(): ReactNode {
  const { runId } = useTrialAddress();
  const [marks, setMarks] = useState<RunView>();
  const onMarks = useCallback((next?: RunView) => setMarks((shown) => replaceEqualDeep(shown, next)), []);
  return (
    <>
      <ObstacleBanner />
      <EditorCanvas run={marks} pinned={usePinnedOutputs()} />
      <Suspense>{runId && <TrialDrawer runId={runId} onMarks={onMarks} />}</Suspense>
    </>
  );
}

/** The uids of all that a pinned stage produces, since its outputs are pinned together. */
function usePinnedOutputs(): ReadonlySet<string> {
  const pins = usePins();
  const uids = useDraft(({ content }) => {
    const stages = (pins ?? []).flatMap(({ stage_uid }) => graphOf(content).byUid.get(stage_uid) ?? []);
    return stages.flatMap((stage) => outputsOf(content, stage).map(({ uid }) => uid)).join(" ");
  });
  return useMemo(() => new Set(uids.split(" ")), [uids]);
}

const MOST_LISTED = 10;

/** Why a test run did not start, with the way on. */
function ObstacleBanner(): ReactNode {
  const { held } = useTrials();
  if (!held) return null;
  const { trial, obstacle } = held;
  switch (obstacle.kind) {
    case "answers":
      return null;
    case "problems":
      return <Problems stages={obstacle.stages} />;
    case "pin":
      return <MisfitPin trial={trial} uid={obstacle.uid} message={obstacle.message} />;
    case "refused":
      return <Refused trial={trial} error={obstacle.error} />;
  }
}

function Problems({ stages }: { stages: string[] | undefined }): ReactNode {
  const { dismiss } = useTrials();
  const errors = useDraft((state) => state.problems)
    .filter(isError)
    .filter(({ place }) => !stages || !place.stage || stages.includes(place.stage));
  const isMended = errors.length === 0;
  useEffect(() => {
    if (isMended) dismiss();
  }, [isMended, dismiss]);
  if (isMended) return null;
  return (
    <Banner title={`Mend ${formatCount(errors.length, "problem")} before this can run`}>
      <ul className="-ml-1.5 max-h-28 overflow-y-auto">
        {errors.slice(0, MOST_LISTED).map((problem) => (
          <ProblemRow key={`${problem.path} ${problem.message}`} problem={problem} />
        ))}
      </ul>
    </Banner>
  );
}

function MisfitPin({ trial, uid, message }: { trial: Trial; uid: string; message: string }): ReactNode {
  const { start, starting } = useTrials();
  const unpin = useUnpin();
  return (
    <Banner title="A pin no longer fits its stage">
      <p>{message}</p>
      <Button
        icon={PinOff}
        busy={unpin.isPending || starting !== undefined}
        onClick={() => unpin.mutate(uid, { onSuccess: () => start(trial) })}
        className="mt-2"
      >
        Unpin and run
      </Button>
    </Banner>
  );
}

function Refused({ trial, error }: { trial: Trial; error: unknown }): ReactNode {
  const { start, starting } = useTrials();
  const isRetry = trial.kind === "retry";
  const messages = new Set([messageOf(error), ...(refusalOf(error)?.issues.map(({ message }) => message) ?? [])]);
  return (
    <Banner title="The test did not start">
      <p>{[...messages].join(" ")}</p>
      <Button busy={starting !== undefined} onClick={() => start(isRetry ? { kind: "app" } : trial)} className="mt-2">
        {isRetry ? "Run it from the start" : "Try again"}
      </Button>
    </Banner>
  );
}

/** It floats over the top of the canvas, so that the stages stay where they are. */
function Banner({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const { dismiss } = useTrials();
  return (
    <div className="relative z-10">
      <div
        role="alert"
        className="floating absolute inset-x-3.5 top-3 mx-auto flex max-w-160 animate-appear items-start gap-2 border-danger/40 p-2.5 pl-3"
      >
        <CircleAlert size={15} className="mt-1 text-danger" />
        <div className="wrap-anywhere min-w-0 flex-1">
          <h2 className="font-semibold leading-6">{title}</h2>
          {children}
        </div>
        <IconButton icon={X} size="sm" label="Dismiss" onClick={dismiss} />
      </div>
    </div>
  );
}
