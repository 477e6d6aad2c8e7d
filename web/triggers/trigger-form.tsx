import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { variableNames } from "../../shared/app/stage-scope.ts";
import type { Json } from "../../shared/json.ts";
import { TRIGGER_NAMES, type TriggerKind, type TriggerReply } from "../../shared/triggers/trigger.ts";
import { refusalOf } from "../api/refusal.ts";
import { useVariables } from "../api/use-variables.ts";
import { OuterNames } from "../editor/code/template-box.tsx";
import { Block, RemoveButton } from "../editor/panels/layout/block.tsx";
import { useMayControl } from "../share/view-only.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";
import { namesIn } from "./events/event-parts.ts";
import { useEvent } from "./events/use-event.ts";
import { MappingEditor } from "./mapping-editor.tsx";
import { Listen, useSampleId } from "./sample.tsx";
import { TriggerOwner, unplacedError } from "./settings/controls.tsx";
import { SourceSettings } from "./settings/source-settings.tsx";
import { triggerStarter } from "./starters.ts";
import type { TriggerDraft } from "./trigger-draft.ts";
import type { TriggerEdits } from "./use-trigger-edits.ts";

interface EditProps {
  trigger: TriggerReply;
  edits: TriggerEdits;
}

/** What every event of a kind has, to name before one has been caught. */
const OUTLINES: Record<TriggerKind, Json> = {
  webhook: {},
  feed: { title: "", link: "", summary: "", content: "", published: "", id: "" },
  mail: { subject: "", from: "", to: "", text: "", files: [], thread_id: "", id: "" },
  poll: {},
};

/** All of a trigger's settings: its source, and what becomes of an event, shown on a real one. */
export function TriggerForm({ trigger, edits, draft }: EditProps & { draft?: TriggerDraft | undefined }): ReactNode {
  const { setup } = edits;
  const [sampleId, setSampleId] = useSampleId(trigger);
  const sample = useEvent(trigger.id, sampleId);
  const event = sample.data?.event;
  const variables = useVariables();
  const ofEvent = useMemo(() => namesIn(event ?? OUTLINES[trigger.kind]), [event, trigger.kind]);
  const names = useMemo(() => [...ofEvent, variableNames(variables ?? {})], [ofEvent, variables]);
  const isPlain = setup.kind === "webhook" && setup.config.plain === true;
  const lacksSecret = trigger.kind === "webhook" && trigger.config.verify !== undefined && !trigger.has_secret;
  const mayControl = useMayControl(trigger);
  return (
    <OuterNames value={names}>
      <OuterNames value={ofEvent}>
        <Source trigger={trigger} edits={edits} isNeeded={isPlain || lacksSecret} hasSample={sampleId !== undefined} />
      </OuterNames>
      {isPlain && edits.when && (
        <Block
          title="Run only if"
          action={<RemoveButton name="the filter" onClick={() => edits.change({ when: "" })} />}
        >
          <code className="wrap-anywhere text-sm">{edits.when}</code>
        </Block>
      )}
      {!isPlain && (
        <MappingEditor trigger={trigger} edits={edits} draft={draft} sample={sample}>
          {mayControl && <Listen trigger={trigger} edits={edits} sampleId={sampleId} onSample={setSampleId} />}
        </MappingEditor>
      )}
    </OuterNames>
  );
}

interface SourceProps extends EditProps {
  isNeeded: boolean;
  hasSample: boolean;
}

/** It folds once an event has come, which leaves the room to the mapping. */
function Source({ trigger, edits, isNeeded, hasSample }: SourceProps): ReactNode {
  const { setup, name, change, isSetupChanged } = edits;
  const mayControl = useMayControl(trigger);
  const opens = isNeeded || !hasSample || isSetupChanged || trigger.error !== null;
  const [isOpen, setOpen] = useState(opens);
  const [hadSample, setHadSample] = useState(hasSample);
  if (hasSample && !hadSample) {
    setHadSample(true);
    if (!opens) setOpen(false);
  }
  const issues = refusalOf(edits.error)?.issues ?? [];
  if (!isOpen && issues.some(({ path }) => path.startsWith("config"))) setOpen(true);
  return (
    <section aria-label="Source" className="border-b">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="group flex h-11.25 w-full items-center gap-2 px-4 text-left -outline-offset-2 hover:bg-subtle"
      >
        <span className="font-semibold text-sm">Source</span>
        <span className="flex-1 truncate text-right text-muted">{triggerStarter(trigger).summary}</span>
        <ChevronRight size={14} className="transition-transform group-aria-expanded:rotate-90" />
      </button>
      {isOpen && (
        <fieldset disabled={!mayControl} className="flex min-w-0 max-w-192 flex-col gap-3.5 px-4 pt-1 pb-4">
          <Labelled label="Name" aside="Optional">
            <Input
              maxLength={100}
              placeholder={TRIGGER_NAMES[trigger.kind]}
              value={name}
              onChange={({ target }) => change({ name: target.value })}
            />
          </Labelled>
          <TriggerOwner value={trigger.belongs_to}>
            <SourceSettings
              setup={setup}
              saved={trigger}
              issues={issues}
              onChange={(next) => change({ setup: next })}
            />
          </TriggerOwner>
        </fieldset>
      )}
    </section>
  );
}

/** A trigger is saved by hand, since what is saved acts on real events at once. */
export function SaveBar({ trigger, edits }: EditProps): ReactNode {
  const { kept, enabled } = trigger;
  const mayControl = useMayControl(trigger);
  const { isChanged, isResumed, isSaving, clashes, error, save, discard } = edits;
  if (!isChanged && !error) return null;
  const effect = !mayControl
    ? "You may not save them."
    : !enabled
      ? "It stays paused."
      : kept > 0
        ? `Saving also starts ${kept === 1 ? "the kept event, if it then fits" : `those of the ${formatCount(kept, "kept event")} that then fit`}.`
        : "Once saved, they hold from the next event on.";
  return (
    <div className="sticky bottom-0 flex shrink-0 flex-col gap-2 border-t bg-subtle px-4 py-2.5">
      <div className="max-h-40 overflow-y-auto empty:hidden">
        {clashes.length > 0 ? (
          <Notice
            tone="warning"
            title={`Its ${new Intl.ListFormat("en-GB").format(clashes)} changed while you were editing`}
          >
            Discard your changes to see it as it is now, or save to replace that with yours.
          </Notice>
        ) : (
          <ErrorNotice error={unplacedError(error) ?? (isChanged ? null : error)} />
        )}
      </div>
      {isChanged && (
        <div className="flex flex-wrap items-center justify-end gap-2">
          <p role="status" className="min-w-0 flex-1 basis-48 text-sm">
            <span className="font-semibold">
              {error ? "Not saved." : isResumed ? "The changes that you left unsaved are back." : "Unsaved changes."}
            </span>{" "}
            <span className="text-muted">
              {!error ? effect : !unplacedError(error) && "Mend what is marked under Source."}
            </span>
          </p>
          <div className="flex gap-2">
            <Button onClick={discard}>Discard</Button>
            <Button
              variant="primary"
              disabled={!mayControl}
              busy={isSaving}
              onClick={() => save({ replaces: clashes.length > 0 })}
            >
              {clashes.length > 0 ? "Replace with mine" : "Save trigger"}
            </Button>
          </div>
        </div>
      )}
    </div>
  );
}
