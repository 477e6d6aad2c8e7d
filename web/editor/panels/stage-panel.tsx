import { clsx } from "clsx";
import { Pin } from "lucide-react";
import { lazy, memo, type ReactNode, Suspense, useMemo, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { graphOf } from "../../../shared/app/graph.ts";
import { idAsWords } from "../../../shared/app/ids.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { nameStage } from "../../../shared/change/gestures/stages.ts";
import { renameStage } from "../../../shared/change/rename.ts";
import { presetOf } from "../../../shared/kinds/tool/data-tools.ts";
import { cardOf } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loading } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { usePinsOf, useUnpin } from "../trial/pins/use-pins.ts";
import { TestStageButton } from "../trial/start/controls.tsx";
import { IdInput, QUIET_BOX } from "./controls/name-input.tsx";
import { TextInput } from "./controls/text-input.tsx";
import { PanelFrame } from "./layout/block.tsx";
import { Spot } from "./layout/spot.tsx";
import { SubjectContext } from "./subject.ts";
import { useEdit } from "./use-edit.ts";

export function StagePanel({ uid }: { uid: string }): ReactNode {
  const stage = useDraft(({ content }) => graphOf(content).byUid.get(uid));
  const untyped = useDraft(({ structure }) => graphOf(structure).byUid.get(uid));
  const problems = useDraft(useShallow((state) => state.problems.filter(({ place }) => place.stage === uid)));
  const subject = useMemo(() => ({ uid, problems }), [uid, problems]);
  if (!stage || !untyped) return null;
  const { Panel } = cardOf(stage);
  return (
    <SubjectContext value={subject}>
      <PanelFrame header={<StageHeader stage={untyped} />}>
        <PinNotice stage={untyped} />
        <Panel stage={stage} />
      </PanelFrame>
    </SubjectContext>
  );
}

const StageHeader = memo(function StageHeader({ stage }: { stage: Stage }): ReactNode {
  const stages = useDraft(({ structure }) => structure.stages);
  const saved = useDraft(({ base }) => base);
  const edit = useEdit();
  return (
    <Spot name="name" also={["id", ""]}>
      <div className="flex h-7.5 items-center gap-1">
        <StageIcon kind={stage.stage_type} tool={presetOf(stage)} />
        <div className="flex min-w-0 flex-1 items-baseline">
          <TextInput
            bare
            aria-label="Stage name"
            value={stage.name ?? idAsWords(stage.id)}
            placeholder={idAsWords(stage.id)}
            onChange={(name) => edit(nameStage(stage.uid, name, saved))}
            className={clsx(QUIET_BOX, "max-w-4/5 shrink-0 font-semibold text-md")}
          />
          <IdInput
            bare
            aria-label="Stage id"
            value={stage.id}
            taken={stages.map(({ id }) => id)}
            onChange={(id) => edit((definition) => renameStage(definition, stage.uid, id))}
            className={clsx(QUIET_BOX, "text-muted text-xs")}
          />
        </div>
        <TestStageButton uid={stage.uid} />
      </div>
    </Spot>
  );
});

const ArtifactView = lazy(async () => ({
  default: (await import("../../artifacts/artifact-view.tsx")).ArtifactView,
}));

const USE = "Test runs use it instead of running this stage. Real runs never do.";

/** At the top of a pinned stage's panel. */
const PinNotice = memo(function PinNotice({ stage }: { stage: Stage }): ReactNode {
  const pins = usePinsOf(stage);
  const unpin = useUnpin();
  const [isOpen, setOpen] = useState(false);
  const [first] = pins;
  if (!first) return null;
  const origin = first.model_written_sample ? "Model-written sample" : `Pinned ${describeMoment(first.pinned_at)}`;
  return (
    <section aria-label="Pinned output" className="flex flex-col gap-1 border-b bg-accent-soft/40 px-4 py-3">
      <div className="flex items-center gap-1.5">
        <Pin size={13} className="text-accent" />
        <h3 className="flex-1 font-semibold text-sm">Output is pinned</h3>
        <Badge tone="accent">{origin}</Badge>
      </div>
      <p className="text-muted text-sm">{USE}</p>
      <div className="mt-1 flex gap-1.5">
        <Button size="sm" onClick={() => setOpen(true)}>
          Look at it
        </Button>
        <Button size="sm" busy={unpin.isPending} onClick={() => unpin.mutate(stage.uid)}>
          Unpin
        </Button>
      </div>
      {isOpen && (
        <Dialog
          wide
          title={`Pinned output of ${stageName(stage)}`}
          description={`${origin}. ${USE}`}
          onClose={() => setOpen(false)}
        >
          <Suspense fallback={<Loading />}>
            {pins.map(({ artifact }) => (
              <ArtifactView
                key={artifact.id}
                artifact={artifact}
                className="max-h-120 shrink-0 overflow-hidden rounded-lg border"
              />
            ))}
          </Suspense>
        </Dialog>
      )}
    </section>
  );
});
