import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronRight, Download, FlaskConical, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { stringifyJson } from "../../../shared/json.ts";
import { type EventSummary, OUTCOMES, type Outcome, type TriggerReply } from "../../../shared/triggers/trigger.ts";
import { useApp } from "../../api/app.ts";
import { fieldError, messageOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useMayControl } from "../../share/view-only.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Moment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { saveBlob } from "../../ui/save-blob.ts";
import { writeToTab } from "../../ui/tab-storage.ts";
import { TAB_CLASSES } from "../../ui/tabs.tsx";
import { OUTCOME_LOOKS } from "../starters.ts";
import { REFRESH_MS, useRefreshTriggers } from "../use-triggers.ts";
import { EventTree } from "./event-tree.tsx";
import { sampleKey, useEvent } from "./use-event.ts";

const ROUTE = "/apps/$appId/triggers/$triggerId";

/** Every arrival at a trigger, the latest first. The outcome that is shown and the event that is open are in the address. */
export function EventLog({ trigger }: { trigger: TriggerReply }): ReactNode {
  const search = useSearch({ strict: false });
  const outcome = OUTCOMES.find((each) => each === search.outcome);
  const navigate = useNavigate();
  const params = { appId: trigger.app_id, triggerId: trigger.id };
  const show = (next: Outcome | undefined, event?: string): void =>
    void navigate({ to: ROUTE, params, search: { outcome: next, event }, replace: true, resetScroll: false });
  const log = useInfiniteQuery({
    ...useTRPC().triggers.events.infiniteQueryOptions(
      { id: trigger.id, outcome, limit: 50 },
      { getNextPageParam: (page) => page.next_cursor },
    ),
    refetchInterval: REFRESH_MS,
  });
  const events = log.data?.pages.flatMap(({ items }) => items) ?? [];
  // One that a link names may be far down the log.
  const isListed = !log.data || events.some(({ id }) => id === search.event);
  const named = useEvent(trigger.id, isListed ? undefined : search.event).data;
  const shown = named && !isListed ? [named, ...events] : events;

  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <fieldset aria-label="Outcome" className="flex min-w-0 flex-wrap gap-0.5">
          {[undefined, ...OUTCOMES].map((each) => (
            <button
              key={each ?? "all"}
              type="button"
              aria-pressed={each === outcome}
              onClick={() => show(each)}
              className={clsx(TAB_CLASSES, "text-sm aria-pressed:bg-fill aria-pressed:text-ink")}
            >
              {each ? OUTCOME_LOOKS[each].label : "All"}
              {each === "kept" && trigger.kept > 0 && <Badge tone="warning">{trigger.kept.toLocaleString("en")}</Badge>}
            </button>
          ))}
        </fieldset>
        {outcome === "kept" && trigger.kept > 0 && <DiscardButton trigger={trigger} />}
      </div>
      <Loaded query={log}>
        {() =>
          shown.length === 0 ? (
            <p className="rounded-lg border px-3.5 py-8 text-center text-muted">
              {outcome ? `No event was ${OUTCOME_LOOKS[outcome].label.toLowerCase()}.` : "Nothing has arrived yet."}
            </p>
          ) : (
            <ul aria-label="Events" className="divide-y rounded-lg border">
              {shown.map((event) => {
                const isOpen = event.id === search.event;
                const toggle = (): void => show(outcome, isOpen ? undefined : event.id);
                return <EventRow key={event.id} {...{ trigger, event, isOpen }} onToggle={toggle} />;
              })}
            </ul>
          )
        }
      </Loaded>
      {log.hasNextPage && (
        <Button busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show earlier ones
        </Button>
      )}
    </div>
  );
}

interface EventProps {
  trigger: TriggerReply;
  event: EventSummary;
}

function EventRow({ trigger, event, isOpen, onToggle }: EventProps & { isOpen: boolean; onToggle(): void }): ReactNode {
  const { outcome, title, reason, is_replay, received_at, execution_id: runId } = event;
  const { label, tone } = OUTCOME_LOOKS[outcome];
  return (
    <li>
      <div className="flex flex-wrap items-start gap-x-3 px-3.5 py-2.5">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={onToggle}
          className="group flex min-w-0 flex-1 basis-64 flex-wrap items-start gap-x-3 gap-y-1 text-left"
        >
          <span className="flex w-40 items-center gap-1.5 tabular-nums">
            <ChevronRight size={14} className="-ml-1 text-muted group-aria-expanded:rotate-90" />
            <Moment at={received_at} />
          </span>
          <span className="flex w-20">
            <Badge tone={tone}>{label}</Badge>
          </span>
          <span className="min-w-0 flex-1 basis-56">
            <bdi className="block truncate text-left font-medium">{title}</bdi>
            <span className={clsx("wrap-anywhere text-muted", !isOpen && "line-clamp-2")}>
              {joinFacts(is_replay && "Replayed", reason)}
            </span>
          </span>
        </button>
        {runId && (
          <Link to="/apps/$appId/runs/$runId" params={{ appId: trigger.app_id, runId }} className="link">
            {outcome === "repeated" ? "Open its first run" : "Open the run"}
          </Link>
        )}
      </div>
      {isOpen && (
        <div className="flex flex-col gap-2.5 px-3.5 pb-3.5">
          {event.has_event ? (
            <EventContent trigger={trigger} event={event} />
          ) : (
            <p className="text-muted">What it held was not stored, so it cannot be read or replayed.</p>
          )}
        </div>
      )}
    </li>
  );
}

function EventContent({ trigger, event }: EventProps): ReactNode {
  const content = useEvent(trigger.id, event.id);
  const { can } = useApp();
  const navigate = useNavigate();
  const params = { appId: trigger.app_id, triggerId: trigger.id };
  const isPlain = trigger.kind === "webhook" && trigger.config.plain;

  function mapFromIt(): void {
    writeToTab(sampleKey(trigger.id), event.id);
    // On a phone the canvas leaves its panel too little room.
    if (can.edit && matchMedia("(min-width: 48rem)").matches)
      void navigate({ to: "/apps/$appId/design", params, search: { trigger: trigger.id } });
    else void navigate({ to: ROUTE, params, search: { tab: "settings" } });
  }

  function download(): void {
    const text = stringifyJson(content.data?.event ?? null, null, 2);
    saveBlob(new Blob([text], { type: "application/json" }), `${event.id}.json`);
  }

  return (
    <>
      <div className="flex flex-wrap gap-2">
        <ReplayButton trigger={trigger} event={event} />
        {!isPlain && (
          <Button size="sm" icon={FlaskConical} onClick={mapFromIt}>
            Use as the sample
          </Button>
        )}
        <Button size="sm" icon={Download} disabled={!content.data} onClick={download}>
          Download
        </Button>
        {event.outcome === "kept" && <DiscardButton trigger={trigger} eventId={event.id} />}
      </div>
      <Loaded query={content}>{(loaded) => <EventTree event={loaded.event} className="max-h-112" />}</Loaded>
    </>
  );
}

function ReplayButton({ trigger, event }: EventProps): ReactNode {
  const refresh = useRefreshTriggers();
  const navigate = useNavigate();
  const [isAsking, setAsking] = useState(false);
  const [ignoresFilter, setIgnoresFilter] = useState(false);
  const replay = useMutation(
    useTRPC().triggers.replay.mutationOptions({
      meta: { inline: true },
      async onSuccess({ execution_id: runId }): Promise<void> {
        await refresh();
        setAsking(false);
        if (!runId) return;
        const open = (): void =>
          void navigate({ to: "/apps/$appId/runs/$runId", params: { appId: trigger.app_id, runId } });
        toast("It started a run.", { action: { label: "Open the run", onClick: open } });
      },
    }),
  );
  const mayControl = useMayControl(trigger);
  if (!mayControl) return null;
  // Another arrival of it may have had the run.
  const hasRun = event.execution_id !== null || fieldError(replay.error, "again") !== undefined;
  return (
    <>
      <Button size="sm" icon={RotateCw} onClick={() => setAsking(true)}>
        Replay
      </Button>
      {isAsking && (
        <Dialog
          title={hasRun ? "Start a second run of this event?" : "Replay this event?"}
          description={
            hasRun
              ? "It has started a run already. Whatever that run sent or changed, a new one will send or change again."
              : "It goes through the trigger as that is saved now, and starts a real run if it fits the form."
          }
          onClose={() => setAsking(false)}
          onSubmit={() =>
            replay.mutate({ id: trigger.id, event_id: event.id, again: hasRun, ignore_filter: ignoresFilter })
          }
          submit={{ label: hasRun ? "Start a second run" : "Replay it", busy: replay.isPending }}
        >
          {(trigger.when || event.outcome === "filtered") && (
            <Checkbox
              label="Even if the filter would leave it out"
              checked={ignoresFilter}
              onChange={setIgnoresFilter}
            />
          )}
          {replay.error && !fieldError(replay.error, "again") && (
            <Notice tone="danger" title="It started no run">
              {messageOf(replay.error)}
            </Notice>
          )}
        </Dialog>
      )}
    </>
  );
}

/** Of one kept event, or with no `eventId` of all. */
function DiscardButton({ trigger, eventId }: { trigger: TriggerReply; eventId?: string }): ReactNode {
  const { id, kept } = trigger;
  const refresh = useRefreshTriggers();
  const [isAsking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  const discard = useMutation(useTRPC().triggers.discard.mutationOptions({ onSuccess: () => refresh().then(close) }));
  const mayControl = useMayControl(trigger);
  if (!mayControl) return null;
  return (
    <>
      <Button size="sm" variant="danger" icon={Trash2} onClick={() => setAsking(true)}>
        {eventId ? "Discard" : "Discard all"}
      </Button>
      {isAsking && (
        <Dialog
          title={eventId ? "Discard this event?" : `Discard ${formatCount(kept, "kept event")}?`}
          description="What is discarded no longer starts by itself once the mapping is mended. It stays in the log as refused, and can be replayed from there."
          onClose={close}
          onSubmit={() => discard.mutate({ id, event_id: eventId })}
          submit={{ label: "Discard", variant: "danger", busy: discard.isPending, cancelLabel: "Keep" }}
        />
      )}
    </>
  );
}
