import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import type { AppConnect } from "../../shared/connects/shared-connect.ts";
import { useApp } from "../api/app.ts";
import { useActor } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import type { Wish } from "./grant-dialog.tsx";
import { useRefreshConnects } from "./use-connects.ts";

/** Every form can show this button, and few people press it. */
const AskDialog = lazy(async () => ({ default: (await import("./ask-dialog.tsx")).AskDialog }));

const WAITING_FOR_ADMIN_MS = 5000;

interface AskButtonProps extends Pick<ComponentProps<typeof Button>, "variant"> {
  providerId: string;
  /** The App has a grant, which is too narrow. */
  isRenewal?: boolean;
  wish?: Wish;
}

/** The way to a shared connect, for the editors of the App in view. */
export function AskButton({ providerId, isRenewal, wish, variant }: AskButtonProps): ReactNode {
  const { id, can } = useApp();
  const isAsked = useIsAsked(id, providerId, can.edit);
  const isAdmin = useActor().role === "admin";
  const [isOpen, setOpen] = useState(false);
  if (!can.edit) return null;
  const asking = isAsked ? "Asked · Change the request" : `Ask for ${isRenewal ? "a new grant" : "a shared connect"}`;
  return (
    <>
      <Button size="sm" variant={isAsked && !isAdmin ? "secondary" : variant} onClick={() => setOpen(true)}>
        {isAdmin ? (isRenewal ? "Review the grant" : "Grant a shared connect") : asking}
      </Button>
      <Suspense>{isOpen && <AskDialog providerId={providerId} wish={wish} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}

/** While a request waits, the page watches for its answer. */
function useIsAsked(app_id: string, providerId: string, enabled: boolean): boolean {
  const waits = (entries: AppConnect[] = []): boolean =>
    entries.some(({ provider, request }) => provider.id === providerId && request !== null);
  const { data } = useQuery(
    useTRPC().sharedConnects.ofApp.queryOptions(
      { app_id },
      { enabled, refetchInterval: ({ state }) => waits(state.data) && WAITING_FOR_ADMIN_MS },
    ),
  );
  const isAsked = waits(data);
  const refresh = useRefreshConnects();
  useEffect(() => (isAsked ? () => void refresh() : undefined), [isAsked, refresh]);
  return isAsked;
}
