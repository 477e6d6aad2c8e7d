import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { lookOf } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { describeMoment } from "../../ui/moment.tsx";

/** Where the run will appear: what the App will do, and the way back to the last run. */
export function BeforeRun(): ReactNode {
  const app = useApp();
  const last = useQuery(useTRPC().runs.latest.queryOptions()).data?.find((run) => run.app_id === app.id);
  return (
    <div className="dotted flex flex-1 overflow-y-auto p-6">
      <div className="m-auto w-full max-w-96 rounded-xl border bg-surface shadow-card">
        <div className="border-b px-4 py-3">
          <h2 className="font-semibold text-md">What happens when you run it</h2>
          <p className="text-muted">You will see each stage work here, live.</p>
        </div>
        <ol className="flex flex-col gap-2.5 px-4 py-3.5">
          {graphOf(app).order.map((stage) => (
            <li key={stage.uid} className="flex items-center gap-2.5">
              <StageIcon kind={stage.stage_type} tool={dataToolOf(stage)?.name} />
              <span className="flex-1 truncate font-medium">{stageName(stage)}</span>
              <span className="text-muted text-sm">{lookOf(stage.stage_type).label}</span>
            </li>
          ))}
        </ol>
        {last && (
          <div className="flex items-center justify-between gap-3 border-t px-4 py-2.5">
            <span className="text-muted">
              {hasEnded(last.status) ? "You last ran it" : "Still going, started"} {describeMoment(last.created_at)}
            </span>
            <Button asChild size="sm">
              <Link to="/apps/$appId/run" params={{ appId: app.id }} search={{ run: last.id }}>
                Open that run
              </Link>
            </Button>
          </div>
        )}
      </div>
    </div>
  );
}
