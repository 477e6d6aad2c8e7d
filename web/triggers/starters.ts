import { useNavigate } from "@tanstack/react-router";
import { CalendarClock, type LucideIcon, Mail, RefreshCw, Rss, Webhook } from "lucide-react";
import { useMemo } from "react";
import { SCHEME_NAMES, TRIGGER_KINDS, TRIGGER_NAMES, type TriggerKind } from "../../shared/triggers/names.ts";
import type { Outcome, TriggerReply } from "../../shared/triggers/trigger.ts";
import { useApp } from "../api/app.ts";
import type { Starter } from "../canvas/starters.tsx";
import { type Schedule, useSchedules } from "../schedules/use-schedules.ts";
import { describeMoment } from "../ui/moment.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import type { Tone } from "../ui/tone.ts";
import { useTriggers } from "./use-triggers.ts";

export const TRIGGER_LOOKS: Record<TriggerKind, { icon: LucideIcon; purpose: string }> = {
  webhook: { icon: Webhook, purpose: "Another service calls" },
  feed: { icon: Rss, purpose: "A feed has a new item" },
  mail: { icon: Mail, purpose: "A message arrives" },
  poll: { icon: RefreshCw, purpose: "A tool lists something new" },
};

export const OUTCOME_LOOKS: Record<Outcome, { label: string; tone: Tone }> = {
  started: { label: "Started", tone: "success" },
  filtered: { label: "Filtered out", tone: "neutral" },
  repeated: { label: "Repeated", tone: "neutral" },
  refused: { label: "Refused", tone: "danger" },
  kept: { label: "Kept", tone: "warning" },
  caught: { label: "Caught", tone: "info" },
};

/** In an address, it stands for the id of a trigger that is yet to be made. */
export function newTriggerId(kind: TriggerKind): string {
  return `new-${kind}`;
}

export function newKindOf(id: string | undefined): TriggerKind | undefined {
  return TRIGGER_KINDS.find((kind) => newTriggerId(kind) === id);
}

/** How an address names a starter. */
export interface StarterAddress {
  trigger?: string | undefined;
  schedule?: string | undefined;
}

/** No uid holds a colon, so a key can be among what is selected on the canvas. */
export function starterKey({ trigger, schedule }: StarterAddress): string | undefined {
  return trigger ? `trigger:${trigger}` : schedule ? `schedule:${schedule}` : undefined;
}

export function starterAddress(key: string | undefined): StarterAddress {
  const [, trigger, schedule] = /^(?:trigger:(.+)|schedule:(.+))$/.exec(key ?? "") ?? [];
  return { trigger, schedule };
}

/** The viewer's triggers and schedules, and the one that is `selected` if it is yet to be made. */
export function useStarters(selected?: string): Starter[] {
  const { id } = useApp();
  const [triggers, schedules] = [useTriggers(id).data, useSchedules(id).data];
  const kind = newKindOf(starterAddress(selected).trigger);
  return useMemo(
    () => [
      ...(schedules ?? []).map(scheduleStarter),
      ...(triggers ?? []).map(triggerStarter),
      ...(kind ? [newStarter(kind)] : []),
    ],
    [triggers, schedules, kind],
  );
}

interface Addition {
  label: string;
  icon: LucideIcon;
  shortcut: string;
  onSelect(): void;
}

/** What can be added, as a menu lists it. A schedule has a page of its own. */
export function useAdditions(onAdd: (triggerId: string) => void): Addition[] {
  const appId = useApp().id;
  const navigate = useNavigate();
  return [
    ...TRIGGER_KINDS.map((kind) => ({
      label: TRIGGER_NAMES[kind],
      icon: TRIGGER_LOOKS[kind].icon,
      shortcut: TRIGGER_LOOKS[kind].purpose,
      onSelect: () => onAdd(newTriggerId(kind)),
    })),
    {
      label: "Schedule",
      icon: CalendarClock,
      shortcut: "A set time comes",
      onSelect: () => void navigate({ to: "/apps/$appId/schedules", params: { appId }, search: { edit: true } }),
    },
  ];
}

function newStarter(kind: TriggerKind): Starter {
  const { icon, purpose } = TRIGGER_LOOKS[kind];
  const state = { label: "New", tone: "accent" } as const;
  const key = `trigger:${newTriggerId(kind)}`;
  return { key, icon, title: TRIGGER_NAMES[kind], summary: purpose, state, news: "Not saved yet", isOn: false };
}

export function triggerStarter(trigger: TriggerReply): Starter {
  const { id, kind, name, enabled, last_event: last, looked_at } = trigger;
  const quiet = looked_at ? `Nothing new ${describeMoment(looked_at)}` : "No event yet";
  return {
    key: `trigger:${id}`,
    icon: TRIGGER_LOOKS[kind].icon,
    title: name || TRIGGER_NAMES[kind],
    summary: describeSource(trigger),
    state: stateOf(trigger),
    news: last ? `${OUTCOME_LOOKS[last.outcome].label} ${describeMoment(last.received_at)}` : quiet,
    isNewsBad: last?.outcome === "refused",
    isOn: enabled,
  };
}

function stateOf({ enabled, is_listening, problem, lacks, error, kept }: TriggerReply): Starter["state"] {
  if (is_listening) return { label: "Listening", tone: "info" };
  if (!enabled) return { label: "Paused", tone: "neutral" };
  if (error) return { label: "Failing", tone: "danger" };
  if (kept > 0) return { label: `${kept.toLocaleString("en")} kept`, tone: "warning" };
  if (lacks && !problem) return { label: "Needs access", tone: "warning" };
  return problem ? { label: "Cannot run", tone: "danger" } : { label: "On", tone: "success" };
}

function describeSource({ kind, config }: TriggerReply): string {
  if (kind === "webhook") {
    const scheme = config.verify?.scheme;
    if (config.plain) return "Takes the form’s answers";
    return !scheme ? "From any sender" : scheme === "header" ? "With a secret header" : `From ${SCHEME_NAMES[scheme]}`;
  }
  const source = kind === "feed" ? URL.parse(config.url)?.host : kind === "mail" ? config.folder : config.tool;
  return joinFacts(source, describeInterval(config.every_minutes));
}

export function describeInterval(minutes: number): string {
  const [size, unit] = minutes % 1440 === 0 ? [1440, "day"] : minutes % 60 === 0 ? [60, "hour"] : [1, "minute"];
  return `every ${minutes === size ? unit : formatCount(minutes / size, unit)}`;
}

export function scheduleStarter({ id, name, description, enabled, problem, next_runs, last_tick }: Schedule): Starter {
  const hasFailed = last_tick?.outcome === "failed" || last_tick?.status === "failed";
  const on = problem ? ({ label: "Cannot run", tone: "danger" } as const) : ({ label: "On", tone: "success" } as const);
  const next = next_runs[0] ? `Next ${describeMoment(next_runs[0])}` : "";
  return {
    key: `schedule:${id}`,
    icon: CalendarClock,
    title: name || "Schedule",
    summary: description,
    state: enabled ? on : { label: "Paused", tone: "neutral" },
    news: hasFailed ? `Failed ${describeMoment(last_tick.due_at)}` : next,
    isNewsBad: hasFailed,
    isOn: enabled,
  };
}
