import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Check, Funnel, FunnelX, Plus } from "lucide-react";
import { type ReactNode, use, useMemo } from "react";
import { type Field, type FormInput, fieldName } from "../../shared/app/field.ts";
import { type Json, stringifyJson } from "../../shared/json.ts";
import { inOneLine } from "../../shared/run/run-title.ts";
import { answersFor } from "../../shared/schedules/saved-answers.ts";
import type { EventPreview, TriggerEvent, TriggerKind, TriggerReply } from "../../shared/triggers/trigger.ts";
import { useRunningApp } from "../api/app.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { OuterNames } from "../editor/code/template-box.tsx";
import { ConditionEditor } from "../editor/panels/conditions/condition-editor.tsx";
import { ruleSubjects } from "../editor/panels/conditions/subjects.ts";
import { Hint } from "../editor/panels/layout/block.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Loading } from "../ui/loading.tsx";
import type { MenuItem } from "../ui/menu.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { useSettled } from "../ui/use-settled.ts";
import { EventTest } from "./event-test.tsx";
import { fieldFor, filterSubjects, type Part, templateOf, withRuleFor } from "./events/event-parts.ts";
import { EventTree } from "./events/event-tree.tsx";
import { MappedField } from "./mapped-field.tsx";
import { mappingByName, unsavedFields, withMapped } from "./mapping.ts";
import type { TriggerDraft } from "./trigger-draft.ts";
import type { TriggerEdits } from "./use-trigger-edits.ts";

interface MappingEditorProps {
  trigger: TriggerReply;
  edits: TriggerEdits;
  draft: TriggerDraft | undefined;
  sample: UseQueryResult<TriggerEvent, unknown>;
  /** The ways to get a sample. */
  children: ReactNode;
}

const LIST = new Intl.ListFormat("en-GB");

const EXAMPLES: Record<TriggerKind, string> = {
  webhook: 'event.body.action == "opened"',
  feed: 'event.title.includes("release")',
  mail: 'event.subject.includes("Invoice")',
  poll: 'event.status == "open"',
};

/** An event beside the form that it fills, and the filter that it has to pass. */
export function MappingEditor({ trigger, edits, draft, sample, children }: MappingEditorProps): ReactNode {
  const app = useRunningApp();
  const { when, change } = edits;
  const fields = draft?.fields ?? app.input_schema;
  const event = sample.data;
  const mapping = edits.mapping ?? mappingByName(fields, trigger.kind, event?.event);
  const templates = new Map(Object.entries(answersFor(fields, mapping)));
  const { preview, previewOfTest } = usePreview({ trigger, edits, draft, eventId: event?.id });
  const shown = event && preview.data;
  const names = use(OuterNames);
  const subjects = useMemo(() => filterSubjects(names, when), [names, when]);
  const unsaved = draft ? unsavedFields(mapping, fields, app.input_schema) : [];
  const misfits = shown?.issues.filter(({ path }) => path !== "when") ?? [];
  const isLeftOut = shown?.passes === false && !shown.issues.some(({ path }) => path === "when");
  // An event that starts no run does not have to fit.
  const faults = isLeftOut ? [] : misfits;
  const hasFiles = trigger.kind === "webhook" || trigger.kind === "mail";
  const isAbout = (path: string, { id }: Field): boolean => path.split(/[.[]/)[1] === id;

  const map = (field: Field, value: Json): void => change({ mapping: withMapped(mapping, fields, field, value) });
  const seedOf = (part: Part): ReturnType<typeof fieldFor> => fieldFor(part, hasFiles);

  function addField(part: Part): void {
    const field = draft?.addField(seedOf(part));
    if (field) map(field, templateOf(part));
  }

  function actionsFor(part: Part): MenuItem[] {
    const template = templateOf(part);
    const rule = withRuleFor(when, part);
    const fills = fields.map((field) => {
      const checked = templates.get(field.id) === template;
      return {
        label: `Fill ${inOneLine(fieldName(field), 40)}`,
        checked,
        onSelect: () => map(field, checked ? "" : template),
      };
    });
    return [
      ...fills,
      ...(fills.length > 0 ? ["separator" as const] : []),
      ...(draft
        ? [{ label: `New form field “${seedOf(part).label}”`, icon: Plus, onSelect: () => addField(part) }]
        : []),
      { label: "Run only when it is this", icon: Funnel, disabled: !rule, onSelect: () => change({ when: rule }) },
    ];
  }

  function usesOf(part: Part): string[] {
    const template = templateOf(part);
    const takes = (value: Json | undefined): boolean => typeof value === "string" && value.includes(template);
    return fields.filter(({ id }) => takes(templates.get(id))).map(fieldName);
  }

  return (
    <div className="@container">
      <div className="grid @2xl:grid-cols-2 items-start gap-x-6 gap-y-5 px-4 pt-3.5 pb-4">
        <Topic title="Event" className="@2xl:sticky top-3.5">
          {children}
          {sample.isLoading && <Loading />}
          <ErrorNotice error={sample.error} />
          {event ? (
            <>
              <p className="mt-1 truncate text-sm">
                <bdi className="font-medium">{event.title}</bdi>{" "}
                <span className="text-muted">{describeMoment(event.received_at)}</span>
              </p>
              <EventTree
                key={event.id}
                event={event.event}
                {...{ actionsFor, usesOf }}
                onNewField={draft && addField}
                className="max-h-[min(30rem,55dvh)]"
              />
              <Hint>Click a value to fill a field with it, or to filter by it.</Hint>
            </>
          ) : (
            <Hint>Catch a real event, and then click its values to fill the form.</Hint>
          )}
        </Topic>
        <div className="flex min-w-0 flex-col gap-5">
          <Topic title="Fills the form">
            {isLeftOut && misfits.length > 0 && (
              <Notice className="text-sm">This event is filtered out, so it need not fit the form.</Notice>
            )}
            <div className="flex flex-col gap-3">
              {fields.map((field) => (
                <MappedField
                  key={field.uid}
                  {...{ field, hasFiles }}
                  value={templates.get(field.id) ?? ""}
                  preview={shown}
                  error={faults
                    .filter(({ path }) => isAbout(path, field))
                    .map(({ message }) => message)
                    .join(" ")}
                  onChange={(value) => map(field, value)}
                />
              ))}
            </div>
            {fields.length === 0 ? (
              <Hint>
                The form has no fields, so a run learns nothing of its event.{draft && " Click a value to make one."}
              </Hint>
            ) : (
              !edits.mapping && <Hint>Until you choose otherwise, each field takes the value of its own name.</Hint>
            )}
            {faults
              .filter(({ path }) => !fields.some((field) => isAbout(path, field)))
              .map(({ path, message }) => (
                <Notice key={path + message} tone="danger">
                  {message}
                </Notice>
              ))}
            {unsaved.length > 0 && (
              <Notice tone="info" className="text-sm">
                The trigger runs the {app.live_version === null ? "saved" : "live"} version, v{app.version}, whose form
                does not have {LIST.format(unsaved.map(fieldName))} yet. Save the App
                {app.live_version !== null && " and go live"} as well.
              </Notice>
            )}
          </Topic>
          <Topic title="Run only if">
            <ConditionEditor
              key={event?.id}
              value={when}
              subjects={subjects.length === 0 && event ? ruleSubjects(names, []) : subjects}
              example={EXAMPLES[trigger.kind]}
              onChange={(next) => change({ when: next ?? "" })}
            />
            {when.trim() === "" ? <Hint>Every event starts a run.</Hint> : shown && <Verdict preview={shown} />}
          </Topic>
          {event && <ErrorNotice error={preview.error} />}
          {event && (draft || trigger.version === app.version) && (
            <Topic title="Test">
              <EventTest draft={draft} fits={shown && misfits.length === 0} answers={previewOfTest} />
            </Topic>
          )}
        </div>
      </div>
    </div>
  );
}

function Topic({
  title,
  className = "",
  children,
}: {
  title: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className={`flex min-w-0 flex-col gap-2 ${className}`}>
      <h3 className="font-semibold">{title}</h3>
      {children}
    </section>
  );
}

function Verdict({ preview: { passes, reason, issues } }: { preview: EventPreview }): ReactNode {
  const fault = issues.find(({ path }) => path === "when")?.message;
  const [Icon, color] = fault ? [FunnelX, "text-danger"] : passes ? [Check, "text-success"] : [FunnelX, "text-muted"];
  return (
    <p role="status" className={`wrap-anywhere flex gap-1.5 text-sm ${color}`}>
      <Icon size={13} className="mt-0.5" />
      {fault ?? (passes ? "This event passes." : `This event is filtered out. ${reason ?? ""}`)}
    </p>
  );
}

interface Previewed extends Pick<MappingEditorProps, "trigger" | "edits" | "draft"> {
  eventId: string | undefined;
}

/** What the server would make of the sample, with the edits and the draft as they are on screen. */
function usePreview({ trigger: { id }, edits: { when, mapping }, draft, eventId = "" }: Previewed): {
  preview: UseQueryResult<EventPreview, unknown>;
  previewOfTest(): Promise<FormInput>;
} {
  const { triggers } = useTRPCClient();
  const { version } = useRunningApp();
  async function ask(fetch_links: boolean, signal?: AbortSignal): Promise<EventPreview> {
    await draft?.flush();
    return triggers.preview.query(
      { id, event_id: eventId, when, mapping, draft: draft !== undefined, fetch_links },
      { signal },
    );
  }
  const question = stringifyJson([when, mapping, draft?.fields ?? version]);
  const settled = useSettled(question);
  const preview = useQuery({
    queryKey: ["trigger-preview", id, eventId, settled],
    queryFn: ({ signal }) => ask(false, signal),
    enabled: eventId !== "" && settled === question,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    staleTime: Infinity,
    gcTime: 0,
  });
  return {
    preview,
    async previewOfTest(): Promise<FormInput> {
      const { input, issues } = await ask(true);
      const misfit = issues.find(({ path }) => path !== "when");
      if (misfit) throw new Error(misfit.message);
      return Object.fromEntries(
        Object.entries(input).flatMap(([key, value]) => (value === null ? [] : [[key, value]])),
      );
    },
  };
}
