import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Lock, RotateCw, SearchX, WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { isUnreachable, messageOf, refusalOf } from "../api/refusal.ts";
import { Button } from "./button.tsx";
import { EmptyState } from "./empty-state.tsx";
import { Spinner } from "./spinner.tsx";

/** Fills the place of something that is on its way. */
export function Loading({ label = "Loading" }: { label?: string }): ReactNode {
  return (
    <div role="status" className="flex h-full min-h-24 flex-1 items-center justify-center gap-2 text-muted">
      <Spinner />
      {label}…
    </div>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T, unknown>, "data" | "error"> & { refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** A query's data, or its loading or error state. Data already shown stays when a refresh fails. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <Loading />;
}

interface ErrorStateProps {
  error: unknown;
  onRetry?: () => void;
  /** The way out when trying again cannot help. */
  action?: ReactNode;
}

/** Fills the place of something that could not be loaded: not found, not allowed, offline or broken. */
export function ErrorState({ error, onRetry, action }: ErrorStateProps): ReactNode {
  const retry = onRetry && (
    <Button icon={RotateCw} onClick={() => onRetry()}>
      Try again
    </Button>
  );
  const code = refusalOf(error)?.code;
  const look =
    code === "not_found"
      ? { icon: SearchX, title: "Not found", action }
      : code === "forbidden"
        ? { icon: Lock, title: "Not allowed", action }
        : isUnreachable(error)
          ? { icon: WifiOff, title: "No connection", action: retry }
          : { icon: CircleAlert, title: "Something went wrong", tone: "danger" as const, action: retry };
  return (
    <div role="alert" className="flex h-full flex-1">
      <EmptyState {...look}>{messageOf(error)}</EmptyState>
    </div>
  );
}
