import { skipToken, useQuery } from "@tanstack/react-query";
import { createContext, lazy, type ReactNode, Suspense, use, useMemo, useState } from "react";
import { type App, RunningAppContext, runningVersion, useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Loaded } from "../../ui/loading.tsx";

const GoLiveDialog = lazy(async () => ({ default: (await import("./go-live-dialog.tsx")).GoLiveDialog }));

/** The version to make live, or null to follow every save. */
type GoLive = (version: number | null) => void;

const GoLiveContext = createContext<GoLive>(() => {});

/** Opens the dialog that shows what would change, and then goes live. */
export function useGoLive(): GoLive {
  return use(GoLiveContext);
}

/** Gives an App's pages the version that runs, and holds the dialog, which outlasts the one that led to it. */
export function LiveProvider({ children }: { children: ReactNode }): ReactNode {
  const app = useApp();
  const { id } = app;
  const version = runningVersion(app);
  const live = useQuery(useTRPC().apps.get.queryOptions(version === app.version ? skipToken : { id, version }));
  const fresh = useMemo((): App | undefined => {
    if (version === app.version) return app;
    const { can, run_role, owner, live_version } = app;
    return live.data && { ...live.data, can, run_role, owner, live_version };
  }, [app, version, live.data]);
  // The last one stays while the next is on its way, so that no page starts afresh.
  const [held, hold] = useState(fresh);
  if (fresh && fresh !== held) hold(fresh);
  const [asked, setAsked] = useState<number | null>();

  return (
    <Loaded query={{ data: fresh ?? held, error: live.error, refetch: live.refetch }}>
      {(running) => (
        <RunningAppContext value={running}>
          <GoLiveContext value={setAsked}>{children}</GoLiveContext>
          {asked !== undefined && (
            <Suspense>
              <GoLiveDialog version={asked} onClose={() => setAsked(undefined)} />
            </Suspense>
          )}
        </RunningAppContext>
      )}
    </Loaded>
  );
}
