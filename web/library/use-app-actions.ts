import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { toast } from "sonner";
import { useTRPC } from "../api/trpc.ts";
import { formatCount } from "../ui/quantities.ts";
import { useOpenApp } from "./use-open-app.ts";

interface AppActions {
  fork(): void;
  exportFile(): void;
  archive(): void;
  restore(): void;
  busy: boolean;
}

/** What can be done to an App as a whole, from its card or its settings. */
export function useAppActions({ id, name, version }: { id: string; name: string; version: number }): AppActions {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const isOpen = useParams({ strict: false }).appId === id;
  const openApp = useOpenApp("design");
  const refresh = (): Promise<unknown> =>
    Promise.all([trpc.apps, trpc.templates].map((path) => queryClient.invalidateQueries(path.pathFilter())));

  const fork = useMutation(
    trpc.forks.create.mutationOptions({
      onSuccess(copy) {
        toast(`This is your own copy of ${name}.`);
        return openApp(copy);
      },
    }),
  );
  const restore = useMutation(trpc.apps.restore.mutationOptions({ onSuccess: refresh }));
  const archive = useMutation(
    trpc.apps.archive.mutationOptions({
      async onSuccess({ unfinished_runs }) {
        if (isOpen) await navigate({ to: "/" });
        toast(`Archived ${name}.`, {
          description:
            unfinished_runs > 0 &&
            `${formatCount(unfinished_runs, "run under way goes", "runs under way go")} on, and can still be opened and reviewed.`,
          duration: 10_000,
          action: { label: "Undo", onClick: () => restore.mutate({ id }) },
        });
        return refresh();
      },
    }),
  );

  return {
    fork: () => fork.mutate({ id }),
    exportFile: () => download(`/api/apps/${id}/export?version=${version}`, `${name}.json`),
    archive: () => archive.mutate({ id }),
    restore: () => restore.mutate({ id }),
    busy: [fork, archive, restore].some((mutation) => mutation.isPending),
  };
}

function download(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
