import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, use } from "react";
import type { IntegrationView } from "../../../shared/connects/integration.ts";
import type { AppConnect } from "../../../shared/connects/shared-connect.ts";
import { useRunningApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Ways } from "../../connects/connect-notices.tsx";
import { useFollowConnects } from "../../connects/use-connects.ts";
import { WatchNotice } from "../../connects/watch-notice.tsx";
import { Notice } from "../../ui/notice.tsx";
import { TriggerOwner } from "./controls.tsx";

/** Each with the connect that the trigger would read with: the person's own, or the App's shared one. */
export function useProviders(): IntegrationView[] {
  useFollowConnects();
  const { connects, sharedConnects } = useTRPC();
  const isApps = use(TriggerOwner) === "app";
  const app_id = useRunningApp().id;
  const own = useQuery(connects.list.queryOptions(undefined, { enabled: !isApps })).data;
  const shared = useQuery(sharedConnects.ofApp.queryOptions({ app_id }, { enabled: isApps })).data;
  return (isApps ? shared?.map(asWatched) : own) ?? [];
}

/** Of a shared connect's permissions, a trigger has only those that the grant gives to triggers. */
function asWatched({ provider, grant }: AppConnect): IntegrationView {
  const { connect } = provider;
  const permissions = connect?.permissions.filter((id) => grant?.watches.includes(id)) ?? [];
  return { ...provider, connect: connect && { ...connect, permissions } };
}

export function isConnected({ connect }: IntegrationView, permission: string | undefined): boolean {
  return connect !== null && !connect.lapsed && (!permission || connect.permissions.includes(permission));
}

/** The way to the account that a trigger would read, while its owner lacks it. */
export function Connecting({ provider, permission }: { provider: IntegrationView; permission?: string }): ReactNode {
  if (isConnected(provider, permission)) return null;
  const { name, can_authorize, key, login } = provider;
  if (use(TriggerOwner) === "app") return <WatchNotice providerId={provider.id} permission={permission} />;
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
