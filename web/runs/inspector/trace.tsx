import { Link } from "@tanstack/react-router";
import {
  Check,
  CircleAlert,
  CircleDashed,
  Clock,
  History,
  type LucideIcon,
  Pin,
  SkipForward,
  Sparkles,
  Square,
  UserCheck,
} from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { ownForEach, type Stage } from "../../../shared/app/stage.ts";
import { routesOf } from "../../../shared/kinds/registry.ts";
import { type Gate, hasEnded, type StageLog, type StageStatus } from "../../../shared/run/run.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { Button } from "../../ui/button.tsx";
import { formatBytes, formatCount, formatDuration, formatUsage, joinFacts } from "../../ui/quantities.ts";
import { Excerpt } from "../excerpt.tsx";
import { FollowingScroll } from "../following-scroll.tsx";
import { describeDecision } from "../gates/describe-decision.ts";
import type { LiveRun } from "../live-run.ts";
import { openWaitsIn, WaitControls } from "../waits.tsx";
import { TraceLineRow, TraceRow } from "./trace-line-row.tsx";

const PAGE = 200;
/** How much of a reply in progress the trace shows; the whole of it is beside the trace. */
const WRITING_TAIL = 240;

const STATES: Record<StageStatus, { icon: LucideIcon; title: string }> = {
  pending: { icon: CircleDashed, title: "Not started yet" },
  running: { icon: Clock, title: "Working…" },
  waiting: { icon: Clock, title: "Waiting" },
  completed: { icon: Check, title: "Stage completed" },
  failed: { icon: CircleAlert, title: "Stage failed" },
  skipped: { icon: SkipForward, title: "Skipped" },
  cancelled: { icon: Square, title: "Stopped before it finished" },
  reused: { icon: History, title: "Reused from the earlier run" },
};

const AWAITED: Record<Gate["kind"], string> = {
  review: "Waiting for a review",
  question: "Waiting for the answer to a question",
  approval: "Waiting for a call to be approved",
  unknown_outcome: "Waiting for a person to say whether a call happened",
};

interface TraceProps {
  run: LiveRun;
  stage: Stage;
  /** Under `for_each`, the one item to show beside what concerns the whole stage. */
  item: number;
}

export function Trace({ run: { id, view }, stage, item }: TraceProps): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const part = stageView(view, stage.id);
  const { log, trace, writing, artifacts } = part;
  // In a group, a gate's item is the group's.
  const concerns = (entry: { item: number | null }): boolean =>
    entry.item === null || entry.item === item || !ownForEach(stage);
  const gates = view.gates.filter(
    (gate) => gate.stage_id === stage.id && gate.iteration === log?.iteration && concerns(gate),
  );
  const wait = hasEnded(view.status) ? undefined : openWaitsIn(part).find(concerns);
  const decided = gates.filter(({ status }) => status !== "pending");
  const awaited = gates.find(({ status }) => status === "pending");
  const lines = [...trace.filter(concerns), ...decided].sort((a, b) => a.seq - b.seq);
  const routes = useMemo(() => routesOf(stage), [stage]);
  const written = writing[item];
  const saysWhySkipped = log?.status === "skipped" && trace.some(({ kind }) => kind === "skipped");
  return (
    <FollowingScroll label="Steps" live={log?.status === "running"}>
      {lines.length > limit && (
        <Button variant="ghost" className="w-full" onClick={() => setLimit(limit + PAGE)}>
          Show earlier steps ({formatCount(lines.length - limit, "more", "more")})
        </Button>
      )}
      <ol>
        {lines
          .slice(-limit)
          .map((line) =>
            "decided_by" in line ? (
              <DecisionRow key={line.seq} gate={line} />
            ) : (
              <TraceLineRow key={line.seq} line={line} stageType={stage.stage_type} routes={routes} />
            ),
          )}
        {written && (
          <TraceRow icon={Sparkles} title={written.text ? "Writing…" : "Thinking…"}>
            <Excerpt whole text={(written.text || written.reasoning).slice(-WRITING_TAIL)} />
          </TraceRow>
        )}
        {artifacts.map((artifact) => (
          <TraceRow
            key={artifact.id}
            icon={Check}
            title={
              <>
                <b className="font-semibold">{artifact.def_id}</b> is ready
              </>
            }
            figure={artifact.rows === null ? formatBytes(artifact.size) : formatCount(artifact.rows, "row")}
          />
        ))}
        {wait && (
          <TraceRow icon={Clock} title="Waiting">
            <WaitControls runId={id} stage={stage} wait={wait} />
          </TraceRow>
        )}
        {!written && !saysWhySkipped && !wait && (
          <StateRow log={log} awaited={awaited} runEnded={hasEnded(view.status)} />
        )}
      </ol>
    </FollowingScroll>
  );
}

function DecisionRow({ gate }: { gate: Gate }): ReactNode {
  return (
    <TraceRow icon={UserCheck} title={describeDecision(gate)}>
      {gate.response && <Excerpt text={gate.response} />}
      {gate.kind === "review" && (
        <Link
          to="/inbox/$runId/$gateId"
          params={{ runId: gate.execution_id, gateId: gate.id }}
          className="link self-start text-sm"
        >
          See what was shown and changed
        </Link>
      )}
    </TraceRow>
  );
}

interface StateRowProps {
  log: StageLog | null;
  awaited: Gate | undefined;
  runEnded: boolean;
}

function StateRow({ log, awaited, runEnded }: StateRowProps): ReactNode {
  if (!log || log.status === "pending") {
    return <TraceRow icon={CircleDashed} title={runEnded ? "The run did not get this far" : STATES.pending.title} />;
  }
  if (log.pinned) return <TraceRow icon={Pin} title="Not run: its pinned result was used" />;
  const figure = joinFacts(
    log.status !== "running" && log.status !== "waiting" && log.duration_ms > 0 && formatDuration(log.duration_ms),
    !log.usage.estimated && formatUsage(log.usage),
  );
  const state = STATES[log.status];
  const title = log.status === "waiting" && awaited ? AWAITED[awaited.kind] : state.title;
  return (
    <TraceRow icon={state.icon} title={title} figure={figure} tone={log.status === "failed" ? "danger" : undefined}>
      {log.error && <p className="wrap-anywhere whitespace-pre-wrap">{log.error.message}</p>}
      {log.usage.estimated && (
        <p className="text-muted text-sm">
          {formatUsage(log.usage)}. A call ended before the service said what it had used.
        </p>
      )}
    </TraceRow>
  );
}
