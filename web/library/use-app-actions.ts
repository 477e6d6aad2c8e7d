import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useTRPC } from "../api/trpc.ts";
import { useAccessChange } from "../share/use-access-change.tsx";
import { formatCount } from "../ui/quantities.ts";
import { useOpenApp } from "./use-open-app.ts";

interface AppActions {
  fork(): void;
  exportFile(): void;
  archive(): void;
  restore(): void;
  busy: boolean;
  /** Says what archiving would break, if anything. */
  dialog: ReactNode;
}

/** What can be done to an App as a whole, from its card or its settings. */
export function useAppActions({ id, name, version }: { id: string; name: string; version: number }): AppActions {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const isOpen = useParams({ strict: false }).appId === id;
  const openApp = useOpenApp("design");
  const { propose, busy, dialog } = useAccessChange();
  const refresh = (): Promise<unknown> =>
    Promise.all([trpc.apps, trpc.templates].map((path) => queryClient.invalidateQueries(path.pathFilter())));

  const fork = useMutation(
    trpc.forks.create.mutationOptions({
      onSuccess(copy) {
        toast(`${copy.name} is your own copy of ${name}.`);
        void queryClient.invalidateQueries(trpc.forks.pathFilter());
        return openApp(copy);
      },
    }),
  );
  const restore = useMutation(trpc.apps.restore.mutationOptions({ onSuccess: refresh }));
  const archive = useMutation(
    trpc.apps.archive.mutationOptions({
      meta: { inline: true },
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
    archive: () =>
      propose({
        planned: { id, archive: true },
        question: `Archive ${name}?`,
        action: "Archive",
        make: () => archive.mutateAsync({ id }),
      }),
    restore: () => restore.mutate({ id }),
    dialog,
    busy: busy || [fork, archive, restore].some((mutation) => mutation.isPending),
  };
}

function download(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
