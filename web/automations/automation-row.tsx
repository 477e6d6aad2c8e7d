import { useMutation } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { clsx } from "clsx";
import {
  BellRing,
  CalendarClock,
  Globe,
  type LucideIcon,
  Pause,
  Play,
  Power,
  RefreshCw,
  Send,
  Zap,
} from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { addDays, localToday } from "../../shared/fields/date.ts";
import { describeMinutes } from "../../shared/team/alert.ts";
import { FAILURE_DAYS, type ListedAutomation, MOST_FAILURES } from "../../shared/team/automation-list.ts";
import { useTRPCClient } from "../api/trpc.ts";
import type { ListFilter } from "../runs/lists/list-filter.ts";
import { RunStatusBadge } from "../runs/run-status.tsx";
import { describeLook } from "../triggers/describe-look.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Moment } from "../ui/moment.tsx";
import { formatCost, formatCount, joinFacts } from "../ui/quantities.ts";
import { TONE_CLASSES, type Tone } from "../ui/tone.ts";
import { ExpectationDialog } from "./expectation-dialog.tsx";
import { useRefreshAutomations } from "./use-automations.ts";

export const KINDS: Record<ListedAutomation["kind"], { label: string; icon: LucideIcon }> = {
  schedule: { label: "Schedule", icon: CalendarClock },
  trigger: { label: "Trigger", icon: Zap },
  webhook: { label: "Outgoing webhook", icon: Send },
  public_link: { label: "Public link", icon: Globe },
};

export const COLUMNS = "gap-x-4 xl:grid-cols-[minmax(0,1fr)_10rem_8rem_6rem_4rem_5.5rem_12.5rem]";

const STATES: Record<ListedAutomation["state"], { label: string; tone: Tone } | undefined> = {
  active: undefined,
  paused: { label: "Paused", tone: "neutral" },
  problem: { label: "Has a problem", tone: "danger" },
  lacks_connect: { label: "Lacks a connect", tone: "danger" },
};

const DELIVERIES: Record<NonNullable<ListedAutomation["last_delivery"]>["status"], { label: string; tone: Tone }> = {
  pending: { label: "Being sent", tone: "info" },
  retrying: { label: "Trying again", tone: "warning" },
  delivered: { label: "Delivered", tone: "success" },
  failed: { label: "Not delivered", tone: "danger" },
};

const WHOSE = { app: "The App’s", me: "Yours", owner: "Its owner’s" };

interface Props {
  automation: ListedAutomation;
}

export function AutomationRow({ automation }: Props): ReactNode {
  const { kind, name, description, path, app_name, belongs_to, version, problem, needs_attention } = automation;
  const { next_at, expect_every_minutes: expected } = automation;
  const { label, icon: Icon } = KINDS[kind];
  const state = STATES[automation.state];
  return (
    <li className={clsx("grid items-center gap-y-2 border-b px-4 py-2.5 max-xl:grid-cols-1", COLUMNS)}>
      <div className="flex min-w-0 gap-3">
        <span
          role="img"
          aria-label={label}
          title={label}
          className={clsx(
            "mt-0.5 flex size-8 shrink-0 items-center justify-center rounded-lg",
            TONE_CLASSES[needs_attention ? "danger" : "neutral"],
          )}
        >
          <Icon size={16} />
        </span>
        <div className="min-w-0">
          <div className="flex items-center gap-2">
            <PathLink path={path} className="truncate font-semibold hover:underline">
              {name}
            </PathLink>
            {state && <Badge tone={state.tone}>{state.label}</Badge>}
          </div>
          <p className="wrap-anywhere text-muted text-sm">
            <span className="font-medium text-ink">{app_name ?? "An App that is no longer shared"}</span>
            {" · "}
            {joinFacts(
              version !== null && `v${version}`,
              WHOSE[belongs_to],
              description !== name && description,
              expected !== null && `Alerts after ${describeMinutes(expected)} without a run`,
            )}
          </p>
          {problem && (
            <p
              title={problem}
              className={clsx("wrap-anywhere line-clamp-2 text-sm", needs_attention ? "text-danger" : "text-muted")}
            >
              {problem}
            </p>
          )}
        </div>
      </div>
      <dl className="flex flex-wrap gap-x-5 gap-y-1 max-xl:pl-11 xl:col-span-5 xl:grid xl:grid-cols-subgrid xl:items-center xl:gap-x-4">
        <Fact label="Last run">{lastOf(automation)}</Fact>
        <Fact label={kind === "trigger" ? "Next look" : "Next run"}>{next_at && <Moment at={next_at} />}</Fact>
        <Figures automation={automation} />
      </dl>
      {automation.can_change && <Actions automation={automation} />}
    </li>
  );
}

/** For an address that the server has made. */
function PathLink({ path, ...props }: { path: string; className: string; children: ReactNode }): ReactNode {
  const navigate = useNavigate();
  function open(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    void navigate({ href: path });
  }
  return <a href={path} onClick={open} {...props} />;
}

/** A column where there is room, and otherwise a labelled value, which is left out when there is none. */
function Fact({ label, isFigure, children }: { label: string; isFigure?: true; children: ReactNode }): ReactNode {
  return (
    <div
      className={clsx(
        "flex min-w-0 items-center gap-1.5",
        isFigure && "tabular-nums xl:justify-end",
        !children && "max-xl:hidden",
      )}
    >
      <dt className="shrink-0 text-muted text-sm xl:sr-only">{label}</dt>
      <dd className="min-w-0">{children || <span className="text-muted">–</span>}</dd>
    </div>
  );
}

const LAST =
  "flex flex-wrap items-center gap-x-2 gap-y-0.5 text-sm hover:[&_time]:underline xl:flex-col xl:items-start";

function lastOf({ id, app_id, path, last_run, last_delivery }: ListedAutomation): ReactNode {
  if (last_delivery) {
    const { label, tone } = DELIVERIES[last_delivery.status];
    return (
      <PathLink path={path} className={LAST}>
        <Badge tone={tone}>{label}</Badge>
        <Moment at={last_delivery.at} />
      </PathLink>
    );
  }
  if (!last_run) return null;
  const to = last_run.can_open ? `/apps/${app_id}/runs/${last_run.id}` : `/apps/${app_id}/runs?automation=${id}`;
  return (
    <PathLink path={to} className={LAST}>
      <RunStatusBadge run={last_run} waitingFor={last_run.waiting ? "someone" : null} />
      <Moment at={last_run.at} />
    </PathLink>
  );
}

function Figures({ automation }: Props): ReactNode {
  const { id, kind, app_id, path, failures, waiting_reviews, cost_usd } = automation;
  const toRuns = (text: string, label: string, filter: ListFilter, className?: string): ReactNode => (
    <Link
      to="/runs"
      search={{ app: app_id, automation: id, ...filter }}
      aria-label={label}
      className={clsx("link", className)}
    >
      {text}
    </Link>
  );
  const failed = `${failures.toLocaleString("en")}${failures === MOST_FAILURES ? "+" : ""}`;
  const since = addDays(localToday(), -FAILURE_DAYS);
  const month = `${new Date().toISOString().slice(0, 7)}-01`;
  return (
    <>
      <Fact label={`Failed in ${FAILURE_DAYS} days`} isFigure>
        {failures > 0 &&
          (kind === "webhook" ? (
            <PathLink path={path} className="link">
              {failed}
            </PathLink>
          ) : (
            toRuns(failed, `${failed} failed`, { status: "failed", from: since })
          ))}
      </Fact>
      <Fact label="Waiting reviews" isFigure>
        {waiting_reviews > 0 &&
          toRuns(waiting_reviews.toLocaleString("en"), formatCount(waiting_reviews, "waiting review"), {
            status: "waiting",
          })}
      </Fact>
      <Fact label="This month" isFigure>
        {cost_usd > 0 && toRuns(formatCost(cost_usd), `${formatCost(cost_usd)} this month`, { from: month })}
      </Fact>
    </>
  );
}

function Actions({ automation }: Props): ReactNode {
  const { id, kind, name, app_id, enabled, version, next_at } = automation;
  const { schedules, triggers, webhooks, apps } = useTRPCClient();
  const onSuccess = useRefreshAutomations();
  const [isExpecting, setExpecting] = useState(false);
  const switches: Record<ListedAutomation["kind"], (enabled: boolean) => Promise<unknown>> = {
    schedule: (enabled) => schedules.update.mutate({ id, enabled }),
    trigger: (enabled) => triggers.update.mutate({ id, enabled }),
    webhook: (enabled) => webhooks.update.mutate({ id, enabled }),
    public_link: (public_link) => apps.setAccess.mutate({ id: app_id, public_link }),
  };
  const pause = useMutation({ mutationFn: switches[kind], onSuccess });
  const run = useMutation({
    async mutationFn(): Promise<void> {
      if (kind === "schedule") return void (await schedules.run.mutate({ id }));
      const report = await triggers.poll.mutate({ id });
      toast(describeLook(report), { id, description: report.error });
    },
    onSuccess,
  });
  const start = kind === "schedule" ? version !== null && "Run now" : next_at !== null && "Look now";
  const toggle = enabled ? "Pause" : "Resume";
  return (
    <div className="flex items-center gap-1.5 max-xl:pl-11 xl:justify-end">
      {start && (
        <Button
          size="sm"
          icon={kind === "schedule" ? Play : RefreshCw}
          aria-label={`${start}: ${name}`}
          busy={run.isPending}
          onClick={() => run.mutate()}
        >
          {start}
        </Button>
      )}
      {kind === "trigger" && (
        <IconButton
          size="sm"
          icon={BellRing}
          label={`Alert when ${name} is silent`}
          className="max-xl:order-last xl:order-first"
          onClick={() => setExpecting(true)}
        />
      )}
      <Button
        size="sm"
        icon={enabled ? Pause : Power}
        className="w-21"
        aria-label={`${toggle}: ${name}`}
        onClick={() => pause.isPending || pause.mutate(!enabled)}
      >
        {toggle}
      </Button>
      {isExpecting && <ExpectationDialog trigger={automation} onClose={() => setExpecting(false)} />}
    </div>
  );
}
