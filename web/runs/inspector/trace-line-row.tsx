import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import {
  Boxes,
  Check,
  CircleAlert,
  FastForward,
  Hourglass,
  Info,
  type LucideIcon,
  Play,
  Plug,
  RefreshCw,
  Repeat,
  RotateCcw,
  SkipForward,
  Sparkles,
  Split,
  Target,
  Terminal,
  TriangleAlert,
  Wrench,
} from "lucide-react";
import { memo, type ReactNode } from "react";
import { type Route, type StageType, stageName } from "../../../shared/app/stage.ts";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import type { TraceLine } from "../../../shared/run/run-view.ts";
import { Badge } from "../../ui/badge.tsx";
import { formatCost, formatCount, formatDuration, joinFacts } from "../../ui/quantities.ts";
import { describeArguments, Excerpt } from "../excerpt.tsx";
import { describeWait } from "../waits.tsx";

type LineOf<K extends TraceLine["kind"]> = Extract<TraceLine, { kind: K }>;

const RESUMED = {
  worker_lost: "Worker lost. Resumed here; nothing repeated.",
  handed_over: "The server restarted. Resumed here; nothing repeated.",
};

const TOOL_OUTCOMES: Record<LineOf<"tool">["outcome"], ReactNode> = {
  ok: null,
  error: <Badge tone="danger">Failed</Badge>,
  repeat: <Badge>Done before; not sent again</Badge>,
  dry_run: <Badge tone="accent">Dry run; not sent</Badge>,
};

/** A reply this short reads as the step's own title. */
const TITLE_LENGTH = 90;

interface TraceLineRowProps {
  line: TraceLine;
  stageType: StageType;
  /** For their names. */
  routes?: readonly Route[];
}

export const TraceLineRow = memo(function TraceLineRow({ line, stageType, routes }: TraceLineRowProps): ReactNode {
  const { waitsForPerson } = kindOf({ stage_type: stageType });
  switch (line.kind) {
    case "goal":
      return (
        <TraceRow icon={Target} title={waitsForPerson ? "Message, as shown" : "Goal, as sent"}>
          <Excerpt text={waitsForPerson ? withPicturesNamed(line.text) : line.text} />
        </TraceRow>
      );
    case "reply":
      return <ReplyRow line={line} />;
    case "tool":
      return <ToolRow line={line} />;
    case "print":
      return (
        <TraceRow icon={Terminal} title="Printed">
          <Excerpt text={line.text} />
        </TraceRow>
      );
    case "repair":
      return (
        <TraceRow icon={Wrench} title={`Repair ${line.attempt} of ${line.limit}: ${line.artifact}`}>
          <Excerpt text={line.reasons.join("\n")} />
        </TraceRow>
      );
    case "notice":
      if (line.level === "info") return <TraceRow icon={Info} title={line.text} />;
      return <TraceRow icon={TriangleAlert} tone="warning" title={line.text} />;
    case "skipped":
      return <SkippedRow line={line} />;
    case "resumed":
      return <TraceRow icon={RefreshCw} tone="warning" title={RESUMED[line.reason]} />;
    case "retry":
      return (
        <TraceRow icon={RotateCcw} tone="warning" title={`Retry ${line.attempt} of ${line.limit}`}>
          <Excerpt text={line.error.message} />
        </TraceRow>
      );
    case "child_run":
      return <TraceRow icon={Boxes} title={<ChildRunLink line={line} />} />;
    case "route":
      return <RouteRow line={line} routes={routes} />;
    case "round_ended":
      return <RoundRow line={line} />;
    case "wait":
      return <TraceRow icon={Hourglass} title={`Began to wait ${describeWait(line)}`} />;
    case "wait_ended":
      return <TraceRow icon={FastForward} title={describeWaitEnd(line)} />;
    case "item_began":
      return <TraceRow icon={Play} title={joinFacts("Began", line.label)} />;
    case "item_ended":
      if (!line.error) return <TraceRow icon={Check} title="Done" />;
      return <TraceRow icon={CircleAlert} tone="danger" title={line.error.message} />;
  }
});

export function ChildRunLink({ line }: { line: LineOf<"child_run"> }): ReactNode {
  return (
    <Link to="/apps/$appId/runs/$runId" params={{ appId: line.app_id, runId: line.execution_id }} className="link">
      Open the run of {line.app_name}
    </Link>
  );
}

const TONES = { warning: "bg-warning-soft/50 text-warning", danger: "bg-danger-soft/50 text-danger" };

interface TraceRowProps {
  icon: LucideIcon;
  title: ReactNode;
  /** A time or a size, at the far end of the title's line. */
  figure?: string;
  tone?: keyof typeof TONES;
  children?: ReactNode;
}

export function TraceRow({ icon: Icon, title, figure, tone, children }: TraceRowProps): ReactNode {
  return (
    <li className={clsx("flex gap-2 border-b px-4 py-2", tone && TONES[tone])}>
      <Icon size={14} className={clsx("mt-0.75", !tone && "text-muted")} />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex items-baseline justify-between gap-3">
          <div className="wrap-anywhere min-w-0">{title}</div>
          {figure && <span className="shrink-0 text-muted text-sm tabular-nums">{figure}</span>}
        </div>
        {children}
      </div>
    </li>
  );
}

function ReplyRow({ line: { text, reasoning, model, usage, duration_ms } }: { line: LineOf<"reply"> }): ReactNode {
  const isTitle = text.length <= TITLE_LENGTH && !text.includes("\n");
  const title = isTitle ? text || "Chose what to do next" : "Replied";
  return (
    <TraceRow icon={Sparkles} title={title} figure={formatDuration(duration_ms)}>
      {!isTitle && <Excerpt text={text} />}
      {reasoning && (
        <details className="text-muted text-sm">
          <summary>Reasoning</summary>
          <p className="wrap-anywhere mt-1 whitespace-pre-wrap border-l-2 pl-2">{reasoning}</p>
        </details>
      )}
      <p className="wrap-anywhere text-muted text-xs">
        {joinFacts(
          model,
          usage.input_tokens > 0 && `${formatCount(usage.input_tokens, "token")} in, ${usage.output_tokens} out`,
          usage.cost_usd !== null && formatCost(usage.cost_usd),
        )}
      </p>
    </TraceRow>
  );
}

function SkippedRow({ line }: { line: LineOf<"skipped"> }): ReactNode {
  const cause = line.off_route
    ? "it is on a route that was not taken"
    : line.condition === null
      ? "what it takes did not arrive"
      : "its condition was false";
  return (
    <TraceRow icon={SkipForward} title={`Skipped: ${cause}`}>
      <Grounds {...line} />
    </TraceRow>
  );
}

function RouteRow({ line, routes }: { line: LineOf<"route">; routes: readonly Route[] | undefined }): ReactNode {
  const name = line.route !== null && stageName(routes?.find(({ id }) => id === line.route) ?? { id: line.route });
  return (
    <TraceRow
      icon={Split}
      title={
        name ? (
          <>
            Took the route <b className="font-semibold">{name}</b>
          </>
        ) : (
          "No route fitted"
        )
      }
    >
      <Grounds {...line} />
    </TraceRow>
  );
}

function RoundRow({ line }: { line: LineOf<"round_ended"> }): ReactNode {
  return (
    <TraceRow icon={Repeat} tone={line.next === "limit" ? "warning" : undefined} title={describeRoundEnd(line)}>
      {/* A reviewer's note is in the row of their decision. */}
      {line.condition !== null && <Grounds {...line} />}
    </TraceRow>
  );
}

export function describeRoundEnd({ round, next, condition }: LineOf<"round_ended">): string {
  if (next === "done") return `The loop ended after round ${round}${condition ? ": its condition held" : ""}`;
  const cause = condition ? "its condition did not hold" : "changes were requested";
  return next === "again" ? `Went on to round ${round + 1}: ${cause}` : `Round ${round} was the limit, and ${cause}`;
}

function describeWaitEnd({ cause, by }: LineOf<"wait_ended">): string {
  switch (cause) {
    case "time":
      return "The time came";
    case "callback":
      return "The callback came";
    case "person":
      return `${by ?? "Someone"} chose to go on without waiting`;
    case "test":
      return "Went on at once: tests, checks and dry runs do not wait";
  }
}

/** A condition, and the values or the words that decided it. */
export function Grounds({ condition, reasons }: { condition: string | null; reasons: string[] }): ReactNode {
  return (
    <>
      {condition !== null && <Excerpt text={condition} />}
      <ul className="wrap-anywhere flex flex-col gap-0.5 whitespace-pre-wrap text-muted empty:hidden">
        {reasons.map((reason) => (
          <li key={reason}>{reason}</li>
        ))}
      </ul>
    </>
  );
}

function ToolRow({ line }: { line: LineOf<"tool"> }): ReactNode {
  const title = (
    <span className="flex flex-wrap items-center gap-x-2 font-semibold">
      {line.tool}
      {TOOL_OUTCOMES[line.outcome]}
    </span>
  );
  return (
    <TraceRow icon={Plug} title={title} figure={formatDuration(line.duration_ms)}>
      <Excerpt text={`${describeArguments(line.arguments)}\n→ ${line.result}`.trimStart()} />
    </TraceRow>
  );
}
