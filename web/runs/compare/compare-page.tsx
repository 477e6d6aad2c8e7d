import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ArrowLeftRight, ChevronRight, Columns2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Field, fieldName } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { FORM, type Stage, stageName } from "../../../shared/app/stage.ts";
import { reviewOf } from "../../../shared/kinds/registry.ts";
import { type Artifact, describeLeftOut, UNMET_WORDS } from "../../../shared/run/run.ts";
import { describeAnswer } from "../../../shared/run/run-title.ts";
import { itemsLeftOut, runUsage, type StageView, stageView } from "../../../shared/run/run-view.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { AppHeaderActions } from "../../ui/page-header.tsx";
import { formatBytes, formatCount, formatDuration, formatUsage, joinFacts } from "../../ui/quantities.ts";
import { MarkedWords } from "../../versions/text-diff.tsx";
import { describeDecision } from "../gates/describe-decision.ts";
import { useWaitingFor } from "../inbox/use-inbox.ts";
import { describePlace, overviewOf, partsOf } from "../iterations.ts";
import { type LiveRun, pendingGates, standingOf } from "../live-run.ts";
import { LiveRunLoader } from "../live-run-loader.tsx";
import { RunHeading } from "../run-label.tsx";
import { describeVersion, RunKindBadges, RunStatusBadge, STAGE_STATUS_WORDS } from "../run-status.tsx";
import { ArtifactPair } from "./artifact-pair.tsx";
import { pairUp, type Sides } from "./pair-up.ts";

const route = getRouteApi("/workspace/apps/$appId/runs/compare");

export function ComparePage(): ReactNode {
  const { appId } = route.useParams();
  const { a, b } = route.useSearch();
  const navigate = route.useNavigate();
  const back = (
    <Button asChild>
      <Link to="/apps/$appId/runs" params={{ appId }}>
        Back to this App’s runs
      </Link>
    </Button>
  );
  if (!a || !b || a === b) {
    return (
      <EmptyState icon={Columns2} title="Choose two runs to compare" action={back}>
        Tick them in the list of runs.
      </EmptyState>
    );
  }
  return (
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
      <AppHeaderActions>
        <Button icon={ArrowLeftRight} onClick={() => navigate({ search: { a: b, b: a }, replace: true })}>
          Swap sides
        </Button>
      </AppHeaderActions>
      <LiveRunLoader key={`${a} ${b}`} runId={a} action={back}>
        {(left) => (
          <LiveRunLoader runId={b} action={back}>
            {(right) => <RunComparison runs={[left, right]} />}
          </LiveRunLoader>
        )}
      </LiveRunLoader>
    </div>
  );
}

function RunComparison({ runs }: { runs: [LiveRun, LiveRun] }): ReactNode {
  const [left, right] = runs;
  const stages = pairUp(graphOf(left.definition).order, graphOf(right.definition).order);
  const [from, to] = [left.app_version, right.app_version];
  const last = graphOf(right.definition).order.at(-1);
  return (
    <>
      <div className="top-0 z-20 grid shrink-0 grid-cols-2 divide-x border-b bg-surface md:sticky">
        <SideHeading run={left} />
        <SideHeading run={right} />
      </div>
      <div className="flex flex-1 flex-col gap-3 bg-canvas p-2 md:p-4">
        {from !== null && to !== null && from !== to && left.app_id === right.app_id && (
          <Link
            to="/apps/$appId/versions"
            params={{ appId: right.app_id }}
            search={{ from, to }}
            className="link self-start"
          >
            See what changed in the App from v{from} to v{to}
          </Link>
        )}
        <FormComparison runs={runs} />
        {stages.map(({ either, sides }) => (
          <StageComparison key={either.uid} runs={runs} stage={either} sides={sides} startsOpen={either === last} />
        ))}
      </div>
    </>
  );
}

function FormComparison({ runs: [left, right] }: { runs: [LiveRun, LiveRun] }): ReactNode {
  const [ofLeft, ofRight] = [useAnswers(left), useAnswers(right)];
  const fields = pairUp(left.definition.input_schema, right.definition.input_schema);
  if (fields.length === 0) return null;
  return (
    <section aria-label="Form" className="rounded-lg border bg-surface shadow-card">
      <h2 className="border-b px-4 py-2.5 font-semibold">Form</h2>
      {fields.map(({ either, sides }) => (
        <TextRow key={either.uid} label={fieldName(either)} sides={[ofLeft(sides[0]), ofRight(sides[1])]} />
      ))}
    </section>
  );
}

/** A stage in both runs. Its artifacts are fetched only once it is opened. */
function StageComparison({ runs, stage, sides, startsOpen }: StageComparisonProps): ReactNode {
  const [left, right] = [sideOf(runs[0], sides[0]), sideOf(runs[1], sides[1])];
  const [isOpen, setOpen] = useState(
    startsOpen || [left, right].some((side) => side?.log?.error || itemsLeftOut(side?.log) > 0),
  );
  const both = (read: (side: Side) => string | null | undefined): Sides<string> => [
    (left && read(left)) ?? undefined,
    (right && read(right)) ?? undefined,
  ];
  const titles: [string, string] = [
    `Left, ${describeVersion(runs[0].app_version)}`,
    `Right, ${describeVersion(runs[1].app_version)}`,
  ];
  return (
    <section aria-label={stageName(stage)} className="overflow-hidden rounded-lg border bg-surface shadow-card">
      <h2>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="grid w-full grid-cols-2 items-center text-left -outline-offset-2 hover:bg-subtle"
        >
          <span className="flex min-w-0 items-center gap-2 border-r py-2 pr-4 pl-2.5 max-md:contents">
            <span className="flex min-w-0 flex-1 items-center gap-2 max-md:col-span-2 max-md:px-2.5 max-md:pt-2">
              <ChevronRight size={14} className={clsx("text-muted", isOpen && "rotate-90")} />
              <StageIcon kind={stage.stage_type} />
              <span className="wrap-anywhere min-w-0 font-semibold">{stageName(stage)}</span>
            </span>
            <span className="max-md:px-4 max-md:py-2">
              <Outcome side={left} />
            </span>
          </span>
          <span className="px-4 py-2 md:text-right">
            <Outcome side={right} />
          </span>
        </button>
      </h2>
      {isOpen && (
        <div className="border-t empty:hidden">
          <TextRow label="What went wrong" sides={both(({ log }) => log?.error?.message)} />
          <TextRow label="Left out" sides={both(describeFailedItems)} />
          <TextRow label="Goal, as sent" sides={both(({ log }) => log?.goal_expanded)} />
          <TextRow label="Models and tools called" sides={both(stepsOf)} />
          <TextRow label="Decision" sides={both(({ decisions }) => decisions)} />
          {pairUp(left?.outputs ?? [], right?.outputs ?? []).map(
            ({ either: { uid, artifact }, sides: [before, after] }) =>
              before && after ? (
                <ArtifactPair
                  key={uid}
                  heading={artifact.def_id}
                  titles={titles}
                  opensOn="both"
                  before={before.artifact}
                  after={after.artifact}
                  className="md:max-h-130 border-b last:border-b-0"
                />
              ) : (
                <ArtifactView
                  key={uid}
                  title={`${artifact.def_id}, on this side only`}
                  artifact={artifact}
                  className={clsx("max-h-130 md:w-1/2", before ? "md:border-r" : "ml-auto md:border-l")}
                />
              ),
          )}
        </div>
      )}
    </section>
  );
}

/** One fact of both runs, each on its side, with the words that differ marked. Nothing, when neither has any. */
function TextRow({ label, sides: [left = "", right = ""] }: { label: string; sides: Sides<string> }): ReactNode {
  if (!left && !right) return null;
  const side = (text: string, against: string): ReactNode => (
    <div className="wrap-anywhere min-w-0 whitespace-pre-wrap px-4 py-2">
      <dt className="text-muted text-sm">{label}</dt>
      <dd>{text ? <MarkedWords text={text} against={against} /> : "–"}</dd>
    </div>
  );
  return (
    <dl className="grid grid-cols-2 divide-x border-b last:border-b-0">
      {side(left, right)}
      {side(right, left)}
    </dl>
  );
}

function SideHeading({ run }: { run: LiveRun }): ReactNode {
  const { view } = run;
  const waitingFor = useWaitingFor()(run.id, pendingGates(view).length > 0);
  return (
    <div className="flex min-w-0 flex-wrap content-start items-center gap-x-3 gap-y-1 px-4 py-2.5">
      <RunHeading run={run} />
      <RunStatusBadge run={standingOf(run)} waitingFor={waitingFor} />
      <Link to="/apps/$appId/runs/$runId" params={{ appId: run.app_id, runId: run.id }} className="link">
        {describeVersion(run.app_version)}, started {describeMoment(run.created_at)} {TRIGGERS[run.trigger].phrase}
      </Link>
      <RunKindBadges run={run} />
      <span className="text-muted tabular-nums lg:ml-auto">
        {joinFacts(view.duration_ms !== null && formatDuration(view.duration_ms), formatUsage(runUsage(view)))}
      </span>
    </div>
  );
}

function useAnswers({ id, input, files: uploaded }: LiveRun): (field: Field | undefined) => string | undefined {
  const { data: files } = useQuery(
    useTRPC().runs.artifacts.queryOptions({ id, stage_id: FORM }, { staleTime: "static" }),
  );
  return (field) => {
    const value = field && Object.hasOwn(input, field.id) ? input[field.id] : undefined;
    if (!field || value === undefined) return undefined;
    if (field.type !== "file") return describeAnswer(field, value);
    const file = files?.find(({ def_id }) => def_id === field.id);
    const ids = new Set([value].flat());
    const names = uploaded.filter((each) => ids.has(each.id)).map(({ name }) => name);
    return file
      ? joinFacts(
          names.join(", ") || file.name,
          file.rows !== null && formatCount(file.rows, "row"),
          formatBytes(file.size),
        )
      : "A file";
  };
}

interface StageComparisonProps {
  runs: [LiveRun, LiveRun];
  /** Names the pair. */
  stage: Stage;
  sides: Sides<Stage>;
  startsOpen: boolean;
}

interface Side extends StageView {
  decisions: string;
  outputs: { uid: string; artifact: Artifact }[];
}

function sideOf(run: LiveRun, stage: Stage | undefined): Side | undefined {
  if (!stage) return undefined;
  const { definition, view } = run;
  const summary = stageView(view, stage.id);
  const latest = stageView(overviewOf(run), stage.id);
  // The calls are those of all rounds and items. The items that failed are those of the last round.
  const calls = partsOf(run, stage, "every").flatMap(({ trace }) => trace.filter(({ kind }) => kind !== "item_ended"));
  const ends = latest.trace.filter(({ kind }) => kind === "item_ended");
  const seen = { ...summary, artifacts: latest.artifacts, trace: [...calls, ...ends] };
  const outputs = outputsOf(definition, stage).flatMap(({ id, uid }) =>
    seen.artifacts.filter(({ def_id }) => def_id === id).map((artifact) => ({ uid, artifact })),
  );
  const gates = view.gates.filter(({ stage_id }) => stage_id === stage.id);
  const reused = (reviewOf(stage) ? partsOf({ definition, view }, stage, "every") : []).flatMap(({ log }) =>
    log?.status === "reused" && log.iteration
      ? joinFacts(describePlace(log), "Answer reused from the earlier run")
      : [],
  );
  const given = gates.map((gate) =>
    joinFacts(describePlace({ iteration: gate.iteration }), describeDecision(gate), gate.response),
  );
  return {
    ...seen,
    outputs,
    decisions: [...reused, ...given].join("\n"),
  };
}

function stepsOf({ trace }: Side): string {
  const names = trace.flatMap((line) =>
    line.kind === "tool" ? [line.tool] : line.kind === "reply" ? [line.model] : [],
  );
  const distinct = [...new Set(names)];
  return distinct.map((name) => `${name} × ${names.filter((other) => other === name).length}`).join(", ");
}

const NAMED = 10;

function describeFailedItems({ log, trace }: Side): string | undefined {
  const count = itemsLeftOut(log);
  if (count === 0) return undefined;
  const lines = trace.flatMap((line) =>
    line.kind === "item_ended" && line.error
      ? `${line.label ?? `Item ${(line.item ?? 0) + 1}`}: ${line.error.message}`
      : [],
  );
  const named = lines.slice(0, NAMED);
  if (named.length === 0) return describeLeftOut(count);
  return [...named, ...(count > named.length ? [`and ${formatCount(count - named.length, "more", "more")}`] : [])].join(
    "\n",
  );
}

function Outcome({ side }: { side: Side | undefined }): ReactNode {
  if (!side) return <span className="text-muted">Not in this version</span>;
  const { log, artifacts } = side;
  const rows = artifacts.find((artifact) => artifact.rows !== null)?.rows;
  const leftOut = itemsLeftOut(log);
  const color = log?.status === "failed" ? "text-danger" : leftOut > 0 || log?.unmet ? "text-warning" : "text-muted";
  return (
    <span className={clsx("tabular-nums", color)}>
      {joinFacts(
        `${STAGE_STATUS_WORDS[log?.status ?? "pending"]}${leftOut > 0 ? `, ${leftOut.toLocaleString("en")} left out` : ""}`,
        log?.round !== undefined && formatCount(log.round, "round"),
        log?.unmet && UNMET_WORDS[log.unmet],
        log?.route !== undefined && `route ${log.route}`,
        log?.timed_out && "no callback",
        typeof rows === "number" && formatCount(rows, "row"),
        log && log.duration_ms > 0 && formatDuration(log.duration_ms),
        log && formatUsage(log.usage),
      )}
    </span>
  );
}
