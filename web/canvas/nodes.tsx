import { Handle, type NodeProps, Position } from "@xyflow/react";
import { clsx } from "clsx";
import { Ban, History, type LucideIcon, Pin, Repeat, Split, TriangleAlert, X } from "lucide-react";
import { type CSSProperties, memo, type ReactNode, use } from "react";
import type { StageStatus } from "../../shared/run/run.ts";
import { inOneLine } from "../../shared/run/run-title.ts";
import { lookOf } from "../kinds/registry.ts";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { Badge, Chip, FormatTag, formatColor } from "../ui/badge.tsx";
import { formatCount } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import type { Tone } from "../ui/tone.ts";
import { EditingPartsContext, useIsFar } from "./canvas-context.ts";
import { CARD, cardHandles, ORDER_HANDLE } from "./card-geometry.ts";
import type { Card, CardNode as CardRecord, NoteNode as NoteRecord, Row, RunMark, Visitor } from "./scene.ts";
import { DIFFERENCE_LOOKS } from "./scene.ts";

const STATUS_RINGS: Partial<Record<StageStatus, string>> = {
  running: "var(--color-info)",
  waiting: "var(--color-human)",
  failed: "var(--color-danger)",
};

/** About two lines. Cut here, since a clip on each card would slow every frame. */
const LONGEST_FAR_TITLE = 20;

const CardIcon = memo(StageIcon);

export function CardNode({ id, data, selected, isConnectable }: NodeProps<CardRecord>): ReactNode {
  const isFar = useIsFar();
  const { run, visitor, verdict, problems, difference } = data;
  const differs =
    difference && (isFar || difference.kind !== "removed") ? DIFFERENCE_LOOKS[difference.kind].color : undefined;
  const alarm = isFar && problems?.severity === "error" ? STATUS_RINGS.failed : run && STATUS_RINGS[run.status];
  return (
    <div
      data-status={run?.status}
      data-verdict={verdict?.kind}
      data-difference={difference?.kind}
      style={{
        ...ring(alarm ?? differs ?? visitor?.color, selected),
        ...(isFar && { color: lookOf(data.kind).color }),
      }}
      className={isFar ? "canvas-card far" : "canvas-card"}
    >
      {isFar ? <FarFace card={data} /> : <CardFace nodeId={id} card={data} isConnectable={isConnectable} />}
    </div>
  );
}

/** React Flow looks for a node's handles when it first appears, and drops the edges of those that it does not find. */
const FarFace = memo(function FarFace({ card }: { card: Card }): ReactNode {
  return (
    <>
      <span className="wrap-anywhere mx-3.5 mt-2.5">
        {card.difference && `${DIFFERENCE_LOOKS[card.difference.kind].sign} `}
        {inOneLine(card.title, LONGEST_FAR_TITLE)}
      </span>
      {cardHandles(card).map(({ id, type, position, y }) => (
        <span
          key={`${type} ${id}`}
          data-handleid={id}
          data-handlepos={position}
          style={{ marginTop: y }}
          className={type}
        />
      ))}
    </>
  );
});

interface CardFaceProps {
  nodeId: string;
  card: Card;
  isConnectable: boolean;
}

/** Memoized, since React Flow renders the node again when it is selected or moved. */
const CardFace = memo(function CardFace({ nodeId, card, isConnectable }: CardFaceProps): ReactNode {
  const parts = use(EditingPartsContext);
  const { kind, title, summary, chips, inputs, outputs, visitor, verdict } = card;
  const text = parts ? <parts.CardSummary nodeId={nodeId}>{summary}</parts.CardSummary> : summary;
  const rowProps = { isConnectable, isQuiet: verdict?.kind === "refused" };
  return (
    <>
      {visitor && <VisitorTag visitor={visitor} />}
      <div style={{ height: CARD.head }} className={clsx("canvas-head", inputs.length + outputs.length > 0 && "ruled")}>
        <div className="flex h-6.5 items-center gap-1">
          <CardIcon kind={kind} tool={card.tool} />
          <span title={title} className="ml-1 flex-1 truncate font-semibold">
            {title}
          </span>
          <CardBadges card={card} />
        </div>
        <p className="wrap-anywhere mt-1.75 line-clamp-2 px-px text-muted text-xs/4.25">
          {chips.length > 0
            ? chips.map((id) => [
                <Chip key={id} className="text-sm!">
                  {id}
                </Chip>,
                " ",
              ])
            : text}
        </p>
      </div>
      {inputs.map((row) => (
        <PortRow key={row.uid} row={row} side="input" {...rowProps} />
      ))}
      {outputs.map((row) => (
        <PortRow key={row.uid} row={row} side="output" {...rowProps} />
      ))}
      {kind !== "form" && <OrderHandles waits={card.waits} awaited={card.awaited} isConnectable={isConnectable} />}
      {verdict && (
        <span
          className={clsx("canvas-drop", verdict.kind === "fits" && "on-hover", verdict.kind === "loops" && "loops")}
        >
          {verdict.kind === "fits" ? "Drop to connect" : verdict.reason}
        </span>
      )}
    </>
  );
});

type OrderProps = Pick<Card, "waits" | "awaited"> & { isConnectable: boolean };

const OrderHandles = memo(function OrderHandles({ waits, awaited, isConnectable }: OrderProps): ReactNode {
  const shared = { id: ORDER_HANDLE, style: { top: CARD.titleMiddle } };
  return (
    <>
      {waits && (
        <Handle {...shared} type="target" position={Position.Left} isConnectable={false} className="canvas-dot order" />
      )}
      {(awaited || isConnectable) && (
        <Handle
          {...shared}
          type="source"
          position={Position.Right}
          isConnectable={isConnectable}
          title="Drag to a stage that should wait for this one"
          className={clsx("canvas-dot order", !awaited && "on-hover")}
        />
      )}
    </>
  );
});

const STATUS_LOOKS: Record<StageStatus, { tone: Tone; icon?: LucideIcon }> = {
  pending: { tone: "neutral" },
  running: { tone: "info" },
  waiting: { tone: "warning" },
  completed: { tone: "success" },
  failed: { tone: "danger", icon: X },
  skipped: { tone: "neutral" },
  cancelled: { tone: "neutral", icon: Ban },
  reused: { tone: "neutral", icon: History },
};

const PARTLY_DONE = { tone: "warning", icon: TriangleAlert, title: "Some items failed" } as const;

const TRAIT_ICONS = { each: Repeat, if: Split };

/** Beside a card's name: how it differs from another version, or how its run goes, or else its traits, and its problems. */
function CardBadges({ card: { run, difference, traits, problems } }: { card: Card }): ReactNode {
  if (difference) {
    const { kind, count } = difference;
    return (
      <Badge tone={DIFFERENCE_LOOKS[kind].tone} title={kind === "changed" ? formatCount(count, "change") : kind}>
        {DIFFERENCE_LOOKS[kind].sign} {kind === "changed" && count}
      </Badge>
    );
  }
  return (
    <>
      {run && run.status !== "pending" ? (
        <RunBadge mark={run} />
      ) : (
        traits.map((trait) => (
          <Badge key={trait} icon={TRAIT_ICONS[trait]}>
            {trait}
          </Badge>
        ))
      )}
      {problems && (
        <Badge
          tone={problems.severity === "error" ? "danger" : "warning"}
          title={formatCount(problems.count, "problem")}
        >
          {problems.count}
        </Badge>
      )}
    </>
  );
}

export function RunBadge({ mark: { status, label, hasFailedItems } }: { mark: RunMark }): ReactNode {
  if (label === "pinned") return <Badge tone="accent" icon={Pin} title="Pinned" className="px-1!" />;
  const looks = hasFailedItems && status === "completed" ? PARTLY_DONE : STATUS_LOOKS[status];
  return (
    <Badge {...looks} className="tabular-nums *:size-2.75">
      {status === "running" && <Spinner />}
      {label}
    </Badge>
  );
}

interface PortRowProps {
  row: Row;
  side: "input" | "output";
  isConnectable: boolean;
  /** The card as a whole already says why not. */
  isQuiet: boolean;
}

const PortRow = memo(function PortRow({ row, side, isConnectable, isQuiet }: PortRowProps): ReactNode {
  const { uid, id, format, exit, sources, unplugged, pinned, removed, verdict } = row;
  const isInput = side === "input";
  return (
    <div
      data-port={`${side} ${id}`}
      data-verdict={verdict?.kind}
      data-exit={exit?.state}
      className={clsx("canvas-row", !isInput && "justify-end")}
    >
      {pinned && <Pin size={11} role="img" aria-label="Pinned" className="self-center text-accent" />}
      {exit && (
        <span title={exit.when} className="min-w-0 flex-1 truncate font-normal text-muted text-xs">
          {exit.when}
        </span>
      )}
      <span className={clsx("max-w-32 shrink-0 truncate", removed && "text-danger line-through")}>{id}</span>
      {format && <FormatTag format={format} />}
      {sources && !verdict && <span className="truncate text-muted text-xs">first of {sources}</span>}
      <Handle
        id={uid}
        type={isInput ? "target" : "source"}
        position={isInput ? Position.Left : Position.Right}
        isConnectable={isConnectable}
        style={{ color: exit ? lookOf("route").color : formatColor(format ?? "file") }}
        className={clsx("canvas-dot", unplugged && "hollow")}
      />
      {verdict && verdict.kind !== "fits" && !isQuiet && (
        <span className={clsx("canvas-reason", verdict.kind, !isInput && "order-first")}>{verdict.reason}</span>
      )}
    </div>
  );
});

export function NoteNode({ id, data: { text, visitor }, selected }: NodeProps<NoteRecord>): ReactNode {
  const parts = use(EditingPartsContext);
  return (
    <div
      style={ring(visitor?.color, selected)}
      className="wrap-anywhere relative min-h-16 whitespace-pre-wrap rounded-md bg-warning-soft p-3 text-sm shadow-card"
    >
      {visitor && <VisitorTag visitor={visitor} />}
      {parts ? <parts.NoteText uid={id}>{text}</parts.NoteText> : text}
    </div>
  );
}

const SELECTED = "var(--color-agent)";

/** A coloured border with a soft halo, for a node that calls for attention. Selection then draws its line outside both. */
export function ring(color: string | undefined, isSelected: boolean): CSSProperties | undefined {
  if (!color && !isSelected) return undefined;
  const own = color ?? SELECTED;
  const halo = `inset 0 0 0 1.5px ${own}, 0 0 0 3px color-mix(in srgb, ${own} 22%, var(--color-canvas))`;
  if (!color || !isSelected) return { boxShadow: halo };
  return { boxShadow: `${halo}, 0 0 0 5px var(--color-canvas), 0 0 0 6.5px ${SELECTED}` };
}

function VisitorTag({ visitor: { name, color, typing } }: { visitor: Visitor }): ReactNode {
  return (
    <span style={{ background: color }} className="canvas-tag -top-5.5 left-0 text-on-person">
      {typing ? `${name} is editing` : name}
    </span>
  );
}
