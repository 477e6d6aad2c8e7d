import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { OIDC_START_PATH } from "../../shared/team/sign-in.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";

interface SignOnRequest {
  next?: string;
  invitation?: string;
}

export function singleSignOnPath({ next, invitation }: SignOnRequest): string {
  return `${OIDC_START_PATH}?${new URLSearchParams({ ...(next && { next }), ...(invitation && { invitation }) })}`;
}

/** The way in through the workspace's provider, above a password form. Nothing when there is no provider. */
export function SingleSignOn(request: SignOnRequest): ReactNode {
  const { data: provider } = useQuery(useTRPC().oidc.offer.queryOptions());
  if (!provider) return null;
  return (
    <>
      <Button asChild size="lg" icon={KeyRound}>
        <a href={singleSignOnPath(request)}>
          <span className="truncate">Continue with {provider.name}</span>
        </a>
      </Button>
      <p className="flex items-center gap-3 text-muted text-sm before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
        or with a password
      </p>
    </>
  );
}
