import { useQueryClient } from "@tanstack/react-query";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import type { FormInput } from "../../../../shared/app/field.ts";
import { answersFor } from "../../../../shared/app/form-input.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { localToday } from "../../../../shared/fields/date.ts";
import { type Inputs, useTRPC, useTRPCClient } from "../../../api/trpc.ts";
import { rememberedInput } from "../../../runs/start/remembered-input.ts";
import { useDraftSession } from "../../draft/draft-context.ts";
import type { Trial } from "../trial-context.ts";
import { useTrialAddress } from "../trial-context.ts";

/** How many items of each `for_each` a trial takes. */
export const SAMPLE_ITEMS = 5;

type Launch = (trial: Trial, choices: { input: FormInput | undefined; forReal: boolean }) => Promise<void>;

/** Starts a test run of the draft as it is on screen, and puts that run in the address. */
export function useLaunch(): Launch {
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
