import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { z } from "zod";
import { useTRPC } from "../api/trpc.ts";
import { useAccessChange } from "../share/use-access-change.tsx";
import { formatCount } from "../ui/quantities.ts";
import { saveBlob } from "../ui/save-blob.ts";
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

  // By `fetch`, so that a refusal is shown, and not saved as the file.
  const exportFile = useMutation({
    async mutationFn(children: boolean): Promise<void> {
      const reply = await fetch(`/api/apps/${id}/export?version=${version}&children=${children}`);
      if (reply.ok) return saveBlob(await reply.blob(), `${name}.json`);
      if (reply.status !== 413) throw new Error(z.object({ message: z.string() }).parse(await reply.json()).message);
      toast(`With the Apps that it runs, ${name} is more than an import takes.`, {
        description: "Export each of those by itself, and import them first.",
        duration: 20_000,
        action: { label: "Export it alone", onClick: () => exportFile.mutate(false) },
      });
    },
  });

  return {
    fork: () => fork.mutate({ id }),
    exportFile: () => exportFile.mutate(true),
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
