import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import { CalendarCheck, Pause, Pencil, Play, SearchX, Trash2 } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { type Field, fieldName, isBlank } from "../../shared/app/field.ts";
import { dateRangeSchema } from "../../shared/fields/date.ts";
import { type Json, stringifyJson } from "../../shared/json.ts";
import { valueAsText } from "../../shared/language/values.ts";
import { zoneInWords } from "../../shared/schedules/time-zones.ts";
import { AppContext, runningVersion } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { ConnectNotices } from "../connects/connect-notices.tsx";
import { useReadiness } from "../connects/use-connects.ts";
import { RunStatusBadge } from "../runs/run-status.tsx";
import { AppLacks } from "../share/belonging.tsx";
import { BelongsBadge } from "../share/belongs-badge.tsx";
import { useMayControl, ViewOnlyNotice } from "../share/view-only.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment, Moment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { useVersion } from "../versions/use-version.ts";
import { WebhookBadge } from "../webhooks/deliveries-dialog.tsx";
import { DYNAMIC_WORDS, dynamicOf } from "./dynamic-dates.ts";
import { HandOver } from "./hand-over.tsx";
import { NextTimes } from "./next-times.tsx";
import { EmailProblems, TickEmails, UnsentEmailsDialog } from "./result-emails.tsx";
import { REFRESH_MS, type Schedule, type Tick, useRefreshSchedules } from "./use-schedules.ts";

interface ScheduleBrowserProps {
  schedules: Schedule[];
  /** With none, the first is open. */
  openId: string | undefined;
  namesApps?: boolean;
}

export function ScheduleBrowser({ schedules, openId, namesApps = false }: ScheduleBrowserProps): ReactNode {
  const open = openId === undefined ? schedules[0] : schedules.find(({ id }) => id === openId);
  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      <ul
        aria-label="Your schedules"
        className="shrink-0 overflow-y-auto max-md:max-h-44 max-md:border-b md:w-72 md:border-r"
      >
        {schedules.map((schedule) => (
          <Entry key={schedule.id} schedule={schedule} isOpen={schedule === open} namesApp={namesApps} />
        ))}
      </ul>
      {open ? (
        <ScheduleDetail key={open.id} schedule={open} namesApp={namesApps} />
      ) : (
        <EmptyState icon={SearchX} title="There is no such schedule">
          It has been deleted, or it is someone else’s.
        </EmptyState>
      )}
    </div>
  );
}

function Entry({ schedule, isOpen, namesApp }: { schedule: Schedule; isOpen: boolean; namesApp: boolean }): ReactNode {
  const { id, name, description, app_name, enabled, problem, last_tick, next_runs } = schedule;
  return (
    <li className="border-b">
      <Link
        to="."
        search={{ schedule: id }}
        className={clsx("flex flex-col gap-0.5 px-4 py-3 -outline-offset-2", isOpen ? "bg-canvas" : "hover:bg-subtle")}
      >
        <span className="flex items-center gap-2">
          <span className="flex-1 truncate font-semibold">{name || description}</span>
          {!enabled ? (
            <Badge>Paused</Badge>
          ) : problem ? (
            <Badge tone="danger">Cannot run</Badge>
          ) : (
            last_tick && <TickBadge tick={last_tick} />
          )}
        </span>
        <span className="truncate empty:hidden">{joinFacts(namesApp && app_name, name && description)}</span>
        <span className="text-muted text-sm empty:hidden">
          {joinFacts(
            schedule.belongs_to === "app" && "The App’s",
            next_runs[0] && `Next ${describeMoment(next_runs[0])}`,
          )}
        </span>
      </Link>
    </li>
  );
}

function ScheduleDetail({ schedule, namesApp }: { schedule: Schedule; namesApp: boolean }): ReactNode {
  const { app_id, app_name, name, description, timezone, version, problem, next_runs } = schedule;
  const mayControl = useMayControl(schedule);
  return (
    <div className="min-w-0 flex-1 overflow-y-auto">
      <div className="flex max-w-220 flex-col gap-6 px-4 py-5 md:px-7">
        <div className="flex flex-wrap items-start justify-between gap-3">
          <div className="wrap-anywhere min-w-0">
            <div className="flex flex-wrap items-center gap-x-2">
              <h2 className="font-semibold text-lg">{name || description}</h2>
              <BelongsBadge to={schedule.belongs_to} />
            </div>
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
          {mayControl && <ScheduleActions schedule={schedule} />}
        </div>
        <ViewOnlyNotice of={schedule} />
        {problem && (
          <Notice tone="danger" title="It cannot run">
            {problem}
          </Notice>
        )}
        <EmailProblems schedule={schedule} />
        {version !== null &&
          (schedule.belongs_to === "app" ? (
            <AppLacks subject={{ app_id, pinned_version: schedule.pinned_version }} />
          ) : (
            <ScheduleReadiness schedule={schedule} />
          ))}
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

function ScheduleActions({ schedule }: { schedule: Schedule }): ReactNode {
  const { id, app_id, name, description, enabled, version } = schedule;
  const { schedules } = useTRPC();
  const navigate = useNavigate();
  const onSuccess = useRefreshSchedules();
  const [asking, setAsking] = useState(false);
  const run = useMutation(schedules.run.mutationOptions({ onSuccess }));
  const update = useMutation(schedules.update.mutationOptions({ onSuccess }));
  const remove = useMutation(
    schedules.delete.mutationOptions({ onSuccess: () => navigate({ to: ".", search: {} }).then(onSuccess) }),
  );
  return (
    <div className="flex flex-wrap items-center gap-2">
      {version !== null && (
        <>
          <Button icon={Play} busy={run.isPending} onClick={() => run.mutate({ id })}>
            Run now
          </Button>
          <Button asChild icon={Pencil}>
            <Link to="/apps/$appId/schedules" params={{ appId: app_id }} search={{ schedule: id, edit: true }}>
              Edit
            </Link>
          </Button>
        </>
      )}
      <Button
        icon={enabled ? Pause : CalendarCheck}
        busy={update.isPending}
        onClick={() => update.mutate({ id, enabled: !enabled })}
      >
        {enabled ? "Pause" : "Resume"}
      </Button>
      {version !== null && <HandOver schedule={schedule} />}
      <IconButton icon={Trash2} label="Delete the schedule" onClick={() => setAsking(true)} />
      {asking && (
        <Dialog
          title={`Delete “${name || description}”?`}
          description="Its saved answers, its history and its webhook go with it. Its runs stay."
          onClose={() => setAsking(false)}
          onSubmit={() => remove.mutate({ id })}
          submit={{ label: "Delete schedule", variant: "danger", busy: remove.isPending, cancelLabel: "Keep it" }}
        />
      )}
    </div>
  );
}

/** The server does not announce deliveries. */
const DELIVERIES_REFRESH_MS = 5000;

function describeSaved(field: Field, value: Json): string {
  if (field.type === "json" && value !== "") return stringifyJson(value);
  const dynamic = dynamicOf(value);
  const range = dateRangeSchema.safeParse(value).data;
  if (dynamic) return DYNAMIC_WORDS[dynamic];
  if (isBlank(value)) return "Left empty";
  if (range) return `${range.from} to ${range.to}`;
  if (field.type === "file") return Array.isArray(value) ? "Saved files" : "A saved file";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return ("options" in field && field.options.find((option) => option.value === value)?.label) || valueAsText(value);
}

function ScheduleFacts({ schedule }: { schedule: Schedule }): ReactNode {
  const { app_id, pinned_version, version, allow_overlap, email_to, webhook_url } = schedule;
  const app = useQuery(useTRPC().apps.get.queryOptions({ id: app_id })).data;
  const current = app && runningVersion(app);
  const fields = useVersion(app_id, pinned_version ?? current ?? version ?? 1).data?.input_schema ?? [];
  const webhooks = useQuery(
    useTRPC().webhooks.list.queryOptions(
      { app_id },
      { enabled: webhook_url !== null, refetchInterval: DELIVERIES_REFRESH_MS },
    ),
  );
  const webhook = webhooks.data?.find(({ schedule_id }) => schedule_id === schedule.id);
  const answers = new Map(Object.entries(schedule.input));
  return (
    <dl className="grid grid-cols-[minmax(0,9rem)_minmax(0,1fr)] gap-x-4 gap-y-1.5 [&>dd]:line-clamp-3 [&>dd]:break-words [&>dt]:truncate [&>dt]:text-muted">
      <dt>Version</dt>
      <dd>{pinned_version ? `Pinned to v${pinned_version}` : `Follows the App, now v${version}`}</dd>
      {fields.map((field) => {
        const value = answers.get(field.id);
        return (
          value !== undefined && (
            <Fragment key={field.uid}>
              <dt>{fieldName(field)}</dt>
              <dd>{describeSaved(field, value)}</dd>
            </Fragment>
          )
        );
      })}
      <dt>If a run is still going</dt>
      <dd>{allow_overlap ? "Starts another" : "Skips its turn"}</dd>
      {email_to.length > 0 && (
        <>
          <dt>Emails results to</dt>
          <dd>{email_to.join(", ")}</dd>
        </>
      )}
      {webhook_url && (
        <>
          <dt>Webhook</dt>
          <dd>
            <Link
              to="/apps/$appId/settings"
              params={{ appId: app_id }}
              search={{ deliveries: webhook?.id }}
              className="link mr-2"
            >
              {new URL(webhook_url).host}
            </Link>
            {webhook && <WebhookBadge webhook={webhook} />}
          </dd>
        </>
      )}
    </dl>
  );
}

/** The connects and the consent that a schedule's runs still lack. */
function ScheduleReadiness({ schedule }: { schedule: Schedule }): ReactNode {
  const { app_id, pinned_version, version } = schedule;
  const app = useQuery(useTRPC().apps.get.queryOptions({ id: app_id })).data;
  const subject = { app_id, version: pinned_version ?? (app ? runningVersion(app) : 1), trigger: "schedule" as const };
  const readiness = useReadiness(subject, app !== undefined).data;
  if (!app || !readiness) return null;
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {readiness.consent && version !== subject.version && (
        <Notice tone="warning" title={`It stays on v${version} for now`}>
          Someone else has changed this App since, and it runs with your connects. It moves to v{subject.version} once
          you have allowed that.
        </Notice>
      )}
      <AppContext value={app}>
        <ConnectNotices subject={subject} readiness={readiness} />
      </AppContext>
    </div>
  );
}

const REMARKS: Partial<Record<Tick["outcome"], string>> = {
  by_hand: "Started by hand",
  caught_up: "Started late",
  retried: "Tried again",
};

function TickBadge({ tick: { status, left_out, asleep, unmet, waiting, outcome } }: { tick: Tick }): ReactNode {
  if (status)
    return <RunStatusBadge run={{ status, left_out, asleep, unmet }} waitingFor={waiting ? "someone" : null} />;
  if (outcome === "failed") return <Badge tone="danger">Did not start</Badge>;
  return outcome === "missed" ? <Badge tone="warning">Missed</Badge> : <Badge>Skipped</Badge>;
}

const SENDING_REFRESH_MS = 3000;

function ScheduleHistory({ schedule }: { schedule: Schedule }): ReactNode {
  const { id } = schedule;
  const history = useInfiniteQuery({
    ...useTRPC().schedules.history.infiniteQueryOptions(
      { id, limit: 25 },
      { getNextPageParam: (page) => page.next_cursor },
    ),
    refetchInterval: ({ state }) => (state.data?.pages[0]?.items.some(awaitsEmails) ? SENDING_REFRESH_MS : REFRESH_MS),
  });
  // An email follows its run's end by a moment, and is not announced.
  function awaitsEmails({ status, emails }: Tick, index: number): boolean {
    const isDue = index === 0 && status === "completed" && emails.length === 0 && schedule.email_to.length > 0;
    return isDue || emails.some((email) => email.status === "sending");
  }
  return (
    <Loaded query={history}>
      {({ pages }) =>
        pages[0]?.items.length === 0 ? (
          <p className="rounded-lg border px-3.5 py-6 text-center text-muted">It has not run yet.</p>
        ) : (
          <>
            <ul className="divide-y rounded-lg border">
              {pages
                .flatMap(({ items }) => items)
                .map((tick) => (
                  <TickRow key={tick.seq} schedule={schedule} tick={tick} />
                ))}
            </ul>
            <UnsentEmailsDialog schedule={schedule} ticks={pages.flatMap(({ items }) => items)} />
            {history.hasNextPage && (
              <Button busy={history.isFetchingNextPage} onClick={() => history.fetchNextPage()}>
                Show earlier ones
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}

function TickRow({ schedule, tick }: { schedule: Schedule; tick: Tick }): ReactNode {
  const appId = schedule.app_id;
  const { due_at, outcome, message, app_version, execution_id: runId } = tick;
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1 px-3.5 py-2.5">
      <span className="w-36 tabular-nums">
        <Moment at={due_at} />
      </span>
      <span className="flex min-w-24">
        <TickBadge tick={tick} />
      </span>
      <span className="wrap-anywhere line-clamp-2 min-w-0 flex-1 basis-40 text-muted">
        {tick.run_title && <bdi className="mr-2 font-medium text-ink">{tick.run_title}</bdi>}
        {joinFacts(app_version !== null && `v${app_version}`, REMARKS[outcome], message)}
      </span>
      {runId && (
        <Link to="/apps/$appId/runs/$runId" params={{ appId, runId }} className="link">
          Open the run
        </Link>
      )}
      <TickEmails schedule={schedule} tick={tick} />
    </li>
  );
}
