import { Link, Navigate, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Plus, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { TRIGGER_KINDS, TRIGGER_NAMES, type TriggerReply } from "../../shared/triggers/trigger.ts";
import { useApp } from "../api/app.ts";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { BelongsBadge } from "../share/belongs-badge.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Tabs } from "../ui/tabs.tsx";
import { EventLog } from "./events/event-log.tsx";
import { NewTrigger } from "./new-trigger.tsx";
import { NoSuchStarter } from "./starter-panel.tsx";
import { newKindOf, newTriggerId, TRIGGER_LOOKS, triggerStarter, useAdditions } from "./starters.ts";
import { TriggerActions, TriggerNotices } from "./trigger-actions.tsx";
import { SaveBar, TriggerForm } from "./trigger-form.tsx";
import { useTriggerEdits } from "./use-trigger-edits.ts";
import { useTriggers } from "./use-triggers.ts";

const ROUTE = "/apps/$appId/triggers/$triggerId";

export function TriggersTab(): ReactNode {
  const app = useApp();
  const appId = app.id;
  const { triggerId } = useParams({ strict: false });
  const navigate = useNavigate();
  const triggers = useTriggers(appId);
  const kind = newKindOf(triggerId);
  const open = (id: string | undefined, replace = false): Promise<void> =>
    id
      ? navigate({
          to: ROUTE,
          params: { appId, triggerId: id },
          search: { tab: newKindOf(id) ? undefined : "settings" },
          replace,
        })
      : navigate({ to: "/apps/$appId/triggers", params: { appId }, replace });
  const additions = useAdditions(open);

  return (
    <Loaded query={triggers}>
      {(list) => {
        const [first] = list;
        if (!triggerId && !first) return <NoTriggers />;
        if (!triggerId && first) return <Navigate to={ROUTE} params={{ appId, triggerId: first.id }} replace />;
        const shown = list.find(({ id }) => id === triggerId);
        return (
          <div className="flex min-h-0 flex-1 max-md:flex-col max-md:overflow-y-auto">
            {app.can.run && (
              <AppHeaderActions>
                <Menu items={additions} trigger={<Button icon={Plus}>New trigger</Button>} />
              </AppHeaderActions>
            )}
            <ul
              aria-label="Your triggers"
              className={clsx(
                "shrink-0 overflow-y-auto empty:hidden max-md:max-h-44 md:w-72 md:border-r",
                shown && list.length === 1 && "max-md:hidden",
              )}
            >
              {list.map((trigger) => (
                <Entry key={trigger.id} trigger={trigger} isOpen={trigger === shown} />
              ))}
            </ul>
            {kind ? (
              <div className="min-w-0 flex-1 md:overflow-y-auto">
                <div className="mx-auto max-w-130 py-5">
                  <h2 className="px-4 font-semibold text-lg">New {TRIGGER_NAMES[kind].toLowerCase()} trigger</h2>
                  <NewTrigger key={kind} kind={kind} onDone={(id) => open(id, true)} />
                </div>
              </div>
            ) : shown ? (
              <TriggerDetail
                key={shown.id}
                trigger={shown}
                onDeleted={() => open(list.find((other) => other !== shown)?.id, true)}
              />
            ) : (
              <NoSuchStarter what="trigger" />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function NoTriggers(): ReactNode {
  const app = useApp();
  const choices = TRIGGER_KINDS.map((kind) => (
    <Button key={kind} asChild icon={TRIGGER_LOOKS[kind].icon}>
      <Link to={ROUTE} params={{ appId: app.id, triggerId: newTriggerId(kind) }}>
        {TRIGGER_NAMES[kind]}
      </Link>
    </Button>
  ));
  return (
    <EmptyState
      icon={Zap}
      title={app.can.edit ? "No triggers yet" : "You have no trigger for this App"}
      action={app.can.run && choices}
    >
      {app.can.run
        ? `A trigger runs it${app.can.edit ? "" : " as you"} whenever something arrives: a call from another service, a feed’s item, a message, or anything new that a tool lists.`
        : `Only ${app.run_role} may run it. Ask ${app.owner.name} to change that.`}
    </EmptyState>
  );
}

function Entry({ trigger, isOpen }: { trigger: TriggerReply; isOpen: boolean }): ReactNode {
  const { icon, title, summary, state, news, isNewsBad } = triggerStarter(trigger);
  return (
    <li className="border-b">
      <Link
        to={ROUTE}
        params={{ appId: trigger.app_id, triggerId: trigger.id }}
        className={clsx("flex gap-2.5 px-4 py-3 -outline-offset-2", isOpen ? "bg-canvas" : "hover:bg-subtle")}
      >
        <StageIcon kind="form" icon={icon} />
        <span className="flex min-w-0 flex-1 flex-col gap-0.5">
          <span className="flex items-center gap-2">
            <span className="flex-1 truncate font-semibold">{title}</span>
            <Badge tone={state.tone}>{state.label}</Badge>
          </span>
          <span className="truncate">{summary}</span>
          <span className={clsx("text-sm", isNewsBad ? "text-danger" : "text-muted")}>
            {joinFacts(trigger.belongs_to === "app" && "The App’s", news)}
          </span>
        </span>
      </Link>
    </li>
  );
}

const TABS = [
  { value: "events", label: "Events" },
  { value: "settings", label: "Settings" },
] as const;

function TriggerDetail({ trigger, onDeleted }: { trigger: TriggerReply; onDeleted: () => unknown }): ReactNode {
  const { id, app_id: appId, version, looked_at } = trigger;
  const { title, summary, state } = triggerStarter(trigger);
  const edits = useTriggerEdits(trigger);
  const tab = useSearch({ strict: false }).tab === "settings" ? "settings" : "events";
  const navigate = useNavigate();
  const { can } = useApp();
  const show = (next: typeof tab): void =>
    void navigate({
      to: ROUTE,
      params: { appId, triggerId: id },
      search: { tab: next === "settings" ? next : undefined },
    });
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="relative min-h-0 flex-1 md:overflow-y-auto">
        <div className="flex max-w-250 flex-col gap-3 py-5 md:px-3">
          <div className="flex flex-wrap items-start justify-between gap-3 px-4">
            <div className="wrap-anywhere min-w-0">
              <div className="flex flex-wrap items-center gap-x-2">
                <h2 className="flex items-center gap-2 font-semibold text-lg">
                  {title} <Badge tone={state.tone}>{state.label}</Badge>
                </h2>
                <BelongsBadge to={trigger.belongs_to} />
              </div>
              <p className="text-muted">
                {joinFacts(
                  summary,
                  version !== null && `runs v${version}`,
                  looked_at && `last looked ${describeMoment(looked_at)}`,
                )}
              </p>
            </div>
            <div className="flex flex-wrap items-center gap-2">
              {can.edit && (
                <Button asChild variant="ghost" className="max-md:hidden">
                  <Link to="/apps/$appId/design" params={{ appId }} search={{ trigger: id }}>
                    Show on the canvas
                  </Link>
                </Button>
              )}
              <TriggerActions trigger={trigger} edits={edits} onDeleted={onDeleted} />
            </div>
          </div>
          <TriggerNotices
            trigger={trigger}
            mend={
              tab === "events" && (
                <Button size="sm" onClick={() => show("settings")}>
                  Open its settings
                </Button>
              )
            }
            className="px-4"
          />
          <Tabs label="This trigger" tabs={TABS} value={tab} onChange={show}>
            {tab === "events" ? (
              <div className="px-4 py-3">
                <EventLog trigger={trigger} />
              </div>
            ) : (
              <TriggerForm trigger={trigger} edits={edits} />
            )}
          </Tabs>
        </div>
      </div>
      <SaveBar trigger={trigger} edits={edits} />
    </div>
  );
}
