import { type ReactNode, useMemo } from "react";
import { mayTimeOut } from "../../../shared/app/plain-wiring.ts";
import { type StageOf, stageName } from "../../../shared/app/stage.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { updateArtifact } from "../../../shared/change/gestures/artifacts.ts";
import { setWaiting, type Waiting } from "../../../shared/change/gestures/waits.ts";
import { EVENT, USUAL_WAIT_MS, waitStageSchema } from "../../../shared/kinds/wait/wait.ts";
import { currentZoneName, timeZones, zoneInWords } from "../../../shared/schedules/time-zones.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { DurationInput } from "../../editor/panels/controls/number-input.tsx";
import { TypeEditor } from "../../editor/panels/data-type/type-editor.tsx";
import { FailureRow, ForEachRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Setting, Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import { Chip } from "../../ui/badge.tsx";
import { CopyField } from "../../ui/copy-field.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select } from "../../ui/select.tsx";

type WaitProps = { stage: StageOf<"wait"> };

const ENDS = [
  { value: "length", label: "A length of time" },
  { value: "date", label: "A date or a time" },
  { value: "callback", label: "A callback from another system" },
] as const;

const LIMIT_KINDS = [
  { value: "none", label: "Never" },
  { value: "length", label: "After a length of time" },
  { value: "date", label: "At a date or a time" },
] as const;

function timeOf(kind: string): Waiting {
  if (kind === "length") return { wait_ms: USUAL_WAIT_MS };
  if (kind !== "date") return {};
  return { until: "", time_zone: currentZoneName(Intl.DateTimeFormat().resolvedOptions().timeZone) };
}

export function WaitPanel({ stage }: WaitProps): ReactNode {
  const edit = useEdit();
  const { uid, callback, until, wait_ms } = stage;
  // An emptied box is still there to be filled. For a callback it means no limit.
  const time = until !== undefined ? "date" : callback && wait_ms === undefined ? "none" : "length";
  const hasStrays = stage.artifact_defs.some(({ id }) => !callback || id !== EVENT);
  return (
    <>
      <Block>
        <Labelled label="Wait for" hint="Test runs and checks do not wait.">
          <Select
            value={callback ? "callback" : time}
            options={ENDS}
            onChange={(end) => edit(setWaiting(uid, end === "callback" ? { callback: true } : timeOf(end)))}
          />
        </Labelled>
        {callback && <Address stage={stage} />}
        {callback && (
          <Labelled label="Give up" hint={mayTimeOut(stage) && <TimeOutHint stage={stage} />}>
            <Select
              value={time}
              options={LIMIT_KINDS}
              onChange={(kind) => edit(setWaiting(uid, { callback, ...timeOf(kind) }))}
            />
          </Labelled>
        )}
        {(time === "length" || wait_ms !== undefined) && <Length stage={stage} />}
        {time === "date" && <Moment stage={stage} />}
      </Block>
      {hasStrays ? <Produces stage={stage} action={false} /> : <EventShape stage={stage} />}
      <Takes stage={stage} />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <FailureRow stage={stage} />
    </>
  );
}

/** Emptying the box is no way to remove the time: the box would vanish on the way to another number. */
const LENGTH = waitStageSchema.shape.wait_ms.unwrap();

function Length({ stage }: WaitProps): ReactNode {
  const change = useStageEdit(stage);
  return (
    <Setting name="wait_ms" label="How long">
      <DurationInput
        value={stage.wait_ms}
        schema={stage.until === undefined ? LENGTH : LENGTH.optional()}
        fallback={USUAL_WAIT_MS}
        onChange={(wait_ms) => change({ wait_ms })}
      />
    </Setting>
  );
}

function Moment({ stage }: WaitProps): ReactNode {
  const change = useStageEdit(stage);
  const zone = currentZoneName(stage.time_zone ?? "UTC");
  const zones = useMemo(() => timeZones(zone).map((value) => ({ value, label: zoneInWords(value) })), [zone]);
  return (
    <>
      <Setting
        name="until"
        label="Until"
        hint="A day means its start. Type {{ for a date from the form or a stage, or to work one out."
      >
        <TemplateBox
          stage={stage}
          value={stage.until ?? ""}
          placeholder="YYYY-MM-DD 09:00"
          onChange={(until) => change({ until })}
        />
      </Setting>
      <Setting name="time_zone" label="Time zone">
        <Select value={zone} options={zones} onChange={(time_zone) => change({ time_zone })} />
      </Setting>
    </>
  );
}

function Address({ stage }: WaitProps): ReactNode {
  const givers = useDraft(({ content }) =>
    content.stages
      .filter((other) => pathsNamedBy(other).some(([name, id]) => name === "callbacks" && id === stage.id))
      .map(stageName)
      .join(", "),
  );
  const use = givers ? `Handed out by ${givers}.` : "Put this in a request or a message of an earlier stage.";
  return (
    <Labelled
      label="Its address"
      hint={`${use} It becomes a secret address, new in each run, and a POST to that ends the wait.`}
    >
      <CopyField label="Its address" text={`{{callbacks.${stage.id}}}`} />
    </Labelled>
  );
}

function TimeOutHint({ stage }: WaitProps): ReactNode {
  return (
    <>
      The run then goes on with no <Chip>{EVENT}</Chip>, and a stage that takes it is skipped unless its port is
      optional. A route can test whether {stageName(stage)} timed out.
    </>
  );
}

function EventShape({ stage }: WaitProps): ReactNode {
  const edit = useEdit();
  const [event] = stage.artifact_defs;
  if (!event) return null;
  return (
    <Block title="Produces">
      <Spot name={event.uid} className="gap-3.5">
        <Hint>
          The body of the call, as <Chip>{EVENT}</Chip>. Give it a shape, and later stages can pick its parts.
        </Hint>
        <TypeEditor
          from={`${stage.id}.${event.id}`}
          type={event}
          formats={["json"]}
          onChange={(type) => edit(updateArtifact(stage.uid, event.uid, type))}
        />
      </Spot>
    </Block>
  );
}
