import { CircleAlert, PinOff, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { isError } from "../../../../shared/app/validate.ts";
import { messageOf, refusalOf } from "../../../api/refusal.ts";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { formatCount } from "../../../ui/quantities.ts";
import { useDraft } from "../../draft/draft-context.ts";
import { ProblemRow } from "../../problems/problems-card.tsx";
import { useUnpin } from "../pins/use-pins.ts";
import { type Trial, useTrials } from "../trial-context.ts";

const MOST_LISTED = 10;

/** Why a test run did not start, with the way on. */
export function ObstacleBanner(): ReactNode {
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
