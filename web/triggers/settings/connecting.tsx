import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, use } from "react";
import type { IntegrationView } from "../../../shared/connects/integration.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Ways } from "../../connects/connect-notices.tsx";
import { useFollowConnects } from "../../connects/use-connects.ts";
import { Notice } from "../../ui/notice.tsx";
import { TriggerOwner } from "./controls.tsx";

export function useProviders(): IntegrationView[] {
  useFollowConnects();
  return useQuery(useTRPC().connects.list.queryOptions()).data ?? [];
}

export function isConnected({ connect }: IntegrationView, permission: string | undefined): boolean {
  return connect !== null && !connect.lapsed && (!permission || connect.permissions.includes(permission));
}

/** The way to the account that a trigger would read, while the person lacks it. */
export function Connecting({ provider, permission }: { provider: IntegrationView; permission?: string }): ReactNode {
  if (use(TriggerOwner) === "app" || isConnected(provider, permission)) return null;
  const { name, can_authorize, key, login } = provider;
  const title = `This trigger needs your ${name} account`;
  if (can_authorize || key || login) {
    return (
      <Notice
        tone="warning"
        title={title}
        action={<Ways provider={provider} wanted={permission ? [permission] : []} />}
      />
    );
  }
  return (
    <Notice tone="warning" title={title}>
      An admin must first set {name} up in{" "}
      <Link to="/settings/$section" params={{ section: "connects" }} className="underline">
        Settings → Connects
      </Link>
      .
    </Notice>
  );
}
