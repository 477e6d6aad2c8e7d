import { type ReactNode, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { graphOf } from "../../../shared/app/graph.ts";
import { cardOf } from "../../kinds/registry.ts";
import { useDraft } from "../draft/draft-context.ts";
import { PinNotice } from "../trial/pins/pin-notice.tsx";
import { PanelFrame } from "./layout/panel-frame.tsx";
import { StageHeader } from "./stage-header.tsx";
import { SubjectContext } from "./subject.ts";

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
