import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { BelongsTo } from "../../shared/team/automation.ts";
import type { App } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { Notice } from "../ui/notice.tsx";

interface Owned {
  app_id: string;
  belongs_to: BelongsTo;
}

/** The App, when this is its own and the viewer edits it without being allowed to run it. */
function useBarringApp({ app_id, belongs_to }: Owned): App | undefined {
  const enabled = belongs_to === "app";
  const app = useQuery(useTRPC().apps.get.queryOptions({ id: app_id }, { enabled })).data;
  return enabled && app?.can.run === false ? app : undefined;
}

/** Whether the viewer may change or start a schedule, a trigger or a webhook that they can see. */
export function useMayControl(automation: Owned): boolean {
  return useBarringApp(automation) === undefined;
}

export function ViewOnlyNotice({ of }: { of: Owned }): ReactNode {
  const app = useBarringApp(of);
  if (!app) return null;
  return (
    <Notice title="You can see this, but not change or start it">
      Only {app.run_role} may run this App. Ask {app.owner.name} to change that.
    </Notice>
  );
}
