import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { Lock, PencilRuler } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { LiveRunLoader } from "../live-run-loader.tsx";
import { RunScreen } from "../run-screen.tsx";
import { BeforeRun } from "./before-run.tsx";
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
