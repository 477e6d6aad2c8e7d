import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { zoneInWords } from "../../shared/schedules/time-zones.ts";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { HeldEmailsDialog } from "./held-emails-dialog.tsx";
import { NextTimes } from "./next-times.tsx";
import { ScheduleActions } from "./schedule-actions.tsx";
import { ScheduleFacts } from "./schedule-facts.tsx";
import { ScheduleHistory } from "./schedule-history.tsx";
import { ScheduleReadiness } from "./schedule-readiness.tsx";
import type { Schedule } from "./use-schedules.ts";

export function ScheduleDetail({ schedule, namesApp }: { schedule: Schedule; namesApp: boolean }): ReactNode {
  const { app_id, app_name, name, description, timezone, version, problem, next_runs } = schedule;
  return (
    <div className="min-w-0 flex-1 overflow-y-auto">
      <div className="flex max-w-220 flex-col gap-6 px-4 py-5 md:px-7">
        <div className="flex flex-wrap items-start justify-between gap-3">
          <div className="wrap-anywhere min-w-0">
            <h2 className="font-semibold text-lg">{name || description}</h2>
            <p className="text-muted">
              {namesApp && version !== null && (
                <>
                  <Link to="/apps/$appId/run" params={{ appId: app_id }} className="link">
                    {app_name}
                  </Link>
                  {" · "}
                </>
              )}
              {joinFacts(name && description, zoneInWords(timezone))}
            </p>
          </div>
          <ScheduleActions schedule={schedule} />
        </div>
        {problem && (
          <Notice tone="danger" title="It cannot run">
            {problem}
          </Notice>
        )}
        {version !== null && <ScheduleReadiness schedule={schedule} />}
        <div className="grid gap-6 lg:grid-cols-2">
          <Part title="Next times">
            {next_runs.length > 0 ? (
              <NextTimes times={next_runs.map((time) => new Date(time))} timezone={timezone} />
            ) : (
              <p className="text-muted">None while it is paused.</p>
            )}
          </Part>
          {version !== null && (
            <Part title="What it runs">
              <ScheduleFacts schedule={schedule} />
            </Part>
          )}
        </div>
        <Part title="History">
          <ScheduleHistory schedule={schedule} />
        </Part>
      </div>
      <HeldEmailsDialog schedule={schedule} />
    </div>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex min-w-0 flex-col gap-2">
      <h3 className="font-semibold">{title}</h3>
      {children}
    </section>
  );
}
