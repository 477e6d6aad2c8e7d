import { lazy, type ReactNode, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { useDraft } from "../draft/draft-context.ts";
import { PinNotice } from "../trial/pins/pin-notice.tsx";
import { AgentPanel } from "./kinds/agent-panel.tsx";
import { ChildAppPanel } from "./kinds/child-app-panel.tsx";
import { HumanPanel } from "./kinds/human-panel.tsx";
import { ToolPanel } from "./kinds/tool-panel.tsx";
import { PanelFrame } from "./layout/panel-frame.tsx";
import { StageHeader } from "./stage-header.tsx";
import { SubjectContext } from "./subject.ts";

const ScriptPanel = lazy(async () => ({ default: (await import("./kinds/script-panel.tsx")).ScriptPanel }));

const DataToolPanel = lazy(async () => ({ default: (await import("./kinds/data-tool-panel.tsx")).DataToolPanel }));

export function StagePanel({ uid }: { uid: string }): ReactNode {
  const stage = useDraft(({ content }) => graphOf(content).byUid.get(uid));
  const untyped = useDraft(({ structure }) => graphOf(structure).byUid.get(uid));
  const problems = useDraft(useShallow((state) => state.problems.filter(({ place }) => place.stage === uid)));
  const subject = useMemo(() => ({ uid, problems }), [uid, problems]);
  if (!stage || !untyped) return null;
  return (
    <SubjectContext value={subject}>
      <PanelFrame header={<StageHeader stage={untyped} />}>
        <PinNotice stage={untyped} />
        {panelOf(stage)}
      </PanelFrame>
    </SubjectContext>
  );
}

function panelOf(stage: Stage): ReactNode {
  switch (stage.stage_type) {
    case "agent":
      return <AgentPanel stage={stage} />;
    case "script":
      return <ScriptPanel stage={stage} />;
    case "human":
      return <HumanPanel stage={stage} />;
    case "tool": {
      const tool = dataToolOf(stage);
      return tool ? <DataToolPanel stage={stage} tool={tool} /> : <ToolPanel stage={stage} />;
    }
    case "app":
      return <ChildAppPanel stage={stage} />;
  }
}
