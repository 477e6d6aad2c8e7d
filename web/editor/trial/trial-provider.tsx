import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { refusalOf } from "../../api/refusal.ts";
import { useDraftActions } from "../draft/draft-context.ts";
import { AnswersDialog } from "./start/answers-dialog.tsx";
import { useLaunch } from "./start/use-launch.ts";
import { type Obstacle, type Trial, TrialContext, type Trials } from "./trial-context.ts";

export function TrialProvider({ children }: { children: ReactNode }): ReactNode {
  const { current } = useDraftActions();
  const launch = useLaunch();
  const [forReal, setForReal] = useState(false);
  const [held, setHeld] = useState<Trials["held"]>();
  const { mutate, isPending, variables } = useMutation({
    mutationFn: ({ trial, input }: { trial: Trial; input?: FormInput }) => launch(trial, { input, forReal }),
    onSuccess: () => setHeld(undefined),
    onError: (error, { trial }) => setHeld({ trial, obstacle: obstacleOf(error, current()) }),
  });
  const trials: Trials = {
    forReal,
    setForReal,
    starting: isPending ? variables.trial : undefined,
    held,
    hold: (trial, obstacle) => setHeld({ trial, obstacle }),
    dismiss: () => setHeld(undefined),
    start: (trial, input) => mutate({ trial, input }),
  };
  return (
    <TrialContext value={trials}>
      {children}
      {held?.obstacle.kind === "answers" && <AnswersDialog trial={held.trial} error={held.obstacle.error} />}
    </TrialContext>
  );
}

/** Tells from the paths of a refusal's issues what can be done about it. */
function obstacleOf(error: unknown, definition: AppDefinition): Obstacle {
  const refusal = refusalOf(error);
  const paths = refusal?.issues.map(({ path }) => path) ?? [];
  if (paths.some((path) => path.startsWith(`${FORM}.`))) return { kind: "answers", error };

  const stages = paths.flatMap((path) => definition.stages[Number(/^stages\[(\d+)]/.exec(path)?.[1])]?.uid ?? []);
  if (refusal?.code === "invalid" && paths.some((path) => /^(stages|input_schema)\b/.test(path))) {
    return { kind: "problems", stages };
  }
  // A pin's refusal is about one stage. A re-run's has a message of its own, above its misfits.
  if (refusal?.code === "conflict" && stages[0] && refusal.issues[0]?.message === refusal.message) {
    return { kind: "pin", uid: stages[0], message: refusal.message };
  }
  return { kind: "refused", error };
}
