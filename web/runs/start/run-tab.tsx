import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { Lock, PencilRuler } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { lookOf } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { LiveRunLoader } from "../live-run-loader.tsx";
import { RunScreen } from "../run-screen.tsx";
import { LOOK_FOR_VERSION_MS } from "./open-form.tsx";
import { RunForm } from "./run-form.tsx";

const route = getRouteApi("/workspace/apps/$appId/run");

export function RunTab(): ReactNode {
  const app = useApp();
  const { run: runId, answers, ...place } = route.useSearch();
  const navigate = route.useNavigate();
  useQuery(useTRPC().apps.get.queryOptions({ id: app.id }, { refetchInterval: LOOK_FOR_VERSION_MS }));
  // The form starts afresh when the address names other answers, but not when a run has just taken them.
  const [form, setForm] = useState({ answers, key: 0 });
  if (answers !== form.answers) setForm({ answers, key: !answers && runId ? form.key : form.key + 1 });
  const runPane = useRef<HTMLDivElement>(null);

  const show = (run: string): unknown => navigate({ search: { run } });

  useEffect(() => {
    // On a phone the run lies below the form.
    if (runId) runPane.current?.scrollIntoView({ block: "nearest" });
  }, [runId]);

  if (app.stages.length === 0) return <NoStages />;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto lg:flex">
      <div className="shrink-0 max-lg:border-b lg:w-85 lg:overflow-y-auto lg:border-r">
        {app.can.run ? <RunForm key={form.key} answersOf={answers} onStarted={show} /> : <CannotRun />}
      </div>
      <div ref={runPane} className="flex min-w-0 flex-1 flex-col">
        {runId ? (
          <div className="flex flex-1 flex-col max-lg:min-h-[calc(100dvh-9rem)] lg:min-h-0">
            <LiveRunLoader key={runId} runId={runId}>
              {(run) => (
                <RunScreen
                  besideForm
                  run={run}
                  place={place}
                  onPlace={(next) => navigate({ search: { run: runId, ...next }, replace: true })}
                  onRerun={show}
                />
              )}
            </LiveRunLoader>
          </div>
        ) : (
          <BeforeRun />
        )}
      </div>
    </div>
  );
}

/** Where the run will appear: what the App will do, and the way back to the last run. */
function BeforeRun(): ReactNode {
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

function CannotRun(): ReactNode {
  const { run_role, owner } = useApp();
  return (
    <EmptyState icon={Lock} title={`Only ${run_role} may run this App`}>
      Ask {owner.name} to change that, or fork it from its Settings tab and run your own copy.
    </EmptyState>
  );
}

function NoStages(): ReactNode {
  const app = useApp();
  const toDesign = (
    <Button asChild variant="primary">
      <Link to="/apps/$appId/design" params={{ appId: app.id }}>
        Open Design
      </Link>
    </Button>
  );
  return (
    <EmptyState icon={PencilRuler} title="Nothing to run yet" action={app.can.edit && toDesign}>
      This App’s saved version has no stages. Add some on the canvas, then save.
    </EmptyState>
  );
}
