import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { SharedUse } from "../../shared/connects/readiness.ts";
import { AppContext } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { SharedNotice } from "./shared-notice.tsx";
import type { ConsentSubject } from "./use-connects.ts";

/** For a page that may be outside the App, such as that of one of its schedules. */
export function AppSharedNotices({ subject, uses }: { subject: ConsentSubject; uses: SharedUse[] }): ReactNode {
  const app = useQuery(useTRPC().apps.get.queryOptions({ id: subject.app_id }, { enabled: uses.length > 0 })).data;
  if (!app) return null;
  return (
    <AppContext value={app}>
      {uses.map((use) => (
        <SharedNotice key={use.provider.id} use={use} subject={subject} />
      ))}
    </AppContext>
  );
}
