import { ChevronDown, Radio } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { App } from "../../api/app.ts";
import { Badge } from "../../ui/badge.tsx";
import { Loading } from "../../ui/loading.tsx";
import { Popover } from "../../ui/popover.tsx";

const LivePanel = lazy(async () => ({ default: (await import("./live-panel.tsx")).LivePanel }));

interface LiveBadgeProps {
  app: Pick<App, "version" | "live_version" | "can">;
  children?: ReactNode;
}

/** Nothing for an App that follows every save. Only editors are told of a newer version. */
export function LiveBadge({ app: { version, live_version, can }, children }: LiveBadgeProps): ReactNode {
  if (live_version === null) return null;
  const isBehind = can.edit && live_version < version;
  return (
    <Badge tone={isBehind ? "info" : "success"} icon={Radio}>
      v{live_version} live{isBehind && ` · v${version} saved`}
      {children}
    </Badge>
  );
}

/** In the App's header, so that going live or back is within reach on every tab. */
export function LiveButton({ app }: LiveBadgeProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (app.live_version === null) return null;
  const trigger = (
    <button type="button" className="flex h-6 shrink-0 items-center rounded-full hover:opacity-80">
      <LiveBadge app={app}>
        <ChevronDown size={11} className="-mr-0.5" />
      </LiveBadge>
    </button>
  );
  return (
    <Popover
      trigger={trigger}
      label="Live version"
      open={open}
      onOpenChange={setOpen}
      align="start"
      className="w-76 p-3"
    >
      <Suspense fallback={<Loading />}>
        <LivePanel onAct={() => setOpen(false)} />
      </Suspense>
    </Popover>
  );
}
