import { useMutation, useQueryClient } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { answersFor } from "../../../shared/app/form-input.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { FORM } from "../../../shared/app/stage.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Inputs, useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { rememberedInput } from "../../runs/start/remembered-input.ts";
import { useDraftActions, useDraftSession } from "../draft/draft-context.ts";
import {
  type Obstacle,
  SAMPLE_ITEMS,
  type Trial,
  TrialContext,
  type Trials,
  useTrialAddress,
} from "./trial-context.ts";

const AnswersDialog = lazy(async () => ({ default: (await import("./answers-dialog.tsx")).AnswersDialog }));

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
      <Suspense>
        {held?.obstacle.kind === "answers" && <AnswersDialog trial={held.trial} error={held.obstacle.error} />}
      </Suspense>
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

type Launch = (trial: Trial, choices: { input: FormInput | undefined; forReal: boolean }) => Promise<void>;

/** Starts a test run of the draft as it is on screen, and puts that run in the address. */
function useLaunch(): Launch {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const { appId, actions } = useDraftSession();
  const address = useTrialAddress();

  async function lastAnswers({ input_schema }: AppDefinition): Promise<FormInput> {
    const { answers } = await queryClient.ensureQueryData(trpc.trials.last.queryOptions({ app_id: appId }));
    return rememberedInput({ id: appId, input_schema }, localToday(), answersFor(input_schema, answers));
  }

  /** A replaced dry run would otherwise go on spending, or wait in the Inbox. One that sends is left to finish. */
  function cancelReplaced(id: string): void {
    const run = queryClient.getQueryData(trpc.runs.get.queryKey({ id }));
    if (run?.is_test && run.dry_run) client.runs.cancel.mutate({ id }).catch(() => undefined);
  }

  return async (trial, { input, forReal }) => {
    await actions.flush();
    const definition = actions.current();
    const scope = scopeOf(trial, definition);
    const run = await client.runs.start.mutate({
      app_id: appId,
      is_test: true,
      dry_run: !forReal,
      max_items: SAMPLE_ITEMS,
      input: input ?? (trial.kind === "retry" ? undefined : await lastAnswers(definition)),
      ...scope,
    });
    if (trial.kind === "stage") trial.onStarted?.(run.id);
    if (address.runId) cancelReplaced(address.runId);
    await address.show(run.id, scope.only_stage);
  };
}

function scopeOf(trial: Trial, definition: AppDefinition): Partial<Inputs["runs"]["start"]> {
  const idOf = (uid: string): string => {
    const stage = graphOf(definition).byUid.get(uid);
    if (!stage) throw new Error("That stage is no longer in the draft. Try the whole App instead.");
    return stage.id;
  };
  switch (trial.kind) {
    case "app":
      return {};
    case "stage":
      return { only_stage: idOf(trial.uid) };
    case "retry":
      return { prior_execution_id: trial.runId, start_from_stage: idOf(trial.from) };
  }
}
