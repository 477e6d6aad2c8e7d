import { Boxes, CircleCheck, Clock, Square } from "lucide-react";
import { type ReactNode, useDeferredValue, useState } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { childAppOf, startsRuns, waitOf } from "../../../shared/kinds/registry.ts";
import { isInGroup, stepsTo } from "../../../shared/run/path.ts";
import { type Gate, hasEnded } from "../../../shared/run/run.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { Markdown } from "../../artifacts/markdown.tsx";
import { RevisableView } from "../../chat/revisable-view.tsx";
import { FormatTag } from "../../ui/badge.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loading } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Spinner } from "../../ui/spinner.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { FollowingScroll } from "../following-scroll.tsx";
import { GatePanel } from "../gates/gate-panel.tsx";
import { useGatesBelow } from "../gates/use-gates-below.ts";
import { ChildRunLink } from "../inspector/trace-line-row.tsx";
import { describePlace, viewAt } from "../iterations.ts";
import { activeStage, type LiveRun, nameOfStage, pendingGates, standingOf } from "../live-run.ts";
import { type WaitingStage, WaitPanel, waitingStages } from "../waits.tsx";
import { type RunResult, resultsOf } from "./results-of.ts";
import { RunFailure } from "./run-failure.tsx";
import { SkippedFailures } from "./skipped-failures.tsx";

interface RunOutcomeProps {
  run: LiveRun;
  /** The rounds and items that are picked. */
  at?: string;
  /** Offers to run it again from this stage. */
  onRetry: (stageId: string | null) => void;
  onEdit?: (stage: Stage, setting?: string) => void;
}

/** What a run needs or has to show: a gate, else the reply being written, else what went wrong and the results. */
export function RunOutcome({ run, at, onRetry, onEdit }: RunOutcomeProps): ReactNode {
  const { view } = run;
  const gates = pendingGates(view);
  if (gates.length > 0) return <PendingGates run={run} gates={gates} at={at} />;
  if (!hasEnded(view.status)) return <InProgress run={run} at={at} />;

  const results = resultsOf(run);
  return (
    <>
      {view.error ? (
        <RunFailure run={run} error={view.error} onRetry={onRetry} onEdit={onEdit} />
      ) : (
        <SkippedFailures run={run} onRetry={onRetry} />
      )}
      {results.length > 0 && view.status !== "completed" && (
        <p className="shrink-0 border-b bg-subtle px-4 py-1.5 text-muted text-sm">What it had made before it stopped</p>
      )}
      <Results runId={run.id} results={results} />
      {results.length === 0 && view.status === "cancelled" && (
        <EmptyState icon={Square} title="This run was cancelled">
          It stopped before any stage had a result.
        </EmptyState>
      )}
      {results.length === 0 && view.status === "completed" && (
        <EmptyState
          icon={CircleCheck}
          tone={view.left_out > 0 || standingOf(run).unmet ? "warning" : "success"}
          title="Finished"
        >
          This run left nothing to download.
        </EmptyState>
      )}
    </>
  );
}

function InProgress({ run: whole, at }: Pick<RunOutcomeProps, "run" | "at">): ReactNode {
  const run = { ...whole, view: viewAt(whole, at) };
  for (const stage of graphOf(run.definition).order) {
    const text = Object.values(stageView(run.view, stage.id).writing).find((reply) => reply.text)?.text;
    if (text) return <Writing stage={stage} text={text} />;
  }
  const stage = run.view.status === "running" ? activeStage(whole) : undefined;
  const waiting = waitingStages(whole);
  if (waiting.length > 0 && waitOf(stage)) return <Waiting run={whole} stages={waiting} />;
  const parent = childAppOf(stage);
  if (parent) return <ChildRunProgress run={run} stage={parent} />;
  const until = stage && !waitOf(stage) && stageView(run.view, stage.id).log?.waits_until;
  if (until) {
    return (
      <EmptyState icon={Clock} tone="warning" title="Waiting for a rate limit">
        {stageName(stage)} waits for a service’s rate limit, and goes on {describeMoment(until)}.
      </EmptyState>
    );
  }
  if (stage && startsRuns(stage) && stageView(run.view, stage.id).log?.status === "waiting")
    return <ChildRunProgress run={run} stage={stage} />;
  return <Loading label={stage ? `${stageName(stage)} is working` : "Starting"} />;
}

function Waiting({ run, stages }: { run: LiveRun; stages: WaitingStage[] }): ReactNode {
  const results = resultsOf(run);
  return (
    <>
      <div className="max-h-2/3 shrink-0 overflow-y-auto">
        {stages.map((waiting) => (
          <WaitPanel key={waiting.stage.uid} runId={run.id} {...waiting} />
        ))}
      </div>
      {results.length > 0 && (
        <p className="shrink-0 border-b bg-subtle px-4 py-1.5 text-muted text-sm">What it has made so far</p>
      )}
      <Results runId={run.id} results={results} />
    </>
  );
}

function Results({ runId, results }: { runId: string; results: RunResult[] }): ReactNode {
  const [chosenId, setChosenId] = useState<string>();
  const shown = results.find(({ artifact }) => artifact.id === chosenId) ?? results[0];
  if (!shown) return null;
  // Chat edits only what a whole stage produced, and not its part in a round.
  const view = (title?: string): ReactNode =>
    shown.artifact.iteration ? (
      <ArtifactView
        title={joinFacts(shown.title, describePlace(shown.artifact))}
        artifact={shown.artifact}
        className="flex-1"
      />
    ) : (
      <RevisableView runId={runId} title={title} artifact={shown.artifact} isMain className="flex-1" />
    );
  return (
    <section aria-label="Results" className="flex min-h-0 flex-1 flex-col">
      {results.length === 1 ? (
        view(shown.title)
      ) : (
        <Tabs
          label="Results"
          className="flex-1"
          tabs={results.map(({ title, artifact }) => ({ value: artifact.id, label: title }))}
          value={shown.artifact.id}
          onChange={setChosenId}
        >
          {view()}
        </Tabs>
      )}
    </section>
  );
}

/** A model's reply while it is being written. */
function Writing({ stage, text }: { stage: Stage; text: string }): ReactNode {
  // Parsing a long reply again for each few words must not hold up typing or the canvas.
  const shown = useDeferredValue(text);
  const artifact = stage.artifact_defs.length === 1 ? stage.artifact_defs[0] : undefined;
  const isProse = !artifact || artifact.format === "markdown";
  return (
    <>
      <p className="flex h-10.75 shrink-0 items-center gap-2 border-b px-4 font-medium">
        <Spinner className="text-agent" />
        <span className="truncate">
          {stageName(stage)} is writing {artifact && (artifact.title || artifact.id)}
        </span>
        {artifact && <FormatTag format={artifact.format} />}
      </p>
      <FollowingScroll label="Being written" live className="px-5 py-4">
        {isProse ? <Markdown text={shown} /> : <pre className="wrap-anywhere whitespace-pre-wrap text-sm">{shown}</pre>}
      </FollowingScroll>
    </>
  );
}

/** A child's gates are not among its parent's events, so they are asked for, and answered without leaving the page. */
function ChildRunProgress({ run, stage }: { run: LiveRun; stage: Stage }): ReactNode {
  const [gate] = useGatesBelow(run);
  if (gate) return <GatePanel gate={gate} />;
  const child = stageView(run.view, stage.id).trace.findLast((line) => line.kind === "child_run");
  return (
    <EmptyState icon={Boxes} tone="info" title={`${stageName(stage)} is running another App`}>
      {child && <ChildRunLink line={child} />}
    </EmptyState>
  );
}

/** One of a run's pending gates, with a way to the others when branches or items ask at once. */
function PendingGates({ run, gates, at }: Pick<RunOutcomeProps, "run" | "at"> & { gates: Gate[] }): ReactNode {
  const [chosen, setChosen] = useState<{ id: string; at: string | undefined }>();
  const choose = (id: string): void => setChosen({ id, at });
  const sorted = gates.toSorted((a, b) => (a.item ?? 0) - (b.item ?? 0));
  const gate =
    gates.find(({ id }) => id === chosen?.id && at === chosen.at) ??
    gates.find((each) => isOfPickedItem(each, at)) ??
    gates.find(({ id }) => id === chosen?.id) ??
    nextAfter(run.view.gates.find(({ id }) => id === chosen?.id) ?? gates[0], sorted) ??
    gates[0];
  // A gate that opens later, for an earlier item, must not take the place of the one being read.
  if (gate && (gate.id !== chosen?.id || at !== chosen.at)) choose(gate.id);
  if (!gate) return null;
  // A review in a group is one list, which has its own way from item to item.
  const keyOf = (each: Gate): string => (isListed(each) ? each.stage_id : each.id);
  const entries = new Map(gates.map((each) => [keyOf(each), each]));
  for (const each of sorted.toReversed()) entries.set(keyOf(each), each);
  const options = [...entries.set(keyOf(gate), gate).values()].map((each) => ({
    value: each.id,
    label: joinFacts(nameOfStage(run.definition, each.stage_id), !isListed(each) && describePlace(each)),
  }));
  return (
    <>
      {options.length > 1 && (
        <div className="flex shrink-0 items-center justify-between gap-3 border-b bg-subtle px-4 py-1.5">
          <span className="font-medium">{gates.length} answers are needed</span>
          <Select aria-label="Which to answer" value={gate.id} options={options} onChange={choose} />
        </div>
      )}
      <GatePanel gate={gate} onOpen={choose} />
    </>
  );
}

/** In a list, the item after the one just answered, or else its first. */
function nextAfter(gate: Gate | undefined, sorted: Gate[]): Gate | undefined {
  if (!gate || !isListed(gate)) return undefined;
  const list = sorted.filter(({ stage_id }) => stage_id === gate.stage_id);
  return list.find(({ item }) => gate.status !== "pending" && (item ?? 0) > (gate.item ?? 0)) ?? list[0];
}

function isListed({ kind, iteration }: Gate): boolean {
  return kind === "review" && isInGroup(iteration);
}

function isOfPickedItem({ iteration }: Gate, picks: string | undefined): boolean {
  const items = picks ? stepsTo(iteration).filter(({ isRound }) => !isRound) : [];
  const picked = stepsTo(picks);
  return (
    items.length > 0 &&
    items.every(({ frameId, number }) => picked.some((step) => step.frameId === frameId && step.number === number))
  );
}
