import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { PinOff, Play } from "lucide-react";
import type { ReactNode } from "react";
import type { FormInput } from "../../shared/app/field.ts";
import { stageName } from "../../shared/app/stage.ts";
import { useRunningApp } from "../api/app.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { useDraft } from "../editor/draft/draft-context.ts";
import { Hint } from "../editor/panels/layout/block.tsx";
import { usePins, useUnpin } from "../editor/trial/pins/use-pins.ts";
import { ForRealSwitch } from "../editor/trial/start/controls.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import type { TriggerDraft } from "./trigger-draft.ts";

interface EventTestProps {
  draft: TriggerDraft | undefined;
  /** Undefined until the server has said. */
  fits: boolean | undefined;
  answers(): Promise<FormInput>;
}

/** Runs the App on the sample: the draft in the editor, and anywhere else the version that runs, as a dry run. */
export function EventTest({ draft, fits, answers }: EventTestProps): ReactNode {
  const { id: appId, version, can } = useRunningApp();
  const { runs } = useTRPCClient();
  const navigate = useNavigate();
  const test = useMutation({
    meta: { inline: true },
    async mutationFn() {
      const input = await answers();
      if (draft) return draft.test(input);
      const run = await runs.start.mutate({ app_id: appId, expected_version: version, input, dry_run: true });
      return navigate({ to: "/apps/$appId/runs/$runId", params: { appId, runId: run.id } });
    },
  });
  const effect = draft
    ? "It runs the draft with these answers."
    : `It opens a dry run of v${version}, which only lists what it would send or change.`;
  return (
    <>
      {draft && <PinnedStages />}
      {draft && <ForRealSwitch hint="While this is off, a test only lists what it would send or change." />}
      <Button
        icon={Play}
        className="self-start"
        busy={test.isPending || draft?.isStartingTest}
        disabled={!fits || !(draft || can.run)}
        onClick={() => test.mutate()}
      >
        Test with this event
      </Button>
      <Hint>{fits === false ? "It needs an event that fits the form." : effect}</Hint>
      <ErrorNotice error={test.error} />
    </>
  );
}

const LIST = new Intl.ListFormat("en-GB");

/** A template comes with pins, so its test would complete with a result about some other event. */
function PinnedStages(): ReactNode {
  const pins = usePins() ?? [];
  const stages = useDraft(({ content }) => content.stages);
  const pinned = stages.filter(({ uid }) => pins.some(({ stage_uid }) => stage_uid === uid));
  const { mutateAsync, isPending } = useUnpin();
  if (pinned.length === 0) return null;
  const unpin = (
    <Button
      size="sm"
      icon={PinOff}
      busy={isPending}
      onClick={() => Promise.allSettled(pinned.map(({ uid }) => mutateAsync(uid)))}
    >
      Unpin
    </Button>
  );
  return (
    <Notice tone="warning" className="text-sm" action={unpin}>
      {LIST.format(pinned.map(stageName))} {pinned.length === 1 ? "is" : "are"} pinned, so a test gives the pinned
      result whatever this event holds. A real run never uses a pin.
    </Notice>
  );
}
