import type { UseQueryResult } from "@tanstack/react-query";
import { Link, useLocation } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Link2Off, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { refusalOf } from "../api/refusal.ts";
import { AppIcon } from "../ui/app-icon.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { usePageTitle } from "../ui/use-page-title.ts";

export const CARD = "min-w-0 overflow-hidden rounded-xl border bg-surface shadow-card";

interface VisitorFrameProps<T> {
  query: UseQueryResult<T, unknown>;
  wide?: boolean;
  children: (data: T) => ReactNode;
}

/** A page that a link opens, outside the workspace. A link that stops working takes what it showed with it. */
export function VisitorFrame<T>({ query, wide, children }: VisitorFrameProps<T>): ReactNode {
  const refusal = refusalOf(query.error);
  const isShut = refusal && refusal.code !== "rate_limited";
  return (
    <main className="flex min-h-dvh flex-col items-center gap-6 bg-canvas px-3 pt-6 pb-4 md:pt-12">
      <div className={clsx("flex w-full flex-1 flex-col gap-4", wide ? "max-w-220" : "max-w-140")}>
        {isShut ? <Refused {...refusal} /> : <Loaded query={query}>{children}</Loaded>}
      </div>
      <p className="text-muted text-sm">Made with Stagecraft</p>
    </main>
  );
}

function Refused({ code, message }: { code: string; message: string }): ReactNode {
  const next = useLocation().href;
  const needsAccount = code === "unauthorized";
  const title = needsAccount ? "For members only" : "This link does not open";
  usePageTitle(title);
  const signIn = (
    <Button asChild variant="primary">
      <Link to="/sign-in" search={{ next }}>
        Sign in
      </Link>
    </Button>
  );
  return (
    <EmptyState icon={needsAccount ? Lock : Link2Off} title={title} action={needsAccount && signIn}>
      {message}
    </EmptyState>
  );
}

interface VisitorHeadingProps {
  app: { name: string; icon?: string };
  action?: ReactNode;
  children?: ReactNode;
}

export function VisitorHeading({ app, action, children }: VisitorHeadingProps): ReactNode {
  usePageTitle(app.name);
  return (
    <header className="flex flex-col gap-1 px-1">
      <div className="flex items-center gap-2">
        <AppIcon icon={app.icon} />
        <h1 className="wrap-anywhere min-w-0 flex-1 font-semibold text-xl">{app.name}</h1>
        {action}
      </div>
      {children && <p className="wrap-anywhere whitespace-pre-line text-muted">{children}</p>}
    </header>
  );
}
