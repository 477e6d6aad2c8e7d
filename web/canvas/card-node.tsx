import { Handle, type NodeProps, Position } from "@xyflow/react";
import { clsx } from "clsx";
import { memo, type ReactNode, use } from "react";
import type { StageStatus } from "../../shared/run/run.ts";
import { inOneLine } from "../../shared/run/run-title.ts";
import { lookOf } from "../kinds/registry.ts";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { Chip } from "../ui/badge.tsx";
import { CardBadges } from "./card-badges.tsx";
import { CARD, cardHandles, ORDER_HANDLE } from "./card-geometry.ts";
import { DIFFERENCE_LOOKS } from "./difference-looks.ts";
import { EditingPartsContext } from "./editing-parts.ts";
import { PortRow } from "./port-row.tsx";
import { ring } from "./ring.ts";
import type { Card, CardNode as CardRecord } from "./scene.ts";
import { useIsFar } from "./use-is-far.ts";
import { VisitorTag } from "./visitor-tag.tsx";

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
        <span className={clsx("canvas-drop", verdict.kind === "fits" && "on-hover")}>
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
