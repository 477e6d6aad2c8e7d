import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { AskButton } from "./ask-button.tsx";
import { OpenSharedConnects } from "./shared-notice.tsx";

interface WatchNoticeProps {
  providerId: string;
  permission?: string;
}

/** What keeps a trigger that belongs to the App from reading at a provider, with the way to mend it. */
export function WatchNotice({ providerId, permission = "read" }: WatchNoticeProps): ReactNode {
  const entries = useQuery(useTRPC().sharedConnects.ofApp.queryOptions({ app_id: useApp().id })).data;
  const entry = entries?.find(({ provider }) => provider.id === providerId);
  if (!entry) return null;
  const { provider, grant, request } = entry;
  const held = grant?.revoked ? null : grant;
  if (!held?.watches.includes(permission)) {
    return (
      <Notice
        tone="warning"
        title={
          held
            ? `“${held.name}” is not granted for this trigger`
            : `This trigger needs a shared ${provider.name} connect`
        }
        action={
          <AskButton
            variant="primary"
            providerId={providerId}
            isRenewal={held !== null}
            wish={{ watches: [permission] }}
          />
        }
      >
        {request && `${request.by} asked the admins ${describeMoment(request.requested_at)}.`}
      </Notice>
    );
  }
  const { connect } = provider;
  const isWorking = connect !== null && !connect.lapsed;
  if (isWorking && connect.permissions.includes(permission)) return null;
  return (
    <Notice
      tone="warning"
      title={`“${held.name}” ${isWorking ? "lacks the permission to read this" : "must be connected again"}`}
      action={<OpenSharedConnects />}
    >
      Only an admin can mend that.
    </Notice>
  );
}
