import { type UseMutationResult, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import type { Stage } from "../../../../shared/app/stage.ts";
import type { Artifact } from "../../../../shared/run/run.ts";
import { type Inputs, type Outputs, useTRPC, useTRPCClient } from "../../../api/trpc.ts";
import type { ServedArtifact } from "../../../artifacts/artifact-queries.ts";
import { useDraftSession } from "../../draft/draft-context.ts";

type Pin = Outputs["pins"]["list"][number];

export function usePins(): Pin[] | undefined {
  const { appId } = useDraftSession();
  return useQuery(useTRPC().pins.list.queryOptions({ app_id: appId })).data;
}

/** A stage's pins, each also as an artifact that can be viewed and downloaded. */
export function usePinsOf(stage: Stage): (Pin & { artifact: Artifact })[] {
  const { appId } = useDraftSession();
  const pins = usePins()?.filter(({ stage_uid }) => stage_uid === stage.uid) ?? [];
  return pins.map((pin) => {
    const { stage_uid, def_uid, pinned_at, format, name, size, rows } = pin;
    const url = `/api/apps/${appId}/pins/${stage_uid}/${def_uid}/download`;
    // Content is cached by id, so a pin that replaces another needs a new one.
    const id = `${url} ${pinned_at}`;
    const artifact: ServedArtifact = { id, url, stage_id: stage.id, def_id: def_uid, format, name, size, rows };
    return { ...pin, artifact };
  });
}

export function usePin(): UseMutationResult<unknown, Error, Inputs["pins"]["set"]> {
  const client = useTRPCClient();
  return usePinChange((source: Inputs["pins"]["set"]) => client.pins.set.mutate(source));
}

/** Takes the stage's uid. */
export function useUnpin(): UseMutationResult<unknown, Error, string> {
  const client = useTRPCClient();
  const { appId } = useDraftSession();
  return usePinChange((stage_uid: string) => client.pins.remove.mutate({ app_id: appId, stage_uid }));
}

function usePinChange<T>(mutationFn: (variables: T) => Promise<unknown>): UseMutationResult<unknown, Error, T> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn,
    onSuccess: () =>
      Promise.all(
        [trpc.pins.list, trpc.trials.goal, trpc.trials.table, trpc.trials.conversion].map((query) =>
          queryClient.invalidateQueries(query.pathFilter()),
        ),
      ),
  });
}
