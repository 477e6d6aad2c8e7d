import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CalendarCheck, History, Pause, Pencil, ScrollText, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { zoneInWords } from "../../shared/schedules/time-zones.ts";
import type { BelongsTo } from "../../shared/team/automation.ts";
import type { TriggerReply } from "../../shared/triggers/trigger.ts";
import { TRIGGER_NAMES } from "../../shared/triggers/trigger.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import type { Starter } from "../canvas/starters.tsx";
import { Block, Hint, PanelFrame, PanelTitle } from "../editor/panels/layout/block.tsx";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { NextTimes } from "../schedules/next-times.tsx";
import { type Schedule, useRefreshSchedules, useSchedules } from "../schedules/use-schedules.ts";
import { BelongsBadge } from "../share/belongs-badge.tsx";
import { useMayControl, ViewOnlyNotice } from "../share/view-only.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { NewTrigger } from "./new-trigger.tsx";
import { newKindOf, scheduleStarter, starterAddress, starterKey, TRIGGER_LOOKS, triggerStarter } from "./starters.ts";
import { TriggerActions, TriggerNotices } from "./trigger-actions.tsx";
import type { TriggerDraft } from "./trigger-draft.ts";
import { SaveBar, TriggerForm } from "./trigger-form.tsx";
import { useTriggerEdits } from "./use-trigger-edits.ts";
import { useTriggers } from "./use-triggers.ts";

interface StarterPanelProps {
  /** Its key. */
  starter: string;
  draft?: TriggerDraft;
  onPick: (key: string | undefined) => void;
}

/** The side panel of a trigger's or a schedule's card. */
export function StarterPanel({ starter, draft, onPick }: StarterPanelProps): ReactNode {
  const app = useApp();
  const [triggers, schedules] = [useTriggers(app.id), useSchedules(app.id)];
  const address = starterAddress(starter);
  const kind = newKindOf(address.trigger);
  if (kind) {
    const icon = <StageIcon kind="form" icon={TRIGGER_LOOKS[kind].icon} />;
    return (
      <PanelFrame header={<PanelTitle icon={icon}>New {TRIGGER_NAMES[kind].toLowerCase()} trigger</PanelTitle>}>
        <NewTrigger key={kind} kind={kind} onDone={(trigger) => onPick(starterKey({ trigger }))} />
      </PanelFrame>
    );
  }
  if (address.schedule) {
    return (
      <Loaded query={schedules}>
        {(list) => {
          const schedule = list.find(({ id }) => id === address.schedule);
          return schedule ? <SchedulePanel schedule={schedule} /> : <NoSuchStarter what="schedule" />;
        }}
      </Loaded>
    );
  }
  return (
    <Loaded query={triggers}>
      {(list) => {
        const trigger = list.find(({ id }) => id === address.trigger);
        if (!trigger) return <NoSuchStarter what="trigger" />;
        return <TriggerPanel key={trigger.id} trigger={trigger} draft={draft} onDeleted={() => onPick(undefined)} />;
      }}
    </Loaded>
  );
}

export function NoSuchStarter({ what }: { what: "trigger" | "schedule" }): ReactNode {
  return (
    <EmptyState icon={SearchX} title={`There is no such ${what}`}>
      It has been deleted, or it is someone else’s.
    </EmptyState>
  );
}

interface HeadingProps {
  starter: Starter;
  belongsTo: BelongsTo;
  children: ReactNode;
}

function Heading({ starter: { icon, title, state }, belongsTo, children }: HeadingProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-2">
      <div className="min-w-0 max-w-56">
        <PanelTitle icon={<StageIcon kind="form" icon={icon} />}>{title}</PanelTitle>
      </div>
      <Badge tone={state.tone}>{state.label}</Badge>
      <BelongsBadge to={belongsTo} />
      <div className="ml-auto flex items-center gap-2">{children}</div>
    </div>
  );
}

interface TriggerPanelProps {
  trigger: TriggerReply;
  draft: TriggerDraft | undefined;
  onDeleted: () => void;
}

function TriggerPanel({ trigger, draft, onDeleted }: TriggerPanelProps): ReactNode {
  const edits = useTriggerEdits(trigger);
  const header = (
    <div data-wide>
      <Heading starter={triggerStarter(trigger)} belongsTo={trigger.belongs_to}>
        <Button asChild icon={ScrollText}>
          <Link to="/apps/$appId/triggers/$triggerId" params={{ appId: trigger.app_id, triggerId: trigger.id }}>
            Events
          </Link>
        </Button>
        <TriggerActions trigger={trigger} edits={edits} onDeleted={onDeleted} />
      </Heading>
    </div>
  );
  return (
    <PanelFrame header={header} footer={<SaveBar trigger={trigger} edits={edits} />}>
      <TriggerNotices trigger={trigger} className="px-4 pt-3.5" />
      <TriggerForm trigger={trigger} edits={edits} draft={draft} />
    </PanelFrame>
  );
}

function SchedulePanel({ schedule }: { schedule: Schedule }): ReactNode {
  const { id, app_id: appId, description, timezone, enabled, problem, next_runs } = schedule;
  const update = useMutation(useTRPC().schedules.update.mutationOptions({ onSuccess: useRefreshSchedules() }));
  const mayControl = useMayControl(schedule);
  const page = { to: "/apps/$appId/schedules", params: { appId } } as const;
  const header = (
    <Heading starter={scheduleStarter(schedule)} belongsTo={schedule.belongs_to}>
      {mayControl && (
        <Button asChild icon={Pencil}>
          <Link {...page} search={{ schedule: id, edit: true }}>
            Edit
          </Link>
        </Button>
      )}
    </Heading>
  );
  return (
    <PanelFrame header={header}>
      <Block>
        <ViewOnlyNotice of={schedule} />
        {problem && (
          <Notice tone="danger" title="It cannot run">
            {problem}
          </Notice>
        )}
        <p>{joinFacts(description, zoneInWords(timezone))}</p>
      </Block>
      <Block title="Next times">
        {next_runs.length > 0 ? (
          <NextTimes times={next_runs.map((time) => new Date(time))} timezone={timezone} />
        ) : (
          <Hint>None while it is paused.</Hint>
        )}
      </Block>
      <Block>
        <div className="flex flex-wrap gap-2">
          {mayControl && (
            <Button
              icon={enabled ? Pause : CalendarCheck}
              busy={update.isPending}
              onClick={() => update.mutate({ id, enabled: !enabled })}
            >
              {enabled ? "Pause" : "Resume"}
            </Button>
          )}
          <Button asChild icon={History}>
            <Link {...page} search={{ schedule: id }}>
              Open its history
            </Link>
          </Button>
        </div>
      </Block>
    </PanelFrame>
  );
}
