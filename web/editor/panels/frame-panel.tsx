import { Trash2 } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { frameId, framesOf } from "../../../shared/app/frames.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { FRAME_ICONS } from "../../canvas/frames.tsx";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { useEditorState } from "../editor-store.ts";
import { deleteSelected } from "../gestures/selection-actions.ts";
import { selectedFrame, useSelect } from "../selection.ts";
import { useEditor } from "../use-editor.ts";
import { ForEachSettings } from "./flow-rows.tsx";
import { Block, PanelFrame, PanelTitle } from "./layout/block.tsx";
import { LoopSettings } from "./repeat.tsx";
import { StageList } from "./stage-list.tsx";
import { SubjectContext } from "./subject.ts";

const WORDS = {
  loop: { title: "Loop", stages: "In each round", remove: "Remove the loop" },
  group: { title: "For each", stages: "For each item", remove: "Ungroup" },
};

/** The settings of the selected loop or group, which are those of the stage that owns it. */
export function FramePanel(): ReactNode {
  const editor = useEditor();
  const select = useSelect();
  const definition = useDraft((state) => state.structure);
  const frame = selectedFrame(
    definition,
    useEditorState((state) => state.selected),
  );
  const uid = frame?.owner.uid ?? "";
  const problems = useDraft(useShallow((state) => state.problems.filter(({ place }) => place.stage === uid)));
  const subject = useMemo(() => ({ uid, problems }), [uid, problems]);
  if (!frame) return null;
  const { kind, owner } = frame;
  const [Icon, words] = [FRAME_ICONS[kind], WORDS[kind]];
  const stages = framesOf(definition).byId.get(frameId(kind, owner.id))?.stages ?? [owner];
  const title = (
    <PanelTitle icon={<Icon size={16} className="mx-1.25 shrink-0 text-muted" />}>
      {words.title} {kind === "loop" ? "at" : "from"} {stageName(owner)}
    </PanelTitle>
  );
  return (
    <SubjectContext key={`${uid} ${kind}`} value={subject}>
      <PanelFrame header={title}>
        <Block>{kind === "loop" ? <LoopSettings stage={owner} /> : <ForEachSettings stage={owner} />}</Block>
        <Block title={words.stages}>
          <StageList stages={stages} onPick={(picked) => select({ kind: "stage", uid: picked })} className="-mx-2" />
        </Block>
        <Button icon={Trash2} className="m-4" onClick={() => deleteSelected(editor)}>
          {words.remove}
        </Button>
      </PanelFrame>
    </SubjectContext>
  );
}
