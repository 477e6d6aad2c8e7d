import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { type Artifact, describeLeftOut } from "../../../shared/run/run.ts";
import { itemsLeftOut, type StageView, stageView } from "../../../shared/run/run-view.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { formatCount, formatDuration, formatUsage, joinFacts } from "../../ui/quantities.ts";
import { describeDecision } from "../gates/describe-decision.ts";
import type { LiveRun } from "../live-run.ts";
import { describeVersion, STAGE_STATUS_WORDS } from "../run-status.tsx";
import { ArtifactPair } from "./artifact-pair.tsx";
import { pairUp, type Sides } from "./pair-up.ts";
import { TextRow } from "./text-row.tsx";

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

function sideOf({ definition, view }: LiveRun, stage: Stage | undefined): Side | undefined {
  if (!stage) return undefined;
  const seen = stageView(view, stage.id);
  const outputs = outputsOf(definition, stage).flatMap(({ id, uid }) =>
    seen.artifacts.filter(({ def_id }) => def_id === id).map((artifact) => ({ uid, artifact })),
  );
  const gates = view.gates.filter(({ stage_id }) => stage_id === stage.id);
  return {
    ...seen,
    outputs,
    decisions: gates.map((gate) => joinFacts(describeDecision(gate), gate.response)).join("\n"),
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

/** A stage in both runs. Its artifacts are fetched only once it is opened. */
export function StageComparison({ runs, stage, sides, startsOpen }: StageComparisonProps): ReactNode {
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

function Outcome({ side }: { side: Side | undefined }): ReactNode {
  if (!side) return <span className="text-muted">Not in this version</span>;
  const { log, artifacts } = side;
  const rows = artifacts.find((artifact) => artifact.rows !== null)?.rows;
  const leftOut = itemsLeftOut(log);
  const color = log?.status === "failed" ? "text-danger" : leftOut > 0 ? "text-warning" : "text-muted";
  return (
    <span className={clsx("tabular-nums", color)}>
      {joinFacts(
        `${STAGE_STATUS_WORDS[log?.status ?? "pending"]}${leftOut > 0 ? `, ${leftOut.toLocaleString("en")} left out` : ""}`,
        typeof rows === "number" && formatCount(rows, "row"),
        log && log.duration_ms > 0 && formatDuration(log.duration_ms),
        log && formatUsage(log.usage),
      )}
    </span>
  );
}
