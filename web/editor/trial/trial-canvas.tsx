import { replaceEqualDeep } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useCallback, useMemo, useState } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import type { RunView } from "../../../shared/run/run-view.ts";
import { useDraft } from "../draft/draft-context.ts";
import { EditorCanvas } from "../editor-canvas.tsx";
import { usePins } from "./pins/use-pins.ts";
import { ObstacleBanner } from "./start/obstacle-banner.tsx";
import { useTrialAddress } from "./trial-context.ts";

const TrialDrawer = lazy(async () => ({ default: (await import("./drawer/trial-drawer.tsx")).TrialDrawer }));

/** The editor's canvas with its pins marked, and the test run that the address names on it and under it. */
export function TrialCanvas(): ReactNode {
  const { runId } = useTrialAddress();
  const [marks, setMarks] = useState<RunView>();
  const onMarks = useCallback((next?: RunView) => setMarks((shown) => replaceEqualDeep(shown, next)), []);
  return (
    <>
      <ObstacleBanner />
      <EditorCanvas run={marks} pinned={usePinnedOutputs()} />
      <Suspense>{runId && <TrialDrawer runId={runId} onMarks={onMarks} />}</Suspense>
    </>
  );
}

/** The uids of all that a pinned stage produces, since its outputs are pinned together. */
function usePinnedOutputs(): ReadonlySet<string> {
  const pins = usePins();
  const uids = useDraft(({ content }) => {
    const stages = (pins ?? []).flatMap(({ stage_uid }) => graphOf(content).byUid.get(stage_uid) ?? []);
    return stages.flatMap((stage) => outputsOf(content, stage).map(({ uid }) => uid)).join(" ");
  });
  return useMemo(() => new Set(uids.split(" ")), [uids]);
}
