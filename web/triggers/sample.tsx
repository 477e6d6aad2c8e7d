import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown, Radio } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { z } from "zod";
import { inOneLine } from "../../shared/run/run-title.ts";
import { TRIGGER_LIMITS, type TriggerReply } from "../../shared/triggers/trigger.ts";
import { messageOf } from "../api/refusal.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import { useTabState } from "../ui/tab-storage.ts";
import { sampleKey } from "./events/use-event.ts";
import { OUTCOME_LOOKS } from "./starters.ts";
import type { TriggerEdits } from "./use-trigger-edits.ts";
import { useRefreshTriggers } from "./use-triggers.ts";

/**
 * The id of the event that the mapping is shown on. It changes when the person chooses or listens for another, and not
 * as a busy trigger's events come in.
 */
export function useSampleId({ id, sample_id, is_listening }: TriggerReply): [string | undefined, (id: string) => void] {
  const [chosen, choose] = useTabState(sampleKey(id), z.string());
  const [first, setFirst] = useState(sample_id);
  if (first === null && sample_id !== null) setFirst(sample_id);
  const [before, setBefore] = useState({ sample_id, is_listening });
  const follow = useEffectEvent(() => {
    if (before.is_listening && sample_id && sample_id !== before.sample_id) choose(sample_id);
    setBefore({ sample_id, is_listening });
  });
  useEffect(() => {
    if (sample_id !== before.sample_id || is_listening !== before.is_listening) follow();
  }, [sample_id, is_listening, before]);
  return [chosen ?? first ?? undefined, choose];
}

const ASK_AGAIN_MS = 10_000;

const deadline = (): number => Date.now() + TRIGGER_LIMITS.listenMinutes * 60_000;

const WAITING: Record<TriggerReply["kind"], string> = {
  webhook: "Send an event to the address now.",
  feed: "The feed has no item yet. Waiting for one.",
  mail: "The folder has no message yet. Send one now.",
  poll: "The list is empty. Waiting for an item.",
};

interface ListenProps {
  trigger: TriggerReply;
  edits: TriggerEdits;
  sampleId: string | undefined;
  onSample: (id: string) => void;
}

/** Catches a real event, or picks one from the log. A webhook waits on the server. Any other source is asked from here. */
export function Listen({ trigger, edits, sampleId, onSample }: ListenProps): ReactNode {
  const { id, kind, is_listening, enabled } = trigger;
  const { triggers } = useTRPCClient();
  const refresh = useRefreshTriggers();
  /** Asking again would have the server listen for ever. */
  const [until, setUntil] = useState(deadline);
  const listen = useMutation({
    meta: { inline: true },
    async mutationFn(on: boolean) {
      const reply = await triggers.listen.mutate({ id, on });
      await refresh();
      if (kind === "webhook" || !on) return;
      if (reply.error) throw new Error(reply.error);
      if (!reply.is_listening && reply.sample_id) onSample(reply.sample_id);
    },
  });
  const { mutate, isPending } = listen;
  const isFetching = isPending && listen.variables && kind !== "webhook";
  useEffect(() => {
    if (kind === "webhook" || !is_listening || isPending) return undefined;
    const timer = setTimeout(() => mutate(Date.now() < until), ASK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [kind, is_listening, isPending, until, mutate]);

  async function start(): Promise<void> {
    if (edits.isSetupChanged && !(await edits.save())) return;
    setUntil(deadline);
    mutate(true);
  }

  const isWaiting = is_listening || isFetching;
  const stop = (): void => mutate(false);
  const status = isFetching ? "Fetching the newest…" : WAITING[kind];
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Button
          variant={sampleId || isWaiting ? "secondary" : "primary"}
          icon={isWaiting ? undefined : Radio}
          onClick={isWaiting ? stop : start}
        >
          {isWaiting ? "Stop listening" : edits.isSetupChanged ? "Save and listen" : "Listen for an event"}
        </Button>
        {trigger.last_event && <RecentEvents id={id} sampleId={sampleId} onSample={onSample} />}
      </div>
      <p role="status" className="flex items-center gap-2 text-info text-sm empty:hidden">
        {isWaiting && <Spinner />}
        {isWaiting &&
          `${status}${kind === "webhook" ? (enabled ? " It starts a run as usual." : " It starts no run.") : ""}`}
      </p>
      {listen.error && <Notice tone="danger">{messageOf(listen.error)}</Notice>}
    </>
  );
}

function RecentEvents({
  id,
  sampleId,
  onSample,
}: Pick<ListenProps, "sampleId" | "onSample"> & { id: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const recent = useQuery(useTRPC().triggers.events.queryOptions({ id, limit: 20 }, { enabled: isOpen }));
  const items = (recent.data?.items ?? [])
    .filter(({ has_event }) => has_event)
    .map((event) => ({
      label: inOneLine(event.title, 40) || "An event",
      shortcut: joinFacts(OUTCOME_LOOKS[event.outcome].label, describeMoment(event.received_at)),
      checked: event.id === sampleId,
      onSelect: () => onSample(event.id),
    }));
  const empty = recent.error ? messageOf(recent.error) : recent.data ? "None of them was stored." : "Loading…";
  return (
    <Menu
      align="start"
      onOpenChange={setOpen}
      heading={items.length === 0 && <span className="text-muted">{empty}</span>}
      items={items}
      trigger={
        <Button variant="ghost">
          Use a recent one
          <ChevronDown size={12} />
        </Button>
      }
    />
  );
}
