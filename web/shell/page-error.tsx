import { useQuery } from "@tanstack/react-query";
import { type ErrorComponentProps, Link } from "@tanstack/react-router";
import { SearchX, WifiOff } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { z } from "zod";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { ErrorState } from "../ui/loading.tsx";
import { readFromTab, writeToTab } from "../ui/tab-storage.ts";

const failedLoads = new WeakSet<Error>();
addEventListener("vite:preloadError", ({ payload }) => failedLoads.add(payload));

export function PageError({ error }: ErrorComponentProps): ReactNode {
  if (error instanceof Error && failedLoads.has(error) && !readFromTab(reloadKey(error), z.boolean())) {
    return <ReloadWhenReachable error={error} />;
  }
  return <ErrorState error={error} onRetry={() => location.reload()} action={<BackToApps />} />;
}

/**
 * For code that could not be fetched, as when the server is restarting or an upgrade has replaced it. A lazy component
 * remembers its failure, so only a reload mends the page. Each file gets one, lest a broken one loop.
 */
function ReloadWhenReachable({ error }: { error: Error }): ReactNode {
  const health = useTRPC().workspace.health.queryOptions();
  const { isSuccess, isFetching } = useQuery({ ...health, retry: true, retryDelay: 1000 });
  useEffect(() => {
    if (!isSuccess || isFetching) return;
    writeToTab(reloadKey(error), true);
    location.reload();
  }, [isSuccess, isFetching, error]);
  return (
    <EmptyState icon={WifiOff} title="Waiting for the server">
      This page will load as soon as it answers.
    </EmptyState>
  );
}

function reloadKey({ message }: Error): string {
  return `stagecraft.reloaded.${message}`;
}

export function PageNotFound(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="There is no page at this address" action={<BackToApps />}>
      The link may be mistyped or out of date.
    </EmptyState>
  );
}

export function BackToApps(): ReactNode {
  return (
    <Button asChild>
      <Link to="/">Back to your apps</Link>
    </Button>
  );
}
