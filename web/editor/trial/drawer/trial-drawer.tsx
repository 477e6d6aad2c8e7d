import { useQuery, useQueryClient } from "@tanstack/react-query";
import type { Viewport } from "@xyflow/react";
import { clsx } from "clsx";
import { ChevronsDown, ChevronsUp, type LucideIcon, Pin, Plug, Repeat, RotateCcw, X } from "lucide-react";
import { memo, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { itemNoun, outputsOf } from "../../../../shared/app/port-types.ts";
import { FORM, ownForEach, type Stage, stageName } from "../../../../shared/app/stage.ts";
import { hasEnded } from "../../../../shared/run/run.ts";
import { EMPTY_RUN_VIEW, type RunView, type StageView, stageView } from "../../../../shared/run/run-view.ts";
import { useTRPC } from "../../../api/trpc.ts";
import { cardOf } from "../../../kinds/registry.ts";
import { ItemList } from "../../../runs/inspector/group-items.tsx";
import { failedItems, ItemPicker } from "../../../runs/inspector/item-picker.tsx";
import { IterationPickers, nounOf } from "../../../runs/inspector/iteration-pickers.tsx";
import { RunEffects, StageInput, StageOutput } from "../../../runs/inspector/stage-data.tsx";
import { type RunPlace, StageInspector, stageAt } from "../../../runs/inspector/stage-inspector.tsx";
import { Trace } from "../../../runs/inspector/trace.tsx";
import { levelsOf, showsAllItems, viewAt, withPick } from "../../../runs/iterations.ts";
import { type LiveRun, type Progress, pendingGates } from "../../../runs/live-run.ts";
import { LiveRunLoader } from "../../../runs/live-run-loader.tsx";
import { RunFailure } from "../../../runs/outcome/run-failure.tsx";
import { RunOutcome } from "../../../runs/outcome/run-outcome.tsx";
import { SkippedFailures } from "../../../runs/outcome/skipped-failures.tsx";
import { reachesOutside } from "../../../runs/reaches-outside.ts";
import { RerunDialog } from "../../../runs/rerun/rerun-dialog.tsx";
import { CancelButton, StatusLine } from "../../../runs/status-line.tsx";
import { useViewWithFiles } from "../../../runs/use-view-with-files.ts";
import { Badge } from "../../../ui/badge.tsx";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { formatCost, formatCount, formatDuration } from "../../../ui/quantities.ts";
import { Tabs } from "../../../ui/tabs.tsx";
import { useDraft, useDraftActions } from "../../draft/draft-context.ts";
import { selectedNode, useSelect, useSelection } from "../../selection.ts";
import { useEditor } from "../../use-editor.ts";
import { fitAll, isLarge, reveal } from "../../viewport.ts";
import { PinThisOutput } from "../pins/pin-button.tsx";
import { usePins } from "../pins/use-pins.ts";
import { ForRealSwitch } from "../start/controls.tsx";
import { useTrialAddress, useTrials } from "../trial-context.ts";
import { type Projection, projectItems } from "./project-items.ts";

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
  const [place, setPlace] = usePlace(run);
  useShareRun(run, tested?.id, place.at, onMarks);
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
      {tested ? (
        <StageTrial run={run} stage={tested} onRetry={again} place={place} setPlace={setPlace} />
      ) : (
        <AppTrial run={run} place={place} setPlace={setPlace} />
      )}
    </>
  );
}

/**
 * Brings the stages out from under the drawer as it opens, and keeps them in the middle when its height changes. If the
 * view stays as it was fitted, they get the room back when it closes.
 */
function useKeepInView(isTall: boolean): void {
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
function useShareRun(
  run: LiveRun,
  tested: string | undefined,
  at: string | undefined,
  onMarks: (marks?: RunView) => void,
): void {
  const { definition } = run;
  const view = useViewWithFiles(run);
  const draft = useDraft((state) => state.content);
  useLayoutEffect(
    () => onMarks(marksOnDraft({ definition, view: viewAt({ definition, view }, at) }, draft, tested)),
    [definition, view, at, draft, tested, onMarks],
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
function marksOnDraft({ definition, view }: Progress, draft: AppDefinition, tested?: string): RunView {
  const stages = definition.stages.flatMap((then): [string, StageView][] => {
    const now = graphOf(draft).byUid.get(then.uid);
    const { log, artifacts, tally } = stageView(view, then.id);
    if (!now || (tested !== undefined && then.id !== tested && log?.status === "skipped")) return [];
    const uids = new Map(outputsOf(definition, then).map(({ id, uid }) => [id, uid]));
    const renamed = outputsOf(draft, now).flatMap(({ id, uid }) =>
      artifacts.filter(({ def_id }) => uids.get(def_id) === uid).map((artifact) => ({ ...artifact, def_id: id })),
    );
    return [[now.id, { log, tally, artifacts: renamed, spells: [], trace: [], writing: {} }]];
  });
  const form = stageView(view, FORM);
  const files = form.artifacts.flatMap((file) => {
    const then = graphOf(definition).fieldsById.get(file.def_id);
    return draft.input_schema.filter(({ uid }) => uid === then?.uid).map(({ id }) => ({ ...file, def_id: id }));
  });
  stages.push([FORM, { ...form, artifacts: files }]);
  return { ...EMPTY_RUN_VIEW, status: view.status, stages: Object.fromEntries(stages) };
}

interface PlacedProps {
  run: LiveRun;
  place: RunPlace;
  setPlace: (place: RunPlace) => void;
}

/** A test of the whole draft: what it needs or has made, beside the details of one stage. */
function AppTrial({ run, place, setPlace }: PlacedProps): ReactNode {
  const { start, forReal } = useTrials();
  const { flush } = useDraftActions();
  const { show } = useTrialAddress();
  const [resendFrom, setResendFrom] = useState<string | null>(null);
  const editStage = useEditStage();
  const stage = stageAt(run, place);
  // A review's table needs the whole width, until the author asks for a stage's details.
  const showsDetails = place.stage || place.tab || !pendingGates(run.view).some(({ kind }) => kind === "review");

  function retry(stageId: string | null): void {
    const from = graphOf(run.definition).byId.get(stageId ?? "")?.uid;
    // What a dry run made rests on calls that never went out, so a run that sends cannot build on it.
    if (!from || (run.dry_run && forReal)) start({ kind: "app" });
    // An edit upstream may have a stage send again what it has sent, which the dialog lists first.
    else if (forReal) void flush().then(() => setResendFrom(stageId));
    else start({ kind: "retry", runId: run.id, from });
  }

  return (
    <div className="grid min-h-0 flex-1 overflow-y-auto xl:grid-cols-[minmax(0,1fr)_auto] xl:grid-rows-[minmax(0,1fr)]">
      <div className="flex min-h-80 min-w-0 flex-col xl:min-h-0">
        <TrialNotes run={run} namesPins onShowEffects={() => setPlace({ ...place, tab: "effects" })} />
        <RunOutcome run={run} at={place.at} onRetry={retry} onEdit={editStage} />
      </div>
      {showsDetails && (
        <div className="flex min-h-80 min-w-0 max-xl:border-t xl:min-h-0 xl:w-88 xl:border-l">
          <StageInspector
            run={run}
            place={place}
            onPlace={setPlace}
            action={stage && <PinThisOutput run={run} stage={stage} />}
          />
        </div>
      )}
      {resendFrom && <RerunDialog run={run} from={resendFrom} onStarted={show} onClose={() => setResendFrom(null)} />}
    </div>
  );
}

/** It starts by following the run, and then goes to each stage that is selected on the canvas. */
function usePlace({ definition }: LiveRun): [RunPlace, (place: RunPlace) => void] {
  const selection = useSelection();
  const stage = selection.kind === "stage" ? graphOf(definition).byUid.get(selection.uid)?.id : undefined;
  const [place, setPlace] = useState<RunPlace>({});
  const [followed, setFollowed] = useState(stage);
  if (stage !== followed) {
    setFollowed(stage);
    setPlace({ stage, at: place.at, tab: place.tab });
  }
  return [place, setPlace];
}

const TABS = [
  { value: "output", label: "Output" },
  { value: "trace", label: "Trace" },
  { value: "effects", label: "Effects" },
] as const;

interface StageTrialProps {
  run: LiveRun;
  stage: Stage;
  onRetry: () => void;
}

/** A test of one stage: what went in, beside what came out. */
function StageTrial({ run: whole, stage, onRetry, place, setPlace }: StageTrialProps & PlacedProps): ReactNode {
  const [tab, setTab] = useState<(typeof TABS)[number]["value"]>("output");
  const [item, setItem] = useState(0);
  const run = { ...whole, view: viewAt(whole, place.at) };
  const levels = levelsOf(whole, stage, place.at);
  const group = levels.find(showsAllItems);
  const pick = (at: string | undefined): void => setPlace({ ...place, at });
  const items = group && (
    <ItemList
      level={group}
      noun={nounOf(run.definition, group.frame)}
      onPick={({ number }) => pick(withPick(place.at, group.frame, number))}
    />
  );
  const { log, trace } = stageView(run.view, stage.id);
  const total = (ownForEach(stage) && log?.items?.total) || 0;
  const aside =
    tab === "trace" && total > 0 ? (
      <ItemPicker
        noun={itemNoun(run.definition, stage)[0]}
        trace={trace}
        total={total}
        failed={failedItems(trace)}
        item={item}
        onPick={setItem}
      />
    ) : (
      <PinThisOutput run={whole} stage={stage} />
    );
  return (
    <>
      <TrialNotes run={whole} onShowEffects={() => setTab("effects")} />
      {levels.some(({ frame, iterations }) => frame.kind === "group" || iterations.length > 2) && (
        <IterationPickers definition={run.definition} levels={levels} picks={place.at} onPicks={pick} />
      )}
      <div className="grid min-h-0 flex-1 grid-cols-2 grid-rows-[minmax(0,1fr)]">
        <section aria-label="Input" className="flex min-h-0 flex-col border-r">
          <h2 className="flex h-10.75 shrink-0 items-center border-b px-4 font-medium">Input</h2>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
            {items && stage !== group?.frame.first ? (
              items
            ) : (
              <StageInput run={run} stage={stage} noteOn={(id) => <Origin run={run} stageId={id} />} />
            )}
          </div>
        </section>
        <Tabs
          label="What the stage did"
          tabs={TABS.filter(({ value }) => value !== "effects" || reachesOutside(run.definition))}
          value={tab}
          onChange={setTab}
          aside={aside}
        >
          {tab === "output" && <Outcome run={whole} at={place.at} stage={stage} onRetry={onRetry} />}
          {tab === "trace" &&
            (items ?? <Trace key={`${log?.iteration} ${item}`} run={run} stage={stage} item={item} />)}
          {tab === "effects" && <RunEffects run={run} />}
        </Tabs>
      </div>
    </>
  );
}

function Outcome({ run, at, stage, onRetry }: StageTrialProps & Pick<RunPlace, "at">): ReactNode {
  const editStage = useEditStage();
  const { status, error } = run.view;
  if (!hasEnded(status)) return <RunOutcome run={run} onRetry={onRetry} />;
  if (error) return <RunFailure run={run} error={error} onRetry={onRetry} onEdit={editStage} />;
  const shown = { ...run, view: viewAt(run, at) };
  const { log, tally } = stageView(shown.view, stage.id);
  // Its trace says why there is no output, or which route it took.
  if (
    !tally &&
    (log?.status === "skipped" || log?.status === "cancelled" || outputsOf(run.definition, stage).length === 0)
  )
    return <Trace run={shown} stage={stage} item={0} />;
  return (
    <>
      <SkippedFailures run={run} onRetry={onRetry} />
      <StageOutput run={shown} stage={stage} item={null} />
    </>
  );
}

/** How the test came by what a stage upstream gives. */
function Origin({ run, stageId }: { run: LiveRun; stageId: string }): ReactNode {
  const uid = graphOf(run.definition).byId.get(stageId)?.uid;
  const isSample = usePins()?.some((pin) => pin.stage_uid === uid && pin.model_written_sample);
  const { log } = stageView(run.view, stageId);
  if (!log) return null;
  if (log.pinned) return <Badge tone="accent">{isSample ? "Pinned · Model-written sample" : "Pinned"}</Badge>;
  return <Badge>{log.status === "reused" ? "From an earlier run" : "Run just now"}</Badge>;
}

interface TrialNotesProps {
  run: LiveRun;
  /** False where each input already says that it is pinned. */
  namesPins?: boolean;
  onShowEffects: () => void;
}

/** Where this test fell short of a real run: the stages and items that it left out, and the calls that it held back. */
function TrialNotes({ run, namesPins = false, onShowEffects }: TrialNotesProps): ReactNode {
  const { data: effects = [] } = useQuery(useTRPC().runs.effects.queryOptions({ id: run.id }));
  const unsent = effects.filter(({ status }) => status === "dry_run").length;
  const projections = projectItems(run);
  const pinned = run.definition.stages.filter(({ id }) => namesPins && stageView(run.view, id).log?.pinned);
  if (pinned.length + projections.length + unsent === 0) return null;
  return (
    <ul aria-label="Left out of this test" className="flex shrink-0 flex-col gap-1 border-b bg-subtle px-4 py-2">
      {pinned.length > 0 && <PinnedNote stages={pinned} />}
      {projections.map((projection) => (
        <Note key={projection.stage.uid} icon={Repeat}>
          <b className="font-semibold">
            {stageName(projection.stage)}: {projection.taken} of{" "}
            {formatCount(projection.whole, ...itemNoun(run.definition, projection.stage))}.
          </b>{" "}
          {describeEstimate(projection)}
        </Note>
      ))}
      {unsent > 0 && (
        <Note icon={Plug}>
          <b className="font-semibold">{formatCount(unsent, "call was", "calls were")} not sent.</b>{" "}
          <button type="button" onClick={onShowEffects} className="link">
            See what would have gone out
          </button>
        </Note>
      )}
    </ul>
  );
}

function PinnedNote({ stages }: { stages: Stage[] }): ReactNode {
  const samples = usePins()?.filter((pin) => pin.model_written_sample) ?? [];
  const sampled = stages.filter(({ uid }) => samples.some(({ stage_uid }) => stage_uid === uid));
  const standIn = sampled.length === stages.length ? "model-written sample" : "output";
  return (
    <Note icon={Pin}>
      <b className="font-semibold">{new Intl.ListFormat("en-GB").format(stages.map(stageName))} did not run.</b>{" "}
      {stages.length === 1 ? `Its pinned ${standIn} was used.` : `Their pinned ${standIn}s were used.`}
    </Note>
  );
}

function Note({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <li className="flex gap-2">
      <Icon size={13} className="mt-0.75 text-muted" />
      <p>{children}</p>
    </li>
  );
}

function describeEstimate({ estimate }: Projection): string {
  if (!estimate) return "";
  const time = `All of them would take about ${formatDuration(estimate.duration_ms)}`;
  if (estimate.cost === "none") return `${time}.`;
  if (estimate.cost === "unknown") return `${time}. The cost is unknown, as the model has no price.`;
  return `${time} and cost about ${formatCost(estimate.cost)}.`;
}

/** Opens a run's stage in the panel, at the setting that is most likely to need mending. */
function useEditStage(): (stage: Stage, setting?: string) => void {
  const select = useSelect();
  return (stage, setting) => select({ kind: "stage", uid: stage.uid, key: setting ?? cardOf(stage).mainSetting });
}
