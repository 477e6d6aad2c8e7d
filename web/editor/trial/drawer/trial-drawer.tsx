import { useQueryClient } from "@tanstack/react-query";
import type { Viewport } from "@xyflow/react";
import { clsx } from "clsx";
import { ChevronsDown, ChevronsUp, RotateCcw, X } from "lucide-react";
import { memo, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { outputsOf } from "../../../../shared/app/port-types.ts";
import { FORM, stageName } from "../../../../shared/app/stage.ts";
import { hasEnded } from "../../../../shared/run/run.ts";
import { EMPTY_RUN_VIEW, type RunView, type StageView, stageView } from "../../../../shared/run/run-view.ts";
import { useTRPC } from "../../../api/trpc.ts";
import type { LiveRun, Progress } from "../../../runs/live-run.ts";
import { LiveRunLoader } from "../../../runs/live-run-loader.tsx";
import { CancelButton, StatusLine } from "../../../runs/status-line.tsx";
import { useViewWithFiles } from "../../../runs/use-view-with-files.ts";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { selectedNode } from "../../selection.ts";
import { useEditor } from "../../use-editor.ts";
import { fitAll, isLarge, reveal } from "../../viewport.ts";
import { ForRealSwitch } from "../start/controls.tsx";
import { useTrialAddress, useTrials } from "../trial-context.ts";
import { AppTrial, StageTrial } from "./trials.tsx";

interface TrialDrawerProps {
  runId: string;
  /** Takes what the canvas is to show of the run, and nothing once there is none. */
  onMarks: (marks?: RunView) => void;
}

export const TrialDrawer = memo(function TrialDrawer({ runId, onMarks }: TrialDrawerProps): ReactNode {
  const { show } = useTrialAddress();
  const { setForReal } = useTrials();
  const [isTall, setTall] = useState(false);
  useKeepInView(isTall);

  function close(): void {
    setForReal(false);
    void show(undefined);
  }

  return (
    <section
      aria-label="Test run"
      className={clsx("flex min-h-0 flex-col border-t bg-surface", isTall ? "basis-3/4" : "basis-1/2")}
    >
      <LiveRunLoader key={runId} runId={runId} action={<Button onClick={close}>Close</Button>}>
        {(run) => (
          <OpenTrial run={run} onMarks={onMarks}>
            <IconButton
              icon={isTall ? ChevronsDown : ChevronsUp}
              label={isTall ? "More room for the canvas" : "More room for the test"}
              onClick={() => setTall(!isTall)}
            />
            <IconButton icon={X} label="Close the test" onClick={close} />
          </OpenTrial>
        )}
      </LiveRunLoader>
    </section>
  );
});

interface OpenTrialProps extends Pick<TrialDrawerProps, "onMarks"> {
  run: LiveRun;
  /** The drawer's own buttons. */
  children: ReactNode;
}

function OpenTrial({ run, onMarks, children }: OpenTrialProps): ReactNode {
  const { start, starting } = useTrials();
  const tested = graphOf(run.definition).byId.get(useTrialAddress().tested ?? "");
  useShareRun(run, tested?.id, onMarks);
  const again = (): void => start(tested ? { kind: "stage", uid: tested.uid } : { kind: "app" });
  return (
    <>
      <StatusLine run={run} headline={tested && `Test of ${stageName(tested)}`}>
        <ForRealSwitch />
        {hasEnded(run.view.status) ? (
          <Button icon={RotateCcw} busy={starting !== undefined} onClick={again}>
            Run again
          </Button>
        ) : (
          <CancelButton runId={run.id} />
        )}
        <div className="flex">{children}</div>
      </StatusLine>
      {tested ? <StageTrial run={run} stage={tested} onRetry={again} /> : <AppTrial run={run} />}
    </>
  );
}

/**
 * Brings the stages out from under the drawer as it opens, and keeps them in the middle when its height changes. If the
 * view stays as it was fitted, they get the room back when it closes.
 */
export function useKeepInView(isTall: boolean): void {
  const editor = useEditor();
  useEffect(() => {
    let fitted: Viewport | undefined;
    const cancel = onceResized(async () => {
      const draft = editor.draft.current();
      const selected = selectedNode(draft, editor.store.getState().selected);
      if (!isLarge(draft)) {
        await fitAll(editor);
        fitted = editor.flow.getViewport();
      } else if (selected) await reveal(editor, selected);
    });
    return () => {
      cancel();
      const { x, zoom } = editor.flow.getViewport();
      if (fitted?.x === x && fitted.zoom === zoom) onceResized(() => fitAll(editor));
    };
  }, [editor]);

  const canvasHeight = useRef<number>(undefined);
  useLayoutEffect(() => {
    const { height } = editor.frame();
    const growth = height - (canvasHeight.current ?? height);
    canvasHeight.current = height;
    if (growth === 0) return;
    const viewport = editor.flow.getViewport();
    void editor.flow.setViewport({ ...viewport, y: viewport.y + growth / 2 });
  }, [editor, isTall]);
}

/** React Flow learns the canvas's new size only after the next frame's callbacks have run. Returns what calls it off. */
function onceResized(task: () => Promise<void>): () => void {
  let frame = requestAnimationFrame(() => {
    frame = requestAnimationFrame(() => void task());
  });
  return () => cancelAnimationFrame(frame);
}

/** Keeps the rest of the editor in step with the run: the canvas's marks, and the last results that panels use. */
export function useShareRun(run: LiveRun, tested: string | undefined, onMarks: (marks?: RunView) => void): void {
  const { definition } = run;
  const view = useViewWithFiles(run);
  const draft = useDraft((state) => state.content);
  useLayoutEffect(
    () => onMarks(marksOnDraft({ definition, view }, draft, tested)),
    [definition, view, draft, tested, onMarks],
  );
  useLayoutEffect(() => () => onMarks(undefined), [onMarks]);

  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const made = Object.values(run.view.stages).filter(({ artifacts }) => artifacts.length > 0).length;
  useEffect(() => void queryClient.invalidateQueries(trpc.trials.pathFilter()), [made, queryClient, trpc]);
}

/**
 * What the canvas shows of a run, under the ids that the draft has now. Traces and replies are left out, so that they
 * do not redraw it. So are the stages that a test of one stage passed over.
 */
export function marksOnDraft({ definition, view }: Progress, draft: AppDefinition, tested?: string): RunView {
  const stages = definition.stages.flatMap((then): [string, StageView][] => {
    const now = graphOf(draft).byUid.get(then.uid);
    const { log, artifacts } = stageView(view, then.id);
    if (!now || (tested !== undefined && then.id !== tested && log?.status === "skipped")) return [];
    const uids = new Map(outputsOf(definition, then).map(({ id, uid }) => [id, uid]));
    const renamed = outputsOf(draft, now).flatMap(({ id, uid }) =>
      artifacts.filter(({ def_id }) => uids.get(def_id) === uid).map((artifact) => ({ ...artifact, def_id: id })),
    );
    return [[now.id, { log, artifacts: renamed, spells: [], trace: [], writing: {} }]];
  });
  const form = stageView(view, FORM);
  const files = form.artifacts.flatMap((file) => {
    const then = graphOf(definition).fieldsById.get(file.def_id);
    return draft.input_schema.filter(({ uid }) => uid === then?.uid).map(({ id }) => ({ ...file, def_id: id }));
  });
  stages.push([FORM, { ...form, artifacts: files }]);
  return { ...EMPTY_RUN_VIEW, status: view.status, stages: Object.fromEntries(stages) };
}
